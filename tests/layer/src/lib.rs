//! A strict OpenCL layer, for tests only.
//!
//! Named in `OPENCL_LAYERS`, it sits between a program and a real driver and takes every liberty
//! that the specification gives a driver:
//!
//! - New buffers, images and shared virtual memory hold [`JUNK`].
//! - A command does not start until the host asks about it, or about one that follows it.
//! - A destructor callback runs at the last release, whatever is still queued.
//! - A map is a copy. It holds junk until its event has been waited on.
//!
//! It aborts the process, with a line that starts `strict layer:`, on what drivers let pass:
//!
//! - a write map that overlaps another map, or a write through a read map;
//! - a command on a mapped buffer, or the release of one;
//! - a handle used or released after its last release, or left behind by its context at exit;
//! - commands of two queues that share a buffer or a mapping with nothing to order them;
//! - a wait on another queue's event before that queue is flushed;
//! - a command that writes bytes which it also has through another buffer, sub-buffer or image;
//! - shared virtual memory freed, or a destructor callback run, under an unfinished command.
//!
//! `CLTENSOR_LAYER` takes a comma-separated list of switches:
//!
//! | switch | effect |
//! |---|---|
//! | `no-svm` | Devices report no shared virtual memory. |
//! | `no-images` | Devices report no images. |
//! | `few-images` | No kernel writes a 3-D image. Only formats of four channels are `read_write` or over a buffer, where they have at most [`NARROW_IMAGE_BUFFER`] texels. |
//! | `small-memory` | Devices report [`SMALL_MEMORY`] bytes of memory. |
//! | `small-groups` | Devices report work-groups of [`SMALL_GROUP`], and [`SMALL_LOCAL_MEMORY`] bytes of local memory. |
//! | `first-is-gpu` | Each platform's first device reports that it is a GPU. |
//! | `first-lacks-compiler` | It reports no compiler. |
//! | `first-is-embedded` | It reports the embedded profile, in which 64-bit integers are optional. |
//! | `eager` | Commands start when the driver likes, for drivers that stall behind user events. |
//! | `broken-platform` | A platform that fails every query is listed first. |
//! | `updated-platform` | Platforms report another version, and their devices the same. |
//! | `named-nvidia` | Platforms report the name of NVIDIA's. |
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

/// The global memory of a device under the switch `small-memory`.
pub const SMALL_MEMORY: usize = 8 << 20;

/// The most texels in an image over a buffer under the switch `few-images`: the least that OpenCL allows.
pub const NARROW_IMAGE_BUFFER: usize = 1 << 16;

/// The most work-items in a work-group under the switch `small-groups`.
pub const SMALL_GROUP: usize = 64;

/// The bytes of local memory under the switch `small-groups`.
pub const SMALL_LOCAL_MEMORY: u64 = 1024;
