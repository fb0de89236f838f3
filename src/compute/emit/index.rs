//! Arithmetic on indices that keeps their constants apart, so that neighbours stay neighbours.

use super::code::Code;
use super::value::Value;
use crate::compute::bounds::range::Range;
use crate::compute::ir::graph::Binary;
use crate::compute::ir::scalar::Scalar;

impl Code {
    pub(super) fn add(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Add, a, b)
    }

    pub(super) fn sub(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Sub, a, b)
    }

    pub(super) fn mul(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Mul, a, b)
    }

    /// `a * b + c`.
    pub(super) fn mul_plus(&mut self, a: Value, b: Value, c: Value) -> Value {
        let product = self.mul(a, b);
        self.add(product, c)
    }

    pub(super) fn min(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Min, a, b)
    }

    pub(super) fn less(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Less, a, b)
    }

    /// The quotient and the remainder.
    pub(super) fn div_rem(&mut self, a: Value, b: Value) -> (Value, Value) {
        (self.binary(Binary::Div, a, b), self.binary(Binary::Rem, a, b))
    }

    /// Whether all the conditions hold.
    pub(super) fn all(&mut self, conditions: Vec<Value>) -> Value {
        let both = |a, b| self.binary(Binary::And, a, b);
        conditions.into_iter().reduce(both).unwrap_or(Value::constant(Scalar::Bool, 1))
    }

    /// The operation as a variable plus a constant, if it can be had so.
    pub(super) fn keeping_constant_apart(
        &mut self,
        operation: Binary,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        // Nothing can wrap below these sizes, whether with the constants or without.
        let is_modest = |value: Value| {
            value.constant.abs() < 1 << 24
                && value.range().is_within(Range { low: -1 << 36, high: 1 << 36 })
        };
        if a.scalar != Scalar::I64 || !is_modest(a) || !is_modest(b) {
            return None;
        }
        let (left, right) = (a.without_constant(), b.without_constant());
        match (operation, a.as_constant(), b.as_constant()) {
            (Binary::Add, Some(constant), _) => Some(b.plus(constant)),
            (Binary::Add, _, Some(constant)) => Some(a.plus(constant)),
            (Binary::Sub, _, Some(constant)) => Some(a.plus(-constant)),
            (Binary::Add, ..) => {
                Some(self.integer_binary(operation, left, right).plus(a.constant + b.constant))
            }
            (Binary::Sub, ..) => {
                Some(self.integer_binary(operation, left, right).plus(a.constant - b.constant))
            }
            (Binary::Mul, Some(factor), _) => Some(self.scaled(b, factor)),
            (Binary::Mul, _, Some(factor)) => Some(self.scaled(a, factor)),
            (Binary::Div | Binary::Rem, _, Some(divisor @ 1..))
                if divisor.count_ones() == 1 && a.range().low >= 0 =>
            {
                self.split_at_bit(a, divisor.ilog2(), operation == Binary::Div)
            }
            (Binary::Shr, _, Some(bits @ 0..24)) => self.split_at_bit(a, bits as u32, true),
            (Binary::And, _, Some(mask @ 0..)) if (mask + 1).count_ones() == 1 => {
                self.split_at_bit(a, mask.count_ones(), false)
            }
            // An `i32` plus a constant needs 64 bits, but not once a border has limited it.
            (Binary::Min | Binary::Max, None, _)
                if left.range().fits(Scalar::I32) && !a.range().fits(Scalar::I32) =>
            {
                Some(self.integer_binary(operation, left, b.plus(-a.constant)).plus(a.constant))
            }
            _ => None,
        }
    }

    fn scaled(&mut self, value: Value, factor: i128) -> Value {
        match factor {
            0 => Value::index(0),
            1 => value,
            _ => {
                let product = self.integer_binary(
                    Binary::Mul,
                    value.without_constant(),
                    Value::constant(Scalar::I64, factor),
                );
                product.plus(value.constant * factor)
            }
        }
    }

    /// What is above the lowest `bits` bits of a value or else those bits, if its variable has none.
    fn split_at_bit(&mut self, value: Value, bits: u32, above: bool) -> Option<Value> {
        let variable = value.without_constant();
        if bits == 0 {
            return Some(if above { value } else { Value::index(0) });
        }
        if variable.low_bits().zeros() < bits || variable.range().only_value().is_some() {
            return None;
        }
        if !above {
            return Some(Value::constant(Scalar::I64, value.constant & ((1 << bits) - 1)));
        }
        let high = self.integer_binary(Binary::Shr, variable, Value::index(bits as usize));
        Some(high.with_low_bits(variable.low_bits().shift_right(bits)).plus(value.constant >> bits))
    }
}
