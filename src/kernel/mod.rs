//! Users' programs: building them, checking arguments against their kernels, and launching.

mod abi;
pub(crate) mod accepts;
mod argument;
mod check;
mod elements;
mod grid;
pub(crate) mod kinds;
mod launch;
mod loaded;
mod log;
pub(crate) mod parameter;
mod placement;
mod probes;
mod program;
pub(crate) mod signature;
pub(crate) mod twin;
pub(crate) mod typed;
mod verified;

pub use argument::{Arg, Args, IntoArg, Local};
pub use grid::Launch;
pub use program::{Kernel, Program};
pub use typed::Compiled;
