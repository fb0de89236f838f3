//! Runs ResNet-18 on photographs, all on the device, with no `unsafe` and no OpenCL C.

#![forbid(unsafe_code)]

mod network;
#[path = "../common/open_picture.rs"]
mod open_picture;
mod prepare;
#[path = "../common/profiling.rs"]
mod profiling;
#[path = "../common/tuning.rs"]
mod tuning;
mod weights;

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use clap::Parser;
use cltensor::compute::parallel::Factor;
use cltensor::{Scheduler, Tensor, f16};
use image::RgbImage;

use network::ResNet18;
use open_picture::open_picture;
use prepare::prepare;
use weights::Weights;

/// Prints each photograph's five best classes, as `class logit`.
#[derive(Parser)]
struct Arguments {
    /// ResNet-18's weights, such as model.safetensors of timm/resnet18.a1_in1k on Hugging Face.
    model: PathBuf,
    /// PNG, JPEG or PNM files.
    #[arg(required = true)]
    photos: Vec<PathBuf>,
    /// Store weights and activations as f16.
    #[arg(long)]
    f16: bool,
    /// Print each run's time, builds, buffers and memory to the standard error.
    #[arg(long)]
    stats: bool,
    /// How many times to run each photograph.
    #[arg(long, default_value = "1")]
    runs: NonZero<usize>,
    #[command(flatten)]
    tuning: tuning::Tuning,
    #[command(flatten)]
    profiling: profiling::Profiling,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = if arguments.f16 { run::<f16>(&arguments) } else { run::<f32>(&arguments) };
    if let Err(error) = outcome {
        eprintln!("classify: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run<T: Factor<Dot = f32>>(arguments: &Arguments) -> Result<()> {
    let network = ResNet18::<T>::new(Weights::load(&arguments.model)?)
        .with_context(|| format!("cannot make ResNet-18 of {}", arguments.model.display()))?;
    // The pool would keep the file's tensors, which nothing needs again.
    let scheduler = Scheduler::get()?;
    scheduler.trim();
    let weights_size = scheduler.memory().in_use;

    for (index, path) in arguments.photos.iter().enumerate() {
        let photo = open_picture(path).map_err(|error| anyhow!("{}: {error}", path.display()))?;
        let (photo, mut logits) = (photo.into_rgb8(), Vec::new());
        if index == 0 {
            arguments.tuning.run(|| classify(&network, &photo).map(drop))?;
        }
        for _ in 0..arguments.runs.get() {
            let start = Instant::now();
            logits = arguments.profiling.run(|| classify(&network, &photo))?;
            if arguments.stats {
                print_stats(&scheduler, start, weights_size);
            }
        }
        if index > 0 {
            println!();
        }
        print_best(&logits);
    }
    Ok(())
}

fn classify<T: Factor<Dot = f32>>(network: &ResNet18<T>, photo: &RgbImage) -> Result<Vec<f32>> {
    let input = prepare(&Tensor::from_image(photo)?)?;
    Ok(network.run(input)?.to_vec()?)
}

fn print_best(logits: &[f32]) {
    let mut classes = Vec::from_iter(logits.iter().enumerate());
    classes.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    for (class, logit) in classes.iter().take(5) {
        println!("{class} {logit:.4}");
    }
}

/// The counts are since the process started.
fn print_stats(scheduler: &Scheduler, start: Instant, weights_size: usize) {
    let (milliseconds, memory) = (start.elapsed().as_secs_f64() * 1e3, scheduler.memory());
    eprintln!(
        "ms={milliseconds:.3} builds={} buffers={} activation_bytes={}",
        scheduler.builds(),
        memory.allocations,
        memory.in_use + memory.pooled - weights_size,
    );
}
