//! The cache's folder: where it is, who may write it, and how large it grows.

use std::cmp::Reverse;
use std::env;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

/// The most bytes in the cache. Past this, the least recently used files are deleted.
const MAX_BYTES: u64 = 256 << 20;

/// The largest file that is cached, so that no file pushes out most of the others.
const MAX_FILE_BYTES: u64 = MAX_BYTES / 4;

/// The fewest bytes that a cached file is counted as, so that the size limit also bounds the number
/// of files.
const MIN_FILE_BYTES: u64 = 64 << 10;

/// The ending of the name of every cache file, finished or not. The folder may also hold unrelated
/// files.
const SUFFIX: &str = ".cltensor";

/// The name of the cache's folder inside a folder that other software uses too.
const SUBFOLDER: &str = "cltensor";

/// A folder that only this user can write. A binary is code, which a CPU driver runs in our
/// process.
pub(super) struct Folder(PathBuf);

impl Folder {
    /// Opens the folder that `CLTENSOR_CACHE` names, or else ours in the user's cache folder.
    /// `None` if the cache is off, or no private folder can be made.
    pub(super) fn open() -> Option<Self> {
        let path = match env::var_os("CLTENSOR_CACHE").filter(|value| !value.is_empty()) {
            Some(value) if value.eq_ignore_ascii_case("off") => return None,
            Some(value) => PathBuf::from(value),
            // An app has no home folder, but recent versions give its cache folder as `TMPDIR`.
            None if cfg!(target_os = "android") => return Self::inside(&env::temp_dir()),
            None => return Self::inside(&choose_native_strategy().ok()?.cache_dir()),
        };
        // The folders that Android makes for an app can all be written by their group.
        Self::at(path.clone()).or_else(|| Self::inside(&path))
    }

    fn inside(parent: &Path) -> Option<Self> {
        Self::at(parent.join(SUBFOLDER))
    }

    fn at(path: PathBuf) -> Option<Self> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&path).ok()?;
        is_private(&path.metadata().ok()?).then_some(Self(path))
    }

    fn path_of(&self, name: u64) -> PathBuf {
        self.0.join(format!("{name:016x}{SUFFIX}"))
    }

    pub(super) fn read(&self, name: u64) -> io::Result<Vec<u8>> {
        let mut file = File::open(self.path_of(name))?;
        // The open file is checked too, as the folder may have been swapped since it was checked.
        let metadata = file.metadata()?;
        if !is_private(&metadata) || metadata.len() > MAX_FILE_BYTES {
            return Err(ErrorKind::InvalidData.into());
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        // Marks the file as recently used. If that fails, a read-only cache still works.
        let _ = file.set_modified(SystemTime::now());
        Ok(bytes)
    }

    /// Writes a file atomically, by a rename, and trims the folder. The file is not synced: the
    /// checksum detects one that a crash cut short.
    pub(super) fn write(&self, name: u64, bytes: &[u8]) -> io::Result<()> {
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(ErrorKind::FileTooLarge.into());
        }
        let mut file = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(&self.0)?;
        file.write_all(bytes)?;
        file.persist(self.path_of(name))?;
        self.trim_to(MAX_BYTES)
    }

    /// Deletes our least recently used files until the rest fit in `limit` bytes. Another process
    /// may be adding and removing files meanwhile.
    fn trim_to(&self, limit: u64) -> io::Result<()> {
        let files = fs::read_dir(&self.0)?.flatten();
        let ours = files.filter(|file| file.file_name().to_string_lossy().ends_with(SUFFIX));
        let described = ours.filter_map(|file| {
            let metadata = file.metadata().ok()?;
            Some((Reverse(metadata.modified().ok()?), metadata.len(), file.path()))
        });
        let mut newest_first: Vec<_> = described.collect();
        newest_first.sort_unstable();
        let mut total = 0u64;
        for (_, len, path) in newest_first {
            total = total.saturating_add(len.max(MIN_FILE_BYTES));
            if total > limit {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

#[cfg(unix)]
fn is_private(metadata: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;

    metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o022 == 0
}

/// Takes every file to be private. Windows keeps a profile's folders to their user, and access
/// lists are not read.
#[cfg(not(unix))]
fn is_private(_: &Metadata) -> bool {
    true
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_files_used_longest_ago_go_and_strangers_stay() -> io::Result<()> {
        let parent = tempfile::tempdir()?;
        let folder = Folder::at(parent.path().join("cache")).unwrap();
        let stranger = folder.0.join("notes.txt");
        File::create(&stranger)?.set_modified(SystemTime::UNIX_EPOCH)?;
        for name in 0..4 {
            folder.write(name, b"entry")?;
            let written = SystemTime::UNIX_EPOCH + Duration::from_secs(name);
            File::options().write(true).open(folder.path_of(name))?.set_modified(written)?;
        }
        folder.read(0)?;
        folder.trim_to(2 * MIN_FILE_BYTES)?;
        assert_eq!([0, 1, 2, 3].map(|name| folder.read(name).is_ok()), [true, false, false, true]);
        assert!(stranger.exists());
        Ok(())
    }

    #[test]
    fn a_file_past_the_limit_is_not_read() -> io::Result<()> {
        let parent = tempfile::tempdir()?;
        let folder = Folder::at(parent.path().join("cache")).unwrap();
        folder.write(0, b"entry")?;
        File::options().write(true).open(folder.path_of(0))?.set_len(MAX_FILE_BYTES + 1)?;
        assert_eq!(folder.read(0).unwrap_err().kind(), ErrorKind::InvalidData);
        Ok(())
    }
}
