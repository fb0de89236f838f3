//! Filling a view with one element.

use std::slice;

use super::batch::Batch;
use super::byte_kernel::WordRange;
use super::claim::Claim;
use super::hazards::Mode;
use super::host;
use super::submit::submit;
use super::view::{View, ViewMut};
use crate::error::Result;
use crate::layout::Region;
use crate::scheduler::{DeviceKind, MemHandle};

/// The size in bytes of OpenCL's widest fill pattern.
const MAX_PATTERN: usize = 128;

/// The furthest into a buffer, in bytes, that `clEnqueueFillBuffer` is trusted to fill. NVIDIA's
/// driver accepts a fill at an offset of 2 GiB and does not carry it out.
const FILL_REACH: usize = 1 << 30;

/// The smallest fill, in bytes, that is worth splitting into an aligned body and two ends. Below
/// this, the extra commands cost more than they save.
const WORTH_ALIGNING: usize = 1 << 20;

/// The size in bytes from which a kernel on a CPU device fills faster than the host's own threads.
const WORTH_A_CPU_KERNEL: usize = 4 << 20;

/// The size in bytes up to which the host finishes a fill or a copy before a queued command would
/// have started.
const SHORTER_THAN_A_COMMAND: usize = 256 << 10;

impl View<'_> {
    /// Whether the host can access this view's bytes without waiting, and would fill or copy them
    /// sooner than a queued command. That holds for small views, and for large ones on a CPU
    /// device, whose driver gives a fill or a copy just one core.
    pub(super) fn is_quicker_on_host(&self, mode: Mode) -> bool {
        let (buffer, len) = (self.buffer(), self.layout().num_bytes());
        let on_cpu = buffer.context().device().kind() == DeviceKind::Cpu;
        let pays = len <= SHORTER_THAN_A_COMMAND || (on_cpu && host::threads_for(len) > 1);
        if buffer.svm().is_none() || self.is_staged() || len == 0 || !pays {
            return false;
        }
        let record = buffer.record.lock();
        !record.exposed && record.hazards.have_ended(mode)
    }

    /// The range of `uint4`s for the fill kernel to write, or `None` if the view is too small or
    /// does not suit that kernel. A kernel fills 2.5 times faster than NVIDIA's fill command, and
    /// uses every core of a CPU.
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
        if let Some(geometry) = self.buffer().geometry() {
            return self.fill_image(geometry, element);
        }
        let pattern = shortest_period(element);
        if let Some(range) = self.as_view().worth_a_kernel(pattern) {
            let (view, access) = self.into_overwrite();
            return submit(view.buffer().scheduler(), &mut [access], |batch| {
                // SAFETY: the range is an exclusive view's, and its buffer is claimed.
                unsafe { batch.fill_words(view.buffer().mem(), &range) }.map(drop)
            });
        }
        if !self.as_view().is_quicker_on_host(Mode::Write) {
            return self.fill_on_device(pattern);
        }
        let mut mapping = self.map_overwrite()?;
        let (region, bytes) = mapping.region_and_bytes();
        host::fill(bytes, &region.simplified(), pattern)?;
        mapping.unmap()
    }

    fn fill_on_device(self, pattern: &[u8]) -> Result<()> {
        let region = self.layout().region().simplified();
        if region.is_empty() {
            return self.as_view().buffer().context().check();
        }
        let (view, access) = self.into_overwrite();
        let (scheduler, mem) = (view.buffer().scheduler(), view.buffer().mem());
        // SAFETY: the region is an exclusive view's, and its buffer is claimed.
        submit(scheduler, &mut [access], |batch| unsafe { batch.fill(mem, &region, pattern) })
    }
}

impl Claim<'_> {
    /// Zeroes a buffer that has not been used yet. The buffer must be locked in mode `Write`.
    /// Unlike `ViewMut::fill`, this does not assume that the bytes are initialised, and builds no
    /// program for a buffer of up to `FILL_REACH` bytes.
    #[cold]
    pub(super) fn zero_buffer(&mut self) -> Result<()> {
        let buffer = self.buffer;
        if let Some(geometry) = buffer.geometry() {
            return self.run(|batch| batch.zero_image((buffer.mem(), geometry))).map(drop);
        }
        if let Some(svm) = buffer.svm()
            && self.record.hazards.have_ended(Mode::Write)
        {
            self.predecessors().try_for_each(|command| buffer.context().wait(command))?;
            // SAFETY: the bytes are the buffer's. Its last owner's commands have been waited for,
            // and this owner has had no command and no mapping.
            return host::zero(unsafe {
                slice::from_raw_parts_mut(svm.get().cast(), buffer.size())
            });
        }
        let everything = Region::contiguous(0, buffer.size());
        // SAFETY: the region is the buffer, which is claimed and holds nothing of its owner's yet.
        self.run(|batch| unsafe { batch.fill(buffer.mem(), &everything, &[0]) })
    }
}

impl Batch<'_> {
    /// Repeats `pattern` along each row of a region that is not empty, and whose axes have been
    /// merged where possible.
    ///
    /// # Safety
    /// The region is within the buffer, and the batch may write it.
    unsafe fn fill(&mut self, mem: &MemHandle, region: &Region, pattern: &[u8]) -> Result<()> {
        let width = pattern.len();
        if region.is_contiguous()
            && MAX_PATTERN.is_multiple_of(width)
            && region.offset().is_multiple_of(width)
            && region.offset() + region.len() <= FILL_REACH
        {
            return self.fill_range(mem, region, pattern);
        }
        // SAFETY: the caller's contract.
        unsafe { self.fill_by_kernel(mem, region, pattern) }.map(drop)
    }

    /// Fills a contiguous region, widening the pattern to the width that the device is fastest at.
    /// The wrong width can be four times slower: a CPU driver turns single bytes into `memset` and
    /// loops over anything else, while a GPU wants whole words.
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

/// The shortest prefix of `element` that makes all of it when repeated.
fn shortest_period(element: &[u8]) -> &[u8] {
    let repeats = |&len: &usize| {
        element.len().is_multiple_of(len) && element[len..] == element[..element.len() - len]
    };
    &element[..(1..element.len()).find(repeats).unwrap_or(element.len())]
}
