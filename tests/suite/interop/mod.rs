//! Other crates' types, NumPy's files, and memory from elsewhere.

#[cfg(feature = "image")]
mod image;
mod import;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "npy")]
mod npy;
