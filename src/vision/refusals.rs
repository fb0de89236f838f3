//! The errors that `vision` raises on the host: bad parameters, and too little memory.

use std::fmt::Debug;

use crate::error::{Error, Result, check_limit};
use crate::scheduler::Device;

pub(super) fn parameter(name: &'static str, value: impl Debug, allowed: &'static str) -> Error {
    Error::Parameter { name, value: format!("{value:?}"), allowed }
}

/// Collects at most `len` items into a vector with room for `len`. Returns an error if memory runs
/// out, where `collect` would abort.
pub(super) fn try_collect<T>(len: usize, items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let mut list = Vec::new();
    let requested = len.saturating_mul(size_of::<T>());
    list.try_reserve_exact(len).map_err(|_| Error::OutOfHostMemory { requested })?;
    list.extend(items);
    debug_assert!(list.len() <= len);
    Ok(list)
}

/// Refuses buffers of these sizes in bytes if the device cannot hold them all at once.
pub(super) fn check_memory(device: &Device, buffers: &[usize]) -> Result<()> {
    let (requested, limit) =
        (buffers.iter().fold(0, |most, &size| size.max(most)) as u64, device.max_buffer_size());
    if requested > limit {
        return Err(Error::TooLarge { requested, limit });
    }
    let total = buffers.iter().copied().fold(0, usize::saturating_add);
    let limit = device.global_memory_size().try_into().unwrap_or(usize::MAX);
    check_limit("the device memory needed, in bytes,", total, limit)
}
