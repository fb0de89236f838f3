//! The header of a `.npy` file: a Python dictionary that gives the dtype, the order and the shape.

use std::io::{self, Read, Write};

use super::dtype::{Dtype, Number};
use super::literal::{self, Literal};
use crate::error::problem::FileProblem;
use crate::interop::stored::{Failure, read_header_bytes};

const MAGIC: &[u8] = b"\x93NUMPY";

/// The longest header that is accepted, in bytes. It is NumPy's own default limit.
const MAX_LENGTH: usize = 10_000;

/// The `.npy` format pads the header so that the data start at a multiple of this many bytes.
const DATA_ALIGNMENT: usize = 64;

pub(super) struct Header {
    pub(super) dtype: Dtype,
    /// Whether the first axis varies fastest.
    pub(super) fortran_order: bool,
    /// The array's extents. The product of those that are not 0 fits in an `isize`.
    pub(super) shape: Vec<usize>,
}

impl Header {
    /// The bytes of data that the header promises. `None` for records and objects, whose size is
    /// not parsed.
    pub(super) fn data_length(&self) -> Option<u64> {
        let Dtype::Plain { number, .. } = self.dtype else { return None };
        let factors = self.shape.iter().copied().chain([number.size()]);
        Some(factors.fold(1, |length, factor| length.saturating_mul(factor as u64)))
    }
}

/// Reads and parses the header, and leaves `file` at the first byte of data.
pub(super) fn read(file: &mut impl Read) -> Result<Header, Failure> {
    interpret(&read_text(file)?).map_err(|reason| Failure::contents(FileProblem::Header, reason))
}

/// Writes a header of format version 1.0, for data in C order and the host's byte order.
pub(super) fn write(file: &mut impl Write, number: Number, shape: &[usize]) -> io::Result<()> {
    let shape =
        Literal::Tuple(shape.iter().map(|&extent| Literal::Number(extent as u64)).collect());
    let text =
        format!("{{'descr': '{}', 'fortran_order': False, 'shape': {shape}, }}", number.descr());
    // The version and the length take two bytes each, and a line feed ends the text.
    let start = MAGIC.len() + 4;
    let length = (start + text.len() + 1).next_multiple_of(DATA_ALIGNMENT) - start;
    let padded = format!("{text:width$}\n", width = length - 1);
    let length = u16::try_from(length).expect("a tensor has few axes").to_le_bytes();
    file.write_all(&[MAGIC, &[1, 0], &length, padded.as_bytes()].concat())
}

fn interpret(text: &str) -> Result<Header, String> {
    let invalid = |reason: String| format!("its header is invalid: {reason}");
    let Literal::Dictionary(entries) = literal::parse(text)? else {
        return Err(invalid("it is no dictionary".into()));
    };
    // As in Python, the last entry with a key counts.
    let value_of = |key: &str| {
        let entry = entries.iter().rfind(|(found, _)| *found == Literal::Text(key));
        entry.map(|(_, value)| value).ok_or_else(|| invalid(format!("it has no '{key}'")))
    };
    let wrong = |key: &str, value: &Literal<'_>| invalid(format!("its '{key}' is {value}"));

    let fortran_order = match value_of("fortran_order")? {
        Literal::Bool(value) => *value,
        other => return Err(wrong("fortran_order", other)),
    };
    let (shape, descr) = (value_of("shape")?, value_of("descr")?);
    let shape = numbers(shape).ok_or_else(|| wrong("shape", shape))?;
    let count = shape.iter().fold(1u64, |count, extent| count.saturating_mul(*extent.max(&1)));
    if isize::try_from(count).is_err() {
        return Err("its shape has more elements than can be addressed".into());
    }
    let dtype = Dtype::from_descr(descr).ok_or_else(|| wrong("descr", descr))?;
    let shape = shape.into_iter().map(|extent| extent as usize).collect();
    Ok(Header { dtype, fortran_order, shape })
}

fn numbers(sequence: &Literal<'_>) -> Option<Vec<u64>> {
    let (Literal::Tuple(items) | Literal::List(items)) = sequence else { return None };
    let number = |item: &Literal<'_>| match item {
        Literal::Number(number) => Some(*number),
        _ => None,
    };
    items.iter().map(number).collect()
}

fn read_text(file: &mut impl Read) -> Result<String, Failure> {
    let refuse = |reason: &str| Err(Failure::contents(FileProblem::Format, reason));
    let mut start = Vec::new();
    file.take(MAGIC.len() as u64).read_to_end(&mut start)?;
    if start.starts_with(b"PK") {
        return refuse("it is a zip archive, such as an .npz: `DynTensor::load_npz` reads those");
    } else if start != MAGIC {
        return refuse("it is not a .npy file, which starts with \\x93NUMPY");
    }
    let version = read_header_bytes(file, 2)?;
    let length = match version[..] {
        [1, 0] => read_header_bytes(file, 2)?,
        [2 | 3, 0] => read_header_bytes(file, 4)?,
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
        return Err(Failure::contents(FileProblem::Header, reason));
    }
    Ok(String::from_utf8_lossy(&read_header_bytes(file, length)?).into_owned())
}
