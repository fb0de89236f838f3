//! The images over a buffer that queued kernels may still use.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::scheduler::{Command, MemHandle};

/// Keeps each image over a buffer alive until the kernel that uses it has ended. OpenCL promises
/// that a queued command does so itself, but PoCL 3.1 and 7.1 keep only the buffer, and read the
/// image after it is freed.
#[derive(Default)]
pub(super) struct ImageLeases(Mutex<VecDeque<(Command, Arc<MemHandle>)>>);

impl ImageLeases {
    /// Keeps `image` alive until `kernel` has ended, and releases the oldest images whose kernels
    /// have.
    pub(super) fn add(&self, kernel: &Command, image: &Arc<MemHandle>) {
        let mut leases = self.0.lock();
        while leases.front().is_some_and(|(oldest, _)| oldest.has_ended().unwrap_or(false)) {
            leases.pop_front();
        }
        leases.push_back((kernel.clone(), Arc::clone(image)));
    }
}

impl Drop for ImageLeases {
    fn drop(&mut self) {
        for (kernel, image) in self.0.get_mut().drain(..) {
            if !kernel.wait_until_ended() {
                mem::forget(image);
            }
        }
    }
}
