//! The central directory at the end of a zip archive. It has no checksum, so it is checked against
//! each member's local header.

use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::iter;

use zip::ZipArchive;
use zip::read::read_zipfile_from_stream;
use zip::result::ZipError;

use crate::error::problem::FileProblem;
use crate::interop::stored::{Failure, check_count};

pub(super) const SUFFIX: &str = ".npy";

const MEMBER_SIGNATURE: [u8; 4] = *b"PK\x03\x04";

/// Where a zip record keeps a member's name: the offsets of the name's 16-bit length, and of its
/// text.
struct NameField {
    length: usize,
    text: usize,
}

const IN_MEMBER_HEADER: NameField = NameField { length: 26, text: 30 };
const IN_DIRECTORY: NameField = NameField { length: 28, text: 46 };

/// Opens the archive that starts at offset `start`.
pub(super) fn read<R: Read + Seek>(
    mut reader: R,
    start: u64,
) -> Result<ZipArchive<BufReader<R>>, Failure> {
    check(&mut reader, start).map_err(blame_contents)?;
    // `ZipArchive` does not lend out its reader, so `check` had to open the archive separately.
    Ok(ZipArchive::new(BufReader::new(reader))?)
}

/// Checks that the central directory agrees with the members' local headers. The `zip` crate's own
/// check would refuse archives that NumPy reads, such as one that has been appended to.
fn check(reader: &mut (impl Read + Seek), start: u64) -> Result<(), Failure> {
    let found = ZipArchive::new(BufReader::new(&mut *reader));
    let (directory, offset) = match found.map(|archive| (archive.metadata(), archive.offset())) {
        Ok(found) => found,
        Err(error) => return Err(explain_unreadable(reader, start, error.into())),
    };
    // In a truncated file, the directory that is found may be that of an archive inside one of its
    // members.
    if offset > start && bytes_at(reader, start, MEMBER_SIGNATURE.len())? == MEMBER_SIGNATURE {
        let failure = Failure::contents(FileProblem::Damaged, "its directory is another's");
        return Err(explain_unreadable(reader, start, failure));
    }
    check_count("members", directory.len())?;

    let mut names = Vec::new();
    for index in 0..directory.len() {
        let member = directory.entry(index)?;
        let name = name_at(reader, member.header_start(), IN_MEMBER_HEADER)?;
        if name != name_at(reader, member.central_header_start(), IN_DIRECTORY)? {
            return Err(misnamed(&String::from_utf8_lossy(&name)));
        }
        names.push(member.name()?.into_owned());
    }
    // Of two entries with one name only the later is listed, though the earlier may be the damaged
    // one.
    if directory.has_duplicate_names() {
        names.sort_unstable();
        let is_lost = |name: &String| names.binary_search(name).is_err();
        if let Some(lost) = member_names(reader, start)?.find(is_lost) {
            return Err(misnamed(&lost));
        }
    }
    Ok(())
}

fn bytes_at(reader: &mut (impl Read + Seek), offset: u64, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; count];
    reader.seek(SeekFrom::Start(offset))?;
    reader.read_exact(&mut bytes).map(|()| bytes)
}

fn name_at(reader: &mut (impl Read + Seek), record: u64, field: NameField) -> io::Result<Vec<u8>> {
    let fixed = bytes_at(reader, record, field.text)?;
    let length = u16::from_le_bytes([fixed[field.length], fixed[field.length + 1]]);
    bytes_at(reader, record + field.text as u64, length.into())
}

/// The names in the members' local headers, as far as those can be followed. Iterating reads
/// through all the members' data.
fn member_names(
    reader: &mut (impl Read + Seek),
    start: u64,
) -> io::Result<impl Iterator<Item = String>> {
    reader.seek(SeekFrom::Start(start))?;
    let mut reader = BufReader::new(reader);
    Ok(iter::from_fn(move || {
        let member = read_zipfile_from_stream(&mut reader).ok()??;
        member.name().ok().map(String::from)
    }))
}

fn of_member(failure: Failure, member: &str) -> Failure {
    failure.of_tensor(member.strip_suffix(SUFFIX).unwrap_or(member))
}

fn misnamed(member: &str) -> Failure {
    let reason = "the archive is damaged: its directory has another name for this member";
    of_member(Failure::contents(FileProblem::Damaged, reason), member)
}

/// Makes a more helpful failure for an archive whose directory cannot be read. A truncated file has
/// no directory, but its members' local headers tell how far it goes.
fn explain_unreadable(reader: &mut (impl Read + Seek), start: u64, failure: Failure) -> Failure {
    let Failure::Contents { reason, .. } = &failure else { return failure };
    match member_names(reader, start).map(Iterator::last) {
        Ok(Some(last)) => {
            let reason = "the archive is cut short or damaged, in this tensor or after it";
            of_member(Failure::contents(FileProblem::Truncated, reason), &last)
        }
        Ok(None) => {
            let reason = format!("it is not a .npz file, which is a zip archive ({reason})");
            Failure::contents(FileProblem::Format, reason)
        }
        Err(error) => error.into(),
    }
}

/// Turns the I/O errors that mean a damaged archive into `FileProblem::Damaged`: bad compressed
/// data, wrong checksums and unknown methods. Errors of the operating system, and a reader's own,
/// are left as they are.
pub(super) fn blame_contents(failure: Failure) -> Failure {
    use ErrorKind::{InvalidData, InvalidInput, UnexpectedEof, Unsupported};
    match failure {
        Failure::Io(error)
            if error.raw_os_error().is_none()
                && matches!(
                    error.kind(),
                    InvalidData | InvalidInput | UnexpectedEof | Unsupported
                ) =>
        {
            Failure::contents(FileProblem::Damaged, format!("it is damaged: {error}"))
        }
        other => other,
    }
}

impl From<ZipError> for Failure {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::Io(error) => blame_contents(error.into()),
            ZipError::InvalidArchive(_) => Self::contents(FileProblem::Damaged, error.to_string()),
            _ => Self::contents(FileProblem::Format, error.to_string()),
        }
    }
}
