//! Expressions in C.

use super::functions::Helper;
use super::printer::Printer;
use crate::compute::ir::operation::Binary;
use crate::compute::ir::scalar::{Scalar, bits_below};
use crate::compute::kernel::expression::{Atom, Builtin, Expression, Instruction, Type, WorkItem};

impl Printer<'_> {
    /// The C of an expression whose value is to be declared as `result`.
    pub(super) fn expression(&mut self, expression: &Expression, result: Type) -> String {
        let (operands, of) = (&expression.operands[..], |scalar| Type { scalar, ..result });
        match expression.instruction {
            Instruction::Convert => self.operand(operands[0], result),
            Instruction::Reinterpret(from) => {
                format!("as_{}({})", self.c_type(result), self.operand(operands[0], of(from)))
            }
            Instruction::Negate => format!("-{}", self.operand(operands[0], result)),
            Instruction::Infix(operator, work) => {
                let text = self.infix(operator, operands, of(work), result.scalar);
                let is_comparison = operator.result(work) != work;
                self.as_result(text, if is_comparison { mask_of(work) } else { work }, result)
            }
            Instruction::Call(function, work) => self.call(function, operands, of(work), result),
            Instruction::Select => {
                let [a, b] = [operands[1], operands[2]].map(|side| self.operand(side, result));
                let condition = self.kernel.type_of(operands[0]);
                let test = self.operand(operands[0], condition);
                match condition.lanes {
                    1 => format!("{test} ? {a} : {b}"),
                    _ => format!(
                        "select({b}, {a}, {})",
                        self.converted(test, condition, of(mask_of(result.scalar)))
                    ),
                }
            }
            Instruction::Vector => {
                let lanes: Vec<_> =
                    operands.iter().map(|&lane| self.lane(lane, result.scalar)).collect();
                format!("({})({})", self.c_type(result), lanes.join(", "))
            }
            Instruction::Lane(lane) => {
                format!("{}.s{lane:x}", self.operand(operands[0], self.kernel.type_of(operands[0])))
            }
            Instruction::Concatenate(narrow) => {
                let (unsigned, size) = (Scalar::unsigned(narrow.size()), narrow.size());
                let shifted = operands.iter().enumerate().map(|(position, &each)| {
                    let below = bits_below(position * size, size, result.size());
                    format!("(uint){} << {below}", self.operand(each, unsigned.into()))
                });
                shifted.collect::<Vec<_>>().join(" | ")
            }
            Instruction::Extract(offset) => {
                let word = self.kernel.type_of(operands[0]);
                let below = bits_below(offset, result.size(), word.size());
                format!("{} >> {below}", self.operand(operands[0], word))
            }
            Instruction::WorkItem(WorkItem::Global) => "get_global_id(0)".into(),
            // OpenCL adds the global offset to a work-item's number, but not to its group's.
            Instruction::WorkItem(WorkItem::Group) if self.kernel.may_run_in_slices => {
                format!("get_group_id(0) + get_global_offset(0) / {}", self.kernel.group)
            }
            Instruction::WorkItem(WorkItem::Group) => "get_group_id(0)".into(),
            Instruction::WorkItem(WorkItem::Local) => "get_local_id(0)".into(),
            Instruction::Load(access)
                if self.kernel.has_volatile_reads && self.kernel.writes(access.memory) =>
            {
                self.memory(access, result, "const volatile ")
            }
            Instruction::Load(access) => self.memory(access, result, "const "),
        }
    }

    /// Converts the text of a vector of `own` to `result`. A scalar is left as it is, since C
    /// converts a scalar to its declared type, but never a vector.
    fn as_result(&mut self, text: String, own: Scalar, result: Type) -> String {
        if result.lanes == 1 {
            text
        } else {
            self.converted(text, Type { scalar: own, ..result }, result)
        }
    }

    fn infix(&mut self, operator: Binary, sides: &[Atom], work: Type, result: Scalar) -> String {
        let [mut a, mut b] = [sides[0], sides[1]].map(|side| self.operand(side, work));
        let constant = |side: Atom| match side {
            Atom::Constant(scalar, bits) => Some(scalar.integer(bits)),
            Atom::Id(_) => None,
        };
        // NVIDIA's compiler takes the least `short` to 32768 where it sees a negation. It cannot
        // see that an argument is 0.
        if result == Scalar::I16 {
            let mut hide =
                |side: &mut String| *side = format!("({side} + ({})zero)", self.c_type(work));
            match (operator, constant(sides[0]), constant(sides[1])) {
                (Binary::Sub, Some(0), _) | (Binary::Mul, Some(-1), _) => hide(&mut a),
                (Binary::Mul | Binary::Div, _, Some(-1)) => hide(&mut b),
                _ => {}
            }
        }
        // LLVM 15 to 18 abort on a plain shift where it is half of a narrow rotation.
        if operator == Binary::Shl && result.size() < 4 && constant(sides[1]).is_none() {
            let spare = work.scalar.bits() - result.bits();
            return format!("{a} << {spare} << {b} >> {spare}");
        }
        format!("{a} {} {b}", symbol(operator))
    }

    fn call(&mut self, function: Builtin, operands: &[Atom], work: Type, result: Type) -> String {
        let arguments: Vec<String> =
            operands.iter().map(|&each| self.operand(each, work)).collect();
        let is_float = work.scalar.is_float();
        let name = match function {
            Builtin::Math(function) => function.c_name(),
            Builtin::Min if is_float => "fmin",
            Builtin::Max if is_float => "fmax",
            Builtin::Min => "min",
            Builtin::Max => "max",
            Builtin::RareRemainder => {
                let (a, b) = (&arguments[0], &arguments[1]);
                return format!("{a} < {b} && {a} > -{b} ? {a} : {a} % {b}");
            }
            Builtin::FloatRemainder => "fmod",
            Builtin::FloatAbs => "fabs",
            Builtin::FusedMultiplyAdd => "fma",
            // Oclgrind's functions are wrong for `LONG_MIN`, so `a` is limited to what leaves room.
            Builtin::SaturatingAdd | Builtin::SaturatingSub if work.scalar == Scalar::I64 => {
                let (a, b) = (&arguments[0], &arguments[1]);
                let (low, high, symbol) = match function {
                    Builtin::SaturatingAdd => ("- min", "- max", '+'),
                    _ => ("+ max", "+ min", '-'),
                };
                return format!(
                    "min(max({a}, LONG_MIN {low}({b}, 0L)), LONG_MAX {high}({b}, 0L)) {symbol} {b}"
                );
            }
            Builtin::SaturatingAdd => "add_sat",
            Builtin::SaturatingSub => "sub_sat",
            Builtin::CountOnes => "popcount",
            Builtin::LeadingZeros => "clz",
            // Not every driver takes NaN to 0.
            Builtin::ToInteger => {
                let (x, from, to) = (&arguments[0], self.c_type(work), self.c_type(result));
                return match result.lanes {
                    1 => format!("{x} == {x} ? convert_{to}_sat({x}) : 0"),
                    _ => format!("convert_{to}_sat(select(({from})(0), {x}, {x} == {x}))"),
                };
            }
            // PoCL 3.1 converts one half in software, and a vector of them in one instruction.
            Builtin::FromHalf if work.lanes == 1 && self.has_cpu_vectors => {
                let repeated = format!("(ushort8)({})", arguments[0]);
                return self.call_helper(Helper::FromHalf(8), &[repeated]) + ".s0";
            }
            Builtin::FromHalf => return self.call_helper(Helper::FromHalf(work.lanes), &arguments),
            Builtin::ToHalf => return self.call_helper(Helper::ToHalf(work.lanes), &arguments),
            Builtin::MultiplyAdd => {
                let helper = Helper::MultiplyAdd(self.c_type(work));
                return self.call_helper(helper, &arguments);
            }
        };
        self.as_result(format!("{name}({})", arguments.join(", ")), work.scalar, result)
    }

    fn call_helper(&mut self, helper: Helper, arguments: &[String]) -> String {
        let call = format!("{}({})", helper.name(), arguments.join(", "));
        self.helpers.insert(helper);
        call
    }
}

/// The element type of the mask that comparing vectors of `scalar` gives, and that `select` takes.
fn mask_of(scalar: Scalar) -> Scalar {
    match scalar {
        _ if scalar == Scalar::BOOL || scalar.size() == 4 => Scalar::BOOL,
        _ => Scalar::signed(scalar.size()),
    }
}

fn symbol(operator: Binary) -> &'static str {
    match operator {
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

/// The name for a C variable that holds an instruction's result, if it was given no other.
pub(super) fn usual_name(instruction: Instruction) -> &'static str {
    match instruction {
        Instruction::Infix(operator, _) => match operator {
            Binary::Add => "sum",
            Binary::Sub => "difference",
            Binary::Mul => "product",
            Binary::Div => "quotient",
            Binary::Rem => "remainder",
            Binary::Shl | Binary::Shr => "shifted",
            Binary::Less | Binary::LessOrEqual | Binary::Equal => "test",
            _ => "bits",
        },
        Instruction::Call(Builtin::Math(function), _) => function.c_name(),
        Instruction::Call(Builtin::Min, _) => "least",
        Instruction::Call(Builtin::Max, _) => "greatest",
        Instruction::Call(Builtin::MultiplyAdd | Builtin::FusedMultiplyAdd, _) => "sum",
        Instruction::Call(..) | Instruction::Negate => "result",
        Instruction::Convert | Instruction::Reinterpret(_) => "cast",
        Instruction::Select => "chosen",
        Instruction::Vector | Instruction::Concatenate(_) => "packed",
        Instruction::Lane(_) | Instruction::Extract(_) => "element",
        Instruction::WorkItem(WorkItem::Global) => "item",
        Instruction::WorkItem(WorkItem::Group) => "group",
        Instruction::WorkItem(WorkItem::Local) => "local_item",
        Instruction::Load(_) => "loaded",
    }
}
