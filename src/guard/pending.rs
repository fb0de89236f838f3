//! A map that has been started but may not have finished.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use crate::error::Result;
use crate::scheduler::{Command, Watch};

/// A mapping of device memory to the host that may still be in progress. Nothing can be read until
/// [`wait`](Self::wait) or `.await` has returned its guard.
///
/// It is a future for any executor: one background thread wakes all that are being awaited.
/// Dropping it abandons the map and changes no element.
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
    /// The `Mapped` or `MappedMut` to return when the map finishes. `None` once the future has
    /// resolved.
    guard: Option<G>,
    awaited: Option<Command>,
    complete: fn(&mut G) -> Result<()>,
    /// Wakes the task that last polled the future.
    watch: Option<Watch>,
}

impl<G> Pending<G> {
    pub(super) fn new(
        guard: G,
        awaited: Option<Command>,
        complete: fn(&mut G) -> Result<()>,
    ) -> Self {
        Self { guard: Some(guard), awaited, complete, watch: None }
    }

    /// Whether `wait` would return at once, with the guard or with an error.
    pub fn is_ready(&self) -> bool {
        self.awaited.as_ref().is_none_or(|command| command.has_ended().unwrap_or(true))
    }

    /// Blocks until the map has finished, and returns the guard that gives access to the elements.
    pub fn wait(mut self) -> Result<G> {
        self.finish()
    }

    fn finish(&mut self) -> Result<G> {
        self.watch = None;
        let mut guard = self.guard.take().expect("a `Pending` was used after it had resolved");
        (self.complete)(&mut guard).map(|()| guard)
    }
}

impl<G> Unpin for Pending<G> {}

impl<G> Future for Pending<G> {
    type Output = Result<G>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<G>> {
        match &self.awaited {
            Some(command) if !self.is_ready() => {
                self.watch = Some(Watch::start(command, context.waker()));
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
