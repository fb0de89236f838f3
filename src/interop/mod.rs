//! Other crates' types and NumPy's files, a feature each. All of it is built on the public API.

#[cfg(feature = "image")]
pub(crate) mod image;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "npy")]
mod npy;
