//! What all commands share: the checks, the gate that holds them back, and failure.

use std::ptr;
use std::sync::Mutex;

use opencl_sys::{CL_FALSE, CL_OUT_OF_RESOURCES, CL_SUCCESS, cl_bool, cl_int, cl_uint};

use super::events::{open, wait};
use super::{Raw, Status, code, counted, handles, status, store};
use crate::buffers::Access;
use crate::ledger::{Handle, Kind};
use crate::order::{Clock, Command};
use crate::state::{state, violation};
use crate::switches::SWITCHES;

/// Makes the driver see commands in the order in which the layer records them.
static TURN: Mutex<()> = Mutex::new(());

/// The last three arguments of every `clEnqueue` function.
#[derive(Clone, Copy)]
pub struct Events(pub cl_uint, pub *const Raw, pub *mut Raw);

/// A command on its way to the driver.
pub struct Enqueue<'a> {
    pub call: &'static str,
    pub queue: Raw,
    pub buffers: &'a [(Raw, Access)],
    pub events: Events,
}

impl Enqueue<'_> {
    /// Enqueues a command that needs its buffers unmapped. One chosen to fail becomes a marker.
    pub unsafe fn work(self, blocking: cl_bool, run: impl FnOnce(Events) -> cl_int) -> cl_int {
        let (queue, buffers) = (self.queue, &self.whole_buffers());
        for &(buffer, access) in buffers {
            state().buffers[&buffer.into()].check_unmapped(self.call, access);
        }
        code(Enqueue { buffers, ..self }.submit(
            blocking,
            |command, events @ Events(count, list, out)| {
                status(if command.fails {
                    driver!(clEnqueueMarkerWithWaitList(queue, count, list, out))
                } else {
                    run(events)
                })
            },
        ))
    }

    /// The command's buffers, with each sub-buffer replaced by its parent.
    fn whole_buffers(&self) -> Vec<(Raw, Access)> {
        let state = state();
        let whole = |&(buffer, access): &(Raw, Access)| {
            state.ledger.check(self.call, Kind::Buffer, buffer.into());
            let placement = state.placement(buffer.into());
            let is_alias = |&(other, _): &(Raw, Access)| {
                other != buffer && placement.overlaps(&state.placement(other.into()))
            };
            if access == Access::Write && self.buffers.iter().any(is_alias) {
                violation!("{} writes bytes that it also has through another object", self.call);
            }
            (placement.buffer.raw(), access)
        };
        self.buffers.iter().map(whole).collect()
    }

    /// Has `run` enqueue the command without blocking, then waits for it if the caller asked to.
    pub unsafe fn submit<T>(
        self,
        blocking: cl_bool,
        run: impl FnOnce(&Command, Events) -> Status<T>,
    ) -> Status<T> {
        let Events(count, list, event_out) = self.events;
        let turn = TURN.lock();
        let (context, mut command) = self.check(&handles(count, list));
        let mut event = ptr::null_mut();
        let value = counted(self.call, || {
            command.fails = !event_out.is_null() && state().faults.event_fails(self.call);
            let gate = gate(context)?;
            let wait_list: Vec<Raw> =
                handles(count, list).into_iter().chain(gate).map(Handle::raw).collect();
            let list = if wait_list.is_empty() { ptr::null() } else { wait_list.as_ptr() };
            let result = run(&command, Events(wait_list.len() as cl_uint, list, &raw mut event));
            let unwanted_gate = if result.is_ok() { self.record(&command, gate) } else { gate };
            if let Some(gate) = unwanted_gate {
                open(gate);
            }
            result
        })?;
        drop(turn);

        let mut outcome = Ok(value);
        if blocking != CL_FALSE {
            let waited = wait(&command.clock, || driver!(clWaitForEvents(1, &raw const event)));
            outcome = if command.fails { Err(CL_OUT_OF_RESOURCES) } else { waited.and(outcome) };
        }
        if event_out.is_null() || outcome.is_err() {
            driver!(clReleaseEvent(event));
        } else {
            let mut state = state();
            state.ledger.create(Kind::Event, event.into(), context);
            state.order.events.insert(event.into(), command);
            store(event_out, event);
        }
        outcome
    }

    /// Returns the queue's context and the command's place in the order.
    fn check(&self, wait_list: &[Handle]) -> (Handle, Command) {
        let state = state();
        let context = state.ledger.check(self.call, Kind::Queue, self.queue.into());
        for &event in wait_list {
            state.ledger.check(self.call, Kind::Event, event);
        }
        let command = state.order.next(self.call, self.queue.into(), wait_list);
        for &(buffer, access) in self.buffers {
            state.buffers[&buffer.into()].check_ordered(self.call, access, &command, &state.order);
        }
        (context, command)
    }

    fn record(&self, command: &Command, gate: Option<Handle>) -> Option<Handle> {
        let mut state = state();
        for &(buffer, access) in self.buffers {
            state.buffers.entry(buffer.into()).and_modify(|buffer| buffer.record(access, command));
        }
        state.order.issue(command, gate)
    }
}

/// A user event for a command to wait for.
unsafe fn gate(context: Handle) -> Status<Option<Handle>> {
    if SWITCHES.eager {
        return Ok(None);
    }
    let mut code = CL_SUCCESS;
    let gate = driver!(clCreateUserEvent(context.raw(), &raw mut code));
    status(code).map(|()| Some(gate.into()))
}

/// Everything on `queue` so far, and a driver's event that follows exactly that.
pub unsafe fn mark(queue: Raw) -> (Clock, Status<Raw>) {
    let _turn = TURN.lock();
    let mut marker = ptr::null_mut();
    let marked =
        status(driver!(clEnqueueMarkerWithWaitList(queue, 0, ptr::null(), &raw mut marker)));
    (state().order.clock_of(queue.into()), marked.map(|()| marker))
}
