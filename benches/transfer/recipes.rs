//! The raw ways to do each operation: the candidates for the floor, and Arm Compute Library's.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{LazyLock, Mutex};
use std::{slice, thread};

use anyhow::Result;
use ocl::ffi::{CL_MAP_READ, CL_MAP_WRITE_INVALIDATE_REGION, cl_map_flags};

use crate::job::Operation::{self, *};
use crate::job::{FILLER, Job};
use crate::raw::{Buffer, Direction, Driver, Event, Memory, Pinned, READ_WRITE};
use crate::trial::{Party, Subject, Way};

const MAPS: &[Operation] = &[Read, Overwrite, Update, Window, SmallWindow];
const SLICES: &[Operation] = &[FromSlice, ToSlice];
const ON_HOST: &[Operation] =
    &[Read, Overwrite, Update, Window, SmallWindow, Clear, Fill, Copy, Create, FromSlice, ToSlice];

const FILLS: &[Operation] = &[Clear, Fill, Replace];

/// The elements in 2 MiB, which is the least that repays a thread.
const CHUNK: usize = 512 << 10;

/// As many threads as cltensor uses for `len` elements.
fn threads_for(len: usize) -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    (len / CHUNK).clamp(1, CORES.min(16))
}

/// Runs `work` on each job: the first on this thread, and each other on a thread of its own.
fn side_by_side<J: Send>(
    mut jobs: impl ExactSizeIterator<Item = J>,
    work: impl Fn(J) -> Result<()> + Sync,
) -> Result<()> {
    let first = jobs.next().expect("there is a job");
    if jobs.len() == 0 {
        return work(first);
    }
    thread::scope(|scope| {
        let others: Vec<_> = jobs.map(|job| scope.spawn(|| work(job))).collect();
        work(first).and(others.into_iter().try_for_each(|other| other.join().unwrap()))
    })
}

struct Array {
    buffer: Buffer,
    source: Buffer,
    /// What a program that reuses its buffers has in place of a new one.
    kept: Buffer,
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

    fn contents(&mut self, _: Operation) -> Result<Vec<f32>> {
        self.driver.queue.read_all(&self.buffer)
    }
}

fn value(job: &Job) -> f32 {
    if job.operation == Clear { 0.0 } else { FILLER }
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

    /// Zeroes a buffer, as cltensor's new ones are, and maps it.
    fn zero_and_map(&self, buffer: &Buffer, job: &mut Job) -> Result<()> {
        if self.memory == Memory::Device {
            self.driver.queue.fill(buffer, &[0; 4])?;
            return self.through_pinned(buffer, job);
        }
        self.with_map(buffer, READ_WRITE, (0, buffer.len), |elements| {
            side_by_side(
                elements.chunks_mut(buffer.len.div_ceil(threads_for(buffer.len))),
                |part| {
                    part.fill(0.0);
                    Ok(())
                },
            )?;
            job.visit(elements, job.side);
            Ok(())
        })
    }

    fn create(&mut self, job: &mut Job) -> Result<()> {
        self.zero_and_map(&Buffer::new(&self.driver, self.memory, job.len())?, job)
    }

    fn reuse(&mut self, job: &mut Job) -> Result<()> {
        self.zero_and_map(&self.kept, job)
    }

    fn replace(&mut self, job: &mut Job) -> Result<()> {
        self.buffer = Buffer::new(&self.driver, self.memory, job.len())?;
        self.fill_by_pattern::<4>(job)
    }

    /// Threads fill or copy a share each of shared virtual memory.
    fn on_host_threads(&mut self, job: &mut Job) -> Result<()> {
        let (len, value) = (job.len(), value(job));
        // SAFETY: both are SVM of that length, and `stamp` has finished every command.
        let [array, source] = [&self.buffer, &self.source]
            .map(|buffer| unsafe { slice::from_raw_parts_mut(buffer.svm, len) });
        let (target, source) = match job.operation {
            FromSlice => (array, &job.heap[..]),
            ToSlice => (&mut job.heap[..], &*array),
            _ => (array, &*source),
        };
        let (share, operation) = (len.div_ceil(threads_for(len)), job.operation);
        side_by_side(target.chunks_mut(share).zip(source.chunks(share)), |(target, source)| {
            match operation {
                Clear => target.fill(0.0),
                Fill | Replace => target.fill(value),
                _ => target.copy_from_slice(source),
            }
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

    /// Threads copy between the slice and pinned memory, while the device moves other chunks. Each
    /// takes turns between two chunks of pinned memory, which so stay in the caches.
    fn in_chunks<const LEN: usize>(&mut self, job: &mut Job) -> Result<()> {
        let (queue, buffer, reading) = (&self.driver.queue, &self.buffer, job.operation == ToSlice);
        // SAFETY: nothing else is using the pinned memory, which is as long as the buffer.
        let pinned = unsafe { slice::from_raw_parts_mut(self.pinned.elements, buffer.len) };
        let threads = threads_for(buffer.len).min(buffer.len.div_ceil(LEN));
        let chunks = Mutex::new(job.heap.chunks_mut(LEN).enumerate());
        let next = || chunks.lock().unwrap().next();
        // Where the array is small, a thread has room for only one chunk.
        let room = if 2 * LEN * threads <= buffer.len { 2 * LEN } else { LEN };
        let rooms = pinned.chunks_mut(room).take(threads.min(buffer.len / room).max(1));
        side_by_side(rooms, |room| {
            let mut turns: Vec<(&mut [f32], Option<Event>)> =
                room.chunks_mut(LEN).map(|pinned| (pinned, None)).collect();
            while let Some((index, heap)) = next() {
                let (pinned, upload) = &mut turns[0];
                let (range, pinned) = ((index * LEN, heap.len()), &mut pinned[..heap.len()]);
                if reading {
                    // SAFETY: the lengths agree, and the wait comes before the use.
                    unsafe { queue.start(Direction::ToHost, buffer, range, pinned.as_mut_ptr()) }?
                        .wait()?;
                    heap.copy_from_slice(pinned);
                    continue;
                }
                upload.take().map_or(Ok(()), |upload| upload.wait())?;
                pinned.copy_from_slice(heap);
                // SAFETY: the lengths agree, and the chunk is left alone until this has ended.
                *upload = Some(unsafe {
                    queue.start(Direction::ToDevice, buffer, range, pinned.as_mut_ptr())
                }?);
                turns.rotate_left(1);
            }
            Ok(())
        })?;
        if reading { Ok(()) } else { queue.finish() }
    }

    /// With `EVENTS`, each launch is started and can be waited for and checked, as cltensor's are.
    fn launch<const EVENTS: bool>(&mut self, job: &mut Job) -> Result<()> {
        let Driver { queue, add, .. } = &*self.driver;
        let mut events = Vec::new();
        for _ in 0..job.operation.launches() {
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
        let (buffer, source, kept) = (buffer()?, buffer()?, buffer()?);
        driver.queue.fill(&source, &FILLER.to_ne_bytes())?;
        let (pinned, driver) = (pinned.clone(), driver.clone());
        anyhow::Ok(Rc::new(RefCell::new(Array { buffer, source, kept, memory, pinned, driver })))
    };
    let (device, host) = (array(Memory::Device)?, array(Memory::HostAllocated)?);
    let raw = |name| (Party::Raw, name);
    let mut ways = vec![
        Way::new(&device, raw("pinned copies"), MAPS, |array, job| {
            array.through_pinned(&array.buffer, job)
        }),
        Way::new(&host, raw("map and unmap"), MAPS, Array::map_least),
        Way::new(&device, raw("fill, pinned copies"), &[Create], Array::create),
        Way::new(&device, raw("a kept buffer"), &[Create], Array::reuse),
        Way::new(&array(Memory::Device)?, raw("create, fill, release"), &[Replace], Array::replace),
        Way::new(&device, raw("1-byte pattern"), &[Clear], Array::fill_by_pattern::<1>),
        Way::new(&device, raw("4-byte pattern"), FILLS, Array::fill_by_pattern::<4>),
        Way::new(&device, raw("128-byte pattern"), FILLS, Array::fill_by_pattern::<128>),
        Way::new(&device, raw("a kernel"), FILLS, Array::fill_by_kernel),
        Way::new(&device, raw("buffer copy"), &[Copy], Array::copy),
        Way::new(&device, raw("read or write"), SLICES, Array::read_or_write),
        Way::new(&device, raw("2 MiB chunks, threads"), SLICES, Array::in_chunks::<CHUNK>),
        Way::new(&device, raw("4 MiB chunks, threads"), SLICES, Array::in_chunks::<{ 2 * CHUNK }>),
        Way::new(&device, raw("no event"), &[Launch, Launches], Array::launch::<false>),
        Way::new(
            &device,
            raw("with an event"),
            &[Launch, Launches, CheckedLaunches],
            Array::launch::<true>,
        ),
    ];
    // Arm Compute Library takes fine-grained SVM where there is any.
    if driver.has_fine_svm {
        let svm = array(Memory::FineSvm)?;
        ways.push(Way::new(&svm, raw("SVM, zeroed"), &[Create], Array::create));
        ways.push(Way::new(&svm, raw("kept SVM, zeroed"), &[Create], Array::reuse));
        let bulk = &[Clear, Fill, Replace, Copy, FromSlice, ToSlice];
        ways.push(Way::new(&svm, raw("SVM, threads"), bulk, Array::on_host_threads));
        ways.push(Way::new(&svm, (Party::Acl, "SVM"), ON_HOST, Array::map_everything));
    } else {
        ways.push(Way::new(&host, (Party::Acl, "whole map"), ON_HOST, Array::map_everything));
    }
    Ok(ways)
}
