//! Making a kernel's statements from operations that have Rust's meaning.

mod arithmetic;
mod conversion;
mod division;
mod index;
pub(in crate::compute) mod memory;
pub(in crate::compute) mod scopes;
pub(in crate::compute) mod value;
pub(in crate::compute) mod vector;
