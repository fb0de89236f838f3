//! Expressions against their meaning in plain Rust. These tests are inside the library so that they
//! can run a GPU's plans on any device, and ask the proof without building a kernel.

mod case;
mod operations;
mod proof;
mod random;
mod sample;
mod term;
