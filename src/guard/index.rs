//! What a guard can be indexed by.

use std::fmt::Debug;
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::slice::SliceIndex;

/// An index into a mapped array of `T` and rank `N`: `[usize; N]`, and at rank 1 also `usize` and
/// ranges.
#[diagnostic::on_unimplemented(
    message = "a guard of rank {N} cannot be indexed by `{Self}`",
    label = "expected `[usize; {N}]`",
    note = "give one index for each axis, outermost first; rank 1 also takes `usize` and ranges"
)]
pub trait GuardIndex<T, const N: usize>: Clone + Debug + sealed::Sealed {
    /// The result of indexing: one element, or a slice of them for a range.
    type Output: ?Sized;

    #[doc(hidden)]
    type InRow: SliceIndex<[T], Output = Self::Output>;

    /// Splits the index into that of a row, whose last entry is ignored, and the index within that
    /// row.
    #[doc(hidden)]
    fn row_and_column(self) -> ([usize; N], Self::InRow);
}

mod sealed {
    pub trait Sealed {}
}

impl<const N: usize> sealed::Sealed for [usize; N] {}

#[diagnostic::do_not_recommend]
impl<T, const N: usize> GuardIndex<T, N> for [usize; N] {
    type Output = T;
    type InRow = usize;

    #[inline]
    fn row_and_column(self) -> ([usize; N], usize) {
        (self, self[N - 1])
    }
}

macro_rules! like_a_slice {
    ($($index:ty => $output:ty,)*) => {$(
        impl sealed::Sealed for $index {}

        #[diagnostic::do_not_recommend]
        impl<T> GuardIndex<T, 1> for $index {
            type Output = $output;
            type InRow = Self;

            #[inline]
            fn row_and_column(self) -> ([usize; 1], Self) {
                ([0], self)
            }
        }
    )*};
}

like_a_slice! {
    usize => T,
    Range<usize> => [T],
    RangeFrom<usize> => [T],
    RangeFull => [T],
    RangeInclusive<usize> => [T],
    RangeTo<usize> => [T],
    RangeToInclusive<usize> => [T],
}
