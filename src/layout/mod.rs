//! Where elements are in a buffer. Nothing here needs a device.

mod axes;
mod info;
mod margins;
mod placed;
mod region;
mod views;

pub(crate) use axes::{Axes, MAX_RANK};
pub use info::{DataLayout, Padding, TensorInfo};
pub(crate) use placed::Layout;
pub(crate) use region::Region;
