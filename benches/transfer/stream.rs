//! A stream of frames, each uploaded, doubled by a kernel and downloaded.

use std::rc::Rc;
use std::slice;

use anyhow::{Result, ensure};
use cltensor::{Program, Scheduler, Tensor};
use ocl::{MapFlags, MemFlags};

use crate::job::SOURCE;
use crate::peer;
use crate::raw::{Buffer, Direction, Driver, Event, Memory, Pinned, Queue, READ_WRITE};
use crate::trial::{Party, Time, interleave, timed};

pub const NAME: &str = "a stream of 32 frames";
const FRAMES: usize = 32;

/// Frames in flight.
const DEPTH: usize = 4;

/// The host's side of the stream. Timed, it visits a few elements; warming up, all.
#[derive(Clone, Copy)]
struct Host {
    step: usize,
}

impl Host {
    fn produce(self, frame: usize, elements: &mut [f32]) {
        elements.iter_mut().step_by(self.step).for_each(|element| *element = frame as f32);
    }

    fn consume(self, frame: usize, elements: &[f32]) -> Result<()> {
        let doubled = elements.iter().step_by(self.step).all(|x| *x == 2.0 * frame as f32);
        ensure!(doubled, "frame {frame} came back wrong");
        Ok(())
    }
}

/// A ring of `DEPTH` slots. Frame `n` goes through slot `n % DEPTH`.
trait Ring {
    fn submit(&mut self, frame: usize, host: Host) -> Result<()>;

    fn collect(&mut self, frame: usize, host: Host) -> Result<()>;

    fn stream(&mut self, host: Host) -> Result<()> {
        for frame in 0..FRAMES + DEPTH {
            if let Some(oldest) = frame.checked_sub(DEPTH) {
                self.collect(oldest, host)?;
            }
            if frame < FRAMES {
                self.submit(frame, host)?;
            }
        }
        Ok(())
    }
}

fn slots<S>(slot: impl Fn() -> Result<S>) -> Result<Vec<S>> {
    (0..DEPTH).map(|_| slot()).collect()
}

struct Ours {
    slots: Vec<[Tensor<f32, 1>; 2]>,
    twice: cltensor::Kernel,
}

impl Ring for Ours {
    fn submit(&mut self, frame: usize, host: Host) -> Result<()> {
        let [input, output] = &mut self.slots[frame % DEPTH];
        host.produce(frame, &mut input.map_overwrite()?);
        let launch = cltensor::Launch::new(input.shape()).on(input.scheduler());
        // SAFETY: there is one work-item for each element of both.
        unsafe { self.twice.launch(launch, (&*input, &mut *output)) }?;
        Ok(output.prefetch()?)
    }

    fn collect(&mut self, frame: usize, host: Host) -> Result<()> {
        host.consume(frame, &self.slots[frame % DEPTH][1].map_read()?)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Plan {
    QueuePerSlot,
    QueuePerStage,
    /// Blocking whole maps on one queue, or SVM.
    Maps(Memory),
}

struct RawSlot {
    device: [Buffer; 2],
    pinned: [Pinned; 2],
    done: Option<Event>,
}

struct Raw {
    plan: Plan,
    slots: Vec<RawSlot>,
    queues: Vec<Queue>,
    driver: Rc<Driver>,
}

impl Raw {
    fn new(driver: &Rc<Driver>, plan: Plan, len: usize) -> Result<Self> {
        let (memory, staged) =
            if let Plan::Maps(memory) = plan { (memory, 1) } else { (Memory::Device, len) };
        let (buffer, pinned) =
            (|| Buffer::new(driver, memory, len), || Pinned::new(driver, staged));
        let slot = || {
            Ok(RawSlot {
                device: [buffer()?, buffer()?],
                pinned: [pinned()?, pinned()?],
                done: None,
            })
        };
        let queues = slots(|| Queue::new(driver.context, driver.device))?;
        Ok(Self { plan, slots: slots(slot)?, queues, driver: driver.clone() })
    }

    /// Shows the host a slot's input (0) or output (1).
    fn visit(
        &self,
        frame: usize,
        end: usize,
        visit: impl FnOnce(&mut [f32]) -> Result<()>,
    ) -> Result<()> {
        let (slot, queue) = (&self.slots[frame % DEPTH], &self.queues[0]);
        let buffer = &slot.device[end];
        // SAFETY: the slot's commands have ended, and the memory is mapped, pinned or SVM.
        unsafe {
            let visit = |elements| visit(slice::from_raw_parts_mut(elements, buffer.len));
            match self.plan {
                Plan::Maps(Memory::FineSvm) => queue.finish().and_then(|()| visit(buffer.svm)),
                Plan::Maps(_) => {
                    let elements = queue.map(buffer, READ_WRITE, 0, buffer.len)?;
                    visit(elements).and(queue.unmap(buffer, elements))
                }
                _ => visit(slot.pinned[end].elements),
            }
        }
    }
}

impl Ring for Raw {
    fn submit(&mut self, frame: usize, host: Host) -> Result<()> {
        self.visit(frame, 0, |elements| {
            host.produce(frame, elements);
            Ok(())
        })?;
        let stages = match self.plan {
            Plan::QueuePerSlot => [frame % DEPTH; 3],
            Plan::QueuePerStage => [0, 1, 2],
            Plan::Maps(_) => [0; 3],
        };
        let [up, compute, down] = stages.map(|stage| &self.queues[stage]);
        let hand_over = |from: &Queue, to: &Queue| {
            if from.0 == to.0 { Ok(()) } else { to.follow(&from.mark()?) }
        };
        let RawSlot { device: [input, output], pinned, done } = &mut self.slots[frame % DEPTH];
        let (twice, all, copies) =
            (&self.driver.twice, (0, input.len), !matches!(self.plan, Plan::Maps(_)));
        // SAFETY: the lengths agree, and the host leaves the slot alone until `done`.
        unsafe {
            if copies {
                up.write(input, all, pinned[0].elements, false)?;
            }
            hand_over(up, compute)?;
            twice.set(0, input.mem)?;
            twice.set(1, output.mem)?;
            compute.launch(twice, input.len)?;
            hand_over(compute, down)?;
            *done = Some(match copies {
                true => down.start(Direction::ToHost, output, all, pinned[1].elements)?,
                false => down.mark()?,
            });
        }
        Ok(())
    }

    fn collect(&mut self, frame: usize, host: Host) -> Result<()> {
        self.slots[frame % DEPTH].done.take().map_or(Ok(()), |done| done.wait())?;
        self.visit(frame, 1, |elements| host.consume(frame, elements))?;
        if frame + 1 == FRAMES { self.queues[0].finish() } else { Ok(()) }
    }
}

/// A slot of the `ocl` crate, with a queue of its own.
struct PeerSlot {
    queue: ocl::Queue,
    device: [ocl::Buffer<f32>; 2],
    twice: ocl::Kernel,
}

impl PeerSlot {
    fn new(driver: &Driver, flags: MemFlags, len: usize) -> Result<Self> {
        let (queue, program) = peer::open(driver)?;
        let buffer = || ocl::Buffer::builder().queue(queue.clone()).flags(flags).len(len).build();
        let (device, mut twice) = ([buffer()?, buffer()?], ocl::Kernel::builder());
        twice.program(&program).name("twice").queue(queue.clone()).global_work_size(len);
        let twice = twice.arg(&device[0]).arg(&device[1]).build()?;
        Ok(Self { queue, device, twice })
    }
}

/// `ocl`'s best way on a device with memory of its own: copies that do not block, from and to
/// buffers that stay mapped.
struct PeerCopies(Vec<(PeerSlot, [ocl::MemMap<f32>; 2])>);

impl PeerCopies {
    fn new(driver: &Driver, len: usize) -> Result<Self> {
        let slot = || {
            let slot = PeerSlot::new(driver, MemFlags::READ_WRITE, len)?;
            let pinned = || {
                let buffer = peer::buffer(&slot.queue, len, 0.0)?;
                // SAFETY: this is the buffer's only mapping, and no command uses the buffer again.
                unsafe { buffer.map().flags(MapFlags::READ | MapFlags::WRITE).enq() }
            };
            let pinned = [pinned()?, pinned()?];
            Ok((slot, pinned))
        };
        slots(slot).map(Self)
    }
}

impl Ring for PeerCopies {
    fn submit(&mut self, frame: usize, host: Host) -> Result<()> {
        let (slot, [input, output]) = &mut self.0[frame % DEPTH];
        host.produce(frame, input);
        // SAFETY: there is one work-item for each element, and the host leaves the slot alone until
        // its queue has finished.
        unsafe {
            slot.device[0].write(&input[..]).block(false).enq()?;
            slot.twice.enq()?;
            slot.device[1].read(&mut output[..]).block(false).enq()?;
        }
        Ok(slot.queue.flush()?)
    }

    fn collect(&mut self, frame: usize, host: Host) -> Result<()> {
        let (slot, [_, output]) = &self.0[frame % DEPTH];
        slot.queue.finish()?;
        host.consume(frame, output)
    }
}

/// Its best way where memory is shared: the least map of each end.
struct PeerMaps(Vec<PeerSlot>);

impl Ring for PeerMaps {
    fn submit(&mut self, frame: usize, host: Host) -> Result<()> {
        let slot = &self.0[frame % DEPTH];
        // SAFETY: the mapping is the only one and ends before the kernel, which has one work-item
        // for each element.
        unsafe {
            let mut input = slot.device[0].map().write_invalidate().enq()?;
            host.produce(frame, &mut input);
            input.unmap().enq()?;
            slot.twice.enq()?;
        }
        Ok(slot.queue.flush()?)
    }

    fn collect(&mut self, frame: usize, host: Host) -> Result<()> {
        // SAFETY: the mapping is the only one, and follows the kernel on its queue.
        let mut output = unsafe { self.0[frame % DEPTH].device[1].map().read().enq() }?;
        host.consume(frame, &output)?;
        Ok(output.unmap().enq()?)
    }
}

pub fn compare(scheduler: &Scheduler, driver: &Rc<Driver>, side: usize) -> Result<Vec<Time>> {
    let len = side * side;
    let ours = Ours {
        slots: slots(|| {
            let queue = scheduler.new_queue()?;
            Ok([Tensor::new_on(&queue, [len])?, Tensor::new_on(&queue, [len])?])
        })?,
        twice: Program::build_on(scheduler, SOURCE, "")?.kernel("twice")?,
    };
    let acl = if driver.has_fine_svm { Memory::FineSvm } else { Memory::HostAllocated };
    let mut rings: [Box<dyn Ring>; 6] = [
        Box::new(ours),
        Box::new(Raw::new(driver, Plan::QueuePerSlot, len)?),
        Box::new(Raw::new(driver, Plan::QueuePerStage, len)?),
        Box::new(Raw::new(driver, Plan::Maps(acl), len)?),
        Box::new(PeerCopies::new(driver, len)?),
        Box::new(PeerMaps(slots(|| PeerSlot::new(driver, peer::MAPPABLE, len))?)),
    ];
    let ways = [
        (Party::Cltensor, "cltensor"),
        (Party::Raw, "a queue a slot"),
        (Party::Raw, "a queue a stage"),
        (Party::Acl, if driver.has_fine_svm { "SVM" } else { "whole map" }),
        (Party::Ocl, "ocl, pinned copies"),
        (Party::Ocl, "ocl, maps"),
    ];
    interleave(&ways, |index, warming_up| {
        let host = Host { step: if warming_up { 1 } else { len / 3 } };
        let (outcome, time) = timed(|| rings[index].stream(host));
        outcome.map(|()| time)
    })
}
