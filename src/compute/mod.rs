#![doc = include_str!("../../docs/compute.md")]

// A call passes through these stages in order: `expr` and `record` turn its closure into a job
// (`ir`), `bounds` proves its reads, `plan` shares out the work, `emit` writes the kernel, and `run`
// builds, keeps and launches it. Only the last has `unsafe` code.
mod arguments;
mod bounds;
mod calls;
mod emit;
mod expr;
mod ir;
mod plan;
mod record;
mod run;
#[cfg(test)]
mod tests;
mod whole;

pub use arguments::{Inputs, Targets};
#[doc(inline)]
pub use calls::Reduction::{Max, Min, Sum};
pub use calls::{Reduction, accumulate, append, assign, reduce, tensor, update};
pub use expr::input::{Border, Input};
pub use expr::loops::{State, fold, sum_over};
pub use expr::number::{Cast, Float, Integer, Number};
pub use expr::operators::{IntoExpr, ShiftCount};
pub use expr::value::{Expr, Index};
pub use whole::{arg_max, arg_min, max, min, sum};

pub(crate) use calls::assign_seeing_target;
