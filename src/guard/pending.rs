//! A map that has been started but may not have finished.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::{fmt, thread};

use parking_lot::Mutex;

use crate::error::Result;
use crate::scheduler::Command;

/// A guard on its way. Nothing can be read until [`wait`](Self::wait) or `.await` has returned it.
///
/// It is a future for any executor. Dropping it abandons the map and changes no element.
///
/// ```
/// let tensor = cltensor::Tensor::<f32, 1>::from_slice([2], &[1.0, 2.0])?;
/// let pending = tensor.map_read_async::<f32>()?;
/// // Other work can go here.
/// assert_eq!(pending.wait()?[1], 2.0);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[must_use = "dropping a `Pending` abandons the map"]
pub struct Pending<G> {
    /// `None` once the future has resolved.
    guard: Option<G>,
    awaited: Option<Command>,
    complete: fn(&mut G) -> Result<()>,
    /// Shared with the thread that waits for the future, which empties it when it is done.
    waker: Option<Arc<Mutex<Option<Waker>>>>,
}

impl<G> Pending<G> {
    pub(super) fn new(
        guard: G,
        awaited: Option<Command>,
        complete: fn(&mut G) -> Result<()>,
    ) -> Self {
        Self { guard: Some(guard), awaited, complete, waker: None }
    }

    /// Whether `wait` would return at once, with the guard or with an error.
    pub fn is_ready(&self) -> bool {
        self.awaited.as_ref().is_none_or(|command| command.has_ended().unwrap_or(true))
    }

    /// Blocks until the elements have arrived.
    pub fn wait(mut self) -> Result<G> {
        self.finish()
    }

    fn finish(&mut self) -> Result<G> {
        let mut guard = self.guard.take().expect("a `Pending` was used after it had resolved");
        (self.complete)(&mut guard).map(|()| guard)
    }

    /// Arranges for `waker` to be woken when `command` ends. False if it already has.
    ///
    /// A thread does the waiting. An event callback would run the executor's code where OpenCL
    /// forbids blocking calls, and some drivers never run one.
    fn wake_later(&mut self, command: Command, waker: &Waker) -> bool {
        if let Some(shared) = &self.waker {
            return shared.lock().as_mut().map(|stored| stored.clone_from(waker)).is_some();
        }
        let shared = Arc::new(Mutex::new(Some(waker.clone())));
        self.waker = Some(shared.clone());
        let waiter = thread::Builder::new().name("cltensor-pending".into()).spawn(move || {
            let _ = command.outlast();
            // Before the wake, after which the process may be exiting and unloading the driver.
            drop(command);
            let waker = shared.lock().take();
            waker.into_iter().for_each(Waker::wake);
        });
        if waiter.is_err() {
            self.waker = None;
            waker.wake_by_ref();
        }
        true
    }
}

impl<G> Unpin for Pending<G> {}

impl<G> Future for Pending<G> {
    type Output = Result<G>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<G>> {
        match self.awaited.clone() {
            Some(command)
                if !self.is_ready() && self.wake_later(command.clone(), context.waker()) =>
            {
                Poll::Pending
            }
            _ => Poll::Ready(self.finish()),
        }
    }
}

impl<G> fmt::Debug for Pending<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").finish_non_exhaustive()
    }
}
