//! Methods of tensors that are written with `compute`.

mod padding;
mod quantize;
