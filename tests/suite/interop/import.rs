//! Memory and queues that come from elsewhere.

use std::ptr;

use cltensor::{
    Device, Padding, Program, Result, Scheduler, Tensor, TensorInfo, TransferPath, cl_mem,
};
use opencl3::command_queue::{self as queue, CL_QUEUE_CONTEXT};
use opencl3::memory::{self, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE};
use opencl3::types::{CL_BLOCKING, cl_mem_flags};

use crate::support::{assert_refused, other_context};

/// A buffer as another library would make it.
struct Foreign(cl_mem);

impl Foreign {
    fn new(scheduler: &Scheduler, flags: cl_mem_flags, values: &[u32]) -> Self {
        let context = queue::get_command_queue_info(scheduler.cl_queue(), CL_QUEUE_CONTEXT);
        let context = isize::from(context.unwrap()) as *mut _;
        let (flags, host) = (flags | CL_MEM_COPY_HOST_PTR, values.as_ptr().cast_mut().cast());
        // SAFETY: the driver only reads the values, during the call.
        Self(unsafe { memory::create_buffer(context, flags, size_of_val(values), host) }.unwrap())
    }

    fn wrap<const N: usize>(
        &self,
        scheduler: &Scheduler,
        info: impl Into<TensorInfo<N>>,
    ) -> Result<Tensor<u32, N>> {
        // SAFETY: the buffer is live and initialised, and the tests use it only on that queue.
        unsafe { Tensor::from_cl_buffer(scheduler, info, self.0) }
    }

    fn read<const LEN: usize>(&self, scheduler: &Scheduler) -> [u32; LEN] {
        let mut values = [0; LEN];
        let (queue, target) = (scheduler.cl_queue(), values.as_mut_ptr().cast());
        // SAFETY: the read blocks, and fits in `values`.
        let event = unsafe {
            queue::enqueue_read_buffer(
                queue,
                self.0,
                CL_BLOCKING,
                0,
                4 * LEN,
                target,
                0,
                ptr::null(),
            )
        };
        drop(opencl3::event::Event::new(event.unwrap()));
        values
    }
}

impl Drop for Foreign {
    fn drop(&mut self) {
        // SAFETY: this is the reference that `new` made.
        unsafe { memory::release_mem_object(self.0) }.unwrap();
    }
}

/// Queues a fill as another library would, without waiting or flushing.
fn fill_behind_our_back(scheduler: &Scheduler, buffer: cl_mem, value: u32, len: usize) {
    let (queue, pattern) = (scheduler.cl_queue(), ptr::from_ref(&value).cast());
    // SAFETY: the pattern is copied during the call, and the driver checks the range.
    let event = unsafe {
        queue::enqueue_fill_buffer(queue, buffer, pattern, 4, 0, 4 * len, 0, ptr::null())
    };
    drop(opencl3::event::Event::new(event.unwrap()));
}

#[test]
fn a_vec_is_adopted_exactly_where_memory_is_shared() -> Result<()> {
    let device = Device::preferred()?;
    let raw = queue::get_command_queue_info(Scheduler::get()?.cl_queue(), queue::CL_QUEUE_DEVICE);
    let raw = opencl3::device::Device::new(isize::from(raw.unwrap()) as *mut _);
    let shared = raw.host_unified_memory().unwrap() && !raw.version().unwrap().contains("remote");

    for path in [TransferPath::InPlace, TransferPath::Staged] {
        let scheduler = Scheduler::with_transfer_path(&device, path)?;
        let values: Vec<u32> = (0..1024).collect();
        let (address, expected) = (values.as_ptr().addr(), values.clone());
        let tensor = Tensor::from_vec_on(&scheduler, [32, 32], values)?;
        assert_eq!(tensor.to_vec()?, expected);

        let host = memory::get_mem_object_info(tensor.cl_buffer()?, memory::CL_MEM_HOST_PTR);
        let adopted = isize::from(host.unwrap()) as usize == address;
        assert_eq!(adopted, shared && path == TransferPath::InPlace, "{path}");
    }
    Ok(())
}

#[test]
fn an_adopted_vec_outlives_the_work_queued_on_it() -> Result<()> {
    let source = "__kernel void add(__global uint *sum, __global const uint *x) {
        sum[get_global_id(0)] += x[get_global_id(0)];
    }";
    let add = Program::build(source)?.kernel("add")?;
    let mut sum = Tensor::from_vec([256], vec![0u32; 256])?;
    for term in 1..=20u32 {
        let term = Tensor::from_vec([256], vec![term; 256])?;
        // SAFETY: there is one work-item for each element.
        unsafe { add.launch([256], (&mut sum, &term)) }?;
    }
    assert_eq!(sum.to_vec()?, [210; 256]);
    Ok(())
}

#[test]
fn a_vec_may_be_padded_or_empty_but_not_of_another_length() -> Result<()> {
    let info = TensorInfo::new([2]).with_padding(Padding::new(0, 1, 0, 1));
    assert_eq!(Tensor::from_vec(info, vec![5u8, 6])?.to_bytes()?, [0, 5, 6, 0]);
    assert!(Tensor::from_vec([0, 3], Vec::<u8>::with_capacity(64))?.to_vec()?.is_empty());
    assert_refused(Tensor::from_vec([2, 3], vec![0u8; 5]), &["6 elements", "5"]);
    Ok(())
}

#[test]
fn a_wrapped_buffer_is_shared_both_ways() -> Result<()> {
    let scheduler = other_context();
    let foreign = Foreign::new(&scheduler, CL_MEM_READ_WRITE, &[1, 2, 3, 4, 5, 6, 7, 8]);
    let rows_of_3 = TensorInfo::new([2, 2]).with_padding(Padding::new(0, 1, 0, 0));
    let mut tensor = foreign.wrap(&scheduler, rows_of_3)?;
    assert_eq!((tensor.to_vec()?, tensor.cl_buffer()?), (vec![1, 2, 4, 5], foreign.0));

    tensor.map::<u32>()?[[1, 0]] = 40;
    assert_eq!(foreign.read(&scheduler), [1, 2, 3, 40, 5, 6, 7, 8]);

    tensor.prefetch()?;
    fill_behind_our_back(&scheduler, foreign.0, 9, 4);
    assert_eq!(tensor.to_vec()?, [9, 9, 9, 5]);

    tensor.clear()?;
    drop(tensor);
    assert_eq!(foreign.read(&scheduler), [0, 0, 0, 0, 0, 0, 7, 8]);
    Ok(())
}

#[test]
fn a_wrapped_buffer_outlives_its_makers_reference() -> Result<()> {
    let scheduler = Scheduler::get()?;
    let tensor = Foreign::new(&scheduler, CL_MEM_READ_WRITE, &[3; 4]).wrap(&scheduler, [4])?;
    assert_eq!(tensor.to_vec()?, [3; 4]);
    Ok(())
}

#[test]
fn an_unfit_buffer_is_refused() -> Result<()> {
    let scheduler = Scheduler::get()?;
    let foreign = Foreign::new(&scheduler, CL_MEM_READ_WRITE, &[0; 4]);
    assert_refused(foreign.wrap(&scheduler, [5]), &["16 bytes", "20"]);
    let padded = TensorInfo::new([4]).with_padding(Padding::new(0, 1, 0, 0));
    assert_refused(foreign.wrap(&scheduler, padded), &["16 bytes", "20"]);
    assert_refused(foreign.wrap(&other_context(), [4]), &["another OpenCL context"]);
    for flags in [memory::CL_MEM_READ_ONLY, memory::CL_MEM_HOST_NO_ACCESS] {
        let restricted = Foreign::new(&scheduler, flags, &[0; 4]);
        assert_refused(restricted.wrap(&scheduler, [4]), &["readable and writable"]);
    }
    Ok(())
}

#[test]
fn work_on_a_lent_buffer_is_ordered_with_ours() -> Result<()> {
    let mut tensor = Tensor::<u32, 1>::new_on(&other_context(), [1024])?;
    let buffer = tensor.cl_buffer()?;
    for round in 1..10 {
        tensor.fill(100)?;
        fill_behind_our_back(tensor.scheduler(), buffer, round, 1023);
        tensor.set_scheduler(&tensor.scheduler().new_queue()?)?;
        assert_eq!(tensor.map_read::<u32>()?[1022..], [round, 100]);
    }
    Ok(())
}

#[test]
fn another_librarys_queue_and_buffer_become_a_tensor() -> Result<()> {
    let device =
        queue::get_command_queue_info(Scheduler::get()?.cl_queue(), queue::CL_QUEUE_DEVICE);
    let device = opencl3::device::Device::new(isize::from(device.unwrap()) as *mut _);
    let context = opencl3::context::Context::from_device(&device).unwrap();
    let theirs = queue::CommandQueue::create_default(&context, 0).unwrap();
    // SAFETY: the queue is live and in-order.
    let scheduler = unsafe { Scheduler::from_cl_queue(theirs.get()) }?;
    drop((theirs, context));

    let foreign = Foreign::new(&scheduler, CL_MEM_READ_WRITE, &[1, 2, 3, 4]);
    foreign.wrap(&scheduler, [2, 2])?.sub_tensor_mut([0, 1], [2, 1])?.fill(0)?;
    assert_eq!(foreign.read(&scheduler), [1, 0, 3, 0]);
    Ok(())
}
