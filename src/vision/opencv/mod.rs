//! The model files of OpenCV's `HOGDescriptor`.

mod fields;
mod model;
mod problem;
mod xml;
mod yaml;

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use self::problem::Problem;
use crate::error::Result;
use crate::kinds::{Hog, HogInfo};
use crate::replace_file::replace_file;
use crate::scheduler::Scheduler;

const MAX_FILE_SIZE: u64 = 64 << 20;
const MAX_NESTING: usize = 16;
const TYPE_NAME: &str = "opencv-object-detector-hog";
const VALUES_PER_LINE: usize = 4;

impl Hog {
    /// Loads a model that OpenCV's `HOGDescriptor::save` wrote, as YAML or XML, onto the default
    /// device.
    ///
    /// `winSize`, `blockSize`, `blockStride`, `cellSize`, `nbins` and `SVMDetector` are required.
    /// The other fields default as in [`HogInfo`], and a missing bias is 0.
    ///
    /// ```
    /// use cltensor::{Hog, HogInfo};
    ///
    /// let folder = tempfile::tempdir()?;
    /// let path = folder.path().join("model.yml");
    /// let mut hog = Hog::new(HogInfo::new([8, 8], [16, 16], [128, 64], [8, 8], 9)?)?;
    /// hog.fill(0.25)?;
    /// hog.save_opencv(&path)?;
    /// assert_eq!(Hog::load_opencv(&path)?.to_vec()?, [0.25; 3781]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is past 64 MiB, nests more than 16 levels, or holds no valid
    /// model. The error names the field at fault.
    pub fn load_opencv(path: impl AsRef<Path>) -> Result<Self> {
        load(path.as_ref(), Self::new).map_err(|problem| problem.at(path.as_ref()))
    }

    /// Like [`load_opencv`](Self::load_opencv), onto `scheduler`'s device.
    pub fn load_opencv_on(scheduler: &Scheduler, path: impl AsRef<Path>) -> Result<Self> {
        load(path.as_ref(), |info| Self::new_on(scheduler, info))
            .map_err(|problem| problem.at(path.as_ref()))
    }

    /// Saves the model for OpenCV's `HOGDescriptor::load`: as YAML if the name ends in `.yml` or
    /// `.yaml`, and as XML if in `.xml`.
    ///
    /// # Errors
    ///
    /// If the name ends otherwise, the norm is not L2-Hys (OpenCV has no other), a weight is not
    /// finite, or the file would be past 64 MiB or cannot be written. An old file is then left whole.
    pub fn save_opencv(&self, path: impl AsRef<Path>) -> Result<()> {
        save(self, path.as_ref()).map_err(|problem| problem.at(path.as_ref()))
    }
}

fn save(hog: &Hog, path: &Path) -> Result<(), Problem> {
    let write = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("yml" | "yaml") => yaml::write,
        Some("xml") => xml::write,
        _ => return Err(Problem::Extension),
    };
    let text = write(&model::encode(hog.info(), &hog.to_vec()?)?);
    check_size(text.len() as u64)?;
    Ok(replace_file(path, |file| file.write_all(text.as_bytes()))?)
}

fn load(path: &Path, new: impl FnOnce(HogInfo) -> Result<Hog>) -> Result<Hog, Problem> {
    let file = File::open(path)?;
    check_size(file.metadata()?.len())?;
    // A pipe has no length until it has been read.
    let mut bytes = Vec::new();
    check_size(file.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)? as u64)?;

    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let fields =
        if text.trim_start().starts_with('<') { xml::read(&text) } else { yaml::read(&text) };
    let (info, weights) = model::decode(&fields?)?;
    let mut hog = new(info)?;
    hog.copy_from_slice(&weights)?;
    Ok(hog)
}

fn check_size(bytes: u64) -> Result<(), Problem> {
    if bytes > MAX_FILE_SIZE { Err(Problem::TooLarge) } else { Ok(()) }
}
