//! What a generated owner wraps, as does each part of a kind that has several.

use std::fmt;
use std::marker::PhantomData;

use super::describe::describe_array;
use super::{Handle, HandleMut};
use crate::element::Element;
use crate::error::{Result, check_same_shape};
use crate::layout::{Layout, TensorInfo};
use crate::memory::Storage;
use crate::scheduler::Scheduler;

/// A buffer of `T` with `N` axes.
pub struct Owned<T, const N: usize> {
    pub(crate) storage: Storage,
    element: PhantomData<T>,
}

impl<T: Element, const N: usize> Owned<T, N> {
    /// Allocates a zeroed buffer as `info` describes.
    pub fn new(scheduler: &Scheduler, info: TensorInfo<N>) -> Result<Self> {
        Self::zeroed(scheduler, Layout::new::<T, N>(info)?)
    }

    /// Allocates a zeroed buffer for `layout`, which must be that of a whole array (not a view) of
    /// `T` with `N` axes.
    pub(super) fn zeroed(scheduler: &Scheduler, layout: Layout) -> Result<Self> {
        Storage::zeroed(scheduler, layout).map(Self::wrap)
    }

    /// Makes the buffer by calling `store`, which must return storage with the layout that it is
    /// given.
    pub(crate) fn with(
        info: TensorInfo<N>,
        store: impl FnOnce(Layout) -> Result<Storage>,
    ) -> Result<Self> {
        store(Layout::new::<T, N>(info)?).map(Self::wrap)
    }

    /// Gives `storage` a type. The caller ensures that it has elements of `T` and `N` axes.
    pub(crate) fn wrap(storage: Storage) -> Self {
        Self { storage, element: PhantomData }
    }

    /// Borrows the elements for reading.
    #[inline]
    pub fn handle(&self) -> Handle<'_, T, N> {
        Handle::new(self.storage.view())
    }

    /// Borrows the elements for writing.
    #[inline]
    pub fn handle_mut(&mut self) -> HandleMut<'_, T, N> {
        HandleMut::new(self.storage.view_mut())
    }

    /// Zeroes the elements and the padding.
    pub fn clear(&mut self) -> Result<()> {
        self.storage.all_bytes_mut().fill(&[0])
    }

    /// Moves later work to another queue of the same context.
    pub fn set_scheduler(&mut self, scheduler: &Scheduler) -> Result<()> {
        self.storage.set_scheduler(scheduler)
    }

    /// Fails as [`copy_from`](Self::copy_from) would if the shapes differ, but copies nothing.
    pub fn check_same_shape(&self, source: &Self) -> Result<()> {
        check_same_shape(&source.handle().shape(), &self.handle().shape())
    }

    /// Replaces the elements with those of `source`, which must have the same shape.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        self.handle_mut().copy_from(source.handle())
    }

    /// The size of the buffer in bytes, padding included.
    pub fn size_in_bytes(&self) -> usize {
        self.handle().size_in_bytes()
    }
}

impl<T: Element, const N: usize> fmt::Debug for Owned<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe_array(&mut f.debug_struct("Part"), &self.handle()).finish()
    }
}
