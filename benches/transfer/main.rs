//! Times cltensor beside the fastest raw OpenCL, Arm Compute Library's way and the `ocl` crate.
//!
//! docs/performance.md gives the method.

mod images;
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

use job::{Job, Operation, SIDES};
use report::Row;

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

    let mut time_rows =
        |prefix: &str, operations: &[Operation], ways: &dyn Fn(usize) -> Result<_>| {
            let name = |operation: &Operation| format!("{prefix}{}", operation.name());
            for side in SIDES {
                let is_row =
                    |each: &&Operation| each.sides().contains(&side) && wanted(&name(each), side);
                let operations: Vec<_> = operations.iter().filter(is_row).collect();
                if operations.is_empty() {
                    continue;
                }
                let (mut ways, mut job): (Vec<_>, _) = (ways(side)?, Job::new(side));
                for operation in operations {
                    let times = trial::compare(&mut ways, *operation, &mut job)?;
                    report.add(Row { name: name(operation), side, times });
                }
            }
            anyhow::Ok(())
        };
    time_rows("", &Operation::ON_BUFFERS, &|side| {
        let mut ways = ours::ways(&scheduler, side)?;
        ways.extend(recipes::ways(&driver, side)?);
        ways.extend(peer::ways(&driver, side)?);
        Ok(ways)
    })?;
    time_rows("image: ", images::OPERATIONS, &|side| images::ways(&scheduler, &driver, side))?;
    if wanted(stream::NAME, FRAME_SIDE) {
        let times = stream::compare(&scheduler, &driver, FRAME_SIDE)?;
        report.add(Row { name: stream::NAME.into(), side: FRAME_SIDE, times });
    }
    for side in [SIDES[1], SIDES[3]] {
        for case in loops::CASES.iter().filter(|case| wanted(case.name, side)) {
            report.add(Row { name: case.name.into(), side, times: loops::compare(case, side)? });
        }
    }
    report.finish();
    Ok(())
}
