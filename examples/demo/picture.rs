//! Where the picture comes from, and where it goes.

#[path = "../common/open_picture.rs"]
mod open_picture;

use std::error::Error;
use std::fmt::Display;
use std::path::Path;

use image::{DynamicImage, GrayImage, ImageFormat, Luma};
use open_picture::open_picture;

/// One line, whatever the decoder said.
fn failure(verb: &str, path: &Path, cause: impl Display) -> String {
    let cause = cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    format!("cannot {verb} {}: {cause}", path.display())
}

/// The picture in grey.
pub fn load(path: &Path) -> Result<GrayImage, String> {
    open_picture(path).map(DynamicImage::into_luma8).map_err(|cause| failure("read", path, cause))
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
