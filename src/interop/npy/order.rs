//! Converting a file's data to the host's byte order, and from Fortran order to row-major. A number
//! has 1, 2, 4 or 8 bytes, and a complex value is two numbers.

use std::io::Read;

use bytemuck::allocation::try_zeroed_vec;
use bytemuck::{Pod, cast_slice_mut};

use crate::error::Error;
use crate::interop::stored::Failure;

/// How many values of a Fortran-order file are transposed at a time, as a band of whole columns. A
/// band grows if it would have fewer than `MIN_COLUMNS` columns.
const BAND_SIZE: usize = 1 << 16;
/// The fewest columns of a Fortran-order file that are transposed at a time, if it has as many.
const MIN_COLUMNS: usize = 32;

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

/// Fills `target`, which is row-major, from a file whose first axis varies fastest. Its values
/// have `size` bytes each.
pub(super) fn read_fortran(
    file: &mut dyn Read,
    shape: &[usize],
    size: usize,
    target: &mut [u8],
) -> Result<(), Failure> {
    match size {
        1 => read_transposed::<u8>(file, shape, target),
        2 => read_transposed::<u16>(file, shape, cast_slice_mut(target)),
        4 => read_transposed::<u32>(file, shape, cast_slice_mut(target)),
        8 => read_transposed::<u64>(file, shape, cast_slice_mut(target)),
        _ => read_transposed::<[u64; 2]>(file, shape, cast_slice_mut(target)),
    }
}

/// Reads a band of columns at a time, which stays in the cache while it is turned into rows.
fn read_transposed<W: Pod>(
    file: &mut dyn Read,
    shape: &[usize],
    target: &mut [W],
) -> Result<(), Failure> {
    let Some((&width, outer)) = shape.split_last().filter(|_| !target.is_empty()) else {
        return Ok(());
    };
    let rows = target.len() / width;
    let columns = (BAND_SIZE / rows).max(MIN_COLUMNS).min(width);
    let mut band = try_zeroed_vec(rows * columns)
        .map_err(|()| Error::OutOfHostMemory { requested: rows * columns * size_of::<W>() })?;
    for first in (0..width).step_by(columns) {
        let band = &mut band[..rows * columns.min(width - first)];
        file.read_exact(cast_slice_mut(band))?;
        gather(band, 1, outer, target, first);
    }
    Ok(())
}

/// Copies a column-major `band` into each row of `target`, from column `first` on. `outer` is the
/// shape without its last axis, and `stride` is the step in `band` along the first axis of `outer`.
fn gather<W: Copy>(band: &[W], stride: usize, outer: &[usize], target: &mut [W], first: usize) {
    let Some((&extent, inner)) = outer.split_first() else {
        let pairs = target[first..].iter_mut().zip(band.iter().step_by(stride));
        return pairs.for_each(|(to, from)| *to = *from);
    };
    for (index, part) in target.chunks_exact_mut(target.len() / extent).enumerate() {
        gather(&band[index * stride..], stride * extent, inner, part, first);
    }
}
