//! Histograms of oriented gradients, as OpenCV's `HOGDescriptor` computes them.

mod axis;
mod gradients;
mod pipeline;
mod program;
mod pyramid;

pub(super) use pipeline::Pipeline;
pub(super) use program::{Hit, Program};

use super::elements::Pixel;
use super::options::DetectOptions;
use super::tuning::Tuning;
use crate::error::Result;
use crate::kinds::{HogInfo, SubTensor, Tensor};
use crate::object::ClObject;

/// The descriptor of every window of an image, as `[windows down, windows across, values]`.
///
/// Windows are `stride` apart, down and across. A descriptor has one value fewer than
/// [`HogInfo::descriptor_size`], which counts the bias, and is in OpenCV's order: blocks, then
/// cells, each column by column, then bins. An image smaller than the window has no windows.
///
/// ```
/// use cltensor::{HogInfo, Tensor, vision};
///
/// let info = HogInfo::new([8, 8], [16, 16], [32, 16], [8, 8], 9)?;
/// let image = Tensor::<[u8; 3], 2>::new([40, 32])?;
/// assert_eq!(vision::descriptors(&image, &info, [8, 8])?.shape(), [2, 3, 108]);
/// # Ok::<(), cltensor::Error>(())
/// ```
///
/// # Errors
///
/// If a step of `stride` is 0, the image is past 2²³ pixels on a side, or the device lacks the
/// memory.
pub fn descriptors<P: Pixel>(
    image: &(impl ClObject<2, Element = P> + ?Sized),
    info: &HogInfo,
    stride: [usize; 2],
) -> Result<Tensor<f32, 3>> {
    let image = SubTensor::from(image);
    let scheduler = image.scheduler();
    let options = DetectOptions::default().with_scale(1.0)?.with_stride(stride)?;
    match Pipeline::new(
        &Program::new(scheduler, Tuning::of(scheduler))?,
        info,
        &options,
        image.shape(),
        P::NUM_CHANNELS,
        (info.descriptor_size() - 1).saturating_mul(size_of::<f32>()),
    )? {
        Some(mut pipeline) => pipeline.descriptors(&image.cast()?),
        None => Tensor::new_on(scheduler, [0, 0, info.descriptor_size() - 1]),
    }
}
