//! The counts in a schedule, which a kernel gets at its launch and not in its source.

use crate::compute::bounds::facts::{SHORT, range_of_size};
use crate::compute::bounds::low_bits::LowBits;
use crate::compute::bounds::range::Range;

/// A count that a kernel gets as an argument: its position in the plan's `Sizes`, with the range
/// and alignment that the kernel may assume.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Size {
    pub position: u32,
    pub low_bits: LowBits,
    is_positive: bool,
    most: u64,
}

impl Size {
    pub fn range(self) -> Range {
        Range { low: self.is_positive.into(), high: self.most.into() }
    }
}

#[derive(Clone, Debug, Default)]
pub(in crate::compute) struct Sizes {
    values: Vec<usize>,
    /// Whether the kernel is to serve calls of every size, and so may not assume that a count fits
    /// 32 bits.
    is_general: bool,
}

impl Sizes {
    pub(super) fn new(is_general: bool) -> Self {
        Self { values: Vec::new(), is_general }
    }

    pub fn get(&self, position: usize) -> usize {
        self.values[position]
    }

    /// Adds a size that may be 0. The kernel may rely on its remainder by `modulus`, a power of
    /// two.
    pub(super) fn offset(&mut self, value: usize, modulus: usize) -> Size {
        let most = range_of_size(!self.is_general && value as i128 <= SHORT).high as u64;
        self.values.push(value);
        let (position, low_bits) = (self.values.len() as u32 - 1, LowBits::modulo(value, modulus));
        Size { position, low_bits, is_positive: false, most }
    }

    /// Adds a size that is not 0.
    pub(super) fn count(&mut self, value: usize) -> Size {
        assert!(value > 0, "a count is positive");
        Size { is_positive: true, ..self.offset(value, 1) }
    }

    /// Adds a size in `1..=most`. The kernel may rely on `most`, so it must not vary between calls.
    pub(super) fn limited(&mut self, value: usize, most: usize) -> Size {
        assert!(value <= most, "a size is within its limit");
        Size { most: most as u64, ..self.count(value) }
    }

    /// Like [`limited`](Self::limited), for a multiple of `factor`, which is a power of two.
    pub(super) fn multiple(&mut self, value: usize, factor: usize, most: usize) -> Size {
        Size { low_bits: LowBits::modulo(value, factor), ..self.limited(value, most) }
    }
}
