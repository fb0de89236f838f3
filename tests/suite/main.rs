//! The integration tests. They are one binary, which links once and is easy to carry to a device.

mod absence;
mod checked;
mod creation;
mod debug;
mod drivers;
mod dyn_tensor;
mod endings;
mod errors;
mod generic_programs;
mod guards;
mod images;
mod interop;
mod kinds_in_kernels;
mod launch;
mod model;
mod nested_views;
mod padding;
mod parts;
mod plain_pointers;
mod pool;
mod program_cache;
mod quantize;
mod reference;
mod scheduler;
mod size;
mod source_mistakes;
mod source_types;
mod specs;
mod strict;
mod support;
mod threads;
mod tour;
mod typed_program;
mod views;
#[cfg(feature = "vision")]
mod vision;
