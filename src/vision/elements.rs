//! The element types that the vision kernels accept.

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
    use crate::compute::{Expr, Index};

    pub trait Scalar: Sized {
        fn widened(value: Expr<Self>) -> Index;
    }

    macro_rules! scalars {
        ($($rust:ident)*) => {$(
            impl Scalar for $rust {
                fn widened(value: Expr<Self>) -> Index {
                    value.cast()
                }
            }
        )*};
    }

    scalars!(u8 u16 i16 i32);

    pub trait Bytes {}

    impl Bytes for u8 {}
    impl Bytes for [u8; 3] {}
}
