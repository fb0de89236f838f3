//! Reading and checking a file's header.

use std::collections::BTreeMap;
use std::io::Read;

use safetensors::Dtype;
use safetensors::tensor::TensorInfo;
use serde_json::value::RawValue;

use super::{dtype, json};
use crate::error::problem::FileProblem;
use crate::interop::stored::{
    Entries, Entry, Failure, check_axes, read_header_bytes, shape_of_numbers,
};

/// The format's own limit on a header's bytes.
pub(super) const MAX_LENGTH: usize = 100_000_000;

/// The most bytes of JSON that may describe one tensor, not counting its name. About 70 are usual.
const MAX_ENTRY_LENGTH: usize = 10_000;

/// The header's one key that is no tensor's name.
pub(super) const METADATA_KEY: &str = "__metadata__";

pub(crate) struct Header {
    /// The tensors. Their bytes follow one another, with no gaps, from the header's end.
    pub(crate) entries: Entries,
    pub(crate) metadata: BTreeMap<String, String>,
}

impl Header {
    /// Reads and checks the header, and leaves `file` at the first byte of data.
    pub(crate) fn read(file: &mut impl Read) -> Result<Self, Failure> {
        let text = read_text(file)?;
        let mut members = json::members(&text, "header", "tensors", Some(METADATA_KEY))?;
        let metadata = members.remove(METADATA_KEY).map(parse_metadata).transpose()?;
        let parse = |(name, text): (String, _)| match parse_entry(text) {
            Ok(entry) => Ok((name, entry)),
            Err(failure) => Err(failure.of_tensor(&name)),
        };
        let entries = members.into_iter().map(parse).collect::<Result<_, _>>()?;
        let header = Self { entries, metadata: metadata.unwrap_or_default() };

        let mut end = 0;
        for (name, entry) in header.in_stored_order() {
            if entry.position != end {
                let reason = "it does not start where the tensor before it ends";
                return Err(json::invalid("header", reason).of_tensor(name));
            }
            end += entry.length;
        }
        Ok(header)
    }

    /// The bytes of data that the header promises.
    pub(crate) fn data_length(&self) -> u64 {
        self.entries.values().map(|entry| entry.length).sum()
    }

    pub(super) fn in_stored_order(&self) -> Vec<(&String, &Entry)> {
        let mut entries = Vec::from_iter(&self.entries);
        entries.sort_by_key(|(_, entry)| (entry.position, entry.length));
        entries
    }
}

fn read_text(file: &mut impl Read) -> Result<Vec<u8>, Failure> {
    let start = read_header_bytes(file, size_of::<u64>())?;
    let length = u64::from_le_bytes(start[..].try_into().expect("that many were read"));
    if length <= MAX_LENGTH as u64 {
        return read_header_bytes(file, length as usize);
    }
    let mut reason = format!(
        "it is not a safetensors file, which starts with the length of a header of at most \
         {MAX_LENGTH} bytes"
    );
    if json::is_object(&start) {
        reason += "; if it is a checkpoint's index, `TensorFile::safetensors_index` opens it";
    }
    Err(Failure::contents(FileProblem::Format, reason))
}

/// Parses `__metadata__`, which should be an object of strings. Other metadata is no reason to
/// refuse the tensors: other values are kept as JSON text, and anything but an object is ignored.
fn parse_metadata(text: &RawValue) -> Result<BTreeMap<String, String>, Failure> {
    let text = text.get().as_bytes();
    if !json::is_object(text) {
        return Ok(BTreeMap::new());
    }
    let as_string = |value: &str| serde_json::from_str(value).unwrap_or_else(|_| value.into());
    let members = json::members(text, "metadata", "keys of metadata", None)?;
    Ok(members.into_iter().map(|(key, value)| (key, as_string(value.get()))).collect())
}

fn parse_entry(text: &RawValue) -> Result<Entry, Failure> {
    let text = text.get();
    if text.len() > MAX_ENTRY_LENGTH {
        let reason = format!(
            "the header describes it in {} bytes, past the limit of {MAX_ENTRY_LENGTH}",
            text.len()
        );
        return Err(Failure::contents(FileProblem::Header, reason));
    }
    let TensorInfo { dtype, shape, data_offsets: (start, end) } =
        serde_json::from_str(text).map_err(|error| json::invalid("header", error))?;
    check_axes(&shape)?;

    // Some dtypes are smaller than a byte.
    let bits = shape
        .iter()
        .try_fold(dtype.bitsize() as u128, |bits, extent| bits.checked_mul(*extent as u128));
    if start > end || bits != Some((end - start) as u128 * 8) {
        let reason = format!("shape {shape:?} of {dtype} does not fill bytes {start} to {end}");
        return Err(json::invalid("header", reason));
    }
    Ok(Entry {
        element: dtype::loaded_as(dtype).ok_or_else(|| dtype.to_string()),
        shape: shape_of_numbers(&shape, if dtype == Dtype::C64 { 2 } else { 1 }),
        length: (end - start) as u64,
        position: start as u64,
        shard: 0,
    })
}
