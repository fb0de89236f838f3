//! The elements that the kernels read.

use crate::element::Element;

/// An element that [`histogram`](super::histogram) counts: `u8`, `u16`, `i16` or `i32`.
#[diagnostic::on_unimplemented(
    message = "`histogram` counts `u8`, `u16`, `i16` or `i32`, not `{Self}`"
)]
pub trait Sample: Element + sealed::Scalar {}

impl Sample for u8 {}
impl Sample for u16 {}
impl Sample for i16 {}
impl Sample for i32 {}

/// A pixel that HOG reads: `u8` for grey, or `[u8; 3]` for red, green and blue.
#[diagnostic::on_unimplemented(message = "HOG reads images of `u8` or `[u8; 3]`, not of `{Self}`")]
pub trait Pixel: Element + sealed::Bytes {}

impl Pixel for u8 {}
impl Pixel for [u8; 3] {}

mod sealed {
    pub trait Scalar {
        const C_NAME: &str;
    }

    impl Scalar for u8 {
        const C_NAME: &str = "uchar";
    }
    impl Scalar for u16 {
        const C_NAME: &str = "ushort";
    }
    impl Scalar for i16 {
        const C_NAME: &str = "short";
    }
    impl Scalar for i32 {
        const C_NAME: &str = "int";
    }

    pub trait Bytes {}

    impl Bytes for u8 {}
    impl Bytes for [u8; 3] {}
}
