//! What the formats of tensor files share: their failures, their checks of length, and moving the
//! elements between a file and the device.

mod failure;
mod length;
mod transfer;

pub(super) use failure::Failure;
pub(super) use length::{Room, read_header_bytes, rest_of_file};
pub(super) use transfer::{new_tensor, saved_shape, upload_in_pieces, write_elements};
