//! NumPy's `.npy` files, and its `.npz` archives of them.
//!
//! The header is read here, since the crates that can do it need a C compiler for the target.

pub(super) mod archive;
mod array;
mod directory;
mod dtype;
mod file;
mod header;
mod literal;
mod order;
