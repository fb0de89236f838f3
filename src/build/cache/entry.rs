//! One file of the cache: a checksum of the rest, the whole key, a record and a binary.

use std::hash::{DefaultHasher, Hasher};

use nanoserde::{DeBin, SerBin};

use super::folder::Folder;
use super::key::{Purpose, key};
use crate::build::input::Input;
use crate::scheduler::Device;

/// The place where the outcome of one compilation is kept.
pub(in crate::build) struct Entry {
    folder: Folder,
    key: Vec<u8>,
}

impl Entry {
    /// The cache entry for compiling `input`. `None` if there is no cache, or if the outcome may
    /// not be kept.
    pub(in crate::build) fn of(
        device: &Device,
        input: &Input<'_>,
        purpose: Purpose,
    ) -> Option<Self> {
        Some(Self { folder: Folder::open()?, key: key(device, input, purpose)? })
    }

    /// The cached metadata and program binary, if the entry's file exists and is intact.
    pub(in crate::build) fn load<R: DeBin>(&self) -> Option<(R, Vec<u8>)> {
        let file = self.folder.read(hash(&self.key)).ok()?;
        let (checksum, contents) = file.split_first_chunk()?;
        if u64::from_le_bytes(*checksum) != hash(contents) {
            return None;
        }
        let (rest, mut record_len) = (contents.strip_prefix(&self.key[..])?, 0);
        let record = R::de_bin(&mut record_len, rest).ok()?;
        Some((record, rest[record_len..].to_vec()))
    }

    pub(in crate::build) fn store(&self, record: &impl SerBin, binary: &[u8]) {
        let contents = [&self.key[..], &record.serialize_bin(), binary].concat();
        let file = [&hash(&contents).to_le_bytes()[..], &contents].concat();
        // A cache that cannot be written costs only time.
        let _ = self.folder.write(hash(&self.key), &file);
    }
}

/// The hash that names and checks a file of the cache. Another release of Rust may hash
/// differently, which only causes a miss.
fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}
