//! What a small call costs the host, beside a raw launch with an event and a flush.

use std::ptr;

use anyhow::{Result, anyhow};
use cltensor::compute::{self, Expr};
use cltensor::{Program, Scheduler, Tensor};
use opencl3::command_queue::{enqueue_nd_range_kernel, flush};
use opencl3::event::Event;
use opencl3::kernel::{Kernel, create_kernel};

use crate::bench::{Bench, Row, floats};

/// The calls that are timed together, each of which reads what the one before it wrote.
const CHAIN: usize = 100;
const LENGTH: usize = 1024;

/// The growing extent starts again after this many. No row has time for that many calls.
const LONGEST: usize = 1 << 15;

const SOURCE: &str = "kernel void next(global float *out, global const float *a, uint n) {
    out[get_global_id(0)] = a[get_global_id(0)] + n;
}";

pub fn run(bench: &Bench) -> Result<()> {
    let row = |name| Row { name, shape: [LENGTH], bytes: 0, tolerance: 0.0 };
    let mut raw = RawChain::new()?;
    let mut time = |row: Row<1>, ours: &mut dyn FnMut() -> Result<()>| {
        if bench.wants(row.name) {
            bench.time(&row, ours, Some(("raw launches", &mut || raw.run())))
        } else {
            Ok(())
        }
    };

    let (mut a, mut b) = (floats([LENGTH], 0)?, floats([LENGTH], 1)?);
    time(row("100 calls of assign"), &mut || {
        (0..CHAIN).try_for_each(|step| {
            std::mem::swap(&mut a, &mut b);
            Ok(compute::assign(&mut a, &b, |i, b| b.at(i) + step as f32)?)
        })
    })?;

    let inputs =
        [0, 1, 2, 3].map(|seed| floats([LONGEST], seed)).into_iter().collect::<Result<Vec<_>>>()?;
    time(row("100 calls of 60 operations"), &mut || {
        (0..CHAIN).try_for_each(|_| long_call(&inputs, LENGTH))
    })?;
    let mut lengths = (1..=LONGEST).cycle();
    time(row("100 such calls, each one longer"), &mut || {
        lengths.by_ref().take(CHAIN).try_for_each(|length| long_call(&inputs, length))
    })
}

/// A new tensor, from four inputs and 60 operations.
fn long_call(inputs: &[Tensor<f32, 1>], length: usize) -> Result<()> {
    let inputs = (&inputs[0], &inputs[1], &inputs[2], &inputs[3]);
    compute::tensor([length], inputs, |i, (a, b, c, d)| {
        let [a, b, c, d]: [Expr<f32>; 4] = [a, b, c, d].map(|input| input.at(i));
        (0..14).fold(a, |value, _| (value * b + c).max(d) - a)
    })?;
    Ok(())
}

/// Launches with nothing but the driver's own calls.
struct RawChain {
    scheduler: Scheduler,
    kernel: Kernel,
    buffers: [Tensor<f32, 1>; 2],
    /// The events of the last chain.
    events: Vec<Event>,
}

impl RawChain {
    fn new() -> Result<Self> {
        let (scheduler, program) = (Scheduler::get()?, Program::build(SOURCE)?);
        let kernel = Kernel::new(create_kernel(program.cl_program(), c"next").map_err(failed)?);
        Ok(Self {
            scheduler,
            kernel,
            buffers: [floats([LENGTH], 0)?, floats([LENGTH], 1)?],
            events: Vec::new(),
        })
    }

    fn run(&mut self) -> Result<()> {
        let (queue, buffers) = (
            self.scheduler.cl_queue(),
            [self.buffers[0].cl_buffer()?, self.buffers[1].cl_buffer()?],
        );
        let local = LENGTH.min(self.scheduler.device().max_work_group_size()).min(256);
        self.events.clear();
        for step in 0..CHAIN {
            // SAFETY: the arguments are the kernel's, and it touches one element of each buffer for each
            // work-item.
            let event = unsafe {
                self.kernel.set_arg(0, &buffers[step % 2])?;
                self.kernel.set_arg(1, &buffers[1 - step % 2])?;
                self.kernel.set_arg(2, &(step as u32))?;
                enqueue_nd_range_kernel(
                    queue,
                    self.kernel.get(),
                    1,
                    ptr::null(),
                    &LENGTH,
                    &local,
                    0,
                    ptr::null(),
                )
            };
            self.events.push(Event::new(event.map_err(failed)?));
            flush(queue).map_err(failed)?;
        }
        Ok(())
    }
}

fn failed(code: i32) -> anyhow::Error {
    anyhow!("an OpenCL call failed with {code}")
}
