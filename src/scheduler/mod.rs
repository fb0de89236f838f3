//! Devices, contexts, queues and the commands in them.

#[cfg(any(target_os = "android", all(test, target_os = "linux")))]
mod android;
mod attachments;
mod command;
mod context;
mod default;
mod device;
mod discovery;
mod event;
mod exit;
mod log;
mod profile;
mod queue;
mod raw;
mod variables;
mod watch;

pub(crate) use command::Command;
pub(crate) use context::Context;
pub use device::{Device, DeviceKind, TransferPath};
pub use event::Event;
pub(crate) use profile::{Activity, Work};
pub use profile::{Profile, ProfileRow};
pub use queue::Scheduler;
pub(crate) use raw::{
    ContextHandle, DriverResult, KernelHandle, MemHandle, ProgramHandle, QueueHandle, SamplerHandle,
};
pub(crate) use variables::{choice, switch};
pub(crate) use watch::Watch;
