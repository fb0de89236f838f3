//! Counts calls and events, and fails the chosen ones.

use opencl_sys::{CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, cl_int};

/// What to fail. Counts start at 0 when the fault is armed.
///
/// A failed call returns `CL_OUT_OF_HOST_MEMORY` and does nothing, except that a release still
/// releases, so that a leak is always the program's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub enum Fault {
    /// Nothing: only count.
    #[default]
    None,
    /// This call.
    Call(usize),
    /// This call, with `CL_MEM_OBJECT_ALLOCATION_FAILURE` instead, as when the device is full.
    Allocation(usize),
    /// This call and all later ones, as when a device is lost. A program that cannot learn whether
    /// memory is still in use must leak it, so the check for leaks at exit is off from then on.
    CallsFrom(usize),
    /// This command, of those that return an event. It is accepted, has no effect and ends in
    /// `CL_OUT_OF_RESOURCES`. Later commands run and succeed, and so does `clFinish`: only the
    /// event tells.
    Event(usize),
}

#[derive(Default)]
pub struct Faults {
    armed: Fault,
    pub calls: usize,
    pub events: usize,
    /// The first call that was failed, or whose event was.
    pub failed: Option<&'static str>,
}

impl Faults {
    pub fn new(armed: Fault) -> Self {
        Self { armed, ..Self::default() }
    }

    pub fn call(&mut self, call: &'static str) -> Result<(), cl_int> {
        let index = self.calls;
        self.calls += 1;
        let code = match self.armed {
            Fault::Call(chosen) if index == chosen => CL_OUT_OF_HOST_MEMORY,
            Fault::Allocation(chosen) if index == chosen => CL_MEM_OBJECT_ALLOCATION_FAILURE,
            Fault::CallsFrom(first) if index >= first => CL_OUT_OF_HOST_MEMORY,
            _ => return Ok(()),
        };
        self.failed.get_or_insert(call);
        Err(code)
    }

    pub fn event_fails(&mut self, call: &'static str) -> bool {
        let fails = self.armed == Fault::Event(self.events);
        self.events += 1;
        if fails {
            self.failed = Some(call);
        }
        fails
    }
}
