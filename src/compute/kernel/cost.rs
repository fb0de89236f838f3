//! What a kernel costs, by counting its statements.

use rustc_hash::FxHashMap;

use super::expression::{Builtin, Expression, Instruction, Type};
use super::statement::{Kernel, Statement};
use crate::compute::ir::operand::WIDEST_ACCESS;
use crate::compute::ir::operation::Binary;

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::compute) struct Cost {
    /// Roughly the instructions that one work-item runs, if each `if` takes its first side.
    pub time: f64,
    /// Roughly the instructions that the driver has to compile.
    pub size: f64,
}

impl Cost {
    pub fn of(kernel: &Kernel) -> Self {
        of_body(kernel, &kernel.body)
    }
}

fn of_body(kernel: &Kernel, body: &[Statement]) -> Cost {
    let mut wide_loads: FxHashMap<_, f64> = FxHashMap::default();
    body.iter().fold(Cost::default(), |total, statement| {
        let (time, size) = match statement {
            Statement::Let(id, expression) => {
                let of = kernel.declarations[id.index()].of;
                match expression
                    .as_load()
                    .filter(|_| kernel.group > 1 && of.size() == WIDEST_ACCESS)
                {
                    // Where each work-item of a GPU reads n wide words in a row, each of its n
                    // loads touches n times as many cache lines as one of neighbouring words would.
                    Some(access) => {
                        let in_a_row = wide_loads.entry((access.memory, access.base)).or_default();
                        *in_a_row += 1.0;
                        ((2.0 * in_a_row.min(8.0) - 1.0) * ACCESS.0, ACCESS.1)
                    }
                    None => of_expression(expression, of),
                }
            }
            Statement::Variable(..) | Statement::Set(..) => (0.0, 0.0),
            Statement::For(repeated) => {
                let step = of_body(kernel, &repeated.body);
                ((step.time + 2.0) * repeated.nominal_steps, step.size + 2.0)
            }
            Statement::If { then, otherwise, .. } => {
                let (then, otherwise) = (of_body(kernel, then), of_body(kernel, otherwise));
                (then.time + 1.0, then.size + otherwise.size + 1.0)
            }
            _ => ACCESS,
        };
        Cost { time: total.time + time, size: total.size + size }
    })
}

/// The estimated running time and code size of an access to memory, in instructions.
const ACCESS: (f64, f64) = (4.0, 2.0);

/// The estimated running time and code size of an expression, in instructions.
fn of_expression(expression: &Expression, result: Type) -> (f64, f64) {
    let (lanes, operands) = (result.lanes as f64, expression.operands.len() as f64);
    match expression.instruction {
        Instruction::Reinterpret(_) | Instruction::Lane(_) => (0.0, 0.0),
        Instruction::Convert if !result.scalar.is_float() => (0.0, 0.5),
        Instruction::Vector | Instruction::Concatenate(_) => (operands, operands),
        Instruction::Load(_) => ACCESS,
        // No CPU divides a vector of integers at once.
        Instruction::Infix(Binary::Div | Binary::Rem, work) if !work.is_float() => {
            (8.0 * lanes, 8.0 * lanes)
        }
        Instruction::Infix(Binary::Div, _) => (8.0, 8.0),
        Instruction::Call(Builtin::Math(_) | Builtin::FloatRemainder, _) => (16.0, 32.0),
        Instruction::Call(Builtin::ToHalf, _) => (16.0, 2.0),
        _ => (1.0, 1.0),
    }
}
