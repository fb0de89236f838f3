#![doc = include_str!("../../docs/compute.md")]

// A call passes through these stages in order: `expr` and `record` turn its closure into a job
// (`ir`), `bounds` proves its reads, `plan` shares out the work, `lower` makes a `kernel` of that,
// `print` writes it in C, and `run` builds, keeps and launches it. Only the last has `unsafe` code.
mod arguments;
mod bounds;
mod calls;
mod expr;
pub(crate) mod input_kind;
mod ir;
mod kernel;
mod list_input;
mod lower;
pub mod parallel;
mod patterns;
mod plan;
mod print;
mod record;
mod recorder;
mod run;
#[cfg(test)]
mod tests;
mod whole;

pub use arguments::{Inputs, Targets};
#[doc(inline)]
pub use calls::Reduction::{Max, Min, Sum};
pub use calls::{Reduction, append, assign, reduce, tensor, tensor_on, update};
pub use expr::branch::branch;
pub use expr::input::{Border, Input};
pub use expr::linear::Interpolate;
pub use expr::loops::{fold, fold_while, sum_over};
pub use expr::number::{Arithmetic, Atomic, Cast, Float, Integer, Number};
pub use expr::operators::{IntoExpr, ShiftCount};
pub use expr::state::State;
pub use expr::value::{Expr, Index, constant};
pub use input_kind::InputKind;
pub use list_input::ListInput;
pub use patterns::{accumulate, scan, scatter, sort};
pub use whole::{arg_max, arg_min, max, min, sum};

pub(crate) use calls::assign_seeing_target;
