//! The kernel in which a work-group computes a tile of a product.
//!
//! Step by step along the depth, the factors are evaluated into tiles in local memory and
//! multiplied there. Past the last row or column, a tile repeats that one, and the results are
//! dropped. Past the last term it holds zeros in place of both factors. So no factor is ever
//! evaluated at an index that the closure would not have.

mod cpu;
mod gpu;
mod matrix_units;
mod registers;
mod tile;
