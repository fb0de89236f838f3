//! Times loading a 1 GiB file of many tensors, beside reading it and uploading it as one buffer, and
//! watches how much of it the host holds. The file is in the system's cache throughout.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cltensor::{DataType, Device, DynTensor, Scheduler, Tensor};

const TRIALS: usize = 7;
const MIB: f64 = (1 << 20) as f64;

/// One block of a transformer, in `f16`: 32 MiB of matrices, and the small vectors beside them.
const BLOCK: [&[usize]; 8] = [
    &[3072, 1024],
    &[3072],
    &[1024, 1024],
    &[1024],
    &[6144, 1024],
    &[6144],
    &[1024, 6144],
    &[1024],
];
const BLOCKS: usize = 32;

type Named = BTreeMap<String, DynTensor>;
type Load = fn(&Scheduler, &Path) -> cltensor::Result<Named>;

fn main() -> Result<()> {
    let device = Device::preferred()?;
    let folder = tempfile::tempdir()?;
    let [safetensors, npz] =
        ["model.safetensors", "model.npz"].map(|name| folder.path().join(name));
    let model = make_model(&Scheduler::new(&device)?)?;
    DynTensor::save_safetensors(&safetensors, &model)?;
    DynTensor::save_npz(&npz, &model)?;
    let (last_name, last) = model.last_key_value().context("the model is empty")?;
    let (last_name, last_bytes) = (last_name.clone(), last.to_bytes()?);
    println!("{device}, {} tensors, median of {TRIALS}", model.len());
    drop(model);

    println!("| format | read, ms | upload, ms | load, ms | load / (read + upload) | host, MiB |");
    println!("|---|--:|--:|--:|--:|--:|");
    let formats: [(&str, &Path, Load); 2] = [
        ("safetensors", &safetensors, |on, path| DynTensor::load_safetensors_on(on, path)),
        ("npz", &npz, |on, path| DynTensor::load_npz_on(on, path)),
    ];
    for (format, path, load) in formats {
        // A new context has pinned no memory yet, so the first load pays for all that it needs.
        let scheduler = Scheduler::new(&device)?;
        let (model, held) = with_peak_growth(|| load(&scheduler, path))?;
        ensure!(model?[&last_name].to_bytes()? == last_bytes, "the last tensor is wrong");
        let [read, upload, load] = compare(&scheduler, path, load)?;
        let ratio = load / (read + upload);
        println!("| {format} | {read:.0} | {upload:.0} | {load:.0} | {ratio:.2} | {held:.0} |");
    }
    Ok(())
}

fn make_model(scheduler: &Scheduler) -> Result<Named> {
    let mut model = Named::new();
    for (index, shape) in BLOCK.repeat(BLOCKS).into_iter().enumerate() {
        let mut bytes = vec![0; 2 * shape.iter().product::<usize>()];
        fastrand::fill(&mut bytes);
        let tensor = DynTensor::from_bytes_on(scheduler, DataType::F16, shape, &bytes)?;
        model.insert(format!("{index:03}"), tensor);
    }
    Ok(model)
}

/// The median milliseconds to read the file, to upload it, and to load it.
fn compare(scheduler: &Scheduler, path: &Path, load: Load) -> Result<[f64; 3]> {
    // Every trial makes its buffers anew, as a program's one load does.
    scheduler.set_pool_limit(0);
    // Memory that has been written already, so that the read pays for no page faults.
    let mut bytes = fs::read(path)?;
    let mut trials = Vec::new();
    for _ in 0..TRIALS {
        trials.push([
            time(scheduler, || Ok(File::open(path)?.read_exact(&mut bytes)?))?,
            time(scheduler, || Ok(Tensor::from_slice_on(scheduler, [bytes.len()], &bytes)?))?,
            time(scheduler, || Ok(load(scheduler, path)?))?,
        ]);
    }
    Ok([0, 1, 2].map(|case| {
        trials.sort_by(|a, b| a[case].total_cmp(&b[case]));
        trials[TRIALS / 2][case]
    }))
}

/// Milliseconds until the device is done. Dropping the result is not timed.
fn time<T>(scheduler: &Scheduler, work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    let _result = work()?;
    scheduler.finish()?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

/// Also gives the most, in MiB, that the process's resident memory grew by meanwhile.
fn with_peak_growth<T: Send>(work: impl FnOnce() -> T + Send) -> Result<(T, f64)> {
    let before = resident_bytes()?;
    thread::scope(|scope| {
        let (worker, mut peak) = (scope.spawn(work), before);
        while !worker.is_finished() {
            thread::sleep(Duration::from_millis(1));
            peak = peak.max(resident_bytes()?);
        }
        Ok((worker.join().expect("the work panicked"), (peak - before) / MIB))
    })
}

fn resident_bytes() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    let kilobytes = line.and_then(|line| line.split_whitespace().next()).context("no VmRSS")?;
    Ok(kilobytes.parse::<f64>()? * 1024.0)
}
