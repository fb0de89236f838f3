//! Rust's unary operations and casts in C.

use super::code::Code;
use super::value::{Value, c_type, holder};
use crate::compute::ir::graph::Unary;
use crate::compute::ir::scalar::Scalar;

/// Every device has these, though not every one has arithmetic on `half`.
pub(super) const HALF_FUNCTIONS: &str = "\
static inline __attribute__((always_inline)) float from_half(ushort bits) {
    return vload_half(0, (const half *)&bits);
}

static inline __attribute__((always_inline)) ushort to_half(float value) {
    ushort bits;
    vstore_half_rte(value, 0, (half *)&bits);
    return bits;
}

";

impl Code {
    /// The result is of type `to`.
    pub(super) fn unary(&mut self, operation: Unary, value: Value, to: Scalar) -> Value {
        let (from, range) = (value.scalar, value.range().unary(operation, value.scalar, to));
        let is_conversion = matches!(operation, Unary::Cast | Unary::Reinterpret);
        if is_conversion && from == to {
            return value;
        }
        if is_conversion && !from.is_float() && !to.is_float() {
            let value = self.summed(value);
            return match value.variable {
                None => Value::constant(to, to.integer(value.constant as u64)),
                Some(variable) if range == value.range() && variable.held == holder(to, range) => {
                    Value { scalar: to, ..value }
                }
                Some(_) => {
                    let converted = self.text(value, holder(to, range));
                    self.define(to, range, converted)
                }
            };
        }

        let (x, target) = (self.text(value, from), c_type(to));
        let expression = match operation {
            // Not every driver takes NaN to 0.
            Unary::Cast if !to.is_float() => format!("{x} == {x} ? convert_{target}_sat({x}) : 0"),
            Unary::Cast => format!("({target}){}", self.text(value, holder(from, value.range()))),
            Unary::Reinterpret => format!("as_{target}({x})"),
            Unary::FromHalf => format!("from_half({x})"),
            Unary::ToHalf => format!("to_half({x})"),
            Unary::Negate => format!("-{x}"),
            Unary::Abs if from.is_float() => format!("fabs({x})"),
            Unary::Abs if !from.is_signed_integer() => return value,
            Unary::Abs if from == Scalar::I16 => {
                let negated = self.negated_short(value);
                format!("{x} < 0 ? {} : {x}", self.text(negated, from))
            }
            Unary::Abs => {
                let exact = holder(from, value.range().join(range));
                let wrapping = Scalar::unsigned(exact.size().max(4));
                let (signed, unsigned) = (self.text(value, exact), self.text(value, wrapping));
                format!("{signed} < 0 ? 0 - {unsigned} : {unsigned}")
            }
            Unary::CountOnes => format!("popcount({x})"),
            Unary::LeadingZeros => format!("clz({x})"),
            Unary::Math(function) => format!("{function}({x})"),
        };
        self.define(to, range, expression)
    }
}
