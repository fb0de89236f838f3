//! Reductions of one whole object, to the host.

use super::calls::{Reduction, reduce, reduce_from};
use super::expr::number::{Cast, Number};
use super::expr::value::Index;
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
pub fn min<T: Cast, const N: usize>(
    object: &(impl ClObject<N, Element = T> + ?Sized),
) -> Result<Option<T>> {
    extreme_value(&object.into(), Reduction::Min)
}

/// The greatest element, as [`min`] gives the least.
pub fn max<T: Cast, const N: usize>(
    object: &(impl ClObject<N, Element = T> + ?Sized),
) -> Result<Option<T>> {
    extreme_value(&object.into(), Reduction::Max)
}

/// The index of the element that [`min`] gives: among equals, the first in row-major order.
pub fn arg_min<T: Cast, const N: usize>(
    object: &(impl ClObject<N, Element = T> + ?Sized),
) -> Result<Option<[usize; N]>> {
    extreme_index(&object.into(), Reduction::Min)
}

/// The index of the element that [`max`] gives: among equals, the first in row-major order.
pub fn arg_max<T: Cast, const N: usize>(
    object: &(impl ClObject<N, Element = T> + ?Sized),
) -> Result<Option<[usize; N]>> {
    extreme_index(&object.into(), Reduction::Max)
}

fn extreme_value<T: Cast, const N: usize>(
    view: &SubTensor<'_, T, N>,
    which: Reduction,
) -> Result<Option<T>> {
    extreme(view, which)?.map(|best| only_element(&best).map(T::from_computed)).transpose()
}

fn extreme_index<T: Cast, const N: usize>(
    view: &SubTensor<'_, T, N>,
    which: Reduction,
) -> Result<Option<[usize; N]>> {
    let Some(best) = extreme(view, which)? else { return Ok(None) };
    let mut first = Tensor::unwritten_on(view.scheduler(), [1])?;
    reduce(
        &mut first,
        Reduction::Min,
        view.shape(),
        (view, &best),
        |only, index, (view, best)| {
            let position =
                (1..N).fold(index[0], |position, axis| position * view.extent(axis) + index[axis]);
            let (value, best) = (view.at(index).cast::<T::Computed>(), best.at(only));
            (value.eq(best) | best.ne(best)).select(position, Index::from(i64::MAX))
        },
    )?;

    let (mut position, mut index) = (only_element(&first)? as usize, view.shape());
    for extent in index.iter_mut().rev() {
        (position, *extent) = (position / *extent, position % *extent);
    }
    Ok(Some(index))
}

/// A tensor of the one least or greatest element, if there is any.
fn extreme<T: Cast, const N: usize>(
    view: &SubTensor<'_, T, N>,
    which: Reduction,
) -> Result<Option<Tensor<T::Computed, 1>>> {
    /// From NaN, the result is one of the elements even if all are NaN.
    fn identity<C: Number>(which: Reduction) -> C {
        C::NAN.unwrap_or(if which == Reduction::Min { C::GREATEST } else { C::LEAST })
    }

    if view.num_elements() == 0 {
        return Ok(None);
    }
    let mut best = Tensor::unwritten_on(view.scheduler(), [1])?;
    reduce_from(&mut best, (which, identity(which)), view.shape(), view, |_, i, view| {
        view.at(i).cast()
    })?;
    Ok(Some(best))
}

fn only_element<T: Element>(tensor: &Tensor<T, 1>) -> Result<T> {
    let mut element = [T::zeroed()];
    tensor.copy_to_slice(&mut element).map(|()| element[0])
}
