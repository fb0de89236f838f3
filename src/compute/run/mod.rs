//! Building, keeping and launching the kernels of jobs.

mod bindings;
pub(super) mod cache;
mod habits;
mod launch;
mod prepare;

pub(super) use bindings::{Bindings, OldElements};
pub(super) use launch::run;
