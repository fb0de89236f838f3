//! A short list with one number for each axis.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};

pub(crate) const MAX_RANK: usize = 6;

/// A shape, strides or an index whose rank is known only at run time. Outermost first.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Axes {
    /// The entries from `rank` on are always zero, so that the derived `Eq` is right.
    values: [usize; MAX_RANK],
    rank: usize,
}

impl Axes {
    /// Copies one value for each axis. Fails to compile unless `N` is from 1 to `MAX_RANK`.
    pub(crate) fn new<const N: usize>(values: [usize; N]) -> Self {
        const { assert!(N >= 1 && N <= MAX_RANK, "an object's rank is 1 to 6") };
        Self::from_slice(&values)
    }

    #[inline]
    pub(crate) fn from_slice(values: &[usize]) -> Self {
        assert!(values.len() <= MAX_RANK);
        // A copy of fixed length is inlined. One of `values.len()` would call `memcpy` in every
        // map.
        let padded = std::array::from_fn(|axis| values.get(axis).copied().unwrap_or(0));
        Self { values: padded, rank: values.len() }
    }

    pub(crate) fn zeros(rank: usize) -> Self {
        Self { values: [0; MAX_RANK], rank }
    }

    pub(crate) fn push(&mut self, value: usize) {
        self.values[self.rank] = value;
        self.rank += 1;
    }

    pub(crate) fn to_array<const N: usize>(self) -> [usize; N] {
        assert_eq!(self.rank, N, "a handle's type carries its rank");
        std::array::from_fn(|axis| self.values[axis])
    }
}

impl Hash for Axes {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.iter().for_each(|&value| hasher.write_usize(value));
    }
}

impl Deref for Axes {
    type Target = [usize];

    #[inline]
    fn deref(&self) -> &[usize] {
        &self.values[..self.rank]
    }
}

impl DerefMut for Axes {
    #[inline]
    fn deref_mut(&mut self) -> &mut [usize] {
        &mut self.values[..self.rank]
    }
}

impl fmt::Debug for Axes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
