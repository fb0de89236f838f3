//! The description of one tensor in a file of named tensors, in terms that all the formats share.

use std::collections::BTreeMap;

use super::failure::Failure;
use crate::element::ElementType;
use crate::error::problem::FileProblem;

/// The most tensors in one file or checkpoint, and the most keys in its metadata.
const MAX_ENTRIES: usize = 1_000_000;

/// The most axes that a file may give a tensor, as in NumPy. A tensor with too many for a
/// `DynTensor` can still be listed, and read as bytes.
const MAX_AXES: usize = 64;

pub(crate) type Entries = BTreeMap<String, Entry>;

pub(crate) struct Entry {
    /// The element type that the tensor is loaded with, or the file's name for a type that is not
    /// supported.
    pub(crate) element: Result<&'static ElementType, String>,
    /// The shape that the tensor will have.
    pub(crate) shape: Vec<usize>,
    /// The size of the tensor's data in bytes. The file is long enough to hold them.
    pub(crate) length: u64,
    /// Where the tensor is: an offset in a safetensors file's data, or the index of an archive's
    /// member.
    pub(crate) position: u64,
    /// Which of a checkpoint's files has the tensor. A lone file is shard 0.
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

/// The shape that a tensor of shape `stored` is loaded with: a scalar becomes `[1]`, and complex
/// values add a last axis of 2.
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

/// Fails if `count` is past `MAX_ENTRIES`. `what` names the things counted, as a plural such as
/// "tensors".
pub(crate) fn check_count(what: &str, count: usize) -> Result<(), Failure> {
    if count <= MAX_ENTRIES {
        return Ok(());
    }
    let reason = format!("it has more {what} than the limit of {MAX_ENTRIES}");
    Err(Failure::contents(FileProblem::Header, reason))
}
