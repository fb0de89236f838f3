//! Equalises the middle third of a picture on the device, and shows its histogram before and after.

#![forbid(unsafe_code)]

mod chart;
mod picture;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use cltensor::{
    Distribution1D, Padding, Scheduler, SubTensorMut, Tensor, TensorInfo, cl_object, compute,
};
use image::GrayImage;

cl_object! {
    /// What each of the 256 greys turns into.
    struct Lut { element: u8, size: 256 }
}

/// Equalises the middle third of a picture on an OpenCL device.
#[derive(Parser)]
#[command(name = "demo")]
struct Arguments {
    /// A PNG, JPEG or PNM. Without one, the demo draws a scene of its own.
    image: Option<PathBuf>,
    /// Where to save the result.
    #[arg(short, long, value_name = "OUT.png", default_value = "equalised.png")]
    output: PathBuf,
}

impl Lut {
    /// The table that spreads the counted greys evenly from 0 to 255. A single grey stays itself.
    fn equalising(bins: &Distribution1D) -> cltensor::Result<Self> {
        let (counts, mut lut) = (bins.map_read::<u32>()?, Self::new()?);
        let darkest = counts.iter().find(|count| **count > 0).map_or(0, |count| u64::from(*count));
        let others = counts.iter().copied().map(u64::from).sum::<u64>() - darkest;
        let mut seen = 0;
        for (grey, entry) in lut.map_overwrite::<u8>()?.iter_mut().enumerate() {
            seen += u64::from(counts[grey]);
            let rounded = seen.saturating_sub(darkest) * 255 + others / 2;
            *entry = rounded.checked_div(others).unwrap_or(grey as u64) as u8;
        }
        Ok(lut)
    }
}

fn count(window: &SubTensorMut<'_, u8, 2>) -> cltensor::Result<Distribution1D> {
    let mut bins = Distribution1D::new(256, 0, 256)?;
    compute::accumulate(&mut bins, window.shape(), window, |i, grey| {
        ([grey.at(i).cast()], 1.into())
    })?;
    Ok(bins)
}

fn equalise(picture: &mut GrayImage) -> cltensor::Result<()> {
    let shape = [picture.height() as usize, picture.width() as usize];
    let info = TensorInfo::new(shape).with_padding(Padding::uniform(4));
    let mut image = Tensor::<u8, 2>::from_slice(info, picture)?;

    let (origin, middle) = (shape.map(|n| n / 3), shape.map(|n| (n / 3).max(1)));
    println!("Window: {middle:?} at {origin:?} of {shape:?} (rows, columns)");
    let mut window = image.sub_tensor_mut(origin, middle)?;

    let before = count(&window)?;
    let lut = Lut::equalising(&before)?;
    compute::update(&mut window, &lut, |grey, _, lut| lut.at([grey.cast()]))?;
    let after = count(&window)?;

    println!("\nBefore\n{}", chart::draw(&before.map_read()?));
    println!("After\n{}", chart::draw(&after.map_read()?));
    image.copy_to_slice(picture)
}

fn run(Arguments { image, output }: Arguments) -> Result<(), Box<dyn std::error::Error>> {
    let mut picture = image.map_or_else(|| Ok(picture::scene()), |path| picture::load(&path))?;
    let scheduler = Scheduler::get()?;
    println!("Device: {}, {} transfers", scheduler.device(), scheduler.transfer_path());
    equalise(&mut picture)?;
    picture::save(&picture, &output)?;
    println!("Saved {}", output.display());
    Ok(())
}

fn main() -> ExitCode {
    run(Arguments::parse()).map_or_else(
        |error| {
            eprintln!("demo: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
