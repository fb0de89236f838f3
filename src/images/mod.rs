//! OpenCL's images, and the samplers that kernels read them through.

mod cl_image;
mod sampler;
mod texel;

pub use cl_image::ClImage;
pub use sampler::{Addressing, Filter, Sampler};
pub use texel::Texel;
