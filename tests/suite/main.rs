//! The integration tests. They are one binary, which links once and is easy to carry to a device.

mod absence;
mod checked;
mod creation;
mod debug;
mod drivers;
mod dyn_tensor;
mod endings;
mod errors;
mod guards;
mod interop;
mod launch;
mod model;
mod nested_views;
mod padding;
mod parts;
mod pool;
mod program_cache;
mod quantize;
mod reference;
mod scheduler;
mod size;
mod source_mistakes;
mod specs;
mod strict;
mod support;
mod threads;
mod tour;
mod typed_program;
mod views;
#[cfg(feature = "vision")]
mod vision;
