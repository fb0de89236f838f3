//! Filling a view with one element.

use std::slice;

use super::batch::Batch;
use super::byte_kernel::WordRange;
use super::{View, ViewMut, host, submit};
use crate::error::Result;
use crate::layout::Region;
use crate::scheduler::{DeviceKind, MemHandle};

/// OpenCL's widest fill pattern.
const MAX_PATTERN: usize = 128;

/// The driver fills no further into a buffer than this. NVIDIA's accepts a fill at an offset of
/// 2 GiB and does not carry it out.
const FILL_REACH: usize = 1 << 30;

/// Below this, the extra commands that align a fill cost more than they save.
const WORTH_ALIGNING: usize = 1 << 20;

/// From this size a CPU driver's threads, running a kernel, outrun the host's.
const WORTH_A_CPU_KERNEL: usize = 4 << 20;

/// Up to this size, the host is done before a command would have started.
const SHORTER_THAN_A_COMMAND: usize = 256 << 10;

impl View<'_> {
    /// Whether the host can reach these bytes now, and be done before a command would be. A CPU
    /// driver gives a fill or a copy just one core, so several threads outrun that too.
    pub(super) fn is_quicker_on_host(&self, writes: bool) -> bool {
        let (buffer, len) = (self.buffer(), self.layout().num_bytes());
        let on_cpu = buffer.context().device().kind() == DeviceKind::Cpu;
        let pays = len <= SHORTER_THAN_A_COMMAND || (on_cpu && host::threads_for(len) > 1);
        if buffer.svm().is_none() || self.is_staged() || len == 0 || !pays {
            return false;
        }
        let claim = buffer.lock(writes);
        !claim.record.exposed
            && claim.predecessors().all(|command| command.has_ended().unwrap_or(false))
    }

    /// A kernel fills 2.5 times faster than NVIDIA's own command, and uses every core of a CPU.
    fn worth_a_kernel(&self, pattern: &[u8]) -> Option<WordRange> {
        let on_gpu = self.buffer().context().device().kind() == DeviceKind::Gpu;
        let least = if on_gpu { 1 } else { WORTH_A_CPU_KERNEL };
        let layout = self.layout();
        (layout.num_bytes() >= least).then(|| WordRange::of(&layout.region(), pattern))?
    }
}

impl ViewMut<'_> {
    /// Sets every element to the bytes of `element`.
    pub(crate) fn fill(self, element: &[u8]) -> Result<()> {
        let pattern = shortest_period(element);
        if let Some(range) = self.as_view().worth_a_kernel(pattern) {
            let (view, access) = self.into_access();
            return submit(view.buffer().scheduler(), &mut [access], |batch| {
                // SAFETY: the range is an exclusive view's, and its buffer is claimed.
                unsafe { batch.fill_words(view.buffer().mem(), &range) }.map(drop)
            });
        }
        if !self.as_view().is_quicker_on_host(true) {
            return self.fill_on_device(pattern);
        }
        let mut mapping = self.map_overwrite()?;
        let (region, bytes) = mapping.region_and_bytes();
        host::fill(bytes, &region.simplified(), pattern)?;
        mapping.unmap()
    }

    /// Zeroes all of a buffer that nothing has used. Unlike `fill`, it does not take the bytes
    /// for initialised, and builds no program.
    pub(super) fn zero_new_buffer(self) -> Result<()> {
        let view = self.as_view();
        match view.buffer().svm() {
            Some(svm) => {
                // SAFETY: this is the whole allocation, which no command or mapping has had.
                host::zero(unsafe {
                    slice::from_raw_parts_mut(svm.get().cast(), view.buffer().size())
                })
            }
            None => self.fill_on_device(&[0]),
        }
    }

    fn fill_on_device(self, pattern: &[u8]) -> Result<()> {
        let region = self.layout().region().simplified();
        if region.is_empty() {
            return self.as_view().buffer().context().check();
        }
        let (view, access) = self.into_access();
        let (scheduler, mem) = (view.buffer().scheduler(), view.buffer().mem());
        submit(scheduler, &mut [access], |batch| {
            let width = pattern.len();
            if region.is_contiguous()
                && MAX_PATTERN.is_multiple_of(width)
                && region.offset().is_multiple_of(width)
                && region.offset() + region.len() <= FILL_REACH
            {
                return batch.fill_range(mem, &region, pattern);
            }
            // SAFETY: the region is an exclusive view's, and its buffer is claimed.
            unsafe { batch.fill_by_kernel(mem, &region, pattern) }.map(drop)
        })
    }
}

impl Batch<'_> {
    /// Fills with the width of pattern that the device is fastest at. That differs by four times
    /// either way: a CPU driver turns single bytes into `memset` and loops over anything else,
    /// while a GPU wants whole words.
    fn fill_range(&mut self, mem: &MemHandle, region: &Region, pattern: &[u8]) -> Result<()> {
        let best = match (self.context().device().kind(), pattern.len()) {
            (DeviceKind::Cpu, 1) => 1,
            (DeviceKind::Cpu, _) => MAX_PATTERN,
            (_, width) => width.max(4),
        };
        let (start, end) = (region.offset(), region.offset() + region.len());
        let aligned = (start | end).is_multiple_of(best);
        let width = if aligned || region.len() >= WORTH_ALIGNING { best } else { pattern.len() };
        let wide: [u8; MAX_PATTERN] = std::array::from_fn(|byte| pattern[byte % pattern.len()]);
        let (body_start, body_end) = (start.next_multiple_of(width), end - end % width);
        for (start, end, pattern) in [
            (start, body_start, pattern),
            (body_start, body_end, &wide[..width]),
            (body_end, end, pattern),
        ] {
            if start < end {
                self.fill_pattern(mem, pattern, start, end - start)?;
            }
        }
        Ok(())
    }
}

/// The shortest start of `element` that makes all of it when repeated.
fn shortest_period(element: &[u8]) -> &[u8] {
    let repeats = |&len: &usize| {
        element.len().is_multiple_of(len) && element[len..] == element[..element.len() - len]
    };
    &element[..(1..element.len()).find(repeats).unwrap_or(element.len())]
}
