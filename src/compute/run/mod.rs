//! Building, keeping and launching the kernels of jobs.

mod bindings;
mod bounded;
pub(super) mod cache;
mod compiled;
mod history;
mod launch;
mod prepare;

pub(super) use bindings::{Bindings, OldElements};
pub(super) use launch::run;
