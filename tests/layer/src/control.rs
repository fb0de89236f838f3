//! How a test steers the layer. The test links one copy of this crate and the loader opens
//! another, so they meet through two exported functions.

use std::{slice, str};

use libloading::Library;

use crate::faults::{Fault, Faults};
use crate::hooks;
use crate::ledger::Kind;
use crate::state::state;

#[repr(C)]
struct Report {
    installed: bool,
    calls: usize,
    events: usize,
    allocations: usize,
    last_image_width: usize,
    failed_name: *const u8,
    failed_length: usize,
    live: [usize; Kind::ALL.len()],
}

#[unsafe(no_mangle)]
extern "C" fn cltensor_layer_arm(fault: Fault) {
    let mut state = state();
    state.faults = Faults::new(fault);
    state.ledger.leaks_excused |= matches!(fault, Fault::CallsFrom(_));
}

#[unsafe(no_mangle)]
extern "C" fn cltensor_layer_report() -> Report {
    let state = state();
    let failed = state.faults.failed.unwrap_or_default();
    Report {
        installed: hooks::installed(),
        calls: state.faults.calls,
        events: state.faults.events,
        allocations: state.ledger.allocations,
        last_image_width: state.last_image_width,
        failed_name: failed.as_ptr(),
        failed_length: failed.len(),
        live: Kind::ALL.map(|kind| state.ledger.count(kind)),
    }
}

/// The layer that this process runs under. Its counts cover all threads.
pub struct Layer {
    arm: extern "C" fn(Fault),
    report: extern "C" fn() -> Report,
}

impl Layer {
    /// Connects to the layer in `OPENCL_LAYERS`. Call it after the first OpenCL call.
    ///
    /// # Panics
    /// If the loader has not installed the layer, which it does not report by itself.
    pub fn connect() -> Self {
        let path = std::env::var_os("OPENCL_LAYERS").expect("OPENCL_LAYERS names the layer");
        // SAFETY: the library is a build of this crate, so the functions have these types. It is
        // leaked, so they stay loaded.
        let layer = unsafe {
            let library = Box::leak(Box::new(Library::new(path).expect("the layer loads")));
            Self {
                arm: *library.get(b"cltensor_layer_arm").expect("the strict layer"),
                report: *library.get(b"cltensor_layer_report").expect("the strict layer"),
            }
        };
        assert!((layer.report)().installed, "this OpenCL loader ignores OPENCL_LAYERS");
        layer
    }

    /// Sets the fault and resets the counts.
    pub fn arm(&self, fault: Fault) {
        (self.arm)(fault);
    }

    /// The number of calls since [`arm`](Self::arm).
    pub fn calls(&self) -> usize {
        (self.report)().calls
    }

    /// The number of commands with an event since [`arm`](Self::arm).
    pub fn events(&self) -> usize {
        (self.report)().events
    }

    /// The number of buffers and blocks of shared virtual memory that the process has made.
    pub fn allocations(&self) -> usize {
        (self.report)().allocations
    }

    /// The width of the image that was made last.
    pub fn last_image_width(&self) -> usize {
        (self.report)().last_image_width
    }

    /// The name of the call that the fault struck first, if it has struck.
    pub fn failed_call(&self) -> Option<&'static str> {
        let report = (self.report)();
        // SAFETY: the parts of a `&'static str` in a library that is never unloaded.
        let name = unsafe { slice::from_raw_parts(report.failed_name, report.failed_length) };
        str::from_utf8(name).ok().filter(|name| !name.is_empty())
    }

    /// What the program holds, such as `["1 Context", "2 Buffer"]`.
    pub fn live_objects(&self) -> Vec<String> {
        let counts = (self.report)().live.into_iter().zip(Kind::ALL);
        counts
            .filter(|&(count, _)| count > 0)
            .map(|(count, kind)| format!("{count} {kind:?}"))
            .collect()
    }
}
