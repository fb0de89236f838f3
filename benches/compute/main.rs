//! Times expressions beside other ways and the device's own copy, and checks their results.
//!
//! docs/performance.md gives the method.

#![allow(
    clippy::undocumented_unsafe_blocks,
    reason = "each launches a plain kernel over the shape that it writes, with inputs of the shapes that it reads"
)]

mod bench;
mod calls;
mod everyday;
mod headline;
mod patterns;
mod products;
mod rows;
#[path = "../../examples/common/sgemm.rs"]
mod sgemm;

use anyhow::Result;
use clap::Parser;
use cltensor::{DeviceKind, Scheduler};

use bench::Bench;

#[derive(Parser)]
struct Arguments {
    /// Run only the rows that contain one of these, such as "sum".
    filters: Vec<String>,
    /// Divide each side by this. The default is 1, or 4 on a CPU.
    #[arg(long, value_parser = clap::value_parser!(u8).range(1..=64))]
    shrink: Option<u8>,
    /// Print a line of JSON for each row, in place of the table.
    #[arg(long)]
    json: bool,
    /// Time the kernels that `freeze_kernels` falls back on, in the rows that have another way.
    #[arg(long)]
    general: bool,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let Arguments { filters, shrink, json, general, .. } = Arguments::parse();
    let scheduler = Scheduler::get()?;
    let shrink = shrink.unwrap_or(if scheduler.device().kind() == DeviceKind::Cpu { 4 } else { 1 });
    let mut bench = Bench::new(scheduler, filters, shrink.into(), json)?;
    bench.is_general = general;
    headline::run(&bench)?;
    everyday::run(&bench)?;
    products::run(&bench)?;
    rows::run(&bench)?;
    patterns::run(&bench)?;
    calls::run(&bench)
}
