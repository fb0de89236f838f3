//! Streams frames through the device. Each frame in flight has a queue of its own, so that one
//! frame's upload, another's kernel and a third's download all overlap.

use std::collections::VecDeque;
use std::time::Instant;

use cltensor::{Launch, Result, Scheduler, Tensor, cl_program};

const SHAPE: [usize; 2] = [1080, 1920];
const FRAMES: u8 = 24;

cl_program! {
    struct Kernels = source r#"
        __kernel void invert(TENSOR2(const uchar4, input), TENSOR2(uchar4, output)) {
            size_t y = get_global_id(1), x = get_global_id(0);
            AT2(output, y, x) = ~AT2(input, y, x);
        }
    "#;
}

type Pixel = [u8; 4];

struct Slot {
    input: Tensor<Pixel, 2>,
    output: Tensor<Pixel, 2>,
}

struct Ring {
    idle: Vec<Slot>,
    /// Oldest first.
    in_flight: VecDeque<Slot>,
    kernels: Kernels,
}

impl Ring {
    fn new(depth: usize) -> Result<Self> {
        let slot = |_| {
            let queue = Scheduler::get()?.new_queue()?;
            Ok(Slot {
                input: Tensor::new_on(&queue, SHAPE)?,
                output: Tensor::new_on(&queue, SHAPE)?,
            })
        };
        let idle = (0..depth).map(slot).collect::<Result<_>>()?;
        Ok(Self { idle, in_flight: VecDeque::new(), kernels: Kernels::new()? })
    }

    fn is_full(&self) -> bool {
        self.idle.is_empty()
    }

    /// Has `draw` fill each row of a frame, and queues the rest without waiting.
    fn submit(&mut self, draw: impl FnMut(&mut [Pixel])) -> Result<()> {
        let mut slot = self.idle.pop().expect("collect a frame when the ring is full");
        slot.input.map_overwrite::<Pixel>()?.rows_mut().for_each(draw);
        let launch = Launch::new(SHAPE).on(slot.input.scheduler());
        // SAFETY: there is one work-item for each pixel of both tensors.
        unsafe { self.kernels.invert(launch, &slot.input, &mut slot.output) }?;
        slot.output.prefetch()?;
        self.in_flight.push_back(slot);
        Ok(())
    }

    /// Waits for the oldest frame, if there is one, and returns its middle pixel.
    fn collect(&mut self) -> Result<Option<Pixel>> {
        let Some(slot) = self.in_flight.pop_front() else { return Ok(None) };
        let pixel = slot.output.map_read::<Pixel>()?[SHAPE.map(|extent| extent / 2)];
        self.idle.push(slot);
        Ok(Some(pixel))
    }
}

fn main() -> Result<()> {
    let (mut ring, mut results) = (Ring::new(4)?, Vec::new());
    let start = Instant::now();
    for frame in 0..FRAMES {
        if ring.is_full() {
            results.extend(ring.collect()?);
        }
        ring.submit(|row| row.fill([frame; 4]))?;
    }
    while let Some(pixel) = ring.collect()? {
        results.push(pixel);
    }
    let elapsed = start.elapsed();

    assert!(results.into_iter().eq((0..FRAMES).map(|frame| [!frame; 4])));
    println!("{FRAMES} frames of {SHAPE:?} in {elapsed:.1?} on {}", Scheduler::get()?.device());
    Ok(())
}
