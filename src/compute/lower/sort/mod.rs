//! The kernels of a merge sort: one that sorts tiles, and two that merge sorted runs in pairs.

mod items;
mod merge;
mod tiles;
