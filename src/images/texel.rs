//! What an image can hold.

use half::f16;

use crate::element::{Element, Unorm8, Unorm16};

/// One pixel of a [`ClImage`](crate::ClImage) or of an `image1d_buffer_t`: a channel, or an array of
/// one, two or four.
///
/// | channel | a kernel uses |
/// |---|---|
/// | [`Unorm8`], [`Unorm16`], [`f16`](struct@f16), `f32` | `read_imagef`, `write_imagef` |
/// | `u8`, `u16`, `u32` | `read_imageui`, `write_imageui` |
/// | `i8`, `i16`, `i32` | `read_imagei`, `write_imagei` |
///
/// ```
/// use cltensor::{ClImage, Result, Texel};
///
/// fn square<T: Texel>(side: usize) -> Result<ClImage<T, 2>> {
///     ClImage::new([side, side])
/// }
/// assert_eq!(square::<[u8; 4]>(8)?.shape(), [8, 8]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "an OpenCL image cannot hold `{Self}`",
    label = "not a pixel of an image",
    note = "use one, two or four channels of `Unorm8`, `Unorm16`, `f16`, `f32`, or an integer of up to 32 bits",
    note = "OpenCL has no image of three such channels: add a fourth"
)]
pub trait Texel: Element + sealed::Sealed {}

#[diagnostic::do_not_recommend]
impl<T: Element + sealed::Sealed> Texel for T {}

mod sealed {
    pub trait Sealed {}
}

macro_rules! channels {
    ($($channel:ty),*) => {$(
        impl sealed::Sealed for $channel {}
        impl sealed::Sealed for [$channel; 1] {}
        impl sealed::Sealed for [$channel; 2] {}
        impl sealed::Sealed for [$channel; 4] {}
    )*};
}

channels!(u8, u16, u32, i8, i16, i32, f16, f32, Unorm8, Unorm16);
