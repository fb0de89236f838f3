//! A feature tracker in safe Rust, with no OpenCL C: the best corners of one frame, followed into the
//! next by pyramidal Lucas-Kanade.

#![forbid(unsafe_code)]

mod corners;
mod filters;
mod flow;
#[path = "../common/open_picture.rs"]
mod open_picture;
#[path = "../common/profiling.rs"]
mod profiling;

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use filters::Grey;
use flow::Track;
use image::{DynamicImage, GrayImage, Luma, Rgb, RgbImage};
use open_picture::open_picture;

const CORNERS: usize = 500;

/// How far the test card moves between its frames, as `[y, x]`.
const TEST_CARD_SHIFT: [u32; 2] = [3, 7];
const TEST_CARD_CORNERS: usize = 48;

/// Prints `x y` in the first frame and `x y` in the second for each of the 500 best corners, best
/// first. Corners that cannot be followed are left out.
#[derive(Parser)]
struct Arguments {
    /// A PNG, JPEG or PNM picture [default: a test card]
    #[arg(requires = "second")]
    first: Option<PathBuf>,
    /// The next frame, of the same size
    second: Option<PathBuf>,
    /// Draw the tracks on the second frame, and save it here
    #[arg(short, long, value_name = "OUT.png")]
    output: Option<PathBuf>,
    #[command(flatten)]
    profiling: profiling::Profiling,
}

fn main() -> Result<()> {
    let Arguments { first, second, output, profiling } = Arguments::parse();
    let paths = first.zip(second);
    let [first, second] = match &paths {
        Some((first, second)) => [open(first)?, open(second)?],
        None => [test_card([0, 0]), test_card(TEST_CARD_SHIFT)],
    };
    let sizes = [&first, &second].map(|frame| format!("{}x{}", frame.width(), frame.height()));
    ensure!(sizes[0] == sizes[1], "the first frame is {}, but the second {}", sizes[0], sizes[1]);

    let tracks = profiling.run(|| {
        let frames = [upload(&first)?, upload(&second)?];
        Ok(flow::follow(&corners::best_corners(&frames[0], CORNERS)?, frames.each_ref())?)
    })?;

    if paths.is_none() {
        check_test_card(&tracks)?;
    }
    if tracks.is_empty() {
        eprintln!("the first frame has no corners that can be followed");
    }
    if let Some(path) = output {
        let mut picture = second.into_rgb8();
        tracks.iter().for_each(|track| draw(&mut picture, track));
        picture.save(&path).with_context(|| path.display().to_string())?;
    }
    let print = |&Track { from: [y, x], to: [to_y, to_x], .. }| {
        writeln!(io::stdout(), "{x} {y} {to_x:.3} {to_y:.3}")
    };
    match tracks.iter().try_for_each(print) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => Ok(outcome?),
    }
}

fn open(path: &Path) -> Result<DynamicImage> {
    open_picture(path).map_err(|error| anyhow!("{}: {error}", path.display()))
}

fn upload(picture: &DynamicImage) -> Result<Grey> {
    let shape = [picture.height(), picture.width()].map(|extent| extent as usize);
    Ok(Grey::from_slice(shape, &picture.to_luma8())?)
}

/// A green line that ends in a red dot.
fn draw(picture: &mut RgbImage, &Track { from, to, .. }: &Track) {
    let mut plot = |[y, x]: [f32; 2], colour| {
        if y.min(x) > -0.5
            && let Some(pixel) = picture.get_pixel_mut_checked(x.round() as u32, y.round() as u32)
        {
            *pixel = Rgb(colour);
        }
    };
    let length = (to[0] - from[0]).hypot(to[1] - from[1]).ceil();
    for share in (0..length as u32).map(|step| step as f32 / length) {
        plot([0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis])), [0, 255, 0]);
    }
    for [dy, dx] in [[0.0, 0.0], [-1.0, 0.0], [1.0, 0.0], [0.0, -1.0], [0.0, 1.0]] {
        plot([to[0] + dy, to[1] + dx], [255, 0, 0]);
    }
}

/// Twelve squares. The size is that of the conformance video, so that both use the same cached kernels.
fn test_card([down, right]: [u32; 2]) -> DynamicImage {
    let is_inside =
        |position: u32, shift: u32| (50 + shift..110 + shift).contains(&(position % 192));
    let pixel = |x, y| Luma([if is_inside(y, down) && is_inside(x, right) { 220 } else { 30 }]);
    GrayImage::from_fn(768, 576, pixel).into()
}

fn check_test_card(tracks: &[Track]) -> Result<()> {
    let found = tracks.len();
    ensure!(
        found == TEST_CARD_CORNERS,
        "the test card has {TEST_CARD_CORNERS} corners, not {found}"
    );
    for Track { from, to, .. } in tracks {
        let error = |axis: usize| (to[axis] - from[axis] - TEST_CARD_SHIFT[axis] as f32).abs();
        ensure!(error(0) < 0.05 && error(1) < 0.05, "the corner at {from:?} did not go to {to:?}");
    }
    Ok(())
}
