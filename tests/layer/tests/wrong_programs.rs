//! Raw OpenCL programs with one mistake each, which the driver alone lets pass.

use std::ffi::c_void;
use std::{mem, ptr, slice};

use cltensor_layer::{Fault, Isolated, JUNK, Layer};
use opencl3::command_queue::{CommandQueue, enqueue_fill_buffer};
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_CPU, Device, get_all_devices};
use opencl3::error_codes::{CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES, ClError};
use opencl3::event::{CL_COMPLETE, Event};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{
    Buffer, CL_MAP_READ, CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION, CL_MEM_READ_WRITE,
    CL_MEM_SVM_FINE_GRAIN_BUFFER, CL_MEM_USE_HOST_PTR, ClMem, release_mem_object,
    retain_mem_object, set_mem_object_destructor_callback, svm_alloc, svm_free,
};
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, CL_NON_BLOCKING, cl_map_flags};

const SIZE: usize = 256;

/// One buffer and two queues, with each raw call behind a name.
struct Raw {
    buffer: Buffer<u8>,
    queue: CommandQueue,
    other_queue: CommandQueue,
    context: Context,
}

impl Raw {
    fn new() -> Self {
        let device = Device::new(get_all_devices(CL_DEVICE_TYPE_CPU).unwrap()[0]);
        let context = Context::from_device(&device).unwrap();
        #[allow(deprecated)]
        let queue = || CommandQueue::create_default(&context, 0).unwrap();
        // SAFETY: there is no host pointer.
        let buffer = unsafe { Buffer::create(&context, CL_MEM_READ_WRITE, SIZE, ptr::null_mut()) };
        Self { buffer: buffer.unwrap(), queue: queue(), other_queue: queue(), context }
    }

    fn start_map(&self, flags: cl_map_flags, offset: usize) -> (*mut c_void, Event) {
        let mut start = ptr::null_mut();
        // SAFETY: the range is inside the buffer.
        let event = unsafe {
            self.queue.enqueue_map_buffer(
                &self.buffer,
                CL_NON_BLOCKING,
                flags,
                offset,
                SIZE - offset,
                &mut start,
                &[],
            )
        };
        (start, event.unwrap())
    }

    fn map(&self, flags: cl_map_flags, offset: usize) -> *mut c_void {
        let (start, event) = self.start_map(flags, offset);
        event.wait().unwrap();
        start
    }

    fn unmap(&self, start: *mut c_void) {
        // SAFETY: `start` came from a map of this buffer.
        unsafe { self.queue.enqueue_unmap_mem_object(self.buffer.get(), start, &[]) }.unwrap();
    }

    fn fill(
        &self,
        queue: &CommandQueue,
        value: u8,
        after: Option<&Event>,
    ) -> Result<Event, ClError> {
        let after = after.map(Event::get);
        let (count, list) =
            after.as_ref().map_or((0, ptr::null()), |event| (1, ptr::from_ref(event)));
        let (queue, buffer, pattern) = (queue.get(), self.buffer.get(), (&raw const value).cast());
        // SAFETY: the pattern is one byte, the range is the buffer and the list has `count` events.
        unsafe { enqueue_fill_buffer(queue, buffer, pattern, 1, 0, SIZE, count, list) }
            .map(Event::new)
            .map_err(ClError)
    }

    fn read(&self) -> [u8; SIZE] {
        let mut bytes = [0; SIZE];
        // SAFETY: the read blocks, and `bytes` is as long as the buffer.
        unsafe { self.queue.enqueue_read_buffer(&self.buffer, CL_BLOCKING, 0, &mut bytes, &[]) }
            .unwrap();
        bytes
    }

    fn launch(&self, qualifier: &str) {
        let source = format!("__kernel void idle(__global {qualifier} uchar *bytes) {{}}");
        let program = Program::create_and_build_from_source(&self.context, &source, "").unwrap();
        let kernel = Kernel::create(&program, "idle").unwrap();
        let mut launch = ExecuteKernel::new(&kernel);
        // SAFETY: the kernel takes one buffer and does nothing.
        unsafe {
            launch.set_arg(&self.buffer).set_global_work_size(1).enqueue_nd_range(&self.queue)
        }
        .unwrap();
    }

    /// Replaces the buffer by one over fine-grained shared virtual memory, which it returns.
    fn move_to_svm(&mut self) -> *mut c_void {
        let flags = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER;
        // SAFETY: the allocation has the buffer's size.
        unsafe {
            let memory = svm_alloc(self.context.get(), flags, SIZE, 0).unwrap();
            self.buffer = Buffer::create(&self.context, CL_MEM_USE_HOST_PTR, SIZE, memory).unwrap();
            memory
        }
    }
}

fn peek(start: *mut c_void) -> Vec<u8> {
    // SAFETY: every caller passes a live map of the whole buffer, or its shared memory.
    unsafe { slice::from_raw_parts(start.cast(), SIZE) }.to_vec()
}

fn poke(start: *mut c_void, value: u8) {
    // SAFETY: as for `peek`.
    unsafe { start.cast::<u8>().write_bytes(value, SIZE) };
}

fn caught(violation: &str, program: impl FnOnce(Raw)) {
    Isolated::test().under_layer("").is_caught(violation, || program(Raw::new()));
}

fn passes(program: impl FnOnce(Raw)) {
    Isolated::test().under_layer("").passes(|| program(Raw::new()));
}

#[test]
fn a_correct_program_passes_and_leaves_nothing() {
    passes(|raw| {
        let filled = raw.fill(&raw.other_queue, 1, None).unwrap();
        raw.other_queue.flush().unwrap();
        raw.fill(&raw.queue, 2, Some(&filled)).unwrap();
        let readers = [raw.map(CL_MAP_READ, 0), raw.map(CL_MAP_READ, 0)];
        raw.launch("const");
        assert_eq!(peek(readers[1]), [2; SIZE]);
        readers.into_iter().for_each(|reader| raw.unmap(reader));
        let writer = raw.map(CL_MAP_WRITE, 0);
        poke(writer, 3);
        raw.unmap(writer);
        assert_eq!(raw.read(), [3; SIZE]);
        let layer = Layer::connect();
        assert_eq!(layer.live_objects(), ["1 Context", "2 Queue", "1 Buffer", "1 Event"]);
        drop((filled, raw));
        assert_eq!(layer.live_objects(), [""; 0]);
    });
}

#[test]
fn overlapping_write_maps() {
    caught("overlap, and one writes", |raw| {
        raw.map(CL_MAP_WRITE, 0);
        raw.map(CL_MAP_WRITE, SIZE - 1);
    });
}

#[test]
fn a_read_map_over_a_write_map() {
    caught("overlap, and one writes", |raw| {
        raw.map(CL_MAP_WRITE, 0);
        raw.map(CL_MAP_READ, 0);
    });
}

#[test]
fn a_write_through_a_read_map() {
    caught("wrote through a read map", |raw| {
        let reader = raw.map(CL_MAP_READ, 0);
        poke(reader, 1);
        raw.unmap(reader);
    });
}

#[test]
fn a_fill_under_a_read_map() {
    caught("clEnqueueFillBuffer uses a buffer that is mapped", |raw| {
        raw.map(CL_MAP_READ, 0);
        raw.fill(&raw.queue, 1, None).unwrap();
    });
}

#[test]
fn a_read_under_a_write_map_of_one_byte() {
    caught("clEnqueueReadBuffer uses a buffer that is mapped", |raw| {
        raw.map(CL_MAP_WRITE, SIZE - 1);
        raw.read();
    });
}

#[test]
fn a_writing_kernel_under_a_read_map() {
    caught("clEnqueueNDRangeKernel uses a buffer that is mapped", |raw| {
        raw.map(CL_MAP_READ, 0);
        raw.launch("");
    });
}

#[test]
fn a_second_unmap() {
    caught("a pointer that is not mapped", |raw| {
        let reader = raw.map(CL_MAP_READ, 0);
        raw.unmap(reader);
        raw.unmap(reader);
    });
}

#[test]
fn a_release_while_mapped() {
    caught("releases a buffer that is mapped", |raw| {
        raw.map(CL_MAP_READ, 0);
    });
}

#[test]
fn a_release_too_many() {
    caught("clReleaseMemObject was given a released Buffer", |raw| {
        // SAFETY: the layer stops the second release, at the drop, before the driver sees it.
        unsafe { release_mem_object(raw.buffer.get()) }.unwrap();
    });
}

#[test]
fn a_retain_too_many() {
    caught("Buffer was never released", |raw| {
        // SAFETY: the buffer is live.
        unsafe { retain_mem_object(raw.buffer.get()) }.unwrap();
    });
}

#[test]
fn a_forgotten_event() {
    caught("Event was never released", |raw| mem::forget(raw.fill(&raw.queue, 1, None)));
}

#[test]
fn two_queues_with_nothing_to_order_them() {
    caught("races with another queue's command", |raw| {
        raw.fill(&raw.other_queue, 1, None).unwrap();
        raw.read();
    });
}

#[test]
fn an_unmap_that_may_overtake_its_map() {
    caught("may overtake its map", |mut raw| {
        let (reader, _event) = raw.start_map(CL_MAP_READ, 0);
        mem::swap(&mut raw.queue, &mut raw.other_queue);
        raw.unmap(reader);
    });
}

#[test]
fn a_wait_for_a_queue_that_was_not_flushed() {
    caught("was not flushed", |raw| {
        let filled = raw.fill(&raw.other_queue, 1, None).unwrap();
        raw.fill(&raw.queue, 2, Some(&filled)).unwrap();
    });
}

#[test]
fn shared_memory_freed_under_a_command() {
    caught("clSVMFree frees memory", |mut raw| {
        let memory = raw.move_to_svm();
        raw.fill(&raw.queue, 1, None).unwrap();
        drop(raw.buffer);
        // SAFETY: the layer stops this before the driver sees it.
        unsafe { svm_free(raw.context.get(), memory) }.unwrap();
    });
}

#[test]
fn a_destructor_callback_under_a_command() {
    extern "C" fn destroyed(_: *mut c_void, _: *mut c_void) {}
    caught("a destructor callback may free memory", |mut raw| {
        raw.move_to_svm();
        // SAFETY: the buffer is live, and the callback does nothing.
        unsafe { set_mem_object_destructor_callback(raw.buffer.get(), destroyed, ptr::null_mut()) }
            .unwrap();
        raw.fill(&raw.queue, 1, None).unwrap();
    });
}

#[test]
fn a_copy_from_a_buffer_into_its_sub_buffer() {
    caught("also has through another object", |raw| {
        // SAFETY: the ranges are inside the buffer, and the layer stops the copy.
        unsafe {
            let mut half = raw.buffer.create_sub_buffer(CL_MEM_READ_WRITE, 0, SIZE / 2).unwrap();
            raw.queue.enqueue_copy_buffer(&raw.buffer, &mut half, SIZE / 2, 0, 1, &[]).unwrap();
        }
    });
}

#[test]
fn new_memory_and_invalidated_maps_hold_junk() {
    passes(|mut raw| {
        assert_eq!(raw.read(), [JUNK; SIZE]);
        raw.fill(&raw.queue, 1, None).unwrap();
        raw.unmap(raw.map(CL_MAP_WRITE_INVALIDATE_REGION, 0));
        assert_eq!(raw.read(), [JUNK; SIZE]);
        assert_eq!(peek(raw.move_to_svm()), [JUNK; SIZE]);
    });
}

#[test]
fn a_map_that_was_only_polled_holds_junk() {
    passes(|raw| {
        raw.fill(&raw.queue, 1, None).unwrap();
        let (reader, event) = raw.start_map(CL_MAP_READ, 0);
        raw.queue.flush().unwrap();
        while event.command_execution_status().unwrap().0 != CL_COMPLETE {
            std::thread::yield_now();
        }
        assert_eq!(peek(reader), [JUNK; SIZE]);
        event.wait().unwrap();
        assert_eq!(peek(reader), [1; SIZE]);
        raw.unmap(reader);
    });
}

#[test]
fn a_command_starts_only_when_it_is_waited_for() {
    passes(|mut raw| {
        let memory = raw.move_to_svm();
        let first = raw.fill(&raw.queue, 1, None).unwrap();
        raw.fill(&raw.queue, 2, None).unwrap();
        raw.queue.flush().unwrap();
        first.wait().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(50));
        assert_eq!(peek(memory), [1; SIZE]);
        raw.queue.finish().unwrap();
        assert_eq!(peek(memory), [2; SIZE]);
    });
}

#[test]
fn a_failed_call_has_no_effect() {
    passes(|raw| {
        let layer = Layer::connect();
        layer.arm(Fault::Call(0));
        assert_eq!(raw.fill(&raw.queue, 1, None).unwrap_err().0, CL_OUT_OF_HOST_MEMORY);
        assert_eq!(raw.read(), [JUNK; SIZE]);
        assert_eq!(layer.failed_call(), Some("clEnqueueFillBuffer"));
    });
}

#[test]
fn a_failed_command_has_no_effect_and_only_its_event_tells() {
    passes(|raw| {
        let layer = Layer::connect();
        layer.arm(Fault::Event(1));
        raw.fill(&raw.queue, 1, None).unwrap();
        let failed = raw.fill(&raw.queue, 2, None).unwrap();
        raw.queue.finish().unwrap();
        assert_eq!(raw.read(), [1; SIZE]);
        assert!(failed.wait().is_err());
        assert_eq!(failed.command_execution_status().unwrap().0, CL_OUT_OF_RESOURCES);
        assert_eq!(layer.events(), 3);
    });
}
