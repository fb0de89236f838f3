//! What a file of named tensors says of each, in terms that its formats share.

use std::collections::BTreeMap;

use super::failure::Failure;
use crate::element::ElementType;
use crate::error::problem::FileProblem;

/// The most tensors in one file or checkpoint, and the most keys in its metadata.
const MAX_ENTRIES: usize = 1_000_000;

/// The most axes that a file may give a tensor, as in NumPy. Those with too many for a `DynTensor`
/// can still be listed, and read as bytes.
const MAX_AXES: usize = 64;

pub(crate) type Entries = BTreeMap<String, Entry>;

pub(crate) struct Entry {
    /// What the tensor's element will be, or else the file's name for a type that no tensor has.
    pub(crate) element: Result<&'static ElementType, String>,
    /// The shape that the tensor will have.
    pub(crate) shape: Vec<usize>,
    /// The bytes of its data, which the file is long enough to hold.
    pub(crate) length: u64,
    /// Where it is: an offset in a safetensors file's data, or the index of an archive's member.
    pub(crate) position: u64,
    /// Which of a checkpoint's files has it. A lone file is shard 0.
    pub(crate) shard: usize,
}

impl Entry {
    pub(crate) fn element(&self) -> Result<&'static ElementType, Failure> {
        self.element.as_ref().copied().map_err(|dtype| {
            let reason = format!(
                "it holds {dtype}, which no tensor can; `TensorFile::load_bytes` reads any type"
            );
            Failure::contents(FileProblem::OtherType, reason)
        })
    }
}

/// The shape of a file's numbers: a scalar has one axis, and complex values add one.
pub(crate) fn shape_of_numbers(stored: &[usize], numbers_in_value: usize) -> Vec<usize> {
    let shape = if stored.is_empty() { &[1][..] } else { stored };
    shape.iter().copied().chain((numbers_in_value > 1).then_some(numbers_in_value)).collect()
}

pub(crate) fn check_axes(stored: &[usize]) -> Result<(), Failure> {
    if stored.len() <= MAX_AXES {
        return Ok(());
    }
    let reason = format!("it has {} axes, past the limit of {MAX_AXES}", stored.len());
    Err(Failure::contents(FileProblem::Header, reason))
}

/// `what` is a plural, such as "tensors".
pub(crate) fn check_count(what: &str, count: usize) -> Result<(), Failure> {
    if count <= MAX_ENTRIES {
        return Ok(());
    }
    let reason = format!("it has more {what} than the limit of {MAX_ENTRIES}");
    Err(Failure::contents(FileProblem::Header, reason))
}
