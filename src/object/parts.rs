//! What a generated kind of several arrays wraps, beside an [`Owned`] for each single part.

use std::fmt;
use std::marker::PhantomData;

use super::owned::Owned;
use super::{Handle, HandleMut};
use crate::element::Element;
use crate::error::{Error, Result, check_same_shape};
use crate::layout::{Layout, TensorInfo};
use crate::scheduler::Scheduler;

/// The most times that one part may be repeated.
const MAX_REPEATS: usize = 1 << 16;

/// Checks the sizes of a kind's parts, each alone and all together.
pub struct Planner<'s> {
    scheduler: &'s Scheduler,
    total_size: usize,
}

/// A part whose size has been checked.
pub struct Plan<T, const N: usize> {
    layout: Layout,
    element: PhantomData<T>,
}

/// A repeated part whose sizes have been checked.
pub struct RepeatedPlan<T, const N: usize>(Vec<Plan<T, N>>);

impl<'s> Planner<'s> {
    /// For a kind that will be made on `scheduler`.
    pub fn new(scheduler: &'s Scheduler) -> Self {
        Self { scheduler, total_size: 0 }
    }

    /// One more part.
    pub fn single<T: Element, const N: usize>(
        &mut self,
        info: TensorInfo<N>,
    ) -> Result<Plan<T, N>> {
        let (layout, device) = (Layout::new::<T, N>(info)?, self.scheduler.device());
        let (requested, limit) = (layout.buffer_size() as u64, device.max_buffer_size());
        if requested > limit {
            return Err(Error::TooLarge { requested, limit });
        }
        self.total_size = self.total_size.saturating_add(layout.buffer_size());
        let limit = usize::try_from(device.global_memory_size()).unwrap_or(isize::MAX as usize);
        if self.total_size > limit {
            let what = "the number of bytes in a kind's parts";
            return Err(Error::Limit { what, found: self.total_size, limit });
        }
        Ok(Plan { layout, element: PhantomData })
    }

    /// `count` more parts.
    pub fn repeated<T: Element, const N: usize>(
        &mut self,
        count: usize,
        mut info_at: impl FnMut(usize) -> Result<TensorInfo<N>>,
    ) -> Result<RepeatedPlan<T, N>> {
        if count > MAX_REPEATS {
            let what = "the count of a repeated part";
            return Err(Error::Limit { what, found: count, limit: MAX_REPEATS });
        }
        (0..count)
            .map(|index| self.single(info_at(index)?))
            .collect::<Result<_>>()
            .map(RepeatedPlan)
    }
}

impl<T: Element, const N: usize> Plan<T, N> {
    /// A buffer of zeros.
    pub fn allocate(self, scheduler: &Scheduler) -> Result<Owned<T, N>> {
        Owned::zeroed(scheduler, self.layout)
    }
}

impl<T: Element, const N: usize> RepeatedPlan<T, N> {
    /// Buffers of zeros.
    pub fn allocate(self, scheduler: &Scheduler) -> Result<Repeated<T, N>> {
        self.0.into_iter().map(|plan| plan.allocate(scheduler)).collect::<Result<_>>().map(Repeated)
    }
}

/// The first step of `set_scheduler`, which a kind may have no buffer to take.
pub fn check_same_context(current: &Scheduler, next: &Scheduler) -> Result<()> {
    current.check_context_of("the scheduler", next)
}

/// The buffers of a repeated part. Where [`Owned`] has the same method, this calls it on each.
pub struct Repeated<T, const N: usize>(Vec<Owned<T, N>>);

impl<T: Element, const N: usize> Repeated<T, N> {
    /// The right to read one.
    pub fn get(&self, index: usize) -> Option<Handle<'_, T, N>> {
        self.0.get(index).map(Owned::handle)
    }

    /// The right to write one.
    pub fn get_mut(&mut self, index: usize) -> Option<HandleMut<'_, T, N>> {
        self.0.get_mut(index).map(Owned::handle_mut)
    }

    /// A shared view of each.
    pub fn all<'a, V: From<Handle<'a, T, N>>>(&'a self) -> Vec<V> {
        self.0.iter().map(|part| part.handle().into()).collect()
    }

    /// An exclusive view of each.
    pub fn all_mut<'a, V: From<HandleMut<'a, T, N>>>(&'a mut self) -> Vec<V> {
        self.0.iter_mut().map(|part| part.handle_mut().into()).collect()
    }

    /// Zeroes the elements and the padding.
    pub fn clear(&mut self) -> Result<()> {
        self.0.iter_mut().try_for_each(Owned::clear)
    }

    /// The counts must be equal too.
    pub fn check_same_shape(&self, source: &Self) -> Result<()> {
        check_same_shape(&[source.0.len()], &[self.0.len()])?;
        self.0.iter().zip(&source.0).try_for_each(|(into, from)| into.check_same_shape(from))
    }

    /// Replaces the elements.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        self.0.iter_mut().zip(&source.0).try_for_each(|(into, from)| into.copy_from(from))
    }

    /// The size of all the buffers.
    pub fn size_in_bytes(&self) -> usize {
        self.0.iter().map(Owned::size_in_bytes).sum()
    }

    /// Moves later work to another queue of the same context.
    pub fn set_scheduler(&mut self, scheduler: &Scheduler) -> Result<()> {
        self.0.iter_mut().try_for_each(|part| part.set_scheduler(scheduler))
    }
}

impl<T: Element, const N: usize> fmt::Debug for Repeated<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
