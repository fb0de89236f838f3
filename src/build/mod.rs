//! The one path from OpenCL C to kernels and their interfaces, and the cache on disk behind it.

mod built;
mod cache;
mod driver;
mod input;
mod interface;
mod note;
mod probe;

pub(crate) use built::{Built, BuiltKernel};
pub(crate) use interface::{KernelAccess, KernelInterface, Slot, Space};
pub(crate) use note::Note;
pub(crate) use probe::{Verdict, probe};
