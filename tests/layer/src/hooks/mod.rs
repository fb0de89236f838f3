//! The functions that the loader calls in place of the driver's.
//!
//! Each stands for the OpenCL function of its name and has that function's contract. It reads the
//! pointers that the driver would read and passes them on, so the caller's promise to OpenCL is
//! the whole safety argument and is not repeated on every line.
#![allow(unsafe_op_in_unsafe_fn, non_snake_case, clippy::too_many_arguments)]

/// Calls the next layer, or the driver.
macro_rules! driver {
    ($call:ident($($argument:expr),* $(,)?)) => {
        $crate::hooks::target().$call.expect("the loader fills its table")($($argument),*)
    };
}

/// Defines a module's `install`, which enters its hooks in the table.
macro_rules! install {
    ($($call:ident),* $(,)?) => {
        pub fn install(table: &mut opencl_sys::cl_icd::cl_icd_dispatch) {
            $(table.$call = Some($call);)*
        }
    };
}

mod commands;
mod enqueue;
mod events;
mod images;
mod memory;
mod objects;
mod programs;
mod queries;

use std::ffi::c_void;
use std::sync::OnceLock;
use std::{mem, ptr, slice};

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::cl_layer::{CL_LAYER_API_VERSION, CL_LAYER_API_VERSION_100};
use opencl_sys::{CL_INVALID_VALUE, CL_SUCCESS, cl_int, cl_uint};

use crate::ledger::{Handle, Kind};
use crate::state::state;

/// Any OpenCL handle, as the C API passes it.
type Raw = *mut c_void;

type Status<T = ()> = Result<T, cl_int>;

struct Table(cl_icd_dispatch);

// SAFETY: the table holds only addresses of functions, and is never written once shared.
unsafe impl Send for Table {}
// SAFETY: as for `Send`.
unsafe impl Sync for Table {}

static TARGET: OnceLock<Table> = OnceLock::new();

fn target() -> &'static cl_icd_dispatch {
    &TARGET.get().expect("the loader initialises a layer first").0
}

pub fn installed() -> bool {
    TARGET.get().is_some()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetLayerInfo(
    name: cl_uint,
    size: usize,
    value: Raw,
    size_out: *mut usize,
) -> cl_int {
    if name != CL_LAYER_API_VERSION || (!value.is_null() && size < size_of::<cl_uint>()) {
        return CL_INVALID_VALUE;
    }
    store(value.cast(), CL_LAYER_API_VERSION_100);
    store(size_out, size_of::<cl_uint>());
    CL_SUCCESS
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayer(
    entries: cl_uint,
    target: *const cl_icd_dispatch,
    entries_out: *mut cl_uint,
    table_out: *mut *const cl_icd_dispatch,
) -> cl_int {
    // The loader's table may be of an older or a newer OpenCL than ours.
    let entries = (entries as usize).min(size_of::<cl_icd_dispatch>() / size_of::<usize>());
    let mut table: cl_icd_dispatch = mem::zeroed();
    ptr::copy_nonoverlapping(target.cast::<usize>(), (&raw mut table).cast(), entries);
    if TARGET.set(Table(table)).is_err() {
        return CL_INVALID_VALUE;
    }
    commands::install(&mut table);
    events::install(&mut table);
    images::install(&mut table);
    memory::install(&mut table);
    objects::install(&mut table);
    programs::install(&mut table);
    queries::install(&mut table);
    store(entries_out, entries as cl_uint);
    store(table_out, Box::leak(Box::new(table)));

    extern "C" fn at_exit() {
        state().ledger.check_at_exit();
    }
    libc::atexit(at_exit);
    CL_SUCCESS
}

/// Writes an optional out-parameter.
unsafe fn store<T>(out: *mut T, value: T) {
    if !out.is_null() {
        out.write_unaligned(value);
    }
}

unsafe fn handles(count: cl_uint, list: *const Raw) -> Vec<Handle> {
    if list.is_null() {
        return Vec::new();
    }
    slice::from_raw_parts(list, count as usize).iter().map(|&raw| raw.into()).collect()
}

fn status(code: cl_int) -> Status {
    if code == CL_SUCCESS { Ok(()) } else { Err(code) }
}

fn code<T>(status: Status<T>) -> cl_int {
    status.err().unwrap_or(CL_SUCCESS)
}

/// Returns a pointer or handle the C way, with its status in an out-parameter.
unsafe fn pointer(result: Status<Raw>, code_out: *mut cl_int) -> Raw {
    store(code_out, code(result));
    result.unwrap_or(ptr::null_mut())
}

/// Counts a call and runs it, unless it is the one to fail.
fn counted<T>(call: &'static str, run: impl FnOnce() -> Status<T>) -> Status<T> {
    state().faults.call(call)?;
    run()
}

/// The same, for a call on an object that the program must still hold.
fn counted_on(call: &'static str, kind: Kind, object: Raw, run: impl FnOnce() -> cl_int) -> Status {
    state().ledger.check(call, kind, object.into());
    counted(call, || status(run()))
}

/// Runs a call that creates an object of `kind` from `parent`, or a context from nothing.
fn create(
    call: &'static str,
    kind: Kind,
    parent: Option<(Kind, Raw)>,
    run: impl FnOnce(*mut cl_int) -> Raw,
) -> Status<Raw> {
    let context = parent.map(|(kind, parent)| state().ledger.check(call, kind, parent.into()));
    counted(call, || {
        let mut code = CL_SUCCESS;
        let object = run(&raw mut code);
        status(code)?;
        state().ledger.create(kind, object.into(), context.unwrap_or(object.into()));
        Ok(object)
    })
}

/// Takes a reference off the ledger, runs `last` if none is left, and releases it in the driver.
fn release(
    call: &'static str,
    kind: Kind,
    object: Raw,
    last: impl FnOnce(Handle),
    run: impl FnOnce() -> cl_int,
) -> cl_int {
    let was_last = state().ledger.release(call, kind, object.into());
    if was_last {
        last(object.into());
    }
    let released = status(run());
    code(counted(call, || released))
}
