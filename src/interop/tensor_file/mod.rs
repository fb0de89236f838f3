//! Files of named tensors: `TensorFile`, and for each format the ways to open, load and save one.

pub(crate) mod file;
#[cfg(feature = "npy")]
mod npz;
#[cfg(feature = "safetensors")]
mod safetensors;
