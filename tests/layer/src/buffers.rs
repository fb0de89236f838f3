//! The rules on using and mapping one buffer.

use std::alloc::{self, Layout};
use std::ops::Range;
use std::ptr::NonNull;
use std::slice;

use opencl_sys::{CL_MAP_READ, CL_MAP_WRITE_INVALIDATE_REGION, cl_map_flags};

use crate::JUNK;
use crate::ledger::Handle;
use crate::order::{Clock, Command, Order};
use crate::state::violation;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

impl Access {
    pub fn of_map(flags: cl_map_flags) -> Self {
        if flags == CL_MAP_READ { Self::Read } else { Self::Write }
    }
}

/// Some bytes of a buffer.
#[derive(Clone)]
pub struct Placement {
    pub buffer: Handle,
    pub bytes: Range<usize>,
}

impl Placement {
    pub fn overlaps(&self, other: &Self) -> bool {
        self.buffer == other.buffer
            && self.bytes.start < other.bytes.end
            && other.bytes.start < self.bytes.end
    }
}

#[derive(Default)]
pub struct Buffer {
    /// The address given with `CL_MEM_USE_HOST_PTR`.
    pub host_address: Option<usize>,
    pub has_destructor: bool,
    pub mappings: Vec<Mapping>,
    writes: Clock,
    /// Reads and writes.
    uses: Clock,
    /// The commands of `uses` and all that they wait for.
    pub history: Clock,
}

impl Buffer {
    pub fn over(host_address: Option<usize>) -> Self {
        Self { host_address, ..Self::default() }
    }

    pub fn take_mapping(&mut self, address: usize) -> Option<Mapping> {
        let index = self.mappings.iter().position(|mapping| mapping.address() == address)?;
        Some(self.mappings.remove(index))
    }

    pub fn check_unmapped(&self, call: &str, access: Access) {
        if self.mappings.iter().any(|mapping| mapping.excludes(access)) {
            violation!("{call} uses a buffer that is mapped");
        }
    }

    pub fn check_no_overlap(&self, range: &Range<usize>, access: Access) {
        for other in self.mappings.iter().filter(|other| other.excludes(access)) {
            if range.start < other.range.end && other.range.start < range.end {
                violation!("the maps of {:?} and {range:?} overlap, and one writes", other.range);
            }
        }
    }

    pub fn check_ordered(&self, call: &str, access: Access, command: &Command, order: &Order) {
        let rivals = match access {
            Access::Read => &self.writes,
            Access::Write => &self.uses,
        };
        if !order.precedes(rivals, command) {
            violation!("{call} races with another queue's command on the same buffer");
        }
    }

    pub fn record(&mut self, access: Access, command: &Command) {
        self.uses.add(command.stamp);
        self.history.join(&command.clock);
        if access == Access::Write {
            self.writes.add(command.stamp);
        }
    }

    pub fn is_idle(&self, order: &Order) -> bool {
        order.finished.contains(&self.uses)
    }
}

pub struct Mapping {
    range: Range<usize>,
    flags: cl_map_flags,
    /// Where the driver mapped it.
    pub driver_address: usize,
    /// What the program sees instead. A buffer over the program's own memory has none, since
    /// OpenCL fixes the address of its maps.
    copy: Option<Block>,
    command: Command,
    delivered: bool,
    /// The program tried to unmap it and was refused, so it is not to blame.
    pub unmap_refused: bool,
}

impl Mapping {
    pub fn new(
        range: Range<usize>,
        flags: cl_map_flags,
        driver_address: usize,
        copied: bool,
        command: &Command,
    ) -> Self {
        Self {
            copy: copied.then(|| Block::of_junk(range.len())),
            range,
            flags,
            driver_address,
            command: command.clone(),
            delivered: false,
            unmap_refused: false,
        }
    }

    pub fn access(&self) -> Access {
        Access::of_map(self.flags)
    }

    fn excludes(&self, access: Access) -> bool {
        access == Access::Write || self.access() == Access::Write
    }

    /// The address that the program was given.
    pub fn address(&self) -> usize {
        self.copy.as_ref().map_or(self.driver_address, |copy| copy.start.as_ptr() as usize)
    }

    /// The program's copy and the driver's bytes, once the map is complete.
    fn both_sides(&mut self) -> Option<(&mut [u8], &mut [u8])> {
        let copy = self.copy.as_mut().filter(|_| self.delivered)?;
        let length = self.range.len();
        // SAFETY: both hold `length` bytes: the block is ours, and the driver's map is complete
        // and not yet unmapped. The program may not touch its copy during a wait or an unmap.
        Some(unsafe {
            (
                slice::from_raw_parts_mut(copy.start.as_ptr(), length),
                slice::from_raw_parts_mut(self.driver_address as *mut u8, length),
            )
        })
    }

    /// Fills the copy, if the host has now waited for the map.
    pub fn deliver(&mut self, awaited: &Clock) {
        if self.delivered || self.command.fails || !awaited.covers(self.command.stamp) {
            return;
        }
        self.delivered = true;
        if self.flags != CL_MAP_WRITE_INVALIDATE_REGION
            && let Some((copy, driver)) = self.both_sides()
        {
            copy.copy_from_slice(driver);
        }
    }

    pub fn check_precedes(&self, unmap: &Command, order: &Order) {
        if !order.precedes(&self.command.clock, unmap) {
            violation!("clEnqueueUnmapMemObject may overtake its map, which is on another queue");
        }
    }

    pub fn write_back(&mut self) {
        let access = self.access();
        match self.both_sides() {
            Some((copy, driver)) if access == Access::Write => driver.copy_from_slice(copy),
            Some((copy, driver)) if copy != driver => {
                violation!("the host wrote through a read map")
            }
            _ => {}
        }
    }
}

/// Heap memory that holds junk at first and at last, to show up a use after unmapping.
struct Block {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: a block owns its allocation.
unsafe impl Send for Block {}

impl Block {
    fn of_junk(size: usize) -> Self {
        // The alignment of OpenCL's widest type, as most drivers give.
        let layout =
            Layout::from_size_align(size.max(1), 128).expect("the driver mapped this size");
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc(layout) });
        let mut block =
            Self { start: start.unwrap_or_else(|| alloc::handle_alloc_error(layout)), layout };
        block.spoil();
        block
    }

    fn spoil(&mut self) {
        // SAFETY: the allocation is live and has that size.
        unsafe { self.start.write_bytes(JUNK, self.layout.size()) };
        std::hint::black_box(self.start);
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.spoil();
        // SAFETY: allocated in `of_junk` with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) };
    }
}
