//! The code that tests an integer operation for overflow, and reports the first that it finds.

use super::block::Lane;
use super::lowering::Lowering;
use crate::compute::bounds::range::Range;
use crate::compute::ir::check::{OverflowCheck, report};
use crate::compute::ir::operation::{Binary, Operation};
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::builder::memory::Write;
use crate::compute::kernel::builder::scopes::Builder;
use crate::compute::kernel::builder::value::Value;

impl Lowering<'_> {
    /// Emits the overflow test of an integer operation whose wrapped value is `result`, for `lane`,
    /// one of the work-item's unrolled indices. The first overflow is reported to the host.
    pub(super) fn check_overflow(&mut self, check: &OverflowCheck, lane: &Lane, result: Value) {
        let operand = self.variant.reports.overflow.expect("a job with checks has a report");
        let operands =
            self.graph.checked_operands(check.node).map(|node| self.block.value(node, lane));
        let operation = self.graph[check.node].operation;
        let Some(overflows) = overflows(&mut self.code, operation, operands, result) else {
            return;
        };

        let relevant = self.flow.of_overflow_at(self.graph, check.node);
        let coordinate = |level: &Option<usize>| {
            let used = level.filter(|level| relevant >> level & 1 == 1);
            used.map_or(Value::index(0), |level| self.block.coordinate(level).at(lane))
        };
        let fields: Vec<(usize, Value)> = [(report::CHECK_NUMBER, Value::index(check.number))]
            .into_iter()
            .chain((report::OPERANDS..).zip(operands))
            .chain((report::INDEX..).zip(check.axes.iter().map(coordinate)))
            .collect();
        self.when(overflows, |this| {
            let claim = this.element(operand, &[Value::index(report::CLAIM)]);
            let before = this.code.atomic(Binary::Max, claim, Value::constant(Scalar::U32, 1));
            let is_first = this.code.equal(before, Value::constant(Scalar::U32, 0));
            this.when(is_first, |this| {
                let write = |(position, value)| {
                    let value = this.code.cast(value, Scalar::I64);
                    this.element(operand, &[Value::index(position)]).write(value)
                };
                let writes: Vec<Write> = fields.into_iter().map(write).collect();
                this.code.store(writes);
            });
        });
    }
}

/// Whether a debug build of Rust would panic at an operation. `None` if the operands' ranges show
/// that it never would.
fn overflows(
    code: &mut Builder,
    operation: Operation,
    [a, b]: [Value; 2],
    result: Value,
) -> Option<Value> {
    let scalar = a.scalar;
    let (zero, least) = (Value::constant(scalar, 0), Range::of(scalar).low);
    let Operation::Binary(operation, ..) = operation else {
        // The operation is `abs`, whose result is negative only for a signed integer's least value.
        return (least < 0).then(|| code.less(result, zero));
    };
    let is_least_and_minus_one = |code: &mut Builder, first: Value, second: Value| {
        let tests = [(first, least), (second, -1)]
            .map(|(value, wanted)| code.equal(value, Value::constant(scalar, wanted)));
        code.all(tests)
    };
    let mut causes = Vec::new();
    match operation {
        Binary::Shl | Binary::Shr => {
            let count = code.cast(b, Scalar::U64);
            causes.push(
                code.less(Value::constant(Scalar::U64, i128::from(scalar.bits()) - 1), count),
            );
        }
        Binary::Div | Binary::Rem => {
            causes.push(code.equal(b, zero));
            causes.extend((least < 0).then(|| is_least_and_minus_one(code, a, b)));
        }
        _ if a.range().before_wrapping(operation, b.range(), scalar).fits(scalar) => {}
        Binary::Mul => {
            let quotient = code.binary(Binary::Div, result, a);
            let tests =
                [(a, zero), (quotient, b)].map(|(x, y)| code.equal(x, y)).map(|is| code.not(is));
            causes.push(code.all(tests));
            causes.extend((least < 0).then(|| is_least_and_minus_one(code, b, a)));
        }
        _ => {
            let saturating = if operation == Binary::Add {
                Binary::SaturatingAdd
            } else {
                Binary::SaturatingSub
            };
            let saturated = code.binary(saturating, a, b);
            let is_exact = code.equal(saturated, result);
            causes.push(code.not(is_exact));
        }
    }
    let any = causes.into_iter().reduce(|first, second| code.binary(Binary::Or, first, second));
    any.filter(|any| any.as_constant() != Some(0))
}
