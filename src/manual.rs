//! The README and the manual, so that their code is compiled and run as doctests.

#[cfg(all(feature = "image", feature = "ndarray"))]
#[doc = include_str!("../docs/interop.md")]
mod interop {}

#[doc = include_str!("../docs/expressions.md")]
mod expressions {}

#[cfg(feature = "safetensors")]
#[doc = include_str!("../docs/files.md")]
mod files {}

#[doc = include_str!("../docs/from-acl.md")]
mod from_acl {}

#[doc = include_str!("../docs/images.md")]
mod images {}

#[doc = include_str!("../docs/layout.md")]
mod layout {}

#[doc = include_str!("../docs/mapping.md")]
mod mapping {}

#[doc = include_str!("../README.md")]
mod readme {}

#[doc = include_str!("../docs/recipes.md")]
mod recipes {}

#[doc = include_str!("../docs/tuning.md")]
mod tuning {}

#[cfg(feature = "vision")]
#[doc = include_str!("../docs/vision.md")]
mod vision {}
