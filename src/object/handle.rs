//! Handles: views of a buffer with their element and rank in their type. The methods that
//! `cl_object!` generates forward to theirs.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{bytes_of, cast_slice, cast_slice_mut};
use opencl3::types::cl_mem;

use crate::element::Element;
use crate::error::Result;
use crate::guard::{Mapped, MappedMut, Pending};
use crate::memory::{Contents, View, ViewMut, zeroed_vec};
use crate::scheduler::Scheduler;

/// Proof that an object of `T` and rank `N` may be read for `'a`. It is opaque: see
/// [`ClObject`](crate::ClObject).
#[derive(Clone)]
pub struct Handle<'a, T, const N: usize> {
    pub(crate) view: View<'a>,
    element: PhantomData<&'a T>,
}

/// Proof that an object of `T` and rank `N` may be written for `'a`. It is opaque: see
/// [`ClObjectMut`](crate::ClObjectMut).
pub struct HandleMut<'a, T, const N: usize> {
    pub(crate) view: ViewMut<'a>,
    element: PhantomData<&'a mut T>,
}

#[doc(hidden)]
impl<'a, T: Element, const N: usize> Handle<'a, T, N> {
    /// Gives `view` a type. The caller ensures that it has elements of `T` and `N` axes.
    #[inline]
    pub(crate) fn new(view: View<'a>) -> Self {
        Self { view, element: PhantomData }
    }

    #[inline]
    pub fn map_read(self) -> Result<Mapped<'a, T, N>> {
        Mapped::blocking(self.view)
    }

    pub fn map_read_async(self) -> Result<Pending<Mapped<'a, T, N>>> {
        Mapped::pending(self.view)
    }

    pub fn into_vec(self) -> Result<Vec<T>> {
        let mut elements = zeroed_vec(self.num_elements())?;
        self.copy_to_slice(&mut elements).map(|()| elements)
    }

    pub fn copy_to_slice(self, target: &mut [T]) -> Result<()> {
        self.view.layout().expect_elements(target.len())?;
        self.view.read(cast_slice_mut(target))
    }

    #[inline]
    pub fn shape(&self) -> [usize; N] {
        self.view.layout().shape().to_array()
    }

    pub fn num_elements(&self) -> usize {
        self.view.layout().num_elements()
    }

    pub fn size_in_bytes(&self) -> usize {
        self.view.layout().buffer_size()
    }

    pub fn scheduler(&self) -> &'a Scheduler {
        self.view.buffer().scheduler()
    }

    pub fn cl_buffer(self) -> Result<cl_mem> {
        self.view.expose()
    }
}

#[doc(hidden)]
impl<'a, T: Element, const N: usize> HandleMut<'a, T, N> {
    /// Gives `view` a type. The caller ensures that it has elements of `T` and `N` axes.
    #[inline]
    pub(crate) fn new(view: ViewMut<'a>) -> Self {
        Self { view, element: PhantomData }
    }

    #[inline]
    pub fn map(self) -> Result<MappedMut<'a, T, N>> {
        MappedMut::blocking(self.view, Contents::Keep)
    }

    pub fn map_async(self) -> Result<Pending<MappedMut<'a, T, N>>> {
        MappedMut::pending(self.view)
    }

    #[inline]
    pub fn map_overwrite(self) -> Result<MappedMut<'a, T, N>> {
        MappedMut::blocking(self.view, Contents::Discard)
    }

    pub fn clear(self) -> Result<()> {
        self.view.fill(&[0])
    }

    pub fn fill(self, value: T) -> Result<()> {
        self.view.fill(bytes_of(&value))
    }

    pub fn copy_from_slice(self, source: &[T]) -> Result<()> {
        self.view.layout().expect_elements(source.len())?;
        self.view.write(cast_slice(source))
    }

    pub fn copy_from(self, source: Handle<'_, T, N>) -> Result<()> {
        self.view.copy_from(&source.view)
    }
}

impl<T, const N: usize> fmt::Debug for Handle<'_, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").field("shape", &self.view.layout().shape()).finish_non_exhaustive()
    }
}

impl<T, const N: usize> fmt::Debug for HandleMut<'_, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HandleMut")
            .field("shape", &self.view.layout().shape())
            .finish_non_exhaustive()
    }
}
