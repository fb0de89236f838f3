//! Times detection, histograms and the `camera` and `track` examples, from an image on the device to
//! results on the host, and an integral image, which stays on the device.
//!
//! `scripts/bench-vision` passes it OpenCV's people model, two consecutive 1080p frames, a photograph and
//! a 1080p NV12 frame, and times OpenCV on the same. Without those, it makes up a model and images of the
//! same sizes.

#[path = "../examples/track/corners.rs"]
mod corners;
#[path = "../examples/track/filters.rs"]
mod filters;
#[path = "../examples/track/flow.rs"]
mod flow;
#[path = "../examples/camera/frame.rs"]
mod frame;
#[path = "../examples/camera/pipeline.rs"]
mod pipeline;

use std::error::Error;
use std::time::{Duration, Instant};

use cltensor::compute::{self, Sum};
use cltensor::vision::{self, DetectOptions, Detector};
use cltensor::{Distribution1D, Hog, HogInfo, List, Scheduler, Tensor};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let files: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let (model, [frame, next_frame], photograph, nv12) = match &files[..] {
        [model, frame, next_frame, photograph, nv12] => (
            Hog::load_opencv(model)?,
            [open(frame)?, open(next_frame)?],
            open(photograph)?,
            std::fs::read(nv12)?,
        ),
        _ => (
            never_satisfied()?,
            [texture([1080, 1920])?, texture([1080, 1920])?],
            texture([2160, 3840])?,
            texture([1620, 1920])?.to_vec()?,
        ),
    };
    let mut flat = Tensor::<u8, 2>::new(photograph.shape())?;
    flat.fill(128)?;

    let scheduler = Scheduler::get()?;
    println!("{:?} {}", scheduler.device().kind(), scheduler.device().name());
    let mut detector = Detector::new(&model, DetectOptions::default())?;
    time("detect", || Ok(detector.detect(&frame)?))?;
    let mut bins = Distribution1D::new(256, 0, 256)?;
    for (name, image) in [("histogram", &photograph), ("flat histogram", &flat)] {
        time(name, || {
            vision::histogram(image, &mut bins)?;
            Ok(bins.to_vec()?)
        })?;
    }
    let (nv12, mut corners) = (frame::Nv12::from_bytes([1080, 1920], &nv12)?, List::new(100_000)?);
    time("camera", || {
        pipeline::process(&nv12, [720, 1280], &mut corners)?;
        Ok(corners.to_vec()?)
    })?;
    time("track", || {
        Ok(flow::follow(&corners::best_corners(&frame, 500)?, [&frame, &next_frame])?)
    })?;
    let mut rows = Tensor::<u32, 2>::new(frame.shape())?;
    let mut integral = Tensor::new(frame.shape().map(|extent| extent + 1))?;
    let mut sums = integral.sub_tensor_mut([1, 1], frame.shape())?;
    time("integral image", || {
        compute::scan(&mut rows, Sum, 1, &frame, |index, frame| frame.at(index).cast())?;
        compute::scan(&mut sums, Sum, 0, &rows, |index, rows| rows.at(index))?;
        Ok(scheduler.finish()?)
    })
}

/// Prints the median of as many runs as fit in half a second, and at least three, after one more.
fn time<T>(name: &str, mut work: impl FnMut() -> Result<T>) -> Result<()> {
    work()?;
    let (mut times, began) = (Vec::new(), Instant::now());
    while times.len() < 3 || began.elapsed() < Duration::from_millis(500) {
        let start = Instant::now();
        std::hint::black_box(work()?);
        times.push(start.elapsed());
    }
    times.sort_unstable();
    println!("{name}: {:.4} ms", times[times.len() / 2].as_secs_f64() * 1e3);
    Ok(())
}

fn open(path: &str) -> Result<Tensor<u8, 2>> {
    let image = image::open(path)?.into_luma8();
    Ok(Tensor::from_slice([image.height() as usize, image.width() as usize], image.as_raw())?)
}

/// A model of the people detector's size that finds nothing.
fn never_satisfied() -> Result<Hog> {
    let mut hog = Hog::new(
        HogInfo::new([8, 8], [16, 16], [128, 64], [8, 8], 9)?.with_gamma_correction(true),
    )?;
    hog.fill(-1.0)?;
    Ok(hog)
}

fn texture([height, width]: [usize; 2]) -> Result<Tensor<u8, 2>> {
    let pixels: Vec<_> =
        (0..height * width).map(|index| ((index / width) * (index % width) / 97) as u8).collect();
    Ok(Tensor::from_slice([height, width], &pixels)?)
}
