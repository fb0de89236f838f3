//! A kernel in OpenCL C 1.2, with every driver's workaround. Nothing is decided here.

mod expression;
mod functions;
pub(super) mod printer;
pub(super) mod source;
mod statement;
