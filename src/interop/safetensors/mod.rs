//! Safetensors files: the length of a JSON header, that header, and the tensors' bytes.
//!
//! The `safetensors` crate describes a header's entries. Its own reader and writer want a whole
//! file or tensor in host memory, and set no limits within the header, so the rest is done here.

pub(super) mod data;
mod dtype;
pub(super) mod header;
pub(super) mod index;
mod json;
pub(super) mod save;

#[cfg(target_endian = "big")]
compile_error!("the `safetensors` feature needs a little-endian target");
