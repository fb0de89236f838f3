//! The integration tests. They are one binary, which links once and is easy to carry to a device.

mod creation;
mod guards;
mod interop;
mod model;
mod padding;
mod reference;
mod specs;
mod support;
mod tour;
mod views;
#[cfg(feature = "vision")]
mod vision;
