//! Other crates' types, NumPy's files, and memory from elsewhere.

#[cfg(feature = "safetensors")]
mod checkpoint;
#[cfg(feature = "image")]
mod image;
mod import;
#[cfg(all(feature = "npy", feature = "safetensors"))]
mod named;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "npy")]
mod npy;
#[cfg(feature = "npy")]
mod npz;
#[cfg(feature = "safetensors")]
mod safetensors;
#[cfg(all(feature = "npy", feature = "safetensors"))]
mod tensor_file;
