//! Reductions of one whole object, to the host.

use super::calls::{Reduction, reduce, tensor};
use super::expr::combined::{combined, extreme_position, identity_of};
use super::expr::number::Cast;
use super::expr::number::sealed::Computed;
use super::ir::operation::Binary;
use crate::element::Element;
use crate::error::Result;
use crate::kinds::{SubTensor, Tensor};
use crate::object::ClObject;

/// The sum of the elements, as an `i64`, `u64`, `f32` or `f64`. It waits for the device.
///
/// ```
/// use cltensor::{Tensor, compute};
///
/// let grey = Tensor::from_slice([2, 2], &[200u8, 7, 255, 7])?;
/// assert_eq!(compute::sum(&grey)?, 469);
/// assert_eq!((compute::min(&grey)?, compute::max(&grey)?), (Some(7), Some(255)));
/// assert_eq!((compute::arg_min(&grey)?, compute::arg_max(&grey)?), (Some([0, 1]), Some([1, 0])));
/// # Ok::<(), cltensor::Error>(())
/// ```
#[track_caller]
pub fn sum<T: Cast, const N: usize>(
    object: &(impl ClObject<N, Element = T> + ?Sized),
) -> Result<T::Sum> {
    let view = SubTensor::from(object);
    let mut total = Tensor::unwritten_on(view.scheduler(), [1])?;
    reduce(&mut total, Reduction::Sum, view.shape(), &view, |_, i, view| view.at(i).cast())?;
    only_element(&total)
}

/// The least element, or `None` if there are none. NaN is skipped, unless all are NaN. It waits for
/// the device. See [`sum`] for an example.
#[track_caller]
pub fn min<T: Cast, const N: usize>(
    object: &(impl ClObject<N, Element = T> + ?Sized),
) -> Result<Option<T>> {
    extreme_value(&object.into(), Binary::Min)
}

/// The greatest element, as [`min`] gives the least.
#[track_caller]
pub fn max<T: Cast, const N: usize>(
    object: &(impl ClObject<N, Element = T> + ?Sized),
) -> Result<Option<T>> {
    extreme_value(&object.into(), Binary::Max)
}

/// The index of the element that [`min`] gives: among equals, the first in row-major order.
#[track_caller]
pub fn arg_min<T: Cast, const N: usize>(
    object: &(impl ClObject<N, Element = T> + ?Sized),
) -> Result<Option<[usize; N]>> {
    extreme_index(&object.into(), Binary::Min)
}

/// The index of the element that [`max`] gives: among equals, the first in row-major order.
#[track_caller]
pub fn arg_max<T: Cast, const N: usize>(
    object: &(impl ClObject<N, Element = T> + ?Sized),
) -> Result<Option<[usize; N]>> {
    extreme_index(&object.into(), Binary::Max)
}

#[track_caller]
fn extreme_value<T: Cast, const N: usize>(
    view: &SubTensor<'_, T, N>,
    which: Binary,
) -> Result<Option<T>> {
    if view.num_elements() == 0 {
        return Ok(None);
    }
    // Starting from NaN, the result is one of the elements even if all are NaN.
    let identity = T::Computed::NAN.unwrap_or(identity_of(which));
    let best = tensor([1], view, |_, input| {
        combined(view.shape(), which, identity, |index| input.at(index).cast())
    })?;
    only_element(&best).map(|best| Some(T::from_computed(best)))
}

#[track_caller]
fn extreme_index<T: Cast, const N: usize>(
    view: &SubTensor<'_, T, N>,
    which: Binary,
) -> Result<Option<[usize; N]>> {
    if view.num_elements() == 0 {
        return Ok(None);
    }
    let best: Tensor<[i64; N], 1> = tensor([1], view, |_, input| {
        extreme_position(view.shape(), which, |index| input.at(index).cast::<T::Computed>()).into()
    })?;
    only_element(&best).map(|index| Some(index.map(|each| each as usize)))
}

fn only_element<T: Element>(tensor: &Tensor<T, 1>) -> Result<T> {
    let mut element = [T::zeroed()];
    tensor.copy_to_slice(&mut element).map(|()| element[0])
}
