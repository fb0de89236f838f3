//! The numbers that a kernel gets at each launch.

use crate::compute::ir::scalar::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Number {
    pub origin: Origin,
    /// The type of the origin's value. The kernel may hold it in a narrower one.
    pub scalar: Scalar,
    pub form: Form,
}

/// Where a launch finds a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Origin {
    /// One of the job's `integers`.
    Integer(usize),
    Extent {
        operand: usize,
        axis: usize,
    },
    Stride {
        operand: usize,
        axis: usize,
    },
    /// One of the plan's `sizes`.
    Size(usize),
    /// One of the call's `Argument`s.
    Argument(usize),
    /// Where an operand's first element is in its buffer.
    Offset(usize),
}

/// The form in which the kernel gets a number. The last three let it divide by multiplying
/// (Granlund and Montgomery's method), for a divisor whose magnitude is at most 2³¹.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Form {
    Itself,
    Multiplier,
    Shift,
    Sign,
}

impl Number {
    /// What the kernel gets, given the bits of the origin's value.
    pub fn bits(self, origin: u64) -> u64 {
        let value = self.scalar.integer(origin);
        let divisor = value.unsigned_abs().max(1);
        let shift = || divisor.next_power_of_two().ilog2();
        match self.form {
            Form::Itself => origin,
            Form::Multiplier => ((((1 << shift()) - divisor) << 32) / divisor + 1) as u64,
            Form::Shift => shift().into(),
            Form::Sign => value.signum() as u64,
        }
    }
}
