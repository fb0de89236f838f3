//! Dividing integers, which never traps and seldom needs the hardware's slow instruction.

use super::scopes::Builder;
use super::value::{Value, holder};
use crate::compute::bounds::range::Range;
use crate::compute::ir::operation::{Binary, Unary};
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::expression::{Builtin, Instruction};
use crate::compute::kernel::number::{Form, Number, Origin};

/// The dividends and divisors for which a division can be replaced exactly by a multiplication by a
/// 32-bit number and a shift.
const MULTIPLIABLE: Range = Range { low: -(1 << 31), high: 1 << 31 };

impl Builder {
    /// The quotient and the remainder.
    pub fn div_rem(&mut self, a: Value, b: Value) -> (Value, Value) {
        (self.binary(Binary::Div, a, b), self.binary(Binary::Rem, a, b))
    }

    /// Emits `a % b` for a positive `b`. The code divides only if `|a| >= b`, which should be rare.
    pub fn rare_remainder(&mut self, a: Value, b: Value) -> Value {
        let (range, work) = (
            a.range().binary(Binary::Rem, b.range(), a.scalar),
            holder(a.scalar, a.range().join(b.range())),
        );
        self.define((a.scalar, range), Instruction::Call(Builtin::RareRemainder, work), &[a, b])
    }

    /// Emits an integer `Div` or `Rem` that never traps, and whose result is in `range`. The type
    /// `exact` is wide enough for both operands and the result.
    pub(super) fn divide(
        &mut self,
        operation: Binary,
        [a, b]: [Value; 2],
        exact: Scalar,
        range: Range,
    ) -> Value {
        if let Some(result) = self.divide_by_multiplying(operation, a, b) {
            return result.within(range);
        }
        let is_natural = a.range().low >= 0 && b.range().low >= 0;
        let work = if is_natural { Scalar::unsigned(exact.size()) } else { exact };
        // Dividing by 0, and the least value by -1, trap on a CPU. They divide by 1 instead.
        let constant = |value| Value::constant(a.scalar, value);
        let is_zero = self.is_exactly(b, 0);
        let overflow = [self.is_exactly(a, Range::of(work).low), self.is_exactly(b, -1)];
        let overflows = self.all(overflow);
        let traps = self.binary(Binary::Or, is_zero, overflows);
        let divisor = self.select(traps, constant(1), b);
        if operation == Binary::Rem {
            return self.define(
                (a.scalar, range),
                Instruction::Infix(operation, work),
                &[a, divisor],
            );
        }
        let by_one = if is_zero.as_constant() == Some(0) { range } else { range.join(a.range()) };
        let quotient =
            self.define((a.scalar, by_one), Instruction::Infix(operation, work), &[a, divisor]);
        self.select(is_zero, constant(0), quotient).within(range)
    }

    fn is_exactly(&mut self, value: Value, constant: i128) -> Value {
        match value.range().contains(constant) {
            true => self.binary(Binary::Equal, value, Value::constant(value.scalar, constant)),
            false => Value::truth(false),
        }
    }

    /// Emits a division by a number that the host knows as a multiplication and a shift, or returns
    /// `None` if it cannot. A constant divisor is left to the compiler, which does this itself.
    fn divide_by_multiplying(&mut self, operation: Binary, a: Value, b: Value) -> Option<Value> {
        let term = b.term.filter(|_| b.constant == 0)?;
        let &(_, number) = self.kernel.numbers.iter().find(|number| number.0 == term.id)?;
        // The host works out the other forms from the number's own value, which a cast may change.
        let is_uncast = number.scalar == b.scalar && number.form == Form::Itself;
        // The other forms are worked out once for a job, and an argument changes from call to call.
        let is_of_job = !matches!(number.origin, Origin::Argument(_) | Origin::Offset(_));
        if !is_uncast || !is_of_job || !a.range().join(b.range()).is_within(MULTIPLIABLE) {
            return None;
        }
        let mut form = |name, form, scalar, low, high| {
            self.number_in_form(name, Number { form, ..number }, (scalar, Range { low, high }))
        };
        let multiplier = form("multiplier", Form::Multiplier, Scalar::U32, 0, u32::MAX.into());
        let shift = form("shift", Form::Shift, Scalar::U32, 0, 31);
        let sign = form("sign", Form::Sign, Scalar::I64, -1, 1);

        let [dividend, divisor] = [a, b].map(|side| self.cast(side, Scalar::I64));
        let magnitude = self.unary(Unary::Abs, dividend, Scalar::I64);
        let product = self.define_any(
            Scalar::U64,
            Instruction::Infix(Binary::Mul, Scalar::U64),
            &[magnitude, multiplier],
        );
        let high = self.define_any(
            Scalar::U32,
            Instruction::Infix(Binary::Shr, Scalar::U64),
            &[product, Value::index(32)],
        );
        let sum = self.define_any(
            Scalar::U32,
            Instruction::Infix(Binary::Add, Scalar::U32),
            &[high, magnitude],
        );
        let result = (Scalar::I64, Range { low: 0, high: magnitude.range().high });
        let mut quotient =
            self.define(result, Instruction::Infix(Binary::Shr, Scalar::U32), &[sum, shift]);
        quotient = self.named("quotient", quotient);

        if dividend.range().low < 0 {
            let (is_negative, negated) =
                (self.less(dividend, Value::index(0)), self.sub(Value::index(0), quotient));
            quotient = self.select(is_negative, negated, quotient);
        }
        if divisor.range().low < 1 {
            quotient = self.mul(quotient, sign);
        }
        if operation == Binary::Div {
            return Some(self.cast(quotient, a.scalar));
        }
        let up_to_dividend = dividend.range().join(Range::exactly(0));
        let whole = self.binary_within(Binary::Mul, quotient, divisor, up_to_dividend);
        let remainder = self.binary_within(Binary::Sub, dividend, whole, up_to_dividend);
        let is_zero = self.is_exactly(divisor, 0);
        let remainder = self.select(is_zero, Value::index(0), remainder);
        Some(self.cast(remainder, a.scalar))
    }
}
