//! A camera's pipeline in safe Rust, with no OpenCL C: NV12 to RGB, resize, blur and Harris corners.

#![forbid(unsafe_code)]

mod frame;
#[path = "../common/open_picture.rs"]
mod open_picture;
mod pipeline;
#[path = "../common/profiling.rs"]
mod profiling;
mod sensor;
#[path = "../common/tuning.rs"]
mod tuning;

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use cltensor::List;
use frame::Nv12;
use open_picture::open_picture;
use pipeline::Picture;

/// Prints `x y` for each corner of a frame, row by row.
#[derive(Parser)]
struct Arguments {
    /// A PNG, JPEG or PNM picture, or with --nv12 a raw frame [default: a test card]
    input: Option<PathBuf>,
    /// The input is one raw NV12 frame of this size
    #[arg(long, value_name = "WxH", value_parser = shape, requires = "input")]
    nv12: Option<[usize; 2]>,
    /// The size to resize to [default: two thirds of the frame's]
    #[arg(long, value_name = "WxH", value_parser = shape)]
    size: Option<[usize; 2]>,
    /// The most corners to list
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    capacity: usize,
    /// Draw the corners on the blurred picture, and save it here
    #[arg(short, long, value_name = "OUT.png")]
    output: Option<PathBuf>,
    /// First process the frame this many times, and print each time to the standard error
    #[arg(long, value_name = "N", default_value_t = 0)]
    timed_frames: usize,
    #[command(flatten)]
    tuning: tuning::Tuning,
    #[command(flatten)]
    profiling: profiling::Profiling,
}

fn shape(text: &str) -> Result<[usize; 2]> {
    let (width, height) = text.split_once('x').context("write a size as in 1280x720")?;
    let shape = [height.parse()?, width.parse()?];
    ensure!(!shape.contains(&0), "a side needs at least one pixel");
    Ok(shape)
}

fn main() -> Result<()> {
    let Arguments { input, nv12, size, capacity, output, timed_frames, tuning, profiling } =
        Arguments::parse();
    let frame = match &input {
        Some(path) => open_frame(path, nv12).with_context(|| path.display().to_string())?,
        None => sensor::frame_of(&sensor::test_card())?,
    };
    let shape = size.unwrap_or([frame.height(), frame.width()].map(|extent| extent * 2 / 3));

    let mut list = List::new(capacity)?;
    let mut process = || anyhow::Ok(pipeline::process(&frame, shape, &mut list)?);
    tuning.run(|| process().map(drop))?;
    for _ in 0..timed_frames {
        let start = Instant::now();
        process()?.scheduler().finish()?;
        eprintln!("ms={:.3}", start.elapsed().as_secs_f64() * 1e3);
    }
    let mut picture = profiling.run(process)?;
    let (mut corners, dropped) = (list.to_vec()?, list.dropped()?);
    corners.sort_unstable();

    if input.is_none() && size.is_none() {
        let (found, expected) = (corners.len() + dropped, 4 * sensor::RECTANGLES);
        ensure!(found == expected, "the test card has {expected} corners, not {found}");
    }
    if dropped > 0 {
        eprintln!("{dropped} more corners found no room: raise --capacity");
    }
    if let Some(path) = output {
        draw(&mut picture, &corners)?;
        save(&picture, &path).with_context(|| path.display().to_string())?;
    }
    match corners.iter().try_for_each(|[y, x]| writeln!(io::stdout(), "{x} {y}")) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => Ok(outcome?),
    }
}

fn open_frame(path: &Path, raw_shape: Option<[usize; 2]>) -> Result<Nv12> {
    if let Some(shape) = raw_shape {
        return Nv12::from_bytes(shape, &std::fs::read(path)?);
    }
    let picture = open_picture(path).map_err(|error| anyhow!("{error}"))?.into_rgb8();
    ensure!(picture.width().min(picture.height()) >= 2, "a frame needs at least 2x2 pixels");
    Ok(sensor::frame_of(&picture)?)
}

/// Puts a red cross on each corner.
fn draw(picture: &mut Picture, corners: &[[u32; 2]]) -> Result<()> {
    let mut pixels = picture.map::<[u8; 3]>()?;
    for [y, x] in corners {
        for [dy, dx] in (-3..=3).flat_map(|step| [[step, 0], [0, step]]) {
            let index = [y.wrapping_add_signed(dy), x.wrapping_add_signed(dx)];
            if let Some(pixel) = pixels.get_mut(index.map(|each| each as usize)) {
                *pixel = [255, 0, 0];
            }
        }
    }
    Ok(pixels.unmap()?)
}

fn save(picture: &Picture, path: &Path) -> Result<()> {
    let [height, width] = picture.shape().map(u32::try_from);
    let bytes = picture.to_vec()?.into_flattened();
    Ok(image::save_buffer(path, &bytes, width?, height?, image::ColorType::Rgb8)?)
}
