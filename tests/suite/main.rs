//! The integration tests. They are one binary, which links once and is easy to carry to a device.

mod checked;
mod creation;
mod debug;
mod guards;
mod interop;
mod launch;
mod model;
mod padding;
mod quantize;
mod reference;
mod specs;
mod support;
mod tour;
mod typed_program;
mod views;
#[cfg(feature = "vision")]
mod vision;
