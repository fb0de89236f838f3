//! OpenCL images.
//!
//! An image is a [`Buffer`](super::buffer::Buffer) whose bytes are its pixels in row-major order,
//! so it is tracked and mapped by the same code. Only the commands that move bytes differ. Its
//! owner lends it whole, never as a window or half of a split, and its maps are always staged: the
//! driver is free to tile an image, or to pad its rows.

mod commands;
mod create;
mod format;
mod geometry;
mod operations;

pub(super) use create::create;
pub(crate) use format::{ImageFormat, ImageType};
pub(super) use geometry::Geometry;
