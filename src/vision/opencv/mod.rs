//! The model files of OpenCV's `HOGDescriptor`.

mod binary;
mod fields;
mod identify;
mod model;
mod problem;
mod search;
mod xml;
mod yaml;

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;

use self::identify::identify;
use self::problem::{MAX_FILE_SIZE, Problem};
use self::search::Search;
use crate::error::Result;
use crate::kinds::{Hog, HogInfo};
use crate::replace_file::replace_file;
use crate::scheduler::Scheduler;

const GZIP_MAGIC: &[u8] = &[0x1F, 0x8B];

impl Hog {
    /// Loads a model that OpenCV's `HOGDescriptor::save` wrote, as YAML or XML, onto the default
    /// device. The file may be gzipped, hold base64, and have other nodes around the model.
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
    /// If the file cannot be read, is past 64 MiB once inflated, nests more than 16 levels, or
    /// holds no valid model. The error names the field at fault, or says what else the file is.
    pub fn load_opencv(path: impl AsRef<Path>) -> Result<Self> {
        load(path.as_ref(), Self::new).map_err(|problem| problem.at(path.as_ref()))
    }

    /// Like [`load_opencv`](Self::load_opencv), onto `scheduler`'s device.
    pub fn load_opencv_on(scheduler: &Scheduler, path: impl AsRef<Path>) -> Result<Self> {
        load(path.as_ref(), |info| Self::new_on(scheduler, info))
            .map_err(|problem| problem.at(path.as_ref()))
    }

    /// Saves the model for OpenCV's `HOGDescriptor::load`: as YAML if the name ends in `.yml` or
    /// `.yaml`, and as XML if in `.xml`. A further `.gz` compresses it.
    ///
    /// # Errors
    ///
    /// If the name ends otherwise, the norm is not L2-Hys (OpenCV has no other), a weight is not
    /// finite, or the file would be past 64 MiB or cannot be written. An old file is then left
    /// whole.
    pub fn save_opencv(&self, path: impl AsRef<Path>) -> Result<()> {
        save(self, path.as_ref()).map_err(|problem| problem.at(path.as_ref()))
    }
}

fn save(hog: &Hog, path: &Path) -> Result<(), Problem> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let inner_name = name.strip_suffix(".gz");
    let write = match inner_name.unwrap_or(&name).rsplit_once('.') {
        Some((_, "yml" | "yaml")) => yaml::write,
        Some((_, "xml")) => xml::write,
        _ => return Err(Problem::Extension),
    };
    let text = write(&model::encode(hog.info(), &hog.to_vec()?)?);
    check_size(text.len() as u64)?;
    Ok(replace_file(path, |file| {
        if inner_name.is_none() {
            return file.write_all(text.as_bytes());
        }
        let mut encoder = GzEncoder::new(file, Compression::default());
        encoder.write_all(text.as_bytes())?;
        encoder.try_finish()
    })?)
}

/// The file's bytes, inflated if they are gzip.
fn read_bytes(path: &Path) -> Result<Vec<u8>, Problem> {
    let file = File::open(path)?;
    check_size(file.metadata()?.len())?;
    // A pipe has no length until it has been read.
    let mut bytes = Vec::new();
    check_size(file.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)? as u64)?;
    if !bytes.starts_with(GZIP_MAGIC) {
        return Ok(bytes);
    }
    let (mut decoder, mut inflated) =
        (MultiGzDecoder::new(&*bytes).take(MAX_FILE_SIZE + 1), Vec::new());
    check_size(decoder.read_to_end(&mut inflated).map_err(Problem::Gzip)? as u64)?;
    Ok(inflated)
}

fn load(path: &Path, new: impl FnOnce(HogInfo) -> Result<Hog>) -> Result<Hog, Problem> {
    let bytes = read_bytes(path)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let read = if text.trim_start().starts_with('<') { xml::read } else { yaml::read };
    let mut search = Search::default();
    read(&text, &mut search)?;
    let (info, weights) = model::decode(&search.finish(|| identify(&text))?)?;
    let mut hog = new(info)?;
    hog.copy_from_slice(&weights)?;
    Ok(hog)
}

fn check_size(bytes: u64) -> Result<(), Problem> {
    if bytes > MAX_FILE_SIZE { Err(Problem::TooLarge) } else { Ok(()) }
}
