//! Waiting and polling, which is what lets commands start.

use opencl_sys::{
    CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
    CL_OUT_OF_RESOURCES, cl_int, cl_uint,
};

use super::{
    Raw, Status, code, counted, counted_on, create, handles, pointer, release, status, store,
};
use crate::ledger::{Handle, Kind};
use crate::order::Clock;
use crate::state::state;

install!(
    clFlush,
    clFinish,
    clWaitForEvents,
    clGetEventInfo,
    clSetEventCallback,
    clCreateUserEvent,
    clReleaseEvent
);

pub unsafe fn open(gate: Handle) {
    driver!(clSetUserEventStatus(gate.raw(), CL_COMPLETE));
    driver!(clReleaseEvent(gate.raw()));
}

/// Lets the commands of `clock` run.
pub unsafe fn start(clock: &Clock) {
    let gates = state().order.take_gates(clock);
    gates.into_iter().for_each(|gate| open(gate));
}

/// Runs the commands of `clock` to their end with `block`, and fills the maps among them.
pub unsafe fn wait(clock: &Clock, block: impl FnOnce() -> cl_int) -> Status {
    start(clock);
    status(block())?;
    let state = &mut *state();
    state.order.awaited.join(clock);
    state.order.finished.join(clock);
    for mapping in state.buffers.values_mut().flat_map(|buffer| &mut buffer.mappings) {
        mapping.deliver(&state.order.awaited);
    }
    state.retired.retain(|(unmap, _)| !state.order.finished.contains(unmap));
    Ok(())
}

unsafe extern "C" fn clFlush(queue: Raw) -> cl_int {
    code(counted_on("clFlush", Kind::Queue, queue, || {
        state().order.flush(queue.into());
        driver!(clFlush(queue))
    }))
}

unsafe extern "C" fn clFinish(queue: Raw) -> cl_int {
    code(counted_on("clFinish", Kind::Queue, queue, || {
        // A command that another thread slipped in behind this clock would hold up the driver's
        // `clFinish` for good, so wait for a marker of the clock instead.
        let (clock, marker) = super::enqueue::mark(queue);
        code(marker.and_then(|marker| {
            let waited = wait(&clock, || driver!(clWaitForEvents(1, &raw const marker)));
            driver!(clReleaseEvent(marker));
            waited
        }))
    }))
}

unsafe extern "C" fn clWaitForEvents(count: cl_uint, events: *const Raw) -> cl_int {
    let call = "clWaitForEvents";
    let (mut clock, mut any_fails) = (Clock::default(), false);
    for event in handles(count, events) {
        let state = state();
        state.ledger.check(call, Kind::Event, event);
        if let Some(command) = state.order.events.get(&event) {
            clock.join(&command.clock);
            any_fails |= command.fails;
        }
    }
    code(counted(call, || {
        wait(&clock, || driver!(clWaitForEvents(count, events)))?;
        if any_fails { Err(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) } else { Ok(()) }
    }))
}

unsafe extern "C" fn clGetEventInfo(
    event: Raw,
    name: cl_uint,
    size: usize,
    value: Raw,
    size_out: *mut usize,
) -> cl_int {
    let asked = counted_on("clGetEventInfo", Kind::Event, event, || {
        driver!(clGetEventInfo(event, name, size, value, size_out))
    });
    let command = state().order.events.get(&event.into()).cloned();
    if asked.is_ok()
        && name == CL_EVENT_COMMAND_EXECUTION_STATUS
        && !value.is_null()
        && let Some(command) = command
    {
        if value.cast::<cl_int>().read_unaligned() > CL_COMPLETE {
            start(&command.clock);
        } else {
            state().order.finished.join(&command.clock);
            if command.fails {
                store(value.cast(), CL_OUT_OF_RESOURCES);
            }
        }
    }
    code(asked)
}

unsafe extern "C" fn clSetEventCallback(
    event: Raw,
    stage: cl_int,
    notify: Option<unsafe extern "C" fn(Raw, cl_int, Raw)>,
    data: Raw,
) -> cl_int {
    code(counted_on("clSetEventCallback", Kind::Event, event, || {
        let command = state().order.events.get(&event.into()).cloned();
        if let Some(command) = command {
            start(&command.clock);
        }
        driver!(clSetEventCallback(event, stage, notify, data))
    }))
}

unsafe extern "C" fn clCreateUserEvent(context: Raw, code_out: *mut cl_int) -> Raw {
    let run = |code| driver!(clCreateUserEvent(context, code));
    pointer(create("clCreateUserEvent", Kind::Event, Some((Kind::Context, context)), run), code_out)
}

unsafe extern "C" fn clReleaseEvent(event: Raw) -> cl_int {
    let last = |event| drop(state().order.events.remove(&event));
    release("clReleaseEvent", Kind::Event, event, last, || driver!(clReleaseEvent(event)))
}
