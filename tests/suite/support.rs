//! What several test modules need.

use std::fmt::Debug;

use cltensor::{Device, Result, Scheduler};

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
