//! Expressions against their meaning in plain Rust. These tests are inside the library so that they
//! can run a GPU's plans on any device, and ask the proof without building a kernel.

mod accuracy;
mod case;
mod draw;
mod machines;
mod operations;
mod products;
mod proof;
mod random;
mod sample;
mod shared_values;
mod snapshots;
mod team_loops;
mod term;
mod watchdog;
