//! Buffers, and every way that bytes get into and out of them.
//!
//! [`View`] and [`ViewMut`] carry the borrows that make the operations here safe. The buffer's
//! record adds what borrows cannot express: the order of queued commands, and mappings whose
//! guards were forgotten.
//!
//! | job | files |
//! |---|---|
//! | Owning and borrowing | `storage`, `view`, `buffer`, `handover` |
//! | Getting and keeping memory | `allocation` with its `image_leases`, `pool`; for staging, `block` and `staging_pool` |
//! | What a buffer remembers | `record`, with its `hazards` and `open_mappings` |
//! | Queueing in order | `submit` takes a `claim` on each buffer and lends a `batch` of `commands` |
//! | Operations | `mapping`, `staged`, `slices`, `fill`, `copy`, `stand_in`, and those of an `image` |

mod allocation;
mod batch;
mod block;
mod buffer;
mod byte_kernel;
mod claim;
mod commands;
mod copy;
mod fill;
mod handover;
mod hazards;
mod host;
mod image;
mod image_leases;
mod mapping;
mod open_mappings;
mod pool;
mod quota;
mod record;
mod rectangle;
mod shelf;
mod slices;
mod staged;
mod staging_pool;
mod stand_in;
mod storage;
mod submit;
mod view;

pub(crate) use batch::Batch;
pub(crate) use claim::Access;
pub(crate) use host::zeroed_vec;
pub(crate) use image::{ImageFormat, ImageType};
pub(crate) use mapping::{Contents, Mapping, MappingMut};
pub use pool::MemoryUsage;
pub(crate) use stand_in::StandIn;
pub(crate) use storage::Storage;
pub(crate) use submit::submit;
pub(crate) use view::{Narrowing, View, ViewMut};
