//! Users' programs: building them, checking arguments against their kernels, and launching.

mod argument;
mod build;
mod entry;
mod grid;
mod launch;
mod parameter;
mod program;
mod report;
pub(crate) mod signature;
pub(crate) mod typed;
pub(crate) mod types;
mod verified;

pub use argument::{Arg, Args, IntoArg, Local};
pub use grid::Launch;
pub use program::{Kernel, Program};
