//! Finds objects in images with a HOG model saved by OpenCV. docs/vision.md says how to get one.

#[path = "common/open_picture.rs"]
mod open_picture;

use std::error::Error;
use std::io::{self, Write};
use std::num::ParseIntError;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use cltensor::vision::{DetectOptions, Detection, Detector, Pixel};
use cltensor::{Hog, Tensor};
use image::{DynamicImage, Rgb, RgbImage};
use open_picture::open_picture;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Prints `x y width height score` for each box, the best first. With several images, each
/// image's name comes on a line before its boxes.
#[derive(Parser)]
struct Arguments {
    /// A model saved by OpenCV's HOGDescriptor, as YAML or XML, gzipped or not
    model: PathBuf,
    /// PNG, JPEG or PNM files, grey or colour
    #[arg(required = true, value_name = "IMAGE")]
    images: Vec<PathBuf>,
    /// The least score that makes a window a hit
    #[arg(long, value_name = "T", allow_hyphen_values = true, default_value_t = DetectOptions::default().threshold())]
    threshold: f32,
    /// The ratio of each scale to the one before
    #[arg(long, value_name = "S", default_value_t = DetectOptions::default().scale())]
    scale: f64,
    /// A box needs more than N similar hits; 0 prints every hit
    #[arg(long, value_name = "N", default_value_t = DetectOptions::default().group_threshold())]
    group: usize,
    /// The step between windows, in pixels: one number, or DOWN,ACROSS
    #[arg(long, value_name = "N", value_parser = pair, default_value = "8")]
    stride: [usize; 2],
    /// How far windows may reach past the image, in pixels: one number, or DOWN,ACROSS
    #[arg(long, value_name = "N", value_parser = pair, default_value = "0")]
    padding: [usize; 2],
    /// Draw the boxes into this file; with several images, into OUT-1.png, OUT-2.png and so on
    #[arg(short, long, value_name = "OUT.png")]
    output: Option<PathBuf>,
}

fn main() -> ExitCode {
    run(&Arguments::parse()).unwrap_or_else(|error| {
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let options = DetectOptions::default()
        .with_threshold(arguments.threshold)?
        .with_scale(arguments.scale)?
        .with_stride(arguments.stride)?
        .with_padding(arguments.padding)
        .with_group_threshold(arguments.group);
    let mut detector = Detector::new(&Hog::load_opencv(&arguments.model)?, options)?;

    // One bad file does not stop the rest.
    let mut status = ExitCode::SUCCESS;
    let mut report = |path: &Path, error: &dyn Error| {
        eprintln!("error: {}: {error}", path.display());
        status = ExitCode::FAILURE;
    };
    let total = arguments.images.len();
    for (number, path) in (1..).zip(&arguments.images) {
        if total > 1 {
            eprintln!("[{number}/{total}] {}", path.display());
        }
        let searched =
            open_picture(path).and_then(|image| Ok((detect(&mut detector, &image)?, image)));
        let Ok((boxes, image)) = searched.inspect_err(|error| report(path, error.as_ref())) else {
            continue;
        };
        print((total > 1).then_some(path), &boxes)?;
        if let Some(output) = &arguments.output {
            let output = if total > 1 { &numbered(output, number) } else { output };
            draw(image.into_rgb8(), &boxes)
                .save(output)
                .unwrap_or_else(|error| report(output, &error));
        }
    }
    Ok(status)
}

/// One number for both axes, or two with a comma between them.
fn pair(text: &str) -> std::result::Result<[usize; 2], ParseIntError> {
    let (down, across) = text.split_once(',').unwrap_or((text, text));
    Ok([down.trim().parse()?, across.trim().parse()?])
}

fn detect(detector: &mut Detector, image: &DynamicImage) -> Result<Vec<Detection>> {
    fn search<P: Pixel>(
        detector: &mut Detector,
        shape: [usize; 2],
        pixels: &[P],
    ) -> Result<Vec<Detection>> {
        Ok(detector.detect(&Tensor::<P, 2>::from_slice(shape, pixels)?)?)
    }
    let shape = [image.height() as usize, image.width() as usize];
    if image.color().has_color() {
        search(detector, shape, image.to_rgb8().as_chunks::<3>().0)
    } else {
        search(detector, shape, image.to_luma8().as_raw())
    }
}

fn print(name: Option<&PathBuf>, boxes: &[Detection]) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    if let Some(name) = name {
        writeln!(out, "{}", name.display())?;
    }
    for Detection { x, y, width, height, score, .. } in boxes {
        writeln!(out, "{x} {y} {width} {height} {score:.4}")?;
    }
    out.flush()
}

fn numbered(path: &Path, number: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number}."));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

fn draw(mut image: RgbImage, boxes: &[Detection]) -> RgbImage {
    const LINE: usize = 2;
    for &Detection { x, y, width, height, .. } in boxes {
        for row in 0..height {
            let on_line = |column: &usize| {
                row.min(height - 1 - row).min(*column).min(width - 1 - column) < LINE
            };
            for column in (0..width).filter(on_line) {
                image.put_pixel((x + column) as u32, (y + row) as u32, Rgb([0, 255, 0]));
            }
        }
    }
    image
}
