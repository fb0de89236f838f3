//! What the formats of tensor files share: their entries, their failures, their checks of length,
//! and moving the elements between a file and the device.

mod entry;
mod failure;
mod length;
mod transfer;

pub(super) use entry::{Entries, Entry, check_axes, check_count, shape_of_numbers};
pub(super) use failure::Failure;
pub(super) use length::{Room, read_header_bytes, remaining, rest_of_file};
pub(super) use transfer::{new_tensor, read_bytes, saved_shape, upload_in_pieces, write_elements};
