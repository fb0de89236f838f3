//! What is known of an integer's alignment.

/// The lowest `count` bits of an integer, which are known although its other bits are not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::compute) struct LowBits {
    count: u32,
    bits: u32,
}

impl LowBits {
    fn new(count: u32, bits: u32) -> Self {
        let count = count.min(u32::BITS - 1);
        Self { count, bits: bits & ((1 << count) - 1) }
    }

    pub fn of(value: i128) -> Self {
        Self::new(u32::MAX, value as u32)
    }

    /// The low bits that give the remainder of `value` by `power`, a power of two, and no more.
    pub fn modulo(value: usize, power: usize) -> Self {
        Self::new(power.ilog2(), value as u32)
    }

    /// The low bits that say only that `value` is a multiple of the greatest power of two, up to
    /// `most`, that divides it.
    pub fn multiple(value: usize, most: usize) -> Self {
        Self::new((value | most).trailing_zeros(), 0)
    }

    /// How many of the lowest bits are certainly 0.
    pub fn zeros(self) -> u32 {
        self.bits.trailing_zeros().min(self.count)
    }

    /// Whichever of two true descriptions of one integer says more.
    pub fn or_better(self, other: Self) -> Self {
        if self.count < other.count { other } else { self }
    }

    pub fn add(self, other: Self) -> Self {
        Self::new(self.count.min(other.count), self.bits.wrapping_add(other.bits))
    }

    pub fn mul(self, other: Self) -> Self {
        let count = (self.count + other.zeros()).min(other.count + self.zeros());
        Self::new(count, self.bits.wrapping_mul(other.bits))
    }

    /// Divides by two to the power of `by`, rounding down.
    pub fn shift_right(self, by: u32) -> Self {
        Self::new(self.count.saturating_sub(by), self.bits.checked_shr(by).unwrap_or(0))
    }

    /// The low bits that are known of an integer that is described by either `self` or `other`.
    pub fn either(self, other: Self) -> Self {
        let agreed = (self.bits ^ other.bits).trailing_zeros();
        Self::new(self.count.min(other.count).min(agreed), self.bits)
    }
}
