//! The raw ways to do each operation: the candidates for the floor, and Arm Compute Library's.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Mutex;
use std::{slice, thread};

use anyhow::Result;
use ocl::ffi::{CL_MAP_READ, CL_MAP_WRITE_INVALIDATE_REGION, cl_map_flags};

use crate::job::Operation::{self, *};
use crate::job::{BATCH, FILLER, Job};
use crate::raw::{Buffer, Driver, Event, Memory, Pinned, READ_WRITE};
use crate::trial::{Party, Subject, Way};

const MAPS: &[Operation] = &[Read, Overwrite, Update, Window, SmallWindow];
const SLICES: &[Operation] = &[FromSlice, ToSlice];
const ON_HOST: &[Operation] =
    &[Read, Overwrite, Update, Window, SmallWindow, Clear, Fill, Copy, Create, FromSlice, ToSlice];

/// For the threaded copies: 2 MiB of elements at a time, on as many threads as cltensor uses.
const CHUNK: usize = 512 << 10;
const THREADS: usize = 16;

struct Array {
    buffer: Buffer,
    source: Buffer,
    memory: Memory,
    pinned: Rc<Pinned>,
    driver: Rc<Driver>,
}

impl Subject for Array {
    fn stamp(&mut self) -> Result<()> {
        let Driver { queue, stamp, .. } = &*self.driver;
        // SAFETY: there is one work-item for each element.
        unsafe {
            stamp.set(0, self.buffer.mem).and_then(|()| queue.launch(stamp, self.buffer.len))
        }?;
        queue.finish()
    }

    fn contents(&mut self) -> Result<Vec<f32>> {
        let mut all = vec![0.0; self.buffer.len];
        // SAFETY: the lengths agree, and the call blocks.
        unsafe { self.driver.queue.read(&self.buffer, (0, all.len()), all.as_mut_ptr(), true) }?;
        Ok(all)
    }
}

fn value(job: &Job) -> f32 {
    if job.operation == Fill { FILLER } else { 0.0 }
}

impl Array {
    /// Maps a range, or for SVM waits for the queue, as Arm Compute Library does.
    fn with_map(
        &self,
        buffer: &Buffer,
        flags: cl_map_flags,
        (start, len): (usize, usize),
        visit: impl FnOnce(&mut [f32]) -> Result<()>,
    ) -> Result<()> {
        let queue = &self.driver.queue;
        // SAFETY: the range is mapped, or is SVM that no command is using. New or invalidated
        // elements are written before they are read.
        unsafe {
            if self.memory == Memory::FineSvm {
                queue.finish()?;
                return visit(slice::from_raw_parts_mut(buffer.svm.add(start), len));
            }
            let elements = queue.map(buffer, flags, start, len)?;
            visit(slice::from_raw_parts_mut(elements, len))?;
            queue.unmap(buffer, elements)?;
        }
        queue.finish()
    }

    /// Maps all of the buffer, both ways, whatever the operation.
    fn map_everything(&mut self, job: &mut Job) -> Result<()> {
        let (all, side, (start, _)) = ((0, job.len()), job.side, job.window());
        let new = (job.operation == Create).then(|| Buffer::new(&self.driver, self.memory, all.1));
        let new = new.transpose()?;
        self.with_map(new.as_ref().unwrap_or(&self.buffer), READ_WRITE, all, |elements| {
            match job.operation {
                Clear => elements.fill(0.0),
                Fill => elements.fill(FILLER),
                FromSlice => elements.copy_from_slice(&job.heap),
                ToSlice => job.heap.copy_from_slice(elements),
                Copy => self.with_map(&self.source, READ_WRITE, all, |source| {
                    elements.copy_from_slice(source);
                    Ok(())
                })?,
                // Its new tensors are not zeroed, so there is nothing to check.
                Create => elements[0] = 1.0,
                _ => job.visit(&mut elements[start * side + start..], side),
            }
            Ok(())
        })
    }

    /// Maps only the bytes and directions that are needed.
    fn map_least(&mut self, job: &mut Job) -> Result<()> {
        let (side, (start, extent)) = (job.side, job.window());
        let flags = match job.operation {
            Read => CL_MAP_READ,
            Overwrite => CL_MAP_WRITE_INVALIDATE_REGION,
            _ => READ_WRITE,
        };
        let span = (start * side + start, (extent - 1) * side + extent);
        self.with_map(&self.buffer, flags, span, |elements| {
            job.visit(elements, side);
            Ok(())
        })
    }

    fn through_pinned(&self, buffer: &Buffer, job: &mut Job) -> Result<()> {
        let (queue, host, all) = (&self.driver.queue, self.pinned.elements, (0, job.len()));
        let (operation, side, window) = (job.operation, job.side, job.window());
        // SAFETY: the pinned memory is as long as the buffer, and is left alone during transfers:
        // all block but the last write, which the finish follows.
        unsafe {
            let mut visit = || job.visit(slice::from_raw_parts_mut(host, all.1), window.1);
            if matches!(operation, Window | SmallWindow) {
                queue.round_trip_square((buffer, side), window, host, visit)?;
                return queue.finish();
            }
            if operation != Overwrite {
                queue.read(buffer, all, host, true)?;
            }
            visit();
            if operation == Read {
                return Ok(());
            }
            queue.write(buffer, all, host, false)?;
        }
        queue.finish()
    }

    /// A zeroed buffer, as cltensor's are.
    fn create(&mut self, job: &mut Job) -> Result<()> {
        let new = Buffer::new(&self.driver, self.memory, job.len())?;
        if self.memory == Memory::Device {
            self.driver.queue.fill(&new, &[0; 4])?;
            return self.through_pinned(&new, job);
        }
        self.with_map(&new, READ_WRITE, (0, new.len), |elements| {
            elements.fill(0.0);
            job.visit(elements, job.side);
            Ok(())
        })
    }

    fn fill_by_pattern<const WIDTH: usize>(&mut self, job: &mut Job) -> Result<()> {
        let pattern = [value(job); 32];
        self.driver.queue.fill(&self.buffer, &bytemuck::bytes_of(&pattern)[..WIDTH])?;
        self.driver.queue.finish()
    }

    fn fill_by_kernel(&mut self, job: &mut Job) -> Result<()> {
        let Driver { queue, put, .. } = &*self.driver;
        // SAFETY: there is one work-item for every four elements.
        unsafe {
            put.set(0, self.buffer.mem)?;
            put.set(1, value(job))?;
            queue.launch(put, job.len() / 4)?;
        }
        queue.finish()
    }

    fn copy(&mut self, _: &mut Job) -> Result<()> {
        self.driver.queue.copy(&self.source, &self.buffer)?;
        self.driver.queue.finish()
    }

    fn read_or_write(&mut self, job: &mut Job) -> Result<()> {
        let (queue, all) = (&self.driver.queue, (0, job.len()));
        // SAFETY: the lengths agree, and the calls block.
        unsafe {
            if job.operation == ToSlice {
                return queue.read(&self.buffer, all, job.heap.as_mut_ptr(), true);
            }
            queue.write(&self.buffer, all, job.heap.as_ptr(), true)?;
        }
        queue.finish()
    }

    /// Threads copy between the slice and pinned memory, while the device moves other chunks.
    fn in_chunks(&mut self, job: &mut Job) -> Result<()> {
        let (queue, buffer, reading) = (&self.driver.queue, &self.buffer, job.operation == ToSlice);
        // SAFETY: nothing else is using the pinned memory, which is as long as the buffer.
        let pinned = unsafe { slice::from_raw_parts_mut(self.pinned.elements, buffer.len) };
        let chunks = job.heap.chunks_mut(CHUNK).zip(pinned.chunks_mut(CHUNK)).enumerate();
        let (cores, chunks) = (thread::available_parallelism()?.get(), Mutex::new(chunks));
        let next = || chunks.lock().unwrap().next();
        let work = || {
            while let Some((index, (heap, pinned))) = next() {
                let range = (index * CHUNK, heap.len());
                if reading {
                    // SAFETY: the lengths agree, and the wait comes before the use.
                    unsafe { queue.read(buffer, range, pinned.as_mut_ptr(), false) }?;
                    queue.mark()?.wait()?;
                    heap.copy_from_slice(pinned);
                } else {
                    pinned.copy_from_slice(heap);
                    // SAFETY: the lengths agree, and the chunk is left alone until the finish.
                    unsafe { queue.write(buffer, range, pinned.as_ptr(), false) }?;
                    queue.flush()?;
                }
            }
            anyhow::Ok(())
        };
        thread::scope(|scope| {
            let threads = THREADS.min(cores).min(buffer.len / CHUNK);
            let others: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
            work().and(others.into_iter().try_for_each(|other| other.join().unwrap()))
        })?;
        queue.finish()
    }

    /// With `EVENTS`, each launch is started and can be waited for and checked, as cltensor's are.
    fn launch<const EVENTS: bool>(&mut self, job: &mut Job) -> Result<()> {
        let Driver { queue, add, .. } = &*self.driver;
        let mut events = Vec::new();
        for _ in 0..if job.operation == Launch { 1 } else { BATCH } {
            // SAFETY: there is one work-item for each element.
            unsafe {
                add.set(0, self.buffer.mem)?;
                add.set(1, 1.0f32)?;
                if EVENTS {
                    events.push(queue.launch_with_event(add, job.len())?);
                } else {
                    queue.launch(add, job.len())?;
                }
            }
        }
        queue.finish().and_then(|()| events.iter().try_for_each(Event::succeeded))
    }
}

pub fn ways(driver: &Rc<Driver>, side: usize) -> Result<Vec<Way>> {
    let pinned = Rc::new(Pinned::new(driver, side * side)?);
    let array = |memory| {
        let buffer = || Buffer::new(driver, memory, side * side);
        let (buffer, source) = (buffer()?, buffer()?);
        driver.queue.fill(&source, &FILLER.to_ne_bytes())?;
        let (pinned, driver) = (pinned.clone(), driver.clone());
        anyhow::Ok(Rc::new(RefCell::new(Array { buffer, source, memory, pinned, driver })))
    };
    let (device, host) = (array(Memory::Device)?, array(Memory::HostAllocated)?);
    let raw = |name| (Party::Raw, name);
    let mut ways = vec![
        Way::new(&device, raw("pinned copies"), MAPS, |array, job| {
            array.through_pinned(&array.buffer, job)
        }),
        Way::new(&host, raw("map and unmap"), MAPS, Array::map_least),
        Way::new(&device, raw("fill, pinned copies"), &[Create], Array::create),
        Way::new(&device, raw("1-byte pattern"), &[Clear], Array::fill_by_pattern::<1>),
        Way::new(&device, raw("4-byte pattern"), &[Clear, Fill], Array::fill_by_pattern::<4>),
        Way::new(&device, raw("128-byte pattern"), &[Clear, Fill], Array::fill_by_pattern::<128>),
        Way::new(&device, raw("a kernel"), &[Clear, Fill], Array::fill_by_kernel),
        Way::new(&device, raw("buffer copy"), &[Copy], Array::copy),
        Way::new(&device, raw("read or write"), SLICES, Array::read_or_write),
        Way::new(&device, raw("pinned chunks, threads"), SLICES, Array::in_chunks),
        Way::new(&device, raw("no event"), &[Launch, Launches], Array::launch::<false>),
        Way::new(&device, raw("with an event"), &[Launch, Launches], Array::launch::<true>),
    ];
    // Arm Compute Library takes fine-grained SVM where there is any.
    if driver.has_fine_svm {
        let svm = array(Memory::FineSvm)?;
        ways.push(Way::new(&svm, raw("SVM, zeroed"), &[Create], Array::create));
        ways.push(Way::new(&svm, (Party::Acl, "SVM"), ON_HOST, Array::map_everything));
    } else {
        ways.push(Way::new(&host, (Party::Acl, "whole map"), ON_HOST, Array::map_everything));
    }
    Ok(ways)
}
