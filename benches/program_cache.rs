//! Times a program's start, from its source to the end of its first launch, with and without the
//! program cache. Each start is a process of its own.

use std::env;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use cltensor::{Program, Scheduler, Tensor};

const KERNELS: usize = 4;
const TRIALS: usize = 5;

/// Milliseconds to the end of the build, and to the end of the first launch.
type Times = [f64; 2];

fn main() -> Result<()> {
    if let [_, flag, seed] = &env::args().collect::<Vec<_>>()[..]
        && flag == "--start"
    {
        return start(seed);
    }
    println!("{}, {KERNELS} kernels, median of {TRIALS}", Scheduler::get()?.device());
    let parent = tempfile::tempdir()?;
    let (off, on) = (Path::new("off"), &*parent.path().join("cache"));
    let mut trials = Vec::new();
    for _ in 0..TRIALS {
        // A source that is new to the driver's own cache too.
        let [one, other] = [(); 2].map(|()| fastrand::u32(..1 << 30));
        trials.push([time(off, one)?, time(off, one)?, time(on, other)?, time(on, other)?]);
    }
    let median = |case: usize| {
        [0, 1].map(|part| {
            let mut times: Vec<_> = trials.iter().map(|trial| trial[case][part]).collect();
            times.sort_by(f64::total_cmp);
            times[TRIALS / 2]
        })
    };
    println!("| start | until | cache off, ms | cache on, ms | off / on |\n|---|---|--:|--:|--:|");
    for (case, start) in ["first", "second"].into_iter().enumerate() {
        for (part, until) in ["built", "launched"].into_iter().enumerate() {
            let (off, on) = (median(case)[part], median(2 + case)[part]);
            println!("| {start} | {until} | {off:.1} | {on:.1} | {:.2} |", off / on);
        }
    }
    Ok(())
}

fn time(cache: &Path, seed: u32) -> Result<Times> {
    let mut process = Command::new(env::current_exe()?);
    let output =
        process.args(["--start", &seed.to_string()]).env("CLTENSOR_CACHE", cache).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn start(seed: &str) -> Result<()> {
    let mut source = String::new();
    for kernel in 0..KERNELS {
        let body = format!("AT2(image, get_global_id(1), get_global_id(0)) += {seed} + {kernel};");
        writeln!(source, "__kernel void add{kernel}(TENSOR2(uint, image)) {{ {body} }}")?;
    }
    let mut image = Tensor::from_slice([16, 16], &[0u32; 256])?;
    image.scheduler().finish()?;

    let start = Instant::now();
    let program = Program::build(&source)?;
    let built = start.elapsed();
    // SAFETY: there is one work-item for each element.
    unsafe { program.kernel("add0")?.launch(image.shape(), (&mut image,)) }?.wait()?;
    let times: Times = [built, start.elapsed()].map(|time| time.as_secs_f64() * 1e3);

    ensure!(image.to_vec()? == [seed.parse::<u32>()?; 256], "the kernel gave a wrong result");
    println!("{times:?}");
    Ok(())
}
