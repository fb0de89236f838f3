//! What closures touch: typed stand-ins for values, whose operations are recorded.

mod aggregate;
pub(super) mod branch;
mod cast;
pub(super) mod combined;
mod comparison_advice;
mod float;
pub(super) mod input;
mod integer;
pub(super) mod linear;
pub(super) mod loops;
mod methods;
pub(super) mod number;
pub(super) mod operators;
pub(super) mod order;
mod quantized;
pub(super) mod state;
pub(super) mod value;
