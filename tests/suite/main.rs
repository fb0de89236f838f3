//! The integration tests. They are one binary, which links once and is easy to carry to a device.

mod support;
mod tour;
