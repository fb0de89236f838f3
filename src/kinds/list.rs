//! The list that kernels add to.
//!
//! `count` holds how many items were offered. To offer `n`, a work-item does this:
//!
//! 1. `first = atomic_add(count, n)`.
//! 2. If `first >= COUNT_LIMIT`, `atomic_min(count, COUNT_LIMIT)`.
//! 3. It stores its item `k` if `first + k` is less than the extent of `slots`.
//!
//! Step 2 keeps the count from wrapping, which would hand out the first slots again. Whoever reads
//! the count clamps it, as an unsafe kernel may have left anything there.

use cltensor_macros::cl_object;

use crate::element::Element;
use crate::error::Result;
use crate::kinds::SubTensor;
use crate::memory::ViewMut;
use crate::object::Handle;

/// The value at which a list's count saturates. The 2²⁸ values above it are headroom for work-items
/// that add to the count at the same time, before any has clamped it.
pub(crate) const COUNT_LIMIT: u32 = 0xF000_0000;

cl_object! {
    /// Items that kernels add, up to a capacity of at most `i32::MAX`, in no promised order.
    ///
    /// A kernel adds one with `PUSH(list, value)`, and [`append`](crate::compute::append) does
    /// likewise. A new or cleared list is empty. The methods that read it wait for the work that
    /// writes it.
    ///
    /// ```
    /// let mut corners = cltensor::List::<[u32; 2]>::new(500)?;
    /// // Kernels add to it here.
    /// for [y, x] in corners.to_vec()? {
    ///     println!("a corner at {x}, {y}");
    /// }
    /// assert_eq!(corners.dropped()?, 0);
    /// corners.clear()?;
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub struct List<T: Element>(
        /// The most items that the list can hold.
        pub capacity: usize,
    ) {
        parts: {
            pub(self) slots: { element: T, size: capacity },
            pub(self) count: { element: u32, size: 1 },
        },
        require: capacity <= i32::MAX as usize,
    }
}

impl<T: Element> List<T> {
    /// The number of items in the list.
    pub fn len(&self) -> Result<usize> {
        Ok(self.offered()?.min(self.slots().num_elements()))
    }

    /// Whether the list has no items.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.len()? == 0)
    }

    /// The number of items that were discarded because the list was full. It stops growing once
    /// kernels have tried to add 15 × 2²⁸ items.
    pub fn dropped(&self) -> Result<usize> {
        Ok(self.offered()?.saturating_sub(self.slots().num_elements()))
    }

    /// A view of the list's items, to map or to give to a kernel.
    pub fn items(&self) -> Result<SubTensor<'_, T, 1>> {
        self.slots().sub_tensor([0], [self.len()?])
    }

    /// A copy of the list's items.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.items()?.to_vec()
    }

    fn offered(&self) -> Result<usize> {
        Ok(self.count().map_read::<u32>()?[0].min(COUNT_LIMIT) as usize)
    }

    /// Borrows the array of items and the counter, for reading.
    pub(crate) fn handles(&self) -> (Handle<'_, T, 1>, Handle<'_, u32, 1>) {
        (self.slots.handle(), self.count.handle())
    }

    /// Borrows the array of items and the counter, for writing.
    pub(crate) fn views_mut(&mut self) -> (ViewMut<'_>, ViewMut<'_>) {
        (self.slots.handle_mut().view, self.count.handle_mut().view)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_use_clamps_the_count() -> Result<()> {
        let mut list = List::<u8>::new(3)?;
        list.slots_mut().copy_from_slice(&[7, 8, 9])?;
        for (count, len, dropped) in
            [(0, 0, 0), (2, 2, 0), (3, 3, 0), (10, 3, 7), (u32::MAX, 3, COUNT_LIMIT as usize - 3)]
        {
            list.count_mut().fill(count)?;
            assert_eq!((list.len()?, list.dropped()?, list.is_empty()?), (len, dropped, len == 0));
            assert_eq!(list.to_vec()?, [7, 8, 9][..len]);
        }
        list.clear()?;
        assert_eq!((list.len()?, list.dropped()?), (0, 0));
        assert!(List::<u8>::new(0)?.to_vec()?.is_empty());
        assert!(List::<u8>::new(1 << 31).is_err());
        Ok(())
    }
}
