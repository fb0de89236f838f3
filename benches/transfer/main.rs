//! Times cltensor beside the fastest raw OpenCL, Arm Compute Library's way and the `ocl` crate.
//!
//! docs/performance.md gives the method.

mod job;
mod loops;
mod ours;
mod peer;
mod raw;
mod recipes;
mod report;
mod stream;
mod trial;

use anyhow::Result;
use clap::Parser;
use cltensor::Scheduler;

use job::{Job, Operation};
use report::Row;

/// Of square `f32` arrays: 4 KiB, 1 MiB, 25 MiB and 256 MiB.
const SIDES: [usize; 4] = [32, 512, 2560, 8192];

/// Of the frames in the stream: 25 MiB.
const FRAME_SIDE: usize = 2560;

#[derive(Parser)]
struct Arguments {
    /// Run only the rows that contain one of these, such as "clear" or "4 KiB".
    filters: Vec<String>,
    /// Print every way's time as JSON, in place of the table.
    #[arg(long)]
    json: bool,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let Arguments { filters, json, .. } = Arguments::parse();
    let scheduler = Scheduler::get()?;
    let driver = raw::Driver::beside(&scheduler)?;
    let mut report = report::Report::new(&scheduler, json);
    let wanted = |name: &str, side| {
        let label = format!("{name} {}", report::size(side));
        filters.is_empty() || filters.iter().any(|filter| label.contains(filter))
    };

    for side in SIDES {
        let operations = Operation::ALL.into_iter().filter(|each| wanted(each.name(), side));
        let operations: Vec<_> = operations.filter(|each| each.applies_at(side)).collect();
        if operations.is_empty() {
            continue;
        }
        let mut ways = ours::ways(&scheduler, side)?;
        ways.extend(recipes::ways(&driver, side)?);
        ways.extend(peer::ways(&driver, side)?);
        let mut job = Job::new(side);
        for operation in operations {
            let times = trial::compare(&mut ways, operation, &mut job)?;
            report.add(Row { name: operation.name(), side, times });
        }
    }
    if wanted(stream::NAME, FRAME_SIDE) {
        let times = stream::compare(&scheduler, &driver, FRAME_SIDE)?;
        report.add(Row { name: stream::NAME, side: FRAME_SIDE, times });
    }
    for side in [SIDES[1], SIDES[2]] {
        for case in loops::CASES.iter().filter(|case| wanted(case.name, side)) {
            report.add(Row { name: case.name, side, times: loops::compare(case, side)? });
        }
    }
    report.finish();
    Ok(())
}
