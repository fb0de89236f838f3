//! Contexts and queues, and the retaining of every kind of object.

use std::ffi::{c_char, c_void};

use opencl_sys::{
    cl_command_queue_properties, cl_context_properties, cl_int, cl_queue_properties, cl_uint,
};

use super::events::start;
use super::{Raw, code, counted_on, create, pointer, release};
use crate::ledger::Kind;
use crate::state::state;

install!(
    clCreateContext,
    clReleaseContext,
    clCreateCommandQueue,
    clCreateCommandQueueWithProperties,
    clReleaseCommandQueue,
    clRetainContext,
    clRetainCommandQueue,
    clRetainMemObject,
    clRetainProgram,
    clRetainKernel,
    clRetainEvent,
);

macro_rules! retains {
    ($($call:ident: $kind:ident),*) => {$(
        unsafe extern "C" fn $call(object: Raw) -> cl_int {
            let call = stringify!($call);
            let retained = counted_on(call, Kind::$kind, object, || driver!($call(object)));
            code(retained.map(|()| state().ledger.retain(call, Kind::$kind, object.into())))
        }
    )*};
}

retains!(
    clRetainContext: Context,
    clRetainCommandQueue: Queue,
    clRetainMemObject: Buffer,
    clRetainProgram: Program,
    clRetainKernel: Kernel,
    clRetainEvent: Event
);

unsafe extern "C" fn clCreateContext(
    properties: *const cl_context_properties,
    count: cl_uint,
    devices: *const Raw,
    notify: Option<unsafe extern "C" fn(*const c_char, *const c_void, usize, Raw)>,
    data: Raw,
    code_out: *mut cl_int,
) -> Raw {
    let run = |code| driver!(clCreateContext(properties, count, devices, notify, data, code));
    pointer(create("clCreateContext", Kind::Context, None, run), code_out)
}

unsafe extern "C" fn clReleaseContext(context: Raw) -> cl_int {
    release(
        "clReleaseContext",
        Kind::Context,
        context,
        |_| {},
        || driver!(clReleaseContext(context)),
    )
}

unsafe fn create_queue(
    call: &'static str,
    context: Raw,
    code_out: *mut cl_int,
    run: impl FnOnce(*mut cl_int) -> Raw,
) -> Raw {
    let queue = create(call, Kind::Queue, Some((Kind::Context, context)), run);
    pointer(queue.inspect(|&queue| state().order.add_queue(queue.into())), code_out)
}

unsafe extern "C" fn clCreateCommandQueue(
    context: Raw,
    device: Raw,
    properties: cl_command_queue_properties,
    code_out: *mut cl_int,
) -> Raw {
    create_queue("clCreateCommandQueue", context, code_out, |code| {
        driver!(clCreateCommandQueue(context, device, properties, code))
    })
}

unsafe extern "C" fn clCreateCommandQueueWithProperties(
    context: Raw,
    device: Raw,
    properties: *const cl_queue_properties,
    code_out: *mut cl_int,
) -> Raw {
    create_queue("clCreateCommandQueueWithProperties", context, code_out, |code| {
        driver!(clCreateCommandQueueWithProperties(context, device, properties, code))
    })
}

unsafe extern "C" fn clReleaseCommandQueue(queue: Raw) -> cl_int {
    let last = |queue| {
        state().order.flush(queue);
        let everything = state().order.clock_of(queue);
        start(&everything);
    };
    release("clReleaseCommandQueue", Kind::Queue, queue, last, || {
        driver!(clReleaseCommandQueue(queue))
    })
}
