//! Conversions for other crates' types and other programs' files, each behind a Cargo feature.

#[cfg(feature = "image")]
pub(crate) mod image;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "npy")]
mod npy;
#[cfg(feature = "safetensors")]
mod safetensors;
#[cfg(any(feature = "npy", feature = "safetensors"))]
mod stored;
#[cfg(any(feature = "npy", feature = "safetensors"))]
pub(crate) mod tensor_file;
