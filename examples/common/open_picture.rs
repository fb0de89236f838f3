//! How every example opens a picture.

use std::error::Error;
use std::io::Cursor;
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

/// Goes by the contents rather than the extension, turns a photograph the right way up, and refuses
/// a picture that is empty or cut short.
pub fn open_picture(path: impl AsRef<Path>) -> Result<DynamicImage, Box<dyn Error>> {
    let bytes = std::fs::read(path)?;
    let format = image::guess_format(&bytes).ok().filter(ImageFormat::reading_enabled);
    let format = format.ok_or("it is not a PNG, JPEG or PNM file")?;
    if format == ImageFormat::Jpeg && is_cut_short(&bytes) {
        return Err("the JPEG ends before its picture does".into());
    }
    let reader = || ImageReader::with_format(Cursor::new(&bytes), format);
    let mut picture = reader().decode()?;
    if picture.as_bytes().is_empty() {
        return Err("it has no pixels".into());
    }
    let orientation = reader().into_decoder()?.orientation();
    picture.apply_orientation(orientation.unwrap_or(Orientation::NoTransforms));
    Ok(picture)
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
