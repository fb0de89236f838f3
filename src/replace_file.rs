//! Saving a file so that a failure leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// The most symbolic links that are followed, which is Linux's own limit.
const MAX_LINKS: usize = 40;

/// Writes a new file beside `path`, and renames it over `path` once it is all on disk.
///
/// An existing file keeps its permissions, and a symbolic link keeps pointing at it. A device or a
/// pipe has no contents to keep, and is written directly.
pub(crate) fn replace_file<E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> Result<(), E>,
) -> Result<(), E> {
    let write_to = |file: &File| {
        let mut writer = BufWriter::new(file);
        write(&mut writer)?;
        Ok(writer.flush()?)
    };
    // Opening the old file for writing refuses what a plain write would, such as a read-only file.
    let permissions = match File::options().write(true).open(path) {
        Ok(old) if old.metadata()?.is_file() => Some(old.metadata()?.permissions()),
        Ok(device) => return write_to(&device),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error.into()),
    };
    let target = follow_links(path);
    let folder = target.parent().unwrap_or(Path::new("."));
    // `File::create_new` gives the usual permissions of a new file, whereas `tempfile` would let
    // only the owner read it.
    let new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        new.as_file().set_permissions(permissions)?;
    }
    write_to(new.as_file())?;
    new.as_file().sync_all()?;
    new.persist(target).map_err(io::Error::from)?;
    Ok(())
}

/// The path that `path` leads to through symbolic links. Unlike `canonicalize`, this follows a link
/// to a file that does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    path
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_failed_write_leaves_only_the_old_file() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("model");
        fs::write(&path, "old")?;
        let result: io::Result<()> = replace_file(&path, |file| {
            file.write_all(&[b'x'; 100_000])?;
            Err(ErrorKind::StorageFull.into())
        });
        assert_eq!(result.unwrap_err().kind(), ErrorKind::StorageFull);
        assert_eq!(fs::read_to_string(&path)?, "old");
        assert_eq!(fs::read_dir(&folder)?.count(), 1);
        Ok(())
    }

    #[test]
    fn links_and_permissions_are_kept() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let [link, path, plain] = ["link", "model", "plain"].map(|name| folder.path().join(name));
        symlink("model", &link)?;
        replace_file(&link, |file| file.write_all(b"first"))?;
        assert_eq!(
            fs::metadata(&path)?.permissions(),
            File::create(plain)?.metadata()?.permissions()
        );

        fs::set_permissions(&path, fs::Permissions::from_mode(0o640))?;
        replace_file(&link, |file| file.write_all(b"second"))?;
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&path)?, "second");
        assert_eq!(fs::metadata(&path)?.permissions().mode() & 0o777, 0o640);
        Ok(())
    }
}
