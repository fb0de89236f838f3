//! Times each kind of work at one count and at ten times that count.
//!
//! Ten times as many should take about ten times as long. docs/performance.md gives the method.

mod case;
mod memory;
mod objects;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;

use case::Case;

/// The rows, a file for each part of the library.
const CASES: &[&[Case]] = &[memory::CASES, objects::CASES];

/// The fastest of this many runs counts.
const RUNS: usize = 5;

#[derive(Parser)]
struct Arguments {
    /// Run only the rows that contain one of these, such as "guards".
    filters: Vec<String>,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let Arguments { filters, .. } = Arguments::parse();
    let wanted = |case: &&Case| {
        filters.is_empty() || filters.iter().any(|filter| case.name.contains(filter))
    };
    let cases: Vec<_> = CASES.iter().copied().flatten().filter(wanted).collect();
    ensure!(!cases.is_empty(), "no row contains any of {filters:?}");

    println!("{}. The fastest of {RUNS} runs.\n", cltensor::Device::preferred()?);
    println!(
        "| {:44} | {:>6} | {:>8} | {:>8} | {:>6} |",
        "work", "n", "ms, n", "ms, 10 n", "ratio"
    );
    println!("|---|--:|--:|--:|--:|");
    for Case { name, count, run } in cases {
        let (mut few, mut many) = (Duration::MAX, Duration::MAX);
        for _ in 0..RUNS {
            few = few.min(run(*count).context(*name)?);
            many = many.min(run(10 * count).context(*name)?);
        }
        let [few, many] = [few, many].map(|time| time.as_secs_f64() * 1e3);
        println!("| {name:44} | {count:6} | {few:8.2} | {many:8.2} | {:6.1} |", many / few);
    }
    Ok(())
}
