//! Dropping the values, numbers and buffers that no effect needs.

use std::collections::BTreeSet;

use super::expression::Memory;
use super::statement::{Kernel, Statement};

pub(in crate::compute) fn prune(kernel: &mut Kernel) {
    let mut is_used = vec![false; kernel.declarations.len()];
    let mut accessed = BTreeSet::new();
    prune_body(&mut kernel.body, &mut is_used, &mut accessed);
    kernel.buffers.retain(|buffer| accessed.contains(&Memory::Operand(buffer.operand)));
    kernel.buffers.sort_by_key(|buffer| buffer.operand);
    kernel.buffers.iter().for_each(|buffer| is_used[buffer.offset.index()] = true);
    kernel.numbers.retain(|(id, _)| is_used[id.index()]);
}

/// Drops the statements of a body that nothing needs. It goes backwards, so that every use of a
/// value has been seen before its declaration is.
fn prune_body(body: &mut Vec<Statement>, is_used: &mut [bool], accessed: &mut BTreeSet<Memory>) {
    body.reverse();
    body.retain_mut(|statement| {
        statement.bodies_mut().rev().for_each(|inner| prune_body(inner, is_used, accessed));
        let is_needed = match statement {
            Statement::Let(id, _) | Statement::Variable(id, _) => is_used[id.index()],
            Statement::For(_) | Statement::If { .. } => {
                statement.bodies().any(|inner| !inner.is_empty())
            }
            _ => true,
        };
        if is_needed {
            statement.visit_uses(|id| is_used[id.index()] = true);
            accessed.extend(statement.access().map(|access| access.memory));
        }
        is_needed
    });
    body.reverse();
}
