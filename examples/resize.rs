//! Resizes a picture through a linear sampler, with a kernel that knows nothing of cltensor.

#[path = "common/open_picture.rs"]
mod open_picture;

use std::path::PathBuf;

use anyhow::{Context, anyhow};
use clap::{Parser, value_parser};
use cltensor::{Addressing, ClImage, Filter, Launch, Sampler, Unorm8, cl_program};
use image::{DynamicImage, RgbaImage};
use open_picture::open_picture;

cl_program! {
    struct Kernels = source r#"
        // Sets each pixel of `into` to what `from` has at the same place.
        __kernel void resize(read_only image2d_t from, sampler_t sampler, write_only image2d_t into) {
            int2 pixel = (int2)(get_global_id(0), get_global_id(1)), size = get_image_dim(into);
            if (any(pixel >= size)) return;
            float2 centre = (convert_float2(pixel) + 0.5f) / convert_float2(size);
            write_imagef(into, pixel, read_imagef(from, sampler, centre));
        }
    "#;
}

/// Resizes a picture on the default OpenCL device, as OpenCV's INTER_LINEAR does.
#[derive(Parser)]
struct Arguments {
    /// A PNG, JPEG or PNM file.
    input: PathBuf,
    /// The file to write. Its extension says the format.
    output: PathBuf,
    #[arg(value_parser = value_parser!(u32).range(1..))]
    width: u32,
    #[arg(value_parser = value_parser!(u32).range(1..))]
    height: u32,
}

type Picture = ClImage<[Unorm8; 4], 2>;

fn resize(picture: &RgbaImage, width: u32, height: u32) -> anyhow::Result<RgbaImage> {
    let mut from = Picture::new([picture.height() as usize, picture.width() as usize])?;
    let mut pixels = from.map_overwrite::<[Unorm8; 4]>()?;
    for (pixel, original) in pixels.iter_mut().zip(picture.pixels()) {
        *pixel = original.0.map(Unorm8);
    }
    pixels.unmap()?;

    let mut into = Picture::new([height as usize, width as usize])?;
    let sampler = Sampler::new(Addressing::ClampToEdge, Filter::Linear, true);
    let launch = Launch::new(into.shape()).work_group([8, 8]).round_up();
    // SAFETY: the kernel tests its indices, and the sampler clamps its reads.
    unsafe { Kernels::new()?.resize(launch, &from, sampler, &mut into) }?;

    let bytes = into.to_vec()?.into_iter().flatten().map(|Unorm8(byte)| byte);
    RgbaImage::from_vec(width, height, bytes.collect()).context("the picture is too large")
}

fn main() -> anyhow::Result<()> {
    let Arguments { input, output, width, height } = Arguments::parse();
    let picture = open_picture(&input);
    let picture = picture.map_err(|error| anyhow!("cannot open {}: {error}", input.display()))?;
    let mut resized = DynamicImage::from(resize(&picture.to_rgba8(), width, height)?);
    if !picture.color().has_alpha() {
        resized = resized.into_rgb8().into();
    }
    resized.save(&output).with_context(|| format!("cannot write {}", output.display()))
}
