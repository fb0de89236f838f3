//! Rust's unary operations and casts in C's.

use super::scopes::Builder;
use super::value::{Value, holder};
use crate::compute::ir::operation::{Binary, Unary};
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::expression::{Atom, Builtin, Instruction};

impl Builder {
    /// Emits a conversion with the meaning of Rust's `as`.
    pub fn cast(&mut self, value: Value, to: Scalar) -> Value {
        self.unary(Unary::Cast, value, to)
    }

    /// Emits a unary operation, with Rust's meaning, whose result is of type `to`.
    pub fn unary(&mut self, operation: Unary, value: Value, to: Scalar) -> Value {
        let (from, range) = (value.scalar, value.range().unary(operation, value.scalar, to));
        let call = |function| Instruction::Call(function, from);
        let instruction = match operation {
            Unary::Cast | Unary::Reinterpret if from == to => return value,
            Unary::Cast | Unary::Reinterpret if !from.is_float() && !to.is_float() => {
                let value = self.summed(value);
                match value.term {
                    None => return Value::from_bits(to, value.constant as u64),
                    Some(term) if range == value.range() && term.held == holder(to, range) => {
                        return Value { scalar: to, ..value };
                    }
                    Some(_) => Instruction::Convert,
                }
            }
            Unary::Cast if !to.is_float() => call(Builtin::ToInteger),
            Unary::Cast => Instruction::Convert,
            Unary::Reinterpret => Instruction::Reinterpret(from),
            Unary::FromHalf => call(Builtin::FromHalf),
            Unary::ToHalf => call(Builtin::ToHalf),
            Unary::Negate => Instruction::Negate,
            Unary::Abs if from.is_float() => call(Builtin::FloatAbs),
            Unary::Abs => {
                let zero = Value::constant(from, 0);
                let (is_negative, negated) = (self.less(value, zero), self.sub(zero, value));
                return self.select(is_negative, negated, value).within(range);
            }
            Unary::CountOnes => call(Builtin::CountOnes),
            Unary::LeadingZeros => call(Builtin::LeadingZeros),
            Unary::Math(function) => call(Builtin::Math(function)),
        };
        self.define((to, range), instruction, &[value])
    }

    /// Packs narrow integers into the `u32` whose bytes in memory are theirs, one after another.
    ///
    /// If all are `c ? a : b` with one `c`, packs each side and selects once, so that numbers that
    /// were loaded together need not be taken apart.
    pub fn concatenate(&mut self, narrow: &[Value]) -> Value {
        if narrow.iter().all(|value| value.as_constant() == Some(0)) {
            return Value::constant(Scalar::U32, 0);
        }
        let choices: Option<Vec<[Value; 3]>> =
            narrow.iter().map(|&value| self.as_select(value)).collect();
        match choices.filter(|choices| choices.iter().all(|each| each[0] == choices[0][0])) {
            Some(choices) => {
                let [if_true, if_false] = [1, 2].map(|side| {
                    let side: Vec<Value> = choices.iter().map(|each| each[side]).collect();
                    self.concatenate(&side)
                });
                self.select(choices[0][0], if_true, if_false)
            }
            None => {
                self.define_any(Scalar::U32, Instruction::Concatenate(narrow[0].scalar), narrow)
            }
        }
    }

    /// If `value` was emitted as `condition ? a : b`, gives `[condition, a, b]`.
    fn as_select(&self, value: Value) -> Option<[Value; 3]> {
        let (expression, _) = self.definitions.get(&value.term?.id)?;
        let operand = |position: usize, scalar| match expression.operands[position] {
            Atom::Id(id) => Value::unknown(scalar, id),
            Atom::Constant(_, bits) => Value::from_bits(scalar, bits),
        };
        (expression.instruction == Instruction::Select)
            .then(|| [operand(0, Scalar::BOOL), operand(1, value.scalar), operand(2, value.scalar)])
    }

    pub fn not(&mut self, condition: Value) -> Value {
        self.binary(Binary::Xor, condition, Value::truth(true))
    }
}
