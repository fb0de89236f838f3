//! Rust's binary operations in C's, which are undefined or different at the edges.

use super::scopes::Builder;
use super::value::{Value, holder};
use crate::compute::bounds::low_bits::LowBits;
use crate::compute::bounds::range::Range;
use crate::compute::ir::operation::Binary;
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::expression::{Builtin, Instruction};

impl Builder {
    /// Emits a binary operation, with Rust's meaning, on two values of one type.
    pub fn binary(&mut self, operation: Binary, a: Value, b: Value) -> Value {
        self.binary_within(operation, a, b, Range::of(operation.result(a.scalar)))
    }

    /// Emits a binary operation whose result is in `known`, which may let it be done in 32 bits.
    /// Unless `known` is the type's whole range, the caller must also know that the operation does
    /// not wrap.
    pub fn binary_within(&mut self, operation: Binary, a: Value, b: Value, known: Range) -> Value {
        if a.scalar.is_float() {
            return self.float_binary(operation, a, b);
        }
        let range = a.range().binary(operation, b.range(), a.scalar);
        // With no value in both ranges, this code never runs.
        let range = range.meet(known).unwrap_or(range);
        if let Some(constant) = range.only_value() {
            return Value::constant(operation.result(a.scalar), constant);
        }
        unchanged_side(operation, a, b)
            .map(|side| side.within(range))
            .or_else(|| self.keeping_constant_apart(operation, a, b, range))
            .unwrap_or_else(|| self.integer_binary(operation, a, b, range))
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        if let Some(condition) = condition.as_constant() {
            return if condition != 0 { if_true } else { if_false };
        }
        let result = (if_true.scalar, if_true.range().join(if_false.range()));
        let chosen = self.define(result, Instruction::Select, &[condition, if_true, if_false]);
        chosen.with_low_bits(if_true.low_bits().either(if_false.low_bits()))
    }

    /// `a * b + c` of floats, rounded once.
    pub fn fused_multiply_add(&mut self, terms: [Value; 3]) -> Value {
        self.call(Builtin::FusedMultiplyAdd, &terms)
    }

    /// `a * b + c`, in whichever way is quickest on the device.
    pub fn multiply_add(&mut self, a: Value, b: Value, c: Value) -> Value {
        if a.scalar.is_float() {
            return self.call(Builtin::MultiplyAdd, &[a, b, c]);
        }
        let product = self.mul(a, b);
        self.add(product, c)
    }

    /// Emits a call of a built-in function whose result has the type of its operands.
    pub(super) fn call(&mut self, function: Builtin, operands: &[Value]) -> Value {
        let scalar = operands[0].scalar;
        self.define_any(scalar, Instruction::Call(function, scalar), operands)
    }

    /// Emits the addition for a value that is held as `variable + constant`, so that it becomes a
    /// single operand. Any other value is returned as it is.
    pub(super) fn summed(&mut self, value: Value) -> Value {
        if value.term.is_none() || value.constant == 0 {
            return value;
        }
        let constant = Value::constant(value.scalar, value.constant);
        self.integer_binary(Binary::Add, value.without_constant(), constant, value.range())
    }

    fn float_binary(&mut self, operation: Binary, a: Value, b: Value) -> Value {
        let function = match operation {
            Binary::Rem => Builtin::FloatRemainder,
            Binary::Min => Builtin::Min,
            Binary::Max => Builtin::Max,
            Binary::Math(function) => Builtin::Math(function),
            _ => {
                let instruction = Instruction::Infix(operation, a.scalar);
                return self.define_any(operation.result(a.scalar), instruction, &[a, b]);
            }
        };
        self.call(function, &[a, b])
    }

    /// Emits an integer operation whose result is in `range`. Unlike `binary_within`, never holds
    /// the result as `variable + constant`.
    pub(super) fn integer_binary(
        &mut self,
        operation: Binary,
        a: Value,
        b: Value,
        range: Range,
    ) -> Value {
        let (scalar, result) = (a.scalar, operation.result(a.scalar));
        // C computes in `int` at least.
        let exact = match scalar {
            Scalar::BOOL => scalar,
            _ if scalar.size() < 4 => Scalar::I32,
            _ => holder(scalar, a.range().join(b.range()).join(range)),
        };
        let instruction = match operation {
            Binary::Add | Binary::Sub | Binary::Mul => {
                // A result's low bits depend only on the operands' low bits, and only unsigned
                // arithmetic may overflow.
                let held = if scalar.size() < 4 { Scalar::I32 } else { holder(scalar, range) };
                let unwrapped = a.range().before_wrapping(operation, b.range(), scalar);
                let is_exact =
                    held == exact && (unwrapped.fits(held) || range != Range::of(result));
                Instruction::Infix(
                    operation,
                    if is_exact { held } else { Scalar::unsigned(held.size()) },
                )
            }
            Binary::Div | Binary::Rem => return self.divide(operation, [a, b], exact, range),
            Binary::Min => Instruction::Call(Builtin::Min, exact),
            Binary::Max => Instruction::Call(Builtin::Max, exact),
            Binary::Shl | Binary::Shr => return self.shift(operation, [a, b], exact, range),
            Binary::SaturatingAdd | Binary::SaturatingSub => {
                return self.saturating(operation, a, b).within(range);
            }
            _ => Instruction::Infix(operation, exact),
        };
        let low_bits = match operation {
            // The sum of a narrow type wraps below the bits that are kept.
            _ if scalar != Scalar::I64 => LowBits::default(),
            Binary::Add => a.low_bits().add(b.low_bits()),
            Binary::Sub => a.low_bits().add(b.low_bits().mul(LowBits::of(-1))),
            Binary::Mul => a.low_bits().mul(b.low_bits()),
            Binary::Min | Binary::Max => a.low_bits().either(b.low_bits()),
            _ => LowBits::default(),
        };
        self.define((result, range), instruction, &[a, b]).with_low_bits(low_bits)
    }

    /// Emits a shift, with its count masked to the width of the type as in Rust. C would mask it to
    /// the width that it computes in.
    fn shift(&mut self, way: Binary, [a, count]: [Value; 2], exact: Scalar, range: Range) -> Value {
        let mask = Value::constant(a.scalar, (a.scalar.bits() - 1).into());
        let count = self.binary(Binary::And, count, mask);
        let is_short = count.range().is_within(Range::below(exact.bits() as usize));
        let work = if is_short { exact } else { a.scalar };
        let work = if way == Binary::Shl { Scalar::unsigned(work.size()) } else { work };
        self.define((a.scalar, range), Instruction::Infix(way, work), &[a, count])
    }

    fn saturating(&mut self, operation: Binary, a: Value, b: Value) -> Value {
        let (function, plain) = match operation {
            Binary::SaturatingAdd => (Builtin::SaturatingAdd, Binary::Add),
            _ => (Builtin::SaturatingSub, Binary::Sub),
        };
        // A CPU, whose work-groups have one work-item, has one instruction for a whole vector.
        if a.scalar.size() >= 4 || self.kernel.group == 1 {
            return self.call(function, &[a, b]);
        }
        // A GPU's compiler does better with a clamped `int` than with its own function.
        let ([wide_a, wide_b], Range { low, high }) =
            ([a, b].map(|side| self.cast(side, Scalar::I32)), Range::of(a.scalar));
        let exact = self.binary(plain, wide_a, wide_b);
        let raised = self.max(exact, Value::constant(Scalar::I32, low));
        let clamped = self.min(raised, Value::constant(Scalar::I32, high));
        self.cast(clamped, a.scalar)
    }
}

/// The operand that an integer operation returns unchanged, as `x + 0` does `x`, if ranges show
/// one.
fn unchanged_side(operation: Binary, a: Value, b: Value) -> Option<Value> {
    let is_identity =
        |side: Value, other: Value, is_right: bool| match (operation, side.as_constant()) {
            (Binary::Add | Binary::Or | Binary::Xor, Some(0)) | (Binary::Mul, Some(1)) => true,
            (Binary::Sub | Binary::Shl | Binary::Shr, Some(0)) | (Binary::Div, Some(1)) => is_right,
            (Binary::And, Some(mask @ 0..)) => {
                (mask + 1).count_ones() == 1
                    && other.range().is_within(Range { low: 0, high: mask })
            }
            (Binary::Rem, Some(divisor @ 1..)) => {
                is_right && other.range().is_within(Range { low: 0, high: divisor - 1 })
            }
            (Binary::Min, _) => other.range().high <= side.range().low,
            (Binary::Max, _) => other.range().low >= side.range().high,
            _ => false,
        };
    is_identity(b, a, true).then_some(a).or(is_identity(a, b, false).then_some(b))
}
