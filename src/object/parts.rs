//! What a generated kind of several arrays wraps, beside an [`Owned`] for each single part.

use std::fmt;
use std::marker::PhantomData;

use super::owned::Owned;
use super::{Handle, HandleMut};
use crate::element::Element;
use crate::error::{Error, Result, check_same_shape};
use crate::layout::{Layout, TensorInfo};
use crate::scheduler::Scheduler;

/// The most arrays in one repeated entry of `cl_object!`'s `parts:`, such as a pyramid's levels.
const MAX_REPEATS: usize = 1 << 16;

/// Checks the sizes of the arrays of a `cl_object!` type against the device's limits, each alone
/// and all together, before any is allocated.
pub struct Planner<'s> {
    scheduler: &'s Scheduler,
    total_size: usize,
}

/// One array of a `cl_object!` type, whose size has been checked but which is not yet allocated.
pub struct Plan<T, const N: usize> {
    layout: Layout,
    element: PhantomData<T>,
}

/// A sequence of arrays of a `cl_object!` type, whose sizes have been checked but which are not yet
/// allocated.
pub struct RepeatedPlan<T, const N: usize>(Vec<Plan<T, N>>);

impl<'s> Planner<'s> {
    /// A planner with no arrays yet, for an object that will be allocated on `scheduler`.
    pub fn new(scheduler: &'s Scheduler) -> Self {
        Self { scheduler, total_size: 0 }
    }

    /// Checks the size of one of an object's arrays, before any is allocated. Fails if it exceeds
    /// the device's largest buffer, or takes the total past the device's memory.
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

    /// Checks the sizes of a sequence of `count` arrays, before any is allocated. `info_at`
    /// describes the array at each index.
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
    /// Allocates the planned array's buffer, zeroed.
    pub fn allocate(self, scheduler: &Scheduler) -> Result<Owned<T, N>> {
        Owned::zeroed(scheduler, self.layout)
    }
}

impl<T: Element, const N: usize> RepeatedPlan<T, N> {
    /// Allocates a zeroed buffer for each array of the planned sequence.
    pub fn allocate(self, scheduler: &Scheduler) -> Result<Repeated<T, N>> {
        self.0.into_iter().map(|plan| plan.allocate(scheduler)).collect::<Result<_>>().map(Repeated)
    }
}

/// Fails unless both schedulers have the same context. The `set_scheduler` that `cl_object!`
/// generates calls this first, because an object that holds only empty sequences of arrays has no
/// buffer that would check it.
pub fn check_same_context(current: &Scheduler, next: &Scheduler) -> Result<()> {
    current.check_context_of("the scheduler", next)
}

/// The buffers of a sequence of arrays in a `cl_object!` type, such as a pyramid's levels. Where
/// [`Owned`] has the same method, this calls it on each.
pub struct Repeated<T, const N: usize>(Vec<Owned<T, N>>);

impl<T: Element, const N: usize> Repeated<T, N> {
    /// Borrows the array at `index` for reading. `None` if that is out of range.
    pub fn get(&self, index: usize) -> Option<Handle<'_, T, N>> {
        self.0.get(index).map(Owned::handle)
    }

    /// Borrows the array at `index` for writing. `None` if that is out of range.
    pub fn get_mut(&mut self, index: usize) -> Option<HandleMut<'_, T, N>> {
        self.0.get_mut(index).map(Owned::handle_mut)
    }

    /// A shared view of each array, in index order.
    pub fn all<'a, V: From<Handle<'a, T, N>>>(&'a self) -> Vec<V> {
        self.0.iter().map(|part| part.handle().into()).collect()
    }

    /// An exclusive view of each array, in index order.
    pub fn all_mut<'a, V: From<HandleMut<'a, T, N>>>(&'a mut self) -> Vec<V> {
        self.0.iter_mut().map(|part| part.handle_mut().into()).collect()
    }

    /// Zeroes the elements and the padding.
    pub fn clear(&mut self) -> Result<()> {
        self.0.iter_mut().try_for_each(Owned::clear)
    }

    /// Fails unless `source` has as many arrays as `self`, with the same shapes.
    pub fn check_same_shape(&self, source: &Self) -> Result<()> {
        check_same_shape(&[source.0.len()], &[self.0.len()])?;
        self.0.iter().zip(&source.0).try_for_each(|(into, from)| into.check_same_shape(from))
    }

    /// Replaces the elements of each array with those of the array at the same index in `source`.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        self.0.iter_mut().zip(&source.0).try_for_each(|(into, from)| into.copy_from(from))
    }

    /// The total size of the buffers in bytes, padding included.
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
