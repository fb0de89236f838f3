//! Users' programs: building them, checking arguments against their kernels, and launching.

mod abi;
mod argument;
mod check;
mod elements;
mod grid;
mod launch;
mod loaded;
mod log;
pub(crate) mod parameter;
mod probes;
mod program;
pub(crate) mod signature;
pub(crate) mod typed;
mod verified;

pub use argument::{Arg, Args, IntoArg, Local};
pub use grid::Launch;
pub use program::{Kernel, Program};
