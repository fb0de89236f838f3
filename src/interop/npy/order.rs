//! Putting a file's numbers in the host's order. Each has 1, 2, 4 or 8 bytes.

use std::io::Read;

use bytemuck::allocation::try_zeroed_vec;
use bytemuck::{Pod, cast_slice_mut};

use super::Problem;
use crate::Error;

/// Reverses the bytes of each number.
pub(super) fn swap_bytes(size: usize, bytes: &mut [u8]) {
    fn swap<W: Pod>(bytes: &mut [u8], swapped: impl Fn(W) -> W) {
        cast_slice_mut(bytes).iter_mut().for_each(|word| *word = swapped(*word));
    }
    match size {
        1 => {}
        2 => swap(bytes, u16::swap_bytes),
        4 => swap(bytes, u32::swap_bytes),
        _ => swap(bytes, u64::swap_bytes),
    }
}

/// Fills `target`, which is row-major, from a file whose first axis varies fastest.
pub(super) fn read_fortran(
    file: &mut dyn Read,
    shape: &[u64],
    size: usize,
    target: &mut [u8],
) -> Result<(), Problem> {
    match size {
        1 => read_transposed::<u8>(file, shape, target),
        2 => read_transposed::<u16>(file, shape, cast_slice_mut(target)),
        4 => read_transposed::<u32>(file, shape, cast_slice_mut(target)),
        _ => read_transposed::<u64>(file, shape, cast_slice_mut(target)),
    }
}

fn read_transposed<W: Pod>(
    file: &mut dyn Read,
    shape: &[u64],
    target: &mut [W],
) -> Result<(), Problem> {
    if target.is_empty() {
        return Ok(());
    }
    let mut source = try_zeroed_vec(target.len())
        .map_err(|()| Error::OutOfHostMemory { requested: size_of_val(target) })?;
    file.read_exact(cast_slice_mut(&mut source))?;
    gather(&source, 1, shape, target);
    Ok(())
}

/// In `source`, the first axis of `shape` has a step of `stride`.
fn gather<W: Copy>(source: &[W], stride: usize, shape: &[u64], target: &mut [W]) {
    let (extent, inner) = (shape[0] as usize, &shape[1..]);
    if inner.is_empty() {
        target.iter_mut().zip(source.iter().step_by(stride)).for_each(|(to, from)| *to = *from);
        return;
    }
    for (index, part) in target.chunks_exact_mut(target.len() / extent).enumerate() {
        gather(&source[index * stride..], stride * extent, inner, part);
    }
}
