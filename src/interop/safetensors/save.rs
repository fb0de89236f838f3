//! Writing a safetensors file.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use safetensors::tensor::TensorInfo;
use serde::Serializer;
use serde::ser::SerializeMap;

use super::dtype;
use super::header::{MAX_LENGTH, METADATA_KEY};
use crate::error::problem::FileProblem;
use crate::interop::stored::{Failure, check_count, saved_shape, write_elements};
use crate::kinds::DynTensor;
use crate::replace_file::replace_file;

pub(crate) fn save(
    path: &Path,
    tensors: &BTreeMap<String, DynTensor>,
    metadata: &BTreeMap<String, String>,
) -> Result<(), Failure> {
    check_count("tensors", tensors.len())?;
    check_count("keys of metadata", metadata.len())?;
    // The widest numbers go first, so that all are aligned for a reader that maps the file.
    let mut tensors = Vec::from_iter(tensors);
    tensors.sort_by_key(|(_, tensor)| Reverse(tensor.element().size / tensor.num_channels()));

    let (mut infos, mut offset) = (Vec::new(), 0);
    for &(name, tensor) in &tensors {
        let info = describe(name, tensor, offset).map_err(|failure| failure.of_tensor(name))?;
        offset = info.data_offsets.1;
        infos.push((name, info));
    }
    let header = header_text(&infos, metadata).map_err(io::Error::from)?;
    if header.len() > MAX_LENGTH {
        let reason = format!("its header would be past the limit of {MAX_LENGTH} bytes");
        return Err(Failure::contents(FileProblem::Header, reason));
    }
    replace_file(path, |file| {
        file.write_all(&(header.len() as u64).to_le_bytes())?;
        file.write_all(&header)?;
        tensors.iter().try_for_each(|(_, tensor)| write_elements(file, &tensor.view()))
    })
}

fn describe(name: &str, tensor: &DynTensor, offset: usize) -> Result<TensorInfo, Failure> {
    if name == METADATA_KEY {
        return Err(Failure::contents(FileProblem::Name, "the format keeps that name for itself"));
    }
    let dtype =
        dtype::saved_as(tensor.data_type()).ok_or_else(|| Failure::no_dtype(tensor.element()))?;
    let shape = saved_shape(tensor.element(), tensor.shape());
    let end = offset + tensor.view().layout().num_bytes();
    Ok(TensorInfo { dtype, shape, data_offsets: (offset, end) })
}

/// The JSON header, padded with spaces to a multiple of 8 bytes. It is serialized here because the
/// `safetensors` crate would put the metadata in a different order each time.
fn header_text(
    infos: &[(&String, TensorInfo)],
    metadata: &BTreeMap<String, String>,
) -> serde_json::Result<Vec<u8>> {
    let mut serializer = serde_json::Serializer::new(Vec::new());
    let mut members = serializer.serialize_map(None)?;
    if !metadata.is_empty() {
        members.serialize_entry(METADATA_KEY, metadata)?;
    }
    infos.iter().try_for_each(|(name, info)| members.serialize_entry(name, info))?;
    members.end()?;
    let mut text = serializer.into_inner();
    text.resize(text.len().next_multiple_of(size_of::<u64>()), b' ');
    Ok(text)
}
