//! Moving elements between a file and the device.

use std::io::{Read, Write};

use super::failure::Failure;
use crate::element::ElementType;
use crate::error::problem::FileProblem;
use crate::kinds::DynTensor;
use crate::layout::MAX_RANK;
use crate::memory::{View, zeroed_vec};
use crate::scheduler::Scheduler;

/// How many bytes of a tensor file are read at a time. The device takes one piece while the host
/// reads the next, so the host holds a few pieces and never a whole tensor.
const PIECE: usize = 4 << 20;

/// Allocates a tensor of zeros for a file to fill. Fails if `shape` has too many axes.
pub(crate) fn new_tensor(
    scheduler: &Scheduler,
    element: &'static ElementType,
    shape: &[usize],
) -> Result<DynTensor, Failure> {
    if shape.len() > MAX_RANK {
        let reason = format!("it has {} axes, but a tensor has at most {MAX_RANK}", shape.len());
        return Err(Failure::contents(FileProblem::OtherType, reason));
    }
    Ok(DynTensor::zeroed(scheduler, element, shape)?)
}

/// Has `read` fill each piece of a new tensor's bytes in turn. No piece cuts a number in two.
pub(crate) fn upload_in_pieces(
    tensor: &mut DynTensor,
    mut read: impl FnMut(&mut [u8]) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut bytes = tensor.bytes_mut();
    let [length] = bytes.shape();
    for start in (0..length).step_by(PIECE) {
        let end = length.min(start + PIECE);
        let mut piece = bytes.sub_tensor_mut([start], [end - start])?;
        let mut guard = piece.map_overwrite::<u8>()?;
        read(guard.as_mut_slice().expect("one axis has no gaps"))?;
        // Waiting for the last piece reports the failure of any.
        if end == length {
            guard.unmap()?;
        }
    }
    Ok(())
}

/// Reads the next `length` bytes. They are allocated first, so the file must be known to be long
/// enough.
pub(crate) fn read_bytes(file: &mut impl Read, length: u64) -> Result<Vec<u8>, Failure> {
    let mut bytes = zeroed_vec(usize::try_from(length).unwrap_or(usize::MAX))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// The shape that a tensor has in a file, where an element of several channels adds a last axis.
pub(crate) fn saved_shape(element: &ElementType, shape: &[usize]) -> Vec<usize> {
    shape.iter().copied().chain((element.channels > 1).then_some(element.channels)).collect()
}

/// Writes the elements in row-major order, with no padding.
pub(crate) fn write_elements(file: &mut impl Write, view: &View<'_>) -> Result<(), Failure> {
    let mapping = view.map()?;
    let region = mapping.region().simplified();
    if !region.is_empty() {
        for row in 0..region.num_rows() {
            file.write_all(&mapping.bytes()[region.row_offset(row)..][..region.row()])?;
        }
    }
    Ok(mapping.unmap()?)
}
