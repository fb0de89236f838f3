//! Reading a header. npyz trusts its length, its nesting and its shape, so those are checked first.

use std::io::Read;

use npyz::NpyHeader;

use super::Problem;
use crate::error::problem::NpyProblem;

const MAGIC: &[u8] = b"\x93NUMPY";

/// What NumPy itself reads by default.
const MAX_LENGTH: usize = 10_000;

/// The parser's time doubles with each level. An array of numbers has two.
const MAX_NESTING: usize = 4;

/// Leaves `file` at the first byte of data. The product of the shape fits in an `isize`.
pub(super) fn read(file: &mut impl Read) -> Result<NpyHeader, Problem> {
    let invalid = |reason| Problem::Contents(NpyProblem::Header, reason);
    let text = screened(&read_text(file)?).map_err(invalid)?;
    // Version 3 is the one in UTF-8, as the text now is.
    let length = (text.len() as u32).to_le_bytes();
    let header = [MAGIC, &[3, 0], &length, text.as_bytes()].concat();
    NpyHeader::from_reader(&*header)
        .map_err(|error| invalid(format!("its header is invalid: {error}")))
}

fn read_text(file: &mut impl Read) -> Result<String, Problem> {
    let refuse = |reason: &str| Err(Problem::Contents(NpyProblem::Format, reason.into()));
    let mut start = Vec::new();
    file.take(MAGIC.len() as u64).read_to_end(&mut start)?;
    if start.starts_with(b"PK") {
        return refuse("it is a zip archive, such as an .npz: unpack the .npy files in it");
    } else if start != MAGIC {
        return refuse("it is not a .npy file, which starts with \\x93NUMPY");
    }
    let version = read_bytes(file, 2)?;
    let length = match version[..] {
        [1, 0] => read_bytes(file, 2)?,
        [2 | 3, 0] => read_bytes(file, 4)?,
        _ => {
            let (major, minor) = (version[0], version[1]);
            return refuse(&format!(
                "it is of format version {major}.{minor}, not 1.0, 2.0 or 3.0"
            ));
        }
    };
    let length = length.iter().rfold(0, |high, &byte| high << 8 | usize::from(byte));
    if length > MAX_LENGTH {
        let reason = format!("its header has {length} bytes, past the limit of {MAX_LENGTH}");
        return Err(Problem::Contents(NpyProblem::Header, reason));
    }
    Ok(String::from_utf8_lossy(&read_bytes(file, length)?).into_owned())
}

fn read_bytes(file: &mut impl Read, count: usize) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    if file.take(count as u64).read_to_end(&mut bytes)? < count {
        return Err(Problem::Contents(NpyProblem::Truncated, "it ends within its header".into()));
    }
    Ok(bytes)
}

/// The text without its padding, if it has only plain literals, shallow nesting, and no list of
/// numbers whose product overflows.
fn screened(text: &str) -> Result<String, String> {
    let (mut kept, mut quote, mut depth) = (String::new(), None, 0usize);
    let (mut product, mut number) = (1isize, 0isize);
    let too_many = || "its shape has more elements than can be addressed".to_owned();
    for character in text.trim().chars() {
        match (quote, character) {
            (Some(opening), _) if character != '\\' => {
                quote = Some(opening).filter(|opening| *opening != character);
            }
            (None, '\'' | '"') => quote = Some(character),
            (None, '0'..='9') => {
                let digit = character as isize - '0' as isize;
                number = number.saturating_mul(10).saturating_add(digit);
                product
                    .checked_mul(number)
                    .filter(|count| *count < isize::MAX)
                    .ok_or_else(too_many)?;
            }
            (None, ',') => (product, number) = (product * number.max(1), 0),
            (None, '(' | '[' | '{') if depth == MAX_NESTING => {
                return Err(format!("its header nests more than {MAX_NESTING} levels"));
            }
            (None, '(' | '[' | '{') => (depth, product, number) = (depth + 1, 1, 0),
            (None, ')' | ']' | '}') => (depth, product, number) = (depth.saturating_sub(1), 1, 0),
            // Python 2 wrote `3L` for 3.
            (None, 'L') => continue,
            (None, _) if "True False:".contains(character) => {}
            _ => return Err(format!("its header is invalid: unexpected {character:?}")),
        }
        kept.push(character);
    }
    Ok(kept)
}
