//! What closures touch: typed stand-ins for values, whose operations are recorded.

mod aggregate;
mod cast;
mod float;
pub(super) mod input;
mod integer;
pub(super) mod loops;
mod methods;
pub(super) mod number;
pub(super) mod operators;
mod quantized;
pub(super) mod value;
