//! What several test modules need.

use std::ffi::c_void;
use std::fmt::Debug;

use cltensor::{Device, Result, Scheduler};
use opencl3::command_queue::{
    CL_QUEUE_CONTEXT, CL_QUEUE_DEVICE, enqueue_barrier_with_wait_list, get_command_queue_info,
};
use opencl3::event::{CL_COMPLETE, Event, create_user_event, set_user_event_status};

/// A scheduler on the default device that shares nothing with the default scheduler.
pub fn other_context() -> Scheduler {
    Scheduler::new(&Device::preferred().unwrap()).unwrap()
}

/// Asserts that `result` is an error whose message has all of `parts`.
#[track_caller]
pub fn assert_refused<T: Debug>(result: Result<T>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in: {message}");
    }
}

/// Like [`assert_refused`], where the input is long and neither form of the error may be.
#[cfg(any(feature = "npy", feature = "safetensors", feature = "vision"))]
#[track_caller]
pub fn assert_briefly_refused<T: Debug>(result: Result<T>, parts: &[&str]) {
    let error = result.as_ref().unwrap_err();
    let length = error.to_string().len().max(format!("{error:?}").len());
    assert!(length < 1200, "the error has {length} bytes");
    assert_refused(result, parts);
}

fn handle_of(scheduler: &Scheduler, name: u32) -> *mut c_void {
    isize::from(get_command_queue_info(scheduler.cl_queue(), name).unwrap()) as *mut c_void
}

/// For asking the driver what the library does not say.
pub fn raw_device(scheduler: &Scheduler) -> opencl3::device::Device {
    opencl3::device::Device::new(handle_of(scheduler, CL_QUEUE_DEVICE))
}

/// Holds back a queue's later commands until it is dropped. Oclgrind hangs behind one, so its
/// tests have `threads` in their names.
pub struct Gate(Event);

impl Gate {
    pub fn shut(queue: &Scheduler) -> Self {
        let gate = Event::new(create_user_event(handle_of(queue, CL_QUEUE_CONTEXT)).unwrap());
        // SAFETY: the queue and the one event in the list are live.
        let barrier = unsafe { enqueue_barrier_with_wait_list(queue.cl_queue(), 1, &gate.get()) };
        drop(Event::new(barrier.unwrap()));
        Self(gate)
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        set_user_event_status(self.0.get(), CL_COMPLETE).unwrap();
    }
}
