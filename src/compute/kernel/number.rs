//! The numbers that a kernel gets at each launch.

use crate::compute::ir::scalar::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Number {
    pub origin: Origin,
    /// The type that the number has on the host. The kernel may hold it in a narrower one.
    pub scalar: Scalar,
    pub form: Form,
}

/// Where the host gets a scalar that it passes to a kernel at launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Origin {
    /// A plain integer in the user's expression, by its position in `Job::integers`.
    Integer(usize),
    Extent {
        operand: usize,
        axis: usize,
    },
    Stride {
        operand: usize,
        axis: usize,
    },
    /// A count that the planner chose, such as of tiles, by its position in the plan's `sizes`.
    Size(usize),
    /// A plain value in the user's expression that may change from call to call without a new plan,
    /// such as a float, by its position among the `Argument`s.
    Argument(usize),
    /// The byte offset, in its buffer, of the first element of the tensor of this number.
    Offset(usize),
}

/// The form in which a kernel gets a scalar argument. `Multiplier`, `Shift` and `Sign` let it
/// divide by multiplying (Granlund and Montgomery's method), for a divisor of magnitude at most
/// 2³¹.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Form {
    Itself,
    Multiplier,
    Shift,
    Sign,
}

impl Number {
    /// The bits to pass to the kernel, given the number's bits on the host: the number itself, or a
    /// constant for dividing by it.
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
