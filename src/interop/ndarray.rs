//! Viewing a mapped tensor as an `ndarray` view, and copying between tensors and arrays.

use cltensor_macros::also_for;
use ndarray::{Array, ArrayRef, ArrayView, ArrayViewMut, Dim, Dimension, ShapeBuilder};

use crate::element::Element;
use crate::error::problem::LayoutProblem;
use crate::error::{Error, Result, check_same_shape};
use crate::guard::{Mapped, MappedMut};
use crate::kinds::{SubTensor, SubTensorMut, Tensor};
use crate::scheduler::Scheduler;

/// ndarray's `Ix1` to `Ix6`.
type Rank<const N: usize> = Dim<[usize; N]>;

fn dimension<const N: usize>(values: [usize; N]) -> Rank<N>
where
    Rank<N>: Dimension,
{
    let mut dimension = Rank::<N>::default();
    (0..N).for_each(|axis| dimension[axis] = values[axis]);
    dimension
}

fn shape_of<T, const N: usize>(array: &ArrayRef<T, Rank<N>>) -> [usize; N]
where
    Rank<N>: Dimension,
{
    std::array::from_fn(|axis| array.shape()[axis])
}

fn uneven_rows<T>() -> Error {
    Error::Layout {
        problem: LayoutProblem::PartialElement,
        reason: format!(
            "the rows of this cast are not a whole number of {}-byte elements apart, as an array \
             view's must be; `to_array` copies them",
            size_of::<T>()
        ),
    }
}

const VALID_SHAPE: &str = "an object's shape can be addressed, and counts its elements";

#[also_for(MappedMut)]
impl<T: Element, const N: usize> Mapped<'_, T, N>
where
    Rank<N>: Dimension,
{
    /// The elements as an array view, with no copy. Needs the `ndarray` feature.
    ///
    /// Padded tensors and windows are strided views, whose strides differ by device. It
    /// fails only after a `cast` that leaves rows no whole number of elements apart.
    ///
    /// ```
    /// let tensor = cltensor::Tensor::from_slice([2, 3], &[1, 2, 3, 4, 5, 6])?;
    /// let guard = tensor.sub_tensor([0, 1], [2, 2])?.map_read::<i32>()?;
    /// assert_eq!(guard.as_array()?, ndarray::array![[2, 3], [5, 6]]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn as_array(&self) -> Result<ArrayView<'_, T, Rank<N>>> {
        let shape = dimension(self.shape());
        if let Some(elements) = self.as_slice() {
            return Ok(ArrayView::from_shape(shape, elements).expect(VALID_SHAPE));
        }
        let (first, strides) = self.as_strided_ptr().ok_or_else(uneven_rows::<T>)?;
        // SAFETY: what is not contiguous is not empty, so the strides reach only the
        // guard's elements, which are aligned, initialised and borrowed with it.
        Ok(unsafe { ArrayView::from_shape_ptr(shape.strides(dimension(strides)), first) })
    }
}

impl<T: Element, const N: usize> MappedMut<'_, T, N>
where
    Rank<N>: Dimension,
{
    /// [`as_array`](Self::as_array), for writing too. Needs the `ndarray` feature.
    ///
    /// ```
    /// let mut tensor = cltensor::Tensor::<f32, 2>::new([2, 2])?;
    /// tensor.map::<f32>()?.as_array_mut()?.diag_mut().fill(1.0);
    /// assert_eq!(tensor.to_vec()?, [1.0, 0.0, 0.0, 1.0]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn as_array_mut(&mut self) -> Result<ArrayViewMut<'_, T, Rank<N>>> {
        let shape = dimension(self.shape());
        if self.as_slice().is_some() {
            let elements = self.as_mut_slice().expect("it is contiguous");
            return Ok(ArrayViewMut::from_shape(shape, elements).expect(VALID_SHAPE));
        }
        let (first, strides) = self.as_strided_mut_ptr().ok_or_else(uneven_rows::<T>)?;
        // SAFETY: as in `as_array`; the borrow is exclusive, and no two elements overlap.
        Ok(unsafe { ArrayViewMut::from_shape_ptr(shape.strides(dimension(strides)), first) })
    }
}

impl<T: Element, const N: usize> Tensor<T, N>
where
    Rank<N>: Dimension,
{
    /// A tensor on the default device with a copy of an array or view, in any memory order. Needs
    /// the `ndarray` feature.
    ///
    /// An `ArrayD` gets its rank from `into_dimensionality` first.
    ///
    /// ```
    /// let array = ndarray::array![[1, 2, 3], [4, 5, 6]];
    /// let transposed = cltensor::Tensor::from_array(&array.t())?;
    /// assert_eq!(transposed.to_vec()?, [1, 4, 2, 5, 3, 6]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn from_array(array: &ArrayRef<T, Rank<N>>) -> Result<Self> {
        Self::from_array_on(&Scheduler::get()?, array)
    }

    /// [`from_array`](Self::from_array) on a given scheduler.
    pub fn from_array_on(scheduler: &Scheduler, array: &ArrayRef<T, Rank<N>>) -> Result<Self> {
        if let Some(elements) = array.as_slice() {
            return Self::from_slice_on(scheduler, shape_of(array), elements);
        }
        let mut tensor = Self::new_on(scheduler, shape_of(array))?;
        tensor.copy_from_array(array).map(|()| tensor)
    }
}

#[also_for(SubTensor<'_>, SubTensorMut<'_>)]
impl<T: Element, const N: usize> Tensor<T, N>
where
    Rank<N>: Dimension,
{
    /// The elements as a new row-major array. Needs the `ndarray` feature.
    ///
    /// ```
    /// let tensor = cltensor::Tensor::from_slice([2, 2], &[1, 2, 3, 4])?;
    /// assert_eq!(tensor.to_array()?, ndarray::array![[1, 2], [3, 4]]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn to_array(&self) -> Result<Array<T, Rank<N>>> {
        let elements = self.to_vec()?;
        Ok(Array::from_shape_vec(dimension(self.shape()), elements).expect(VALID_SHAPE))
    }
}

#[also_for(SubTensorMut<'_>)]
impl<T: Element, const N: usize> Tensor<T, N>
where
    Rank<N>: Dimension,
{
    /// Replaces the elements with those of an array or view of the same shape, in any
    /// memory order. Needs the `ndarray` feature.
    ///
    /// ```
    /// let mut tensor = cltensor::Tensor::<u8, 2>::new([2, 3])?;
    /// tensor.sub_tensor_mut([0, 1], [2, 2])?.copy_from_array(&ndarray::Array::eye(2))?;
    /// assert_eq!(tensor.to_vec()?, [0, 1, 0, 0, 0, 1]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn copy_from_array(&mut self, array: &ArrayRef<T, Rank<N>>) -> Result<()> {
        copy_array(self.view_mut(), array)
    }
}

fn copy_array<T: Element, const N: usize>(
    mut target: SubTensorMut<'_, T, N>,
    array: &ArrayRef<T, Rank<N>>,
) -> Result<()>
where
    Rank<N>: Dimension,
{
    check_same_shape(array.shape(), &target.shape())?;
    if let Some(elements) = array.as_slice() {
        return target.copy_from_slice(elements);
    }
    // Copy row by row, as a target whose rows are not a whole number of elements apart has no array
    // view.
    let mut guard = target.map_overwrite::<T>()?;
    for (target, source) in guard.rows_mut().zip(array.rows()) {
        ArrayViewMut::from(target).assign(&source);
    }
    guard.unmap()
}
