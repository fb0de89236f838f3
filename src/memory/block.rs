//! Staging blocks: the host memory that staged transfers pass through.

use std::sync::Arc;
use std::{ptr, slice};

use opencl3::command_queue::{enqueue_unmap_mem_object, finish};
use opencl3::event::{release_event, wait_for_events};
use opencl3::memory::CL_MEM_ALLOC_HOST_PTR;

use super::allocation::HostPointer;
use super::commands::map_buffer;
use super::hazards::Mode;
use super::host::zeroed_vec;
use super::quota::Share;
use crate::element::MAX_ALIGNMENT;
use crate::error::Result;
use crate::scheduler::{Command, Context, MemHandle, QueueHandle};

#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(16))]
struct Aligned([u8; MAX_ALIGNMENT]);

static_assertions::const_assert_eq!(align_of::<Aligned>(), MAX_ALIGNMENT);

/// Pinned host memory, obtained as a `CL_MEM_ALLOC_HOST_PTR` buffer that stays mapped. Commands use
/// only its host pointer, never its `cl_mem` (OpenCL specification, Accessing Mapped Regions).
struct Pinned {
    pointer: HostPointer,
    mem: Option<MemHandle>,
    queue: Arc<QueueHandle>,
    _share_of_limit: Share,
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let (queue, Some(mem)) = (self.queue.get(), &self.mem) else { return };
        // SAFETY: this is the buffer's one mapping, which nothing uses any more, and the event is
        // released once.
        let unmap = || unsafe {
            enqueue_unmap_mem_object(queue, mem.get(), self.pointer.get().cast(), 0, ptr::null())
                .map(|event| release_event(event))
        };
        if unmap().or_else(|_| unmap()).is_ok() {
            let _ = finish(queue);
        } else {
            std::mem::forget(self.mem.take());
        }
    }
}

enum Memory {
    Pinned(#[expect(dead_code, reason = "held for its drop")] Pinned),
    Heap(#[expect(dead_code, reason = "held for its drop")] Vec<Aligned>),
}

/// A staging buffer for transfers: initialised host memory, pinned or on the heap, and aligned for
/// any element.
pub(super) struct Block {
    pointer: HostPointer,
    capacity: usize,
    /// The last command that was given this staging memory. The host may not touch the memory
    /// before it has waited for that command.
    pub(super) last_use: Option<Command>,
    /// The host allocation. `None` only once the block's drop has leaked it.
    memory: Option<Memory>,
}

impl Block {
    pub(super) fn on_heap(capacity: usize) -> Result<Self> {
        let mut memory = zeroed_vec::<Aligned>(capacity.div_ceil(MAX_ALIGNMENT))?;
        let pointer = HostPointer::new(memory.as_mut_ptr().cast()).expect("a Vec is never null");
        Ok(Self { pointer, capacity, last_use: None, memory: Some(Memory::Heap(memory)) })
    }

    /// Allocates pinned staging memory, of as many bytes as `share` reserves. Returns `None` if the
    /// driver cannot provide one, for whatever reason.
    pub(super) fn pinned(context: &Context, queue: Arc<QueueHandle>, share: Share) -> Option<Self> {
        let capacity = share.amount();
        context.check_size(capacity).ok()?;
        let mem = context.create_buffer(CL_MEM_ALLOC_HOST_PTR, capacity).ok()?;
        let mut raw = ptr::null_mut();
        // SAFETY: the queue is of this context, and the event is released once.
        let mapped = unsafe {
            let event = map_buffer(queue.get(), &mem, Mode::Write, 0, capacity, &mut raw).ok()?;
            let mapped = wait_for_events(&[event]);
            let _ = release_event(event);
            mapped
        };
        let pointer = HostPointer::new(raw)?;
        let pinned = Pinned { pointer, mem: Some(mem), queue, _share_of_limit: share };
        if mapped.is_err() || !raw.addr().is_multiple_of(MAX_ALIGNMENT) {
            return None;
        }
        // SAFETY: the map has ended, so these bytes are the host's to write.
        unsafe { pointer.get().write_bytes(0, capacity) };
        Some(Self { pointer, capacity, last_use: None, memory: Some(Memory::Pinned(pinned)) })
    }

    pub(super) fn pointer(&self) -> HostPointer {
        self.pointer
    }

    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(super) fn is_pinned(&self) -> bool {
        matches!(self.memory, Some(Memory::Pinned(_)))
    }

    /// Whether the last command that used this staging memory has ended, so that a wait would
    /// return at once.
    pub(super) fn is_idle(&self) -> bool {
        self.last_use.as_ref().is_none_or(|command| command.has_ended().unwrap_or(false))
    }

    /// Waits for the last command that used this staging memory, and returns its bytes.
    pub(super) fn bytes(&mut self, context: &Context) -> Result<&mut [u8]> {
        if let Some(command) = &self.last_use {
            context.wait(command)?;
        }
        self.last_use = None;
        // SAFETY: the memory is this block's and initialised, and no command has it.
        Ok(unsafe { slice::from_raw_parts_mut(self.pointer.get(), self.capacity) })
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if !self.last_use.as_ref().is_none_or(Command::wait_until_ended) {
            std::mem::forget(self.memory.take());
        }
    }
}
