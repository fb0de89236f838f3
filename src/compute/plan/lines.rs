//! Finding the indices that follow a coordinate at an even step.

use super::flow::Flow;
use crate::compute::bounds::proof::Proof;
use crate::compute::bounds::range::Range;
use crate::compute::ir::graph::{Binary, NodeId, Operation};
use crate::compute::ir::job::Job;
use crate::compute::ir::scalar::Scalar;

/// An index that is `step * coordinate + rest`. It only guides the plan, so it may ignore wrapping.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub coordinate: usize,
    pub step: i128,
    pub rest: Range,
}

/// The line of each live node that is one.
pub(super) fn lines(job: &Job, proof: &Proof, flow: &Flow) -> Vec<Option<Line>> {
    let mut lines = Vec::with_capacity(job.graph.nodes.len());
    for (node, recorded) in job.graph.iter() {
        lines.push(
            flow.is_live[node.index()]
                .then(|| line_of(recorded.operation, proof, &lines))
                .flatten(),
        );
    }
    lines
}

fn line_of(operation: Operation, proof: &Proof, earlier: &[Option<Line>]) -> Option<Line> {
    let line = |node: NodeId| earlier[node.index()];
    let with_rest =
        |line: Line, how, by| Line { rest: line.rest.binary(how, by, Scalar::I64), ..line };
    let scaled = |line: Line, factor: i128| {
        let step = line.step.checked_mul(factor).filter(|step| step.abs() < 1 << 32)?;
        Some(with_rest(Line { step, ..line }, Binary::Mul, Range::exactly(factor)))
    };
    let either = |a, b| {
        line(a).map(|line| (line, proof.range(b))).or(line(b).map(|line| (line, proof.range(a))))
    };
    match operation {
        Operation::Coordinate(axis) => {
            Some(Line { coordinate: axis as usize, step: 1, rest: Range::exactly(0) })
        }
        Operation::Channel { index, .. } => line(index),
        Operation::Binary(Binary::Add, a, b) => {
            either(a, b).map(|(line, other)| with_rest(line, Binary::Add, other))
        }
        Operation::Binary(Binary::Sub, a, b) => match line(a) {
            Some(line) => Some(with_rest(line, Binary::Sub, proof.range(b))),
            None => Some(with_rest(scaled(line(b)?, -1)?, Binary::Add, proof.range(a))),
        },
        Operation::Binary(Binary::Mul, a, b) => {
            either(a, b).and_then(|(line, factor)| scaled(line, factor.only_value()?))
        }
        _ => None,
    }
}
