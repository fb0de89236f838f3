//! Combining the terms of a parallel value that fall to one work-item.

use smallvec::{SmallVec, smallvec};

use super::block::{Dimensions, Lane};
use super::lowering::Lowering;
use super::walk::Step;
use crate::compute::bounds::range::Range;
use crate::compute::ir::operation::{Binary, NodeId, Unary};
use crate::compute::ir::region::Combine;
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::builder::scopes::Builder;
use crate::compute::kernel::builder::value::Value;
use crate::compute::kernel::builder::vector::{MIN_LANES, Variables};
use crate::compute::plan::schedule::{PLAIN_STEPS, Repeat, Stretch, Walk, lanes_of};
use crate::element::DataType;

/// A reduction's partial result: a number, and for an arg-min or an arg-max its position too.
pub(super) type Total = SmallVec<[Value; 2]>;

/// A work-item's number among those that share a reduction, and how many they are. `None` if it
/// works alone.
pub(super) type Member = Option<[Value; 2]>;

/// A reduction (a sum, min, max or dot product) whose code is being emitted.
struct Combining<'a> {
    value: NodeId,
    combine: Combine,
    walk: &'a Walk,
    identity: Total,
    /// The unrolled dimensions along which the reduction's result differs.
    dimensions: Dimensions,
}

impl Lowering<'_> {
    /// Emits one work-item's share of the reduction `value`. Returns each partial result at each
    /// position along the unrolled `dimensions`.
    pub(super) fn own_results(
        &mut self,
        value: NodeId,
        dimensions: Dimensions,
        member: Member,
    ) -> Vec<Vec<Value>> {
        let (first, rank) = (self.graph.region(value).level, self.graph.parallel(value).rank);
        self.scoped(|this| {
            // A walk leaves out the coordinates that are always 0. A product that is being staged
            // has coordinates at the same levels, and they must not show through.
            for level in first..first + rank {
                this.block.bind_along(level, 0, vec![Value::index(0)]);
            }
            this.walk_terms(value, dimensions, member)
        })
    }

    fn walk_terms(
        &mut self,
        value: NodeId,
        dimensions: Dimensions,
        member: Member,
    ) -> Vec<Vec<Value>> {
        let parallel = self.graph.parallel(value);
        let walk = &self
            .variant
            .schedule
            .walks
            .iter()
            .find(|walk| walk.0 == value)
            .expect("the value has a walk")
            .1;
        let types = self.graph.result_types(value);
        let last_position =
            types.get(1).map(|&scalar| Value::constant(scalar, Range::of(scalar).high));
        let identity = [Value::from_bits(types[0], parallel.identity)]
            .into_iter()
            .chain(last_position)
            .collect();
        let combining = Combining { value, combine: parallel.combine, walk, identity, dimensions };

        let lane = self.block.lanes(0)[0];
        let part =
            if parallel.is_partial { self.block.coordinate(0).at(&lane) } else { Value::index(0) };
        let workers = self.size("workers", walk.workers).range().high;
        let [member, members] = member.unwrap_or([0, 1].map(Value::index));
        let worker = self
            .code
            .mul_plus([part, members, member], workers)
            .within(Range { low: 0, high: workers });
        let mut totals: Vec<Total> = Vec::new();
        for stretch in &walk.stretches {
            let bounds = self.share_of(walk, stretch, worker);
            let apart = match stretch.repeat {
                Repeat::Compensated(_) => self.compensated_sums(&combining, stretch, bounds),
                _ => self.combine_steps(&combining, stretch, bounds),
            };
            let own = apart
                .chunks(accumulators(walk, stretch))
                .map(|apart| across_lanes(&mut self.code, parallel.combine, apart.to_vec()));
            let own: Vec<Total> = own.collect();
            totals = match totals.is_empty() {
                true => own,
                false => totals
                    .iter()
                    .zip(&own)
                    .map(|(a, b)| merge(&mut self.code, parallel.combine, a, b))
                    .collect(),
            };
        }
        by_result(&totals)
    }

    fn compensated_sums(
        &mut self,
        combining: &Combining<'_>,
        stretch: &Stretch,
        [first, end, step]: [Value; 3],
    ) -> Vec<Total> {
        let count =
            self.block.lanes(combining.dimensions).len() * accumulators(combining.walk, stretch);
        let zero = combining.identity[0];
        let [sums, errors] =
            ["sum", "error"].map(|name| self.code.variables(name, &vec![zero; count]));
        let stride = self.code.mul(step, Value::index(PLAIN_STEPS));
        let first = self.code.open_loop([first, end, stride], None);
        let next = self.code.add(first, stride);
        let bounds = [first, self.code.min(next, end), step];
        let terms = self.combine_steps(combining, stretch, bounds);

        let code = &mut self.code;
        let (mut new_sums, mut new_errors) = (code.get(&sums), code.get(&errors));
        for ((sum, error), term) in new_sums.iter_mut().zip(&mut new_errors).zip(terms) {
            let term = code.sub(term[0], *error);
            let new_sum = code.add(*sum, term);
            let added = code.sub(new_sum, *sum);
            let excess = code.sub(added, term);
            // An infinite sum must not make the error, and then the sum, NaN.
            let nothing = code.sub(excess, excess);
            let is_finite = code.equal(nothing, zero);
            (*sum, *error) = (new_sum, code.select(is_finite, excess, zero));
        }
        code.set_all([(&sums, new_sums), (&errors, new_errors)]);
        code.close();
        code.get(&sums).into_iter().map(|sum| smallvec![sum]).collect()
    }

    /// Emits one of a reduction's loops, `stretch`, with the start, end and stride in `bounds`.
    /// Returns one total for each accumulator of each result that the work-item computes.
    fn combine_steps(
        &mut self,
        combining: &Combining<'_>,
        stretch: &Stretch,
        bounds: [Value; 3],
    ) -> Vec<Total> {
        let apart = accumulators(combining.walk, stretch);
        let count = self.block.lanes(combining.dimensions).len() * apart;
        let state: Vec<Variables> = combining
            .identity
            .iter()
            .map(|&first| self.code.variables("total", &vec![first; count]))
            .collect();
        self.take_steps(stretch, bounds, |this, Step { dimensions, is_own }| {
            let lanes = this.block.lanes(combining.dimensions | dimensions);
            let old = get_totals(&mut this.code, &state);
            let mut new = Vec::new();
            for (old, lanes) in old.chunks(apart).zip(lanes.chunks(lanes_of(&stretch.digits))) {
                new.extend(this.add_terms(combining, old, lanes));
            }
            for (new, old) in new.iter_mut().flatten().zip(old.iter().flatten()) {
                *new = this.code.select(is_own, *new, *old);
            }
            this.code.set_all(state.iter().zip(by_result(&new)));
        });
        get_totals(&mut self.code, &state)
    }

    /// Combines a reduction's terms at the unrolled indices `lanes` into the accumulators `totals`,
    /// which take the terms in turn, and returns the new totals.
    fn add_terms(
        &mut self,
        combining: &Combining<'_>,
        totals: &[Total],
        lanes: &[Lane],
    ) -> Vec<Total> {
        let yields = &self.graph.region(combining.value).yields;
        let own_lanes = |first: usize, lanes: &[Lane]| {
            lanes.iter().skip(first).step_by(totals.len()).copied().collect::<Vec<_>>()
        };
        let shared = combining.walk.shared_factor.filter(|shared| shared.run <= lanes.len());
        match shared {
            Some(shared) => self.evaluate(&[shared.scale, shared.rest, shared.other]),
            None => self.evaluate(yields),
        }
        let total = |(first, total): (usize, &Total)| match (combining.combine, shared) {
            (Combine::Dot(factor), None) => {
                smallvec![self.add_products(
                    factor,
                    [yields[0], yields[1]],
                    &own_lanes(first, lanes),
                    Some(total[0])
                )]
            }
            (Combine::Dot(factor), Some(shared)) => {
                smallvec![lanes.chunks(shared.run).fold(total[0], |sum, run| {
                    let unscaled = self.add_products(
                        factor,
                        [shared.rest, shared.other],
                        &own_lanes(first, run),
                        None,
                    );
                    self.code.multiply_add(unscaled, self.block.value(shared.scale, &run[0]), sum)
                })]
            }
            (combine, _) => {
                let term =
                    |lane: &Lane| yields.iter().map(|&word| self.block.value(word, lane)).collect();
                let terms: Vec<Total> = own_lanes(first, lanes).iter().map(term).collect();
                if let Combine::Position(_) = combine {
                    // NaN loses only to the right of a number, so positions are merged in order.
                    return terms.iter().fold(total.clone(), |best, term| {
                        merge(&mut self.code, combine, &best, term)
                    });
                }
                let new = pairwise(&mut self.code, combine, terms);
                merge(&mut self.code, combine, total, &new)
            }
        };
        totals.iter().enumerate().map(total).collect()
    }

    /// Emits the product of the two `factors` at each unrolled index in `lanes`, and adds the
    /// products to `sum` in order.
    fn add_products(
        &mut self,
        of: DataType,
        factors: [NodeId; 2],
        lanes: &[Lane],
        mut sum: Option<Value>,
    ) -> Value {
        for lane in lanes {
            let [a, b] =
                factors.map(|factor| widened(&mut self.code, self.block.value(factor, lane), of));
            sum = Some(match sum {
                Some(sum) => self.code.multiply_add(a, b, sum),
                None => self.code.mul(a, b),
            });
        }
        sum.expect("an accumulator has a term")
    }
}

fn accumulators(walk: &Walk, stretch: &Stretch) -> usize {
    walk.accumulators.min(lanes_of(&stretch.digits))
}

pub(super) fn get_totals(code: &mut Builder, state: &[Variables]) -> Vec<Total> {
    by_lane(&state.iter().map(|variables| code.get(variables)).collect::<Vec<_>>())
}

/// Transposes `results[field][index]` into a tuple of fields, such as a number and its position,
/// for each index.
pub(super) fn by_lane(results: &[Vec<Value>]) -> Vec<Total> {
    (0..results[0].len()).map(|lane| results.iter().map(|values| values[lane]).collect()).collect()
}

/// Transposes tuples, such as of a number and its position, into a list of values for each field.
pub(super) fn by_result(totals: &[Total]) -> Vec<Vec<Value>> {
    (0..totals[0].len()).map(|result| totals.iter().map(|total| total[result]).collect()).collect()
}

/// Converts a factor of a dot product to the type of its sum.
pub(super) fn widened(code: &mut Builder, factor: Value, of: DataType) -> Value {
    match of {
        DataType::F16 => code.unary(Unary::FromHalf, factor, Scalar::F32),
        DataType::Bf16 => {
            let bits = code.cast(factor, Scalar::U32);
            let high = code.binary(Binary::Shl, bits, Value::constant(Scalar::U32, 16));
            code.unary(Unary::Reinterpret, high, Scalar::F32)
        }
        _ => code.cast(factor, Combine::sum_of_products(of)),
    }
}

/// Combines two partial results of a reduction. For an arg-min or an arg-max, `a`'s number must not
/// be NaN.
pub(super) fn merge(code: &mut Builder, combine: Combine, a: &Total, b: &Total) -> Total {
    match combine.of_parts() {
        Combine::Position(which) => {
            let is_better =
                if which == Binary::Min { code.less(b[0], a[0]) } else { code.less(a[0], b[0]) };
            let tie = [code.equal(a[0], b[0]), code.less(b[1], a[1])];
            let is_earlier = code.all(tie);
            let wins = code.binary(Binary::Or, is_better, is_earlier);
            a.iter().zip(b).map(|(&a, &b)| code.select(wins, b, a)).collect()
        }
        Combine::Numbers(operation) => smallvec![code.binary(operation, a[0], b[0])],
        Combine::Dot(_) => unreachable!("the parts of a dot product are numbers"),
    }
}

fn pairwise(code: &mut Builder, combine: Combine, mut totals: Vec<Total>) -> Total {
    while totals.len() > 1 {
        merge_halves(code, combine, &mut totals);
    }
    totals.swap_remove(0)
}

/// Like [`pairwise`], for totals that are the lanes of a CPU's vector. Its halves meet as vectors,
/// for as long as they are long enough.
fn across_lanes(code: &mut Builder, combine: Combine, mut totals: Vec<Total>) -> Total {
    while totals.len() >= 2 * MIN_LANES {
        merge_halves(code, combine, &mut totals);
        let results = by_result(&totals).into_iter().map(|values| code.through_vectors(&values));
        totals = by_lane(&results.collect::<Vec<_>>());
    }
    pairwise(code, combine, totals)
}

/// Combines each total in the upper half of `totals` into the one at its place in the lower half.
fn merge_halves(code: &mut Builder, combine: Combine, totals: &mut Vec<Total>) {
    let upper = totals.split_off(totals.len().div_ceil(2));
    for (lower, upper) in totals.iter_mut().zip(&upper) {
        *lower = merge(code, combine, lower, upper);
    }
}
