//! Rust's binary operations in C, whose own are undefined or different at the edges.

use super::code::Code;
use super::value::{LowBits, Value, c_type, holder, literal};
use crate::compute::bounds::range::Range;
use crate::compute::ir::graph::Binary;
use crate::compute::ir::scalar::Scalar;

impl Code {
    /// Both sides have one type.
    pub(super) fn binary(&mut self, operation: Binary, a: Value, b: Value) -> Value {
        if a.scalar.is_float() {
            return self.float_binary(operation, a, b);
        }
        let range = a.range().binary(operation, b.range(), a.scalar);
        if let (None, None, Some(constant)) = (a.variable, b.variable, range.only_value()) {
            return Value::constant(operation.result(a.scalar), constant);
        }
        if a.scalar == Scalar::I16 {
            match (operation, a.as_constant(), b.as_constant()) {
                (Binary::Sub, Some(0), _) | (Binary::Mul, Some(-1), _) => {
                    return self.negated_short(b);
                }
                (Binary::Mul | Binary::Div, _, Some(-1)) => return self.negated_short(a),
                _ => {}
            }
        }
        self.keeping_constant_apart(operation, a, b)
            .unwrap_or_else(|| self.integer_binary(operation, a, b))
    }

    /// NVIDIA's compiler takes the least `short` to 32768 where it sees a negation. It cannot see
    /// that an argument is 0.
    pub(super) fn negated_short(&mut self, value: Value) -> Value {
        let zero = self.known("zero", Scalar::I16, 0);
        self.integer_binary(Binary::Sub, zero, value)
    }

    pub(super) fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        if let Some(condition) = condition.as_constant() {
            return if condition != 0 { if_true } else { if_false };
        }
        let (scalar, range) = (if_true.scalar, if_true.range().join(if_false.range()));
        let [a, b] = [if_true, if_false].map(|side| self.text(side, holder(scalar, range)));
        let condition = self.text(condition, Scalar::Bool);
        self.define(scalar, range, format!("{condition} ? {a} : {b}"))
    }

    pub(super) fn mul_add(&mut self, terms: [Value; 3]) -> Value {
        let scalar = terms[0].scalar;
        let [a, b, c] = terms.map(|term| self.text(term, scalar));
        self.define(scalar, Range::of(scalar), format!("fma({a}, {b}, {c})"))
    }

    fn float_binary(&mut self, operation: Binary, a: Value, b: Value) -> Value {
        let result = operation.result(a.scalar);
        let [a, b] = [a, b].map(|side| self.text(side, side.scalar));
        let expression = match operation {
            Binary::Rem => format!("fmod({a}, {b})"),
            Binary::Min => format!("fmin({a}, {b})"),
            Binary::Max => format!("fmax({a}, {b})"),
            Binary::Math(function) => format!("{function}({a}, {b})"),
            _ => format!("{a} {} {b}", symbol(operation)),
        };
        self.define(result, Range::of(result), expression)
    }

    pub(super) fn integer_binary(&mut self, operation: Binary, a: Value, b: Value) -> Value {
        let (scalar, result) = (a.scalar, operation.result(a.scalar));
        let range = a.range().binary(operation, b.range(), scalar);
        // C computes in `int` at least.
        let exact = match scalar.size() {
            1 | 2 => Scalar::I32,
            _ => holder(scalar, a.range().join(b.range()).join(range)),
        };
        // Only unsigned arithmetic may overflow.
        let wrapping =
            if range == Range::of(result) { Scalar::unsigned(exact.size()) } else { exact };
        let expression = match operation {
            Binary::Add | Binary::Sub | Binary::Mul => self.infix(operation, a, b, wrapping),
            Binary::Div | Binary::Rem => match self.divided_by_multiplying(operation, a, b) {
                Some(value) => return value,
                None => self.guarded_division(operation, a, b, exact),
            },
            Binary::Min => self.call("min", a, b, exact),
            Binary::Max => self.call("max", a, b, exact),
            Binary::Shl | Binary::Shr => self.shift(operation, a, b, exact),
            Binary::SaturatingAdd | Binary::SaturatingSub => self.saturating(operation, a, b),
            _ => self.infix(operation, a, b, exact),
        };
        let low_bits = match operation {
            // The sum of a narrow type wraps below the bits that are kept.
            _ if scalar != Scalar::I64 => LowBits::default(),
            Binary::Add => a.low_bits().add(b.low_bits()),
            Binary::Sub => a.low_bits().add(b.low_bits().mul(LowBits::of(-1))),
            Binary::Mul => a.low_bits().mul(b.low_bits()),
            _ => LowBits::default(),
        };
        self.define(result, range, expression).with_low_bits(low_bits)
    }

    fn infix(&mut self, operation: Binary, a: Value, b: Value, work: Scalar) -> String {
        format!("{} {} {}", self.text(a, work), symbol(operation), self.text(b, work))
    }

    fn call(&mut self, function: &str, a: Value, b: Value, work: Scalar) -> String {
        format!("{function}({}, {})", self.text(a, work), self.text(b, work))
    }

    /// C masks the count to the width that it computes in, and Rust to the type's.
    fn shift(&mut self, operation: Binary, a: Value, count: Value, exact: Scalar) -> String {
        let is_short = count.range().is_within(Range::below(exact.bits() as usize));
        let work = if is_short || a.scalar.size() < 8 { exact } else { a.scalar };
        let work = if operation == Binary::Shl { Scalar::unsigned(work.size()) } else { work };
        let (mask, spare) = (a.scalar.bits() - 1, work.bits().saturating_sub(a.scalar.bits()));
        let is_narrow_and_varies = a.scalar.size() < 4 && count.variable.is_some();
        let (a, count) = (self.text(a, work), self.text(count, Scalar::U32));
        if operation == Binary::Shl && is_narrow_and_varies {
            // LLVM 15 to 18 abort on the plain form where it is half of a narrow rotation.
            return format!("{a} << {spare} << ({count} & {mask}) >> {spare}");
        }
        format!("{a} {} ({count} & {mask})", symbol(operation))
    }

    fn saturating(&mut self, operation: Binary, a: Value, b: Value) -> String {
        let (function, plain) = match operation {
            Binary::SaturatingAdd => ("add_sat", Binary::Add),
            _ => ("sub_sat", Binary::Sub),
        };
        if a.scalar == Scalar::I64 {
            // Oclgrind's functions are wrong for `LONG_MIN`, so `a` is limited to what leaves room.
            let [a, b] = [a, b].map(|side| self.text(side, Scalar::I64));
            let (low, high) = match plain {
                Binary::Add => (format!("- min({b}, 0L)"), format!("- max({b}, 0L)")),
                _ => (format!("+ max({b}, 0L)"), format!("+ min({b}, 0L)")),
            };
            return format!("min(max({a}, LONG_MIN {low}), LONG_MAX {high}) {} {b}", symbol(plain));
        }
        if a.scalar.size() >= 4 {
            return self.call(function, a, b, a.scalar);
        }
        // Compilers do better with this than with their own function.
        let Range { low, high } = Range::of(a.scalar);
        format!("min(max({}, {low}), {high})", self.infix(plain, a, b, Scalar::I32))
    }

    /// Dividing by 0, and the least value by -1, trap on a CPU. They divide by 1 instead.
    fn guarded_division(&mut self, operation: Binary, a: Value, b: Value, exact: Scalar) -> String {
        let is_natural = a.range().low >= 0 && b.range().low >= 0;
        let work = if is_natural { Scalar::unsigned(exact.size()) } else { exact };
        let least = Range::of(work).low;
        let [dividend, mut divisor] = [a, b].map(|side| self.text(side, work));
        let is_zero = format!("{divisor} == 0");
        let overflows = format!("({dividend} == {} && {divisor} == -1)", literal(work, least));
        let dangers = [
            (b.range().contains(0), is_zero.as_str()),
            (a.range().contains(least) && b.range().contains(-1), &overflows),
        ];
        let tests: Vec<_> =
            dangers.iter().filter(|danger| danger.0).map(|danger| danger.1).collect();
        if !tests.is_empty() {
            divisor = format!("({} ? ({})1 : {divisor})", tests.join(" || "), c_type(work));
        }
        let result = format!("{dividend} {} {divisor}", symbol(operation));
        if operation == Binary::Div && b.range().contains(0) {
            format!("{is_zero} ? 0 : {result}")
        } else {
            result
        }
    }

    /// A divisor that the host knows is replaced by a multiplier and a shift (Granlund and
    /// Montgomery's method). A compiler does that itself for a constant.
    fn divided_by_multiplying(&mut self, operation: Binary, a: Value, b: Value) -> Option<Value> {
        let naturals = Range::below(1 << 31);
        let divisor =
            b.range().only_value().filter(|&divisor| divisor > 0 && naturals.contains(divisor))?;
        if !a.range().is_within(naturals) {
            return None;
        }
        let name = self.summed(b).variable?.name;
        let shift = (divisor as u32).next_power_of_two().ilog2();
        let multiplier = (((1 << shift) - divisor) << 32) / divisor + 1;
        // In another branch the variable may have another only value.
        let next = self.divisors.len();
        let which = *self.divisors.entry((name, divisor)).or_insert(next);
        let [multiplier, shift] =
            [("multiplier", multiplier), ("shift", shift.into())].map(|(role, value)| {
                let number = self.known(format_args!("divisor_{which}_{role}"), Scalar::U32, value);
                self.text(number, Scalar::U32)
            });
        let dividend = self.text(a, Scalar::U32);
        let quotient =
            format!("((uint)((ulong){dividend} * {multiplier} >> 32) + {dividend}) >> {shift}");
        let quotient =
            self.define(a.scalar, a.range().binary(Binary::Div, b.range(), a.scalar), quotient);
        if operation == Binary::Div {
            return Some(quotient);
        }
        let [quotient, divisor] = [quotient, b].map(|value| self.text(value, Scalar::U32));
        let range = a.range().binary(Binary::Rem, b.range(), a.scalar);
        Some(self.define(a.scalar, range, format!("{dividend} - {quotient} * {divisor}")))
    }
}

fn symbol(operation: Binary) -> &'static str {
    match operation {
        Binary::Add => "+",
        Binary::Sub => "-",
        Binary::Mul => "*",
        Binary::Div => "/",
        Binary::Rem => "%",
        Binary::And => "&",
        Binary::Or => "|",
        Binary::Xor => "^",
        Binary::Shl => "<<",
        Binary::Shr => ">>",
        Binary::Less => "<",
        Binary::LessOrEqual => "<=",
        Binary::Equal => "==",
        other => unreachable!("{other:?} is no operator of C"),
    }
}
