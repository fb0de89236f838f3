//! A strict OpenCL layer, for tests only.
//!
//! Named in `OPENCL_LAYERS`, it sits between a program and a real driver and takes every liberty
//! that the specification gives a driver:
//!
//! - New buffers and shared virtual memory hold [`JUNK`].
//! - A command does not start until the host asks about it, or about one that follows it.
//! - A map is a copy. It holds junk until its event has been waited on.
//!
//! It aborts the process, with a line that starts `strict layer:`, on what drivers let pass:
//!
//! - a write map that overlaps another map, or a write through a read map;
//! - a command on a mapped buffer, or the release of one;
//! - a handle used or released after its last release, or left behind by its context at exit;
//! - commands of two queues that share a buffer or a mapping with nothing to order them;
//! - a wait on another queue's event before that queue is flushed;
//! - shared virtual memory freed under an unfinished command.
//!
//! `CLTENSOR_LAYER` takes a comma-separated list of switches:
//!
//! | switch | effect |
//! |---|---|
//! | `no-svm` | Devices report no shared virtual memory. |
//! | `eager` | Commands start when the driver likes, for drivers that stall behind user events. |
//! | `broken-platform` | A platform that fails every query is listed first. |
//! | `no-devices` | No platform has a device. |
//!
//! A test counts and fails calls through [`Layer`], in a process of its own: see [`Isolated`].

mod buffers;
mod control;
mod faults;
mod hooks;
mod isolated;
mod ledger;
mod order;
mod state;
mod switches;

pub use control::Layer;
pub use faults::Fault;
pub use isolated::Isolated;

/// The byte that fills all memory whose contents OpenCL leaves open.
pub const JUNK: u8 = 0xA5;
