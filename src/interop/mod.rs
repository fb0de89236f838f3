//! Other crates' types and NumPy's files, a feature each.

#[cfg(feature = "image")]
pub(crate) mod image;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "npy")]
mod npy;
