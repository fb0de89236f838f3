//! Checking what the printer and the driver take for granted about a kernel.

use thiserror::Error;

use super::expression::{Id, Instruction, WorkItem};
use super::statement::{Kernel, Statement};

#[derive(Debug, Error, PartialEq)]
pub(in crate::compute) enum Invalid {
    #[error("it uses {found} bytes of local memory, and the device has {limit}")]
    LocalMemory { found: usize, limit: usize },
    #[error("it uses {0:?} where that is not declared")]
    Undeclared(Id),
    #[error("some work-items of a work-group may miss a barrier or a matrix step")]
    Divergence,
}

pub(in crate::compute) fn validate(kernel: &Kernel, limit: usize) -> Result<(), Invalid> {
    if kernel.local_bytes() > limit {
        return Err(Invalid::LocalMemory { found: kernel.local_bytes(), limit });
    }
    let unmarked = vec![false; kernel.declarations.len()];
    let mut validator =
        Validator { is_declared: unmarked.clone(), varies: unmarked, may_have_returned: false };
    kernel.numbers.iter().for_each(|(id, _)| validator.is_declared[id.index()] = true);
    // A variable that varies by the end of a loop's step does so from the start of the next.
    loop {
        let before = (validator.varies.clone(), validator.may_have_returned);
        validator.may_have_returned = false;
        validator.check(&kernel.body, false)?;
        if before == (validator.varies.clone(), validator.may_have_returned) {
            return Ok(());
        }
    }
}

struct Validator {
    is_declared: Vec<bool>,
    /// Whether each value may differ between the work-items of a work-group.
    varies: Vec<bool>,
    /// Whether only some work-items of a work-group may have returned by now.
    may_have_returned: bool,
}

impl Validator {
    /// Checks the scopes and barriers of a body, and returns whether only some work-items may leave
    /// the loop around it. `is_divergent` says that only some work-items of a work-group may run
    /// the body.
    fn check(&mut self, body: &[Statement], is_divergent: bool) -> Result<bool, Invalid> {
        let mut some_leave = false;
        for statement in body {
            let (mut varies, mut undeclared) = (false, None);
            statement.visit_uses(|id| {
                varies |= self.varies[id.index()];
                undeclared = undeclared.or((!self.is_declared[id.index()]).then_some(id));
            });
            undeclared.map_or(Ok(()), |id| Err(Invalid::Undeclared(id)))?;
            varies |= varies_by_itself(statement);
            for id in statement.declares() {
                self.is_declared[id.index()] = true;
                self.varies[id.index()] |= varies;
            }
            match statement {
                Statement::Set(variable, _) => {
                    self.varies[variable.index()] |= varies | is_divergent
                }
                Statement::For(repeated) => {
                    let counter = repeated.counter.index();
                    let is_divergent = is_divergent || self.varies[counter];
                    // The counter's mark carries an uneven exit over to the next round of checks.
                    self.varies[counter] |= self.check(&repeated.body, is_divergent)?;
                    self.is_declared[counter] = false;
                }
                Statement::If { .. } => {
                    for side in statement.bodies() {
                        some_leave |= self.check(side, is_divergent | varies)?;
                    }
                }
                Statement::Break => some_leave |= is_divergent,
                Statement::Return => {
                    self.may_have_returned |= is_divergent;
                    some_leave |= is_divergent;
                }
                Statement::Barrier { .. }
                | Statement::LoadMatrices { .. }
                | Statement::MatrixStep { .. }
                    if is_divergent || self.may_have_returned =>
                {
                    return Err(Invalid::Divergence);
                }
                _ => {}
            }
        }
        body.iter()
            .flat_map(Statement::declares)
            .for_each(|id| self.is_declared[id.index()] = false);
        Ok(some_leave)
    }
}

/// Whether what a statement declares may differ within a work-group even if its operands do not.
/// False for a load: no kernel has a race, so all work-items that read one address get one value.
fn varies_by_itself(statement: &Statement) -> bool {
    match statement {
        Statement::Let(_, expression) => match expression.instruction {
            Instruction::WorkItem(which) => which != WorkItem::Group,
            _ => false,
        },
        Statement::Atomic { .. } | Statement::LoadMatrices { .. } => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use smallvec::smallvec;

    use super::*;
    use crate::compute::ir::scalar::Scalar;
    use crate::compute::kernel::expression::{Atom, Expression};
    use crate::compute::kernel::statement::LocalArray;

    const BARRIER: Statement = Statement::Barrier { orders_global: false };

    /// Validates `if (which) { then } after`, where `after` may use a variable that `then`
    /// declares.
    fn guarded(which: WorkItem, parts: impl FnOnce(Id) -> [Statement; 2]) -> Result<(), Invalid> {
        let mut kernel = Kernel::default();
        let [condition, variable] = [(); 2].map(|()| kernel.declare(Scalar::U32.into(), None));
        let ([then, after], instruction) = (parts(variable), Instruction::WorkItem(which));
        kernel.body = vec![
            Statement::Let(condition, Expression { instruction, operands: smallvec![] }),
            Statement::If { condition: Atom::Id(condition), then: vec![then], otherwise: vec![] },
            after,
        ];
        validate(&kernel, 0)
    }

    #[test]
    fn every_work_item_of_a_group_must_reach_a_barrier() {
        for first in [BARRIER, Statement::Return] {
            let parts = |_| [first.clone(), BARRIER];
            assert_eq!(guarded(WorkItem::Group, parts), Ok(()));
            assert_eq!(guarded(WorkItem::Local, parts), Err(Invalid::Divergence));
        }
    }

    #[test]
    fn a_variable_ends_with_its_scope() {
        let zero = Atom::Constant(Scalar::U32, 0);
        let parts = |id| [Statement::Variable(id, zero), Statement::Set(id, zero)];
        assert_eq!(guarded(WorkItem::Group, parts), Err(Invalid::Undeclared(Id(1))));
    }

    #[test]
    fn local_arrays_must_fit_together() {
        let array = LocalArray { name: "tiles", bytes: 600, alignment: 4 };
        let kernel = Kernel { local_arrays: vec![array; 2], ..Kernel::default() };
        assert_eq!(validate(&kernel, 1024), Err(Invalid::LocalMemory { found: 1200, limit: 1024 }));
    }
}
