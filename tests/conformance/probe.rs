//! Gives `compare.py` the results that the `detect` and `camera` examples do not print, as raw bytes.

#[path = "../../examples/camera/frame.rs"]
mod frame;
#[path = "../../examples/camera/pipeline.rs"]
mod pipeline;

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Parser, ValueEnum};
use cltensor::vision::{self, Sample};
use cltensor::{Distribution1D, Hog, HogNorm, List, Scheduler, Tensor};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Parser)]
enum Command {
    /// The device's name.
    Device,
    /// The counts of a file of raw values.
    #[command(allow_negative_numbers = true)]
    Histogram {
        values: PathBuf,
        element: Element,
        width: usize,
        bins: usize,
        offset: i32,
        range: u32,
    },
    /// The descriptors of an image, with a model's parameters but `norm`.
    Descriptors { model: PathBuf, image: PathBuf, norm: Norm, stride_y: usize, stride_x: usize },
    /// Loads a model and saves it again.
    Copy { from: PathBuf, to: PathBuf },
    /// The `camera` example's blurred picture of a raw NV12 frame, and then its corners.
    Camera { frame: PathBuf, height: usize, width: usize, to_height: usize, to_width: usize },
}

#[derive(Clone, ValueEnum)]
enum Element {
    Uint8,
    Uint16,
    Int16,
    Int32,
}

#[derive(Clone, ValueEnum)]
enum Norm {
    L1,
    L2,
    L2Hys,
}

fn main() -> Result<()> {
    let output = match Command::parse() {
        Command::Device => Scheduler::get()?.device().name().into(),
        Command::Histogram { values, element, width, bins, offset, range } => {
            let count = match element {
                Element::Uint8 => histogram::<u8>,
                Element::Uint16 => histogram::<u16>,
                Element::Int16 => histogram::<i16>,
                Element::Int32 => histogram::<i32>,
            };
            count(&std::fs::read(values)?, width, Distribution1D::new(bins, offset, range)?)?
        }
        Command::Descriptors { model, image, norm, stride_y, stride_x } => {
            descriptors(&model, &image, norm, [stride_y, stride_x])?
        }
        Command::Copy { from, to } => return Ok(Hog::load_opencv(from)?.save_opencv(to)?),
        Command::Camera { frame, height, width, to_height, to_width } => {
            let frame = frame::Nv12::from_bytes([height, width], &std::fs::read(frame)?)?;
            let mut corners = List::new(to_height * to_width)?;
            let picture = pipeline::process(&frame, [to_height, to_width], &mut corners)?;
            [picture.to_vec()?.as_flattened(), bytemuck::cast_slice(&corners.to_vec()?)].concat()
        }
    };
    Ok(std::io::stdout().write_all(&output)?)
}

fn histogram<T: Sample>(bytes: &[u8], width: usize, mut bins: Distribution1D) -> Result<Vec<u8>> {
    let mut image = Tensor::<T, 2>::new([bytes.len() / size_of::<T>() / width, width])?;
    image.copy_from_bytes(bytes)?;
    vision::histogram(&image, &mut bins)?;
    Ok(bytemuck::cast_slice(&bins.to_vec()?).to_vec())
}

fn descriptors(model: &Path, image: &Path, norm: Norm, stride: [usize; 2]) -> Result<Vec<u8>> {
    let info = Hog::load_opencv(model)?.info().with_norm(match norm {
        Norm::L1 => HogNorm::L1,
        Norm::L2 => HogNorm::L2,
        Norm::L2Hys => HogNorm::L2Hys,
    });
    let image = image::open(image)?;
    let (shape, bytes) = ([image.height() as usize, image.width() as usize], image.as_bytes());
    let descriptors = if image.color().has_color() {
        vision::descriptors(
            &Tensor::<[u8; 3], 2>::from_slice(shape, bytes.as_chunks().0)?,
            &info,
            stride,
        )?
    } else {
        vision::descriptors(&Tensor::<u8, 2>::from_slice(shape, bytes)?, &info, stride)?
    };
    Ok(bytemuck::cast_slice(&descriptors.to_vec()?).to_vec())
}
