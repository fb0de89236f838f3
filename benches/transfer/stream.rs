//! A stream of frames, each uploaded, doubled by a kernel and downloaded.

use std::rc::Rc;
use std::slice;

use anyhow::{Result, ensure};
use cltensor::{Program, Scheduler, Tensor};

use crate::job::SOURCE;
use crate::peer;
use crate::raw::{Buffer, Driver, Event, Memory, Pinned, Queue, READ_WRITE};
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
            if copies {
                down.read(output, all, pinned[1].elements, false)?;
            }
        }
        *done = Some(down.mark()?);
        Ok(())
    }

    fn collect(&mut self, frame: usize, host: Host) -> Result<()> {
        self.slots[frame % DEPTH].done.take().map_or(Ok(()), |done| done.wait())?;
        self.visit(frame, 1, |elements| host.consume(frame, elements))?;
        if frame + 1 == FRAMES { self.queues[0].finish() } else { Ok(()) }
    }
}

/// Each slot has its own queue, and is written from and read into a vector.
struct Peer {
    slots: Vec<([ocl::Buffer<f32>; 2], ocl::Kernel)>,
    heap: Vec<f32>,
}

impl Peer {
    fn new(driver: &Driver, len: usize) -> Result<Self> {
        let slots = slots(|| {
            let (queue, program) = peer::open(driver)?;
            let buffer = || ocl::Buffer::<f32>::builder().queue(queue.clone()).len(len).build();
            let (input, output, mut kernel) = (buffer()?, buffer()?, ocl::Kernel::builder());
            kernel.program(&program).name("twice").queue(queue).global_work_size(len);
            let kernel = kernel.arg(&input).arg(&output).build()?;
            Ok(([input, output], kernel))
        })?;
        Ok(Self { slots, heap: vec![0.0; len] })
    }
}

impl Ring for Peer {
    fn submit(&mut self, frame: usize, host: Host) -> Result<()> {
        let ([input, _], kernel) = &self.slots[frame % DEPTH];
        host.produce(frame, &mut self.heap);
        input.write(&self.heap).enq()?;
        // SAFETY: there is one work-item for each element of both.
        Ok(unsafe { kernel.enq() }?)
    }

    fn collect(&mut self, frame: usize, host: Host) -> Result<()> {
        self.slots[frame % DEPTH].0[1].read(&mut self.heap).enq()?;
        host.consume(frame, &self.heap)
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
    let mut rings: [Box<dyn Ring>; 5] = [
        Box::new(ours),
        Box::new(Raw::new(driver, Plan::QueuePerSlot, len)?),
        Box::new(Raw::new(driver, Plan::QueuePerStage, len)?),
        Box::new(Raw::new(driver, Plan::Maps(acl), len)?),
        Box::new(Peer::new(driver, len)?),
    ];
    let ways = [
        (Party::Cltensor, "cltensor"),
        (Party::Raw, "a queue a slot"),
        (Party::Raw, "a queue a stage"),
        (Party::Acl, if driver.has_fine_svm { "SVM" } else { "whole map" }),
        (Party::Ocl, "ocl"),
    ];
    interleave(&ways, |index, warming_up| {
        let host = Host { step: if warming_up { 1 } else { len / 3 } };
        let (outcome, time) = timed(|| rings[index].stream(host));
        outcome.map(|()| time)
    })
}
