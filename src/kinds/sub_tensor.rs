//! The sub-tensor, and the ways to turn one view into another.

use std::marker::PhantomData;

use crate::element::{Element, ElementType, Holds};
use crate::error::Result;
use crate::guard::MappedMut;
use crate::layout::Axes;
use crate::memory::Narrowing;
use crate::object::window::{Place, Window, WindowMut};
use crate::object::{ClObject, ClObjectMut, Handle, HandleMut};
use cltensor_macros::cl_object;

cl_object! {
    /// A window of any object or view. It shares the parent's buffer, and maps, fills and copies
    /// only its own elements.
    ///
    /// It has the parent's data layout, format and quantization. Per-channel values are those of
    /// its own channels, and per-tensor if it drops that axis.
    ///
    /// ```
    /// let mut planes = cltensor::Tensor::<u8, 3>::new([3, 4, 4])?;
    /// planes.sub_tensor_mut([1, 2, 2], [2, 2])?.fill(9)?;
    /// let row = planes.sub_tensor([1, 3, 0], [4])?;
    /// assert_eq!(row.to_vec()?, [0, 0, 9, 9]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    ///
    /// A window with more axes than its parent fails to compile:
    ///
    /// ```compile_fail,E0080
    /// cltensor::Tensor::<u8, 1>::new([8]).unwrap().sub_tensor([0], [2, 2]);
    /// ```
    pub struct SubTensor<T: Element, const N: usize>(origin: [usize; P], shape: [usize; N]) {
        element: T,
        rank: N,
        size: shape,
        parent: impl ClObject<P>,
        origin: origin,
    }
}

impl<'p, T: Element, const N: usize> SubTensor<'p, T, N> {
    fn wrap(window: Window<'p, T, N>) -> Self {
        Self { __object: window, __generics: PhantomData }
    }

    fn derive<U: Element, const M: usize>(
        &self,
        narrowing: Narrowing<'_>,
    ) -> Result<SubTensor<'p, U, M>> {
        Ok(SubTensor::wrap(Window::whole(self.__object.handle().view.narrow(narrowing)?)))
    }

    /// A window of this window, which borrows the parent rather than this view.
    ///
    /// If `shape` has fewer axes than `origin`, they are the innermost.
    pub fn sub_tensor<const M: usize>(
        &self,
        origin: [usize; N],
        shape: [usize; M],
    ) -> Result<SubTensor<'p, T, M>> {
        let place = Place::new(self.shape(), origin, shape.into())?;
        Window::new(self.__object.handle(), place).map(SubTensor::wrap)
    }

    /// A view of the same elements in another shape, wherever strides can reach them with the last
    /// axis contiguous. So axes can be split, axes of extent 1 added or dropped, and axes with no
    /// gap between them merged. A per-channel quantization must keep its axis. The result's
    /// `origin()` is zero, and its `parent_shape()` is its own shape.
    ///
    /// ```
    /// let flat = cltensor::Tensor::from_slice([6], &[1u8, 2, 3, 4, 5, 6])?;
    /// assert_eq!(flat.view().reshape([2, 3])?.map_read::<u8>()?[[1, 0]], 4);
    ///
    /// let window = flat.view().reshape([2, 3])?.sub_tensor([0, 1], [2, 2])?;
    /// assert_eq!(window.reshape([1, 2, 1, 2])?.to_vec()?, [2, 3, 5, 6]);
    /// assert!(window.reshape([1, 4]).is_err());
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn reshape<const M: usize>(&self, shape: [usize; M]) -> Result<SubTensor<'p, T, M>> {
        self.derive(Narrowing::Reshape(Axes::new(shape)))
    }

    /// A view of the same bytes as elements of `U`, with the last axis rescaled and no format or
    /// quantization. Rows must be whole elements, aligned for `U`. The result's `origin()` is zero,
    /// and its `parent_shape()` is its own shape.
    ///
    /// ```
    /// let rgb = cltensor::Tensor::<[u8; 3], 2>::new([480, 640])?;
    /// assert_eq!(rgb.view().cast::<u8>()?.shape(), [480, 1920]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn cast<U: Element>(&self) -> Result<SubTensor<'p, U, N>> {
        self.derive(Narrowing::Cast(ElementType::of::<U>()))
    }
}

impl<'p, T: Element, const N: usize> SubTensorMut<'p, T, N> {
    fn wrap(window: WindowMut<'p, T, N>) -> Self {
        Self { __object: window, __generics: PhantomData }
    }

    fn derive<U: Element, const M: usize>(
        self,
        narrowing: Narrowing<'_>,
    ) -> Result<SubTensorMut<'p, U, M>> {
        Ok(SubTensorMut::wrap(WindowMut::whole(self.__object.handle.view.narrow(narrowing)?)))
    }

    /// Like [`sub_tensor_mut`](Self::sub_tensor_mut), but consumes this view, so that the result
    /// lives as long as the parent is borrowed.
    pub fn into_sub_tensor<const M: usize>(
        self,
        origin: [usize; N],
        shape: [usize; M],
    ) -> Result<SubTensorMut<'p, T, M>> {
        let place = Place::new(self.shape(), origin, shape.into())?;
        WindowMut::new(self.__object.handle, place).map(SubTensorMut::wrap)
    }

    /// Like [`split_at_mut`](Self::split_at_mut), but consumes this view, so that the halves live
    /// as long as the parent is borrowed and can be collected.
    ///
    /// ```
    /// let mut tensor = cltensor::Tensor::<u8, 1>::new([6])?;
    /// let (mut parts, mut rest) = (Vec::new(), tensor.view_mut());
    /// while rest.num_elements() > 0 {
    ///     let (part, tail) = rest.into_split_at(0, 2)?;
    ///     parts.push(part);
    ///     rest = tail;
    /// }
    /// for (value, part) in (1..).zip(parts) {
    ///     part.into_mapped::<u8>()?.fill(value);
    /// }
    /// assert_eq!(tensor.to_vec()?, [1, 1, 2, 2, 3, 3]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn into_split_at(self, axis: usize, index: usize) -> Result<(Self, Self)> {
        Ok(WindowMut::split(self.__object.handle, axis, index)?.map(Self::wrap).into())
    }

    /// Like [`map`](Self::map), but consumes this view, so that the guard lives as long as the
    /// parent is borrowed and can be returned.
    pub fn into_mapped<U>(self) -> Result<MappedMut<'p, T, N>>
    where
        T: Holds<U>,
    {
        self.__object.handle.map()
    }

    /// Like [`SubTensor::reshape`], but writable. It consumes this view: to keep that, call it on
    /// `view_mut()`.
    pub fn reshape<const M: usize>(self, shape: [usize; M]) -> Result<SubTensorMut<'p, T, M>> {
        self.derive(Narrowing::Reshape(Axes::new(shape)))
    }

    /// Like [`SubTensor::cast`], but writable. It consumes this view: to keep that, call it on
    /// `view_mut()`.
    pub fn cast<U: Element>(self) -> Result<SubTensorMut<'p, U, N>> {
        self.derive(Narrowing::Cast(ElementType::of::<U>()))
    }
}

/// Views the whole of any object as a sub-tensor.
impl<'p, O: ClObject<N> + ?Sized, const N: usize> From<&'p O> for SubTensor<'p, O::Element, N> {
    fn from(object: &'p O) -> Self {
        Self::wrap(Window::whole(object.handle().view))
    }
}

/// Views the whole of any writable object as an exclusive sub-tensor.
impl<'p, O: ClObjectMut<N> + ?Sized, const N: usize> From<&'p mut O>
    for SubTensorMut<'p, O::Element, N>
{
    fn from(object: &'p mut O) -> Self {
        object.handle_mut().into()
    }
}

/// Turns an exclusive view into a read-only one.
impl<'p, T: Element, const N: usize> From<SubTensorMut<'p, T, N>> for SubTensor<'p, T, N> {
    fn from(view: SubTensorMut<'p, T, N>) -> Self {
        Self::wrap(view.__object.into_shared())
    }
}

/// Views all of the elements that a `Handle` borrows. A shared view's `view()` uses this, so that
/// its result borrows the parent and not the view.
#[doc(hidden)]
impl<'p, T: Element, const N: usize> From<Handle<'p, T, N>> for SubTensor<'p, T, N> {
    fn from(handle: Handle<'p, T, N>) -> Self {
        Self::wrap(Window::whole(handle.view))
    }
}

/// Views all of the elements that a `HandleMut` borrows. A `cl_object!` type of several arrays uses
/// this to lend each for writing.
#[doc(hidden)]
impl<'p, T: Element, const N: usize> From<HandleMut<'p, T, N>> for SubTensorMut<'p, T, N> {
    fn from(handle: HandleMut<'p, T, N>) -> Self {
        Self::wrap(WindowMut::whole(handle.view))
    }
}
