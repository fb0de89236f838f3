//! Devices, contexts, queues and the commands in them.

#[cfg(any(target_os = "android", all(test, target_os = "linux")))]
mod android;
mod command;
mod context;
mod device;
mod discovery;
mod event;
mod exit;
mod queue;
mod raw;

pub(crate) use command::Command;
pub(crate) use context::Context;
pub use device::{Device, DeviceKind, TransferPath};
pub use event::Event;
pub use queue::Scheduler;
pub(crate) use raw::{DriverResult, KernelHandle, MemHandle, ProgramHandle, QueueHandle};

use crate::error::{Error, Result};

/// The value of an environment variable. An empty one counts as unset.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

/// The meaning of an environment variable that has a fixed set of values.
pub(crate) fn choice<T: Copy>(
    name: &'static str,
    allowed: &'static str,
    meanings: &[(&str, T)],
) -> Result<Option<T>> {
    let Some(value) = variable(name) else { return Ok(None) };
    match meanings.iter().find(|(word, _)| word.eq_ignore_ascii_case(&value)) {
        Some(&(_, meaning)) => Ok(Some(meaning)),
        None => Err(Error::Variable { name, value, allowed }),
    }
}
