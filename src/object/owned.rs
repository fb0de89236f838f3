//! What a generated owner wraps.

use std::marker::PhantomData;

use super::{Handle, HandleMut};
use crate::element::Element;
use crate::error::Result;
use crate::layout::{Layout, TensorInfo};
use crate::memory::Storage;
use crate::scheduler::Scheduler;

/// A buffer of `T` with `N` axes.
pub struct Owned<T, const N: usize> {
    pub(crate) storage: Storage,
    element: PhantomData<T>,
}

impl<T: Element, const N: usize> Owned<T, N> {
    /// A buffer of zeros.
    pub fn new(scheduler: &Scheduler, info: TensorInfo<N>) -> Result<Self> {
        Self::with(info, |layout| Storage::zeroed(scheduler, layout))
    }

    /// `store` returns storage with the layout that it is given.
    pub(crate) fn with(
        info: TensorInfo<N>,
        store: impl FnOnce(Layout) -> Result<Storage>,
    ) -> Result<Self> {
        store(Layout::new::<T, N>(info)?).map(Self::wrap)
    }

    /// The storage has elements of `T` and `N` axes.
    pub(crate) fn wrap(storage: Storage) -> Self {
        Self { storage, element: PhantomData }
    }

    /// The right to read it.
    #[inline]
    pub fn handle(&self) -> Handle<'_, T, N> {
        Handle::new(self.storage.view())
    }

    /// The right to write it.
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
}
