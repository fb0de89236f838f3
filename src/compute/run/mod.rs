//! Building, keeping, tuning and launching the kernels of jobs.

mod bindings;
mod bounded;
pub(super) mod cache;
mod call;
mod compiled;
mod freeze;
mod history;
mod launch;
mod prepare;
mod preparer;
mod reports;
mod tune;

pub(super) use bindings::{Bindings, OldElements};
pub(super) use call::run;
