//! Arithmetic on indices that keeps their constants apart, so that neighbours stay neighbours.

use super::scopes::Builder;
use super::value::Value;
use crate::compute::bounds::range::Range;
use crate::compute::ir::operation::Binary;
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::expression::{Builtin, Expression, Instruction};

/// The greatest constant in an index that is held as `variable + constant`. An index of at most
/// `SHORT`, less such a constant, still fits 32 bits.
const MAX_CONSTANT: i128 = 1 << 25;

/// The range in which an index may be held as `variable + constant`. Such an index less a small
/// constant still fits an `I64`, so wrapping arithmetic computes the variable exactly.
const FAR_FROM_WRAPPING: Range = Range { low: -(3 << 61), high: 3 << 61 };

impl Builder {
    pub fn add(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Add, a, b)
    }

    pub fn sub(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Sub, a, b)
    }

    pub fn mul(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Mul, a, b)
    }

    pub fn min(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Min, a, b)
    }

    pub fn max(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Max, a, b)
    }

    pub fn less(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Less, a, b)
    }

    pub fn equal(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Equal, a, b)
    }

    /// `a * b + c`, of three indices that are not negative, where the result is known to be at most
    /// `most`.
    pub fn mul_plus(&mut self, [a, b, c]: [Value; 3], most: i128) -> Value {
        let known = Range { low: 0, high: most };
        let product = self.binary_within(Binary::Mul, a, b, known);
        self.binary_within(Binary::Add, product, c, known)
    }

    /// Whether all the conditions hold.
    pub fn all(&mut self, conditions: impl IntoIterator<Item = Value>) -> Value {
        conditions
            .into_iter()
            .fold(Value::truth(true), |all, each| self.binary(Binary::And, all, each))
    }

    /// Whether an index is in `0..extent`, by one comparison of unsigned numbers.
    pub fn is_inside(&mut self, index: Value, extent: Value) -> Value {
        if index.range().low >= 0 {
            return self.less(index, extent);
        }
        let is_short = index.range().join(extent.range()).fits(Scalar::I32);
        let work = if is_short { Scalar::U32 } else { Scalar::U64 };
        self.define_any(Scalar::BOOL, Instruction::Infix(Binary::Less, work), &[index, extent])
    }

    /// Clamps `offset` to `0..=last` even if it is known to be within that. Some drivers run reads
    /// in code that should be skipped, where known ranges do not hold.
    pub fn forced_up_to(&mut self, offset: Value, last: Value) -> Value {
        let result = (Scalar::I64, Range { low: 0, high: last.range().high });
        self.define(result, Instruction::Call(Builtin::Min, Scalar::U64), &[offset, last])
    }

    /// Widens an index so that arithmetic on it is done in 64 bits.
    pub fn lengthened(&mut self, index: Value) -> Value {
        let Some(term) = index.term else { return index };
        let atom = self.atom(index.without_constant());
        let id =
            self.share(Scalar::I64.into(), Expression::new(Instruction::Convert, &[atom]), None);
        let range = term.range.join(Range::of(Scalar::U32));
        Value::computed(Scalar::I64, id, Scalar::I64, range)
            .with_low_bits(term.low_bits)
            .plus(index.constant)
    }

    /// Emits an operation whose result is in `range`, and holds the result as
    /// `variable + constant`, so that indices that differ by constants share one variable. `None`
    /// if it has no such form.
    pub(super) fn keeping_constant_apart(
        &mut self,
        operation: Binary,
        a: Value,
        b: Value,
        range: Range,
    ) -> Option<Value> {
        if a.scalar != Scalar::I64 || !range.is_within(FAR_FROM_WRAPPING) {
            return None;
        }
        let (left, right) = (a.without_constant(), b.without_constant());
        let (left, right, constant) = match (operation, a.as_constant(), b.as_constant()) {
            (Binary::Add, ..) => (left, right, a.constant + b.constant),
            (Binary::Sub, ..) => (left, right, a.constant - b.constant),
            (Binary::Mul, Some(factor), _) => (right, a, factor * b.constant),
            (Binary::Mul, _, Some(factor)) => (left, b, factor * a.constant),
            (Binary::Div | Binary::Rem, _, Some(divisor @ 1..))
                if divisor.count_ones() == 1 && a.range().low >= 0 =>
            {
                return self.split_at_bit(a, divisor.ilog2(), operation == Binary::Div);
            }
            (Binary::Shr, _, Some(bits @ 0..24)) => return self.split_at_bit(a, bits as u32, true),
            (Binary::And, _, Some(mask @ 0..)) if (mask + 1).count_ones() == 1 => {
                return self.split_at_bit(a, mask.count_ones(), false);
            }
            // An `i32` plus a constant needs 64 bits, but not once a border has limited it.
            (Binary::Min | Binary::Max, None, _)
                if left.range().fits(Scalar::I32)
                    && !a.range().fits(Scalar::I32)
                    && b.range().is_within(FAR_FROM_WRAPPING) =>
            {
                (left, b.plus(-a.constant), a.constant)
            }
            _ => return None,
        };
        if constant.abs() > MAX_CONSTANT {
            return None;
        }
        let range = range.shifted(-constant);
        let term = match (operation, left.as_constant(), right.as_constant()) {
            (Binary::Add | Binary::Sub, _, Some(0)) => left,
            (Binary::Add, Some(0), _) => right,
            _ => {
                let own = left.range().binary(operation, right.range(), Scalar::I64);
                self.integer_binary(operation, left, right, own.meet(range).unwrap_or(range))
            }
        };
        Some(term.within(range).plus(constant))
    }

    /// Emits `value >> bits` if `above`, and else the lowest `bits` of `value`, keeping the form
    /// `variable + constant`. `None` if adding the constant could carry across the split.
    fn split_at_bit(&mut self, value: Value, bits: u32, above: bool) -> Option<Value> {
        let (term, mask) = (value.without_constant(), (1 << bits) - 1);
        let is_term_aligned = term.low_bits().zeros() >= bits;
        // Adding the constant carries nothing across the bit if either has only zeros below it.
        if !is_term_aligned && value.constant & mask != 0 {
            return None;
        }
        let (operation, by) = if above { (Binary::Shr, bits.into()) } else { (Binary::And, mask) };
        let by = Value::constant(Scalar::I64, by);
        let range = term.range().binary(operation, by.range(), Scalar::I64);
        Some(match (above, is_term_aligned) {
            (false, true) => Value::constant(Scalar::I64, value.constant & mask),
            (false, false) => self.integer_binary(operation, term, by, range),
            (true, _) => {
                let high = self.integer_binary(operation, term, by, range);
                high.with_low_bits(term.low_bits().shift_right(bits)).plus(value.constant >> bits)
            }
        })
    }
}
