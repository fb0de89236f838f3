//! Converting between tensors and the `image` crate's buffers.

use std::ops::Deref;

use bytemuck::{Pod, cast_slice, cast_vec};
use cltensor_macros::also_for;
use image::{ImageBuffer, Luma, LumaA, Pixel, Rgb, Rgba};

use crate::element::{Element, Format};
use crate::error::problem::LayoutProblem;
use crate::error::{Error, Result, check_same_shape};
use crate::kinds::{SubTensor, SubTensorMut, Tensor};
use crate::layout::TensorInfo;
use crate::scheduler::Scheduler;

/// A pixel of the `image` crate that a tensor can hold. Needs the `image` feature.
///
/// | pixel | element |
/// |---|---|
/// | `Luma<S>` | `S` |
/// | `LumaA<S>` | `[S; 2]` |
/// | `Rgb<S>` | `[S; 3]` |
/// | `Rgba<S>` | `[S; 4]` |
///
/// `S` is `u8`, `u16` or `f32`.
#[diagnostic::on_unimplemented(
    message = "a tensor cannot hold `{Self}` pixels",
    note = "the pixels are `Luma`, `LumaA`, `Rgb` and `Rgba`, of `u8`, `u16` or `f32`"
)]
pub trait ImagePixel: Pixel<Subpixel: Pod> + sealed::Sealed {
    /// The tensor element that has the same channels as this pixel.
    type Element: ImageElement<Pixel = Self>;
}

/// An element that is a pixel: the inverse of [`ImagePixel`]. Needs the `image` feature.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a pixel",
    note = "a pixel is a `u8`, `u16` or `f32`, or an array of 2 to 4 of one of them"
)]
pub trait ImageElement: Element {
    /// The `image` crate's pixel that has the same channels as this element.
    type Pixel: ImagePixel<Element = Self>;
}

mod sealed {
    pub trait Sealed {
        const FORMAT: Option<crate::element::Format>;
    }
}

macro_rules! pixels {
    ($($pixel:ty = $element:ty, $format:expr;)*) => {$(
        impl sealed::Sealed for $pixel {
            const FORMAT: Option<Format> = $format;
        }

        impl ImagePixel for $pixel {
            type Element = $element;
        }

        impl ImageElement for $element {
            type Pixel = $pixel;
        }
    )*};
}

pixels! {
    Luma<u8> = u8, Some(Format::U8);
    Luma<u16> = u16, Some(Format::U16);
    Luma<f32> = f32, Some(Format::F32);
    LumaA<u8> = [u8; 2], None;
    LumaA<u16> = [u16; 2], None;
    LumaA<f32> = [f32; 2], None;
    Rgb<u8> = [u8; 3], Some(Format::Rgb888);
    Rgb<u16> = [u16; 3], None;
    Rgb<f32> = [f32; 3], None;
    Rgba<u8> = [u8; 4], Some(Format::Rgba8888);
    Rgba<u16> = [u16; 4], None;
    Rgba<f32> = [f32; 4], None;
}

type Subpixel<T> = <<T as ImageElement>::Pixel as Pixel>::Subpixel;

/// An image's shape and pixels.
fn contents<P: ImagePixel>(
    image: &ImageBuffer<P, impl Deref<Target = [P::Subpixel]>>,
) -> ([usize; 2], &[P::Element]) {
    let (height, width) = (image.height() as usize, image.width() as usize);
    // The container may be longer than the image.
    let channels = &image.as_raw()[..height * width * usize::from(P::CHANNEL_COUNT)];
    ([height, width], cast_slice(channels))
}

impl<T: ImageElement> Tensor<T, 2> {
    /// A tensor of shape `[height, width]` on the default device, with a copy of an image. It has
    /// the pixel's [`Format`], if there is one. Needs the `image` feature.
    ///
    /// ```
    /// use image::{Rgb, RgbImage};
    ///
    /// let photo = RgbImage::from_pixel(640, 480, Rgb([255, 128, 0]));
    /// let tensor = cltensor::Tensor::from_image(&photo)?;
    /// assert_eq!(tensor.map_read::<[u8; 3]>()?[[479, 639]], [255, 128, 0]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn from_image<P: ImagePixel<Element = T>>(
        image: &ImageBuffer<P, impl Deref<Target = [P::Subpixel]>>,
    ) -> Result<Self> {
        Self::from_image_on(&Scheduler::get()?, image)
    }

    /// [`from_image`](Self::from_image) on a given scheduler.
    pub fn from_image_on<P: ImagePixel<Element = T>>(
        scheduler: &Scheduler,
        image: &ImageBuffer<P, impl Deref<Target = [P::Subpixel]>>,
    ) -> Result<Self> {
        let (shape, pixels) = contents(image);
        let info = P::FORMAT.into_iter().fold(TensorInfo::new(shape), TensorInfo::with_format);
        Self::from_slice_on(scheduler, info, pixels)
    }
}

#[also_for(SubTensor<'_>, SubTensorMut<'_>)]
impl<T: ImageElement> Tensor<T, 2> {
    /// Copies the elements into a new image. Channels keep their order, whatever the tensor's
    /// [`Format`] says. Needs the `image` feature.
    ///
    /// ```
    /// let tensor = cltensor::Tensor::from_slice([2, 3], &[1u8, 2, 3, 4, 5, 6])?;
    /// let crop: image::GrayImage = tensor.sub_tensor([1, 1], [1, 2])?.to_image()?;
    /// assert_eq!((crop.dimensions(), &*crop), ((2, 1), &[5, 6][..]));
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn to_image(&self) -> Result<ImageBuffer<T::Pixel, Vec<Subpixel<T>>>> {
        let shape = self.shape();
        let [Ok(height), Ok(width)] = shape.map(u32::try_from) else {
            let reason = format!("shape {shape:?} is past an image's {} a side", u32::MAX);
            return Err(Error::Layout { problem: LayoutProblem::ExtentOverflow, reason });
        };
        let channels = cast_vec(self.to_vec()?);
        Ok(ImageBuffer::from_raw(width, height, channels).expect("it has every pixel"))
    }
}

#[also_for(SubTensorMut<'_>)]
impl<T: ImageElement> Tensor<T, 2> {
    /// Replaces the elements with an image of the same size. Needs the `image` feature.
    ///
    /// ```
    /// use cltensor::{Padding, Tensor, TensorInfo};
    ///
    /// let info = TensorInfo::new([480, 640]).with_padding(Padding::uniform(1));
    /// let mut padded = Tensor::<u8, 2>::new(info)?;
    /// padded.copy_from_image(&image::GrayImage::new(640, 480))?;
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn copy_from_image(
        &mut self,
        image: &ImageBuffer<T::Pixel, impl Deref<Target = [Subpixel<T>]>>,
    ) -> Result<()> {
        let (shape, pixels) = contents(image);
        check_same_shape(&shape, &self.shape())?;
        self.copy_from_slice(pixels)
    }
}
