//! The `ocl` crate, through the builders that its documentation shows.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;
use ocl::core::{Context as CoreContext, DeviceId};
use ocl::{Buffer, Context, Kernel, MemFlags, Program, Queue};

use crate::job::Operation::*;
use crate::job::{FILLER, Job, Operation, SOURCE};
use crate::raw::Driver;
use crate::trial::{Party, Subject, Way};

struct Peer {
    array: Buffer<f32>,
    source: Buffer<f32>,
    stamp: Kernel,
    add: Kernel,
    queue: Queue,
}

impl Subject for Peer {
    fn stamp(&mut self) -> Result<()> {
        self.stamp.set_arg(0, &self.array)?;
        // SAFETY: there is one work-item for each element.
        unsafe { self.stamp.enq() }?;
        Ok(self.queue.finish()?)
    }

    fn contents(&mut self, _: Operation) -> Result<Vec<f32>> {
        let mut all = vec![0.0; self.array.len()];
        self.array.read(&mut all).enq()?;
        Ok(all)
    }
}

/// A queue and the kernels, in the context that the others use.
pub fn open(driver: &Driver) -> Result<(Queue, Program)> {
    // SAFETY: the handles are live, and the context is retained.
    let (context, device) = unsafe {
        (CoreContext::from_raw_copied_ptr(driver.context), DeviceId::from_raw(driver.device))
    };
    let context = Context::from(context);
    let program =
        Program::builder().src(SOURCE).devices(ocl::Device::from(device)).build(&context)?;
    Ok((Queue::new(&context, device.into(), None)?, program))
}

/// The documentation advises this flag for buffers that are mapped.
pub const MAPPABLE: MemFlags =
    MemFlags::from_bits_truncate(MemFlags::READ_WRITE.bits() | MemFlags::ALLOC_HOST_PTR.bits());

pub fn buffer(queue: &Queue, len: usize, value: f32) -> ocl::Result<Buffer<f32>> {
    Buffer::builder().queue(queue.clone()).flags(MAPPABLE).len(len).fill_val(value).build()
}

fn map(array: &Buffer<f32>, job: &mut Job) -> ocl::Result<()> {
    let (side, (start, extent)) = (job.side, job.window());
    let map = array.map().offset(start * side + start).len((extent - 1) * side + extent);
    let map = match job.operation {
        Read => map.read(),
        Overwrite => map.write_invalidate(),
        _ => map.flags(ocl::MapFlags::READ | ocl::MapFlags::WRITE),
    };
    // SAFETY: there is no other mapping, and no command is queued.
    let mut elements = unsafe { map.enq() }?;
    job.visit(&mut elements, side);
    elements.unmap().enq()
}

fn run(Peer { array, source, add, queue, .. }: &mut Peer, job: &mut Job) -> ocl::Result<()> {
    match job.operation {
        Read | Overwrite | Update | Window | SmallWindow => map(array, job)?,
        Create => map(&buffer(queue, job.len(), 0.0)?, job)?,
        Clear => array.cmd().fill(0.0, None).enq()?,
        Fill => array.cmd().fill(FILLER, None).enq()?,
        Replace => {
            *array =
                Buffer::builder().queue(queue.clone()).len(job.len()).fill_val(FILLER).build()?;
        }
        Copy => source.copy(array, None, None).enq()?,
        FromSlice => array.write(&job.heap).enq()?,
        ToSlice => array.read(&mut job.heap).enq()?,
        CopyOut => unreachable!("only an image is copied out"),
        Launch | Launches | CheckedLaunches => {
            for _ in 0..job.operation.launches() {
                add.set_arg(0, &*array)?;
                add.set_arg(1, 1.0f32)?;
                // SAFETY: there is one work-item for each element.
                unsafe { add.enq() }?;
            }
        }
    }
    queue.finish()
}

fn subject(driver: &Driver, side: usize) -> Result<Rc<RefCell<Peer>>> {
    let ((queue, program), len) = (open(driver)?, side * side);
    let (array, source) = (buffer(&queue, len, 0.0)?, buffer(&queue, len, FILLER)?);
    let kernel = |name, addend: Option<f32>| {
        let mut kernel = Kernel::builder();
        kernel.program(&program).name(name).queue(queue.clone()).global_work_size(len).arg(&array);
        addend.map(|addend| kernel.arg(addend));
        kernel.build()
    };
    let (stamp, add) = (kernel("stamp", None)?, kernel("add", Some(1.0))?);
    Ok(Rc::new(RefCell::new(Peer { array, source, stamp, add, queue })))
}

pub fn ways(driver: &Driver, side: usize) -> Result<Vec<Way>> {
    const KEEP_THE_ARRAY: &[Operation] = &[
        Read,
        Overwrite,
        Update,
        Window,
        SmallWindow,
        Clear,
        Fill,
        Copy,
        Create,
        FromSlice,
        ToSlice,
        Launch,
        Launches,
    ];
    let way = |operations| {
        let run = |peer: &mut Peer, job: &mut Job| Ok(run(peer, job)?);
        Ok(Way::new(&subject(driver, side)?, (Party::Ocl, "ocl"), operations, run))
    };
    // A replaced array is not made for mapping, so the other operations have one of their own.
    [KEEP_THE_ARRAY, &[Replace]].map(way).into_iter().collect()
}
