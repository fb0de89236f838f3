//! Where the picture comes from, and where it goes.

use std::error::Error;
use std::fmt::Display;
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, ImageDecoder, ImageFormat, ImageReader, Luma};

/// One line, whatever the decoder said.
fn failure(verb: &str, path: &Path, cause: impl Display) -> String {
    let cause = cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    format!("cannot {verb} {}: {cause}", path.display())
}

/// Goes by the contents rather than the extension, and turns a photograph the right way up.
pub fn load(path: &Path) -> Result<GrayImage, String> {
    let decode = || -> Result<_, Box<dyn Error>> {
        let bytes = std::fs::read(path)?;
        let format = image::guess_format(&bytes).ok().filter(ImageFormat::reading_enabled);
        let format = format.ok_or("it is not a PNG, JPEG or PNM file")?;
        if format == ImageFormat::Jpeg && is_cut_short(&bytes) {
            return Err("the JPEG ends before its picture does".into());
        }
        let reader = || ImageReader::with_format(std::io::Cursor::new(&bytes), format);
        let mut picture = DynamicImage::from(reader().decode()?.into_luma8());
        let orientation = reader().into_decoder()?.orientation();
        picture.apply_orientation(orientation.unwrap_or(Orientation::NoTransforms));
        Ok(picture.into_luma8())
    };
    match decode() {
        Ok(picture) if picture.is_empty() => Err(failure("read", path, "it has no pixels")),
        outcome => outcome.map_err(|cause| failure("read", path, cause)),
    }
}

/// The decoder would paint the missing part grey and say nothing. Only the first scan's marker
/// past the headers counts, as a header may hold a whole thumbnail.
fn is_cut_short(jpeg: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
    let mut rest = &jpeg[2..];
    while let [0xFF, marker, high, low, ..] = *rest
        && ![START_OF_SCAN, 0xFF].contains(&marker)
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or(&[]);
    }
    !rest.windows(2).any(|pair| pair == END_OF_IMAGE)
}

/// As the extension says, or else as a PNG.
pub fn save(picture: &GrayImage, path: &Path) -> Result<(), String> {
    let encode = || -> Result<_, Box<dyn Error>> {
        // In memory first, so that a failure to encode leaves an old file whole.
        let mut bytes = std::io::Cursor::new(Vec::new());
        picture.write_to(&mut bytes, ImageFormat::from_path(path).unwrap_or(ImageFormat::Png))?;
        Ok(std::fs::write(path, bytes.into_inner())?)
    };
    encode().map_err(|cause| failure("write", path, cause))
}

/// Hills and a low sun in fog: all of it between greys 96 and 160.
pub fn scene() -> GrayImage {
    GrayImage::from_fn(640, 480, |x, y| {
        let (x, y) = (x as f32, y as f32);
        let sun = 14.0 / (1.0 + ((x - 360.0).hypot(y - 195.0) / 24.0).powi(6));
        let hill = |n: f32| 215.0 + 30.0 * n + 14.0 * (x / (31.0 + 13.0 * n) + 2.0 * n).sin();
        let nearest = (0..5u8).map(f32::from).rfind(|&n| y > hill(n));
        let grey = match nearest {
            Some(n) => 128.0 - 8.0 * n + ((y - hill(n)) / 5.0).min(9.0),
            None => 132.0 + y / 17.0 + sun,
        };
        Luma([grey as u8])
    })
}
