//! The plan for a merge sort of each row.
//!
//! An item is a key and its position, so no two are equal and any sort of them is stable. A team
//! first sorts each tile of a row in local memory, and each later launch merges sorted runs in
//! pairs. No run is kept longer than a row of the target, which makes the best few of a row cheap
//! to find.

use super::cut::{digits, plain_cuts_of};
use super::hardware::{MAX_GROUP, power_of_two_below};
use super::planner::Planner;
use super::schedule::{Items, Merge, Plan, Schedule, Sequence, Sort, SortStep, Strategy, Team};
use super::sizes::Sizes;
use crate::compute::ir::job;
use crate::compute::ir::operand::Operand;
use crate::compute::ir::operation::NodeId;
use crate::layout::Axes;

/// The options for how many keys a work-item sorts and merges in its registers, best first. With an
/// odd number, neighbouring work-items use different banks of local memory.
const ITEMS_EACH: [usize; 4] = [11, 7, 3, 1];

/// The most graph nodes over all the sort keys that one work-item computes in unrolled code.
const MAX_NODES: usize = 2048;

/// The bytes of local memory that a sort's kernel needs besides its keys and positions, including
/// padding for alignment.
const SPARE_BYTES: usize = 64;

/// How many keys a CPU's work-item merges, if the sorted runs have so many.
const LONG_MERGE: usize = 4096;

/// Sorted runs, one after another in each row. All but the last have `length` items.
#[derive(Clone, Copy)]
struct Runs {
    length: usize,
    total: usize,
}

impl Runs {
    fn count(self) -> usize {
        self.total.div_ceil(self.length)
    }

    /// The runs that are left when each `size` items of a row are sorted, and only the least
    /// `wanted` of them are kept.
    fn sorted_in(self, size: usize, wanted: usize) -> Self {
        let (length, whole) = (size.min(wanted), (self.total - 1) / size);
        Self { length, total: whole * length + length.min(self.total - whole * size) }
    }
}

impl Planner<'_> {
    pub(super) fn sort(&self, sort: job::Sort) -> Sequence {
        let (shape, hardware, first_temporary) =
            (&self.job.shape, self.hardware, self.job.operands.len());
        let (last, words) = (shape.len() - 1, sort.words(self.graph[sort.key].scalar));
        let (count, wanted) = (shape[last], self.job.operands[sort.order as usize].shape[last]);
        let (rows, item_bytes): (usize, usize) =
            (shape[..last].iter().product(), words.iter().map(|word| word.size()).sum());

        let nodes = self.work(NodeId(0)..self.graph.end(), &[]).nodes;
        let fits = |&each: &usize| {
            each == 1
                || each * nodes <= MAX_NODES
                    && each * item_bytes * hardware.group.min(8) <= hardware.local_bytes
        };
        let options: Vec<usize> = ITEMS_EACH.into_iter().filter(fits).collect();
        let each = self.choices.pick(options[0], &options);
        let group = hardware
            .group
            .min(power_of_two_below((hardware.local_bytes - SPARE_BYTES) / (each * item_bytes)));
        let is_staged = self.choices.flag(hardware.is_gpu);

        let mut launches = Vec::new();
        let mut add = |work_groups,
                       make: &dyn Fn(&mut Sizes) -> SortStep,
                       [from, to]: [Runs; 2]| {
            let mut sizes = Sizes::new(self.is_general);
            let is_first = launches.is_empty();
            let is_last = to.count() == 1 && !(self.is_general && is_first);

            let sort = Sort {
                each,
                rows: sizes.count(rows),
                row_digits: digits(&plain_cuts_of(self.varying(&shape[..last]), shape), &mut sizes),
                source: (!is_first).then_some(Items { first_operand: first_temporary }),
                target: (!is_last)
                    .then_some(Items { first_operand: first_temporary + words.len() }),
                count: sizes.count(from.total),
                new_length: sizes.count(to.length),
                step: make(&mut sizes),
            };
            let walks = if is_first { self.serial_walks(&[], &mut sizes) } else { Vec::new() };
            let schedule =
                Schedule { group, style: self.style(false), walks, strategy: Strategy::Sort(sort) };
            // The launches read and write the two sets of temporaries in turn.
            let temporaries = (0..2 * words.len())
                .map(|each| (each + launches.len() * words.len()) % (2 * words.len()));
            launches.push((
                Plan { schedule, sizes, work_groups, interior: None },
                temporaries.collect::<Vec<_>>(),
            ));
        };

        let (mut runs, mut most) = (Runs { length: 1, total: count }, None);
        // A general sort always ends with a merge, so that it has the same kernels for any count.
        let mut owes_merge = self.is_general;
        while most.is_none() || runs.count() > 1 || owes_merge {
            let members = runs.total.div_ceil(each).next_power_of_two().min(group);
            let new = if most.is_none() || !self.is_general && 4 * wanted <= members * each {
                let (new, tiles) =
                    (runs.sorted_in(members * each, wanted), runs.total.div_ceil(members * each));
                let step = |sizes: &mut Sizes| SortStep::Tiles {
                    tiles: sizes.count(tiles),
                    team: (members > 1 || self.is_general && group > 1).then(|| Team {
                        members: sizes.limited(members, MAX_GROUP),
                        teams: sizes.limited(group / members, MAX_GROUP),
                        are_neighbours: true,
                    }),
                };
                add((rows * tiles).div_ceil(group / members), &step, [runs, new]);
                new
            } else {
                owes_merge = false;
                let (new, pairs) =
                    (runs.sorted_in(2 * runs.length, wanted), runs.count().div_ceil(2));
                let share = if is_staged {
                    group * each
                } else {
                    new.length.min(if hardware.is_gpu { each } else { LONG_MERGE })
                };
                let shares = new.length.div_ceil(share);
                let step = |sizes: &mut Sizes| {
                    let [length, pairs, shares] =
                        [runs.length, pairs, shares].map(|size| sizes.count(size));
                    SortStep::Merge(Merge {
                        length,
                        pairs,
                        shares,
                        direct: (!is_staged).then(|| sizes.limited(share, LONG_MERGE)),
                    })
                };
                add(
                    (rows * pairs * shares).div_ceil(if is_staged { 1 } else { group }),
                    &step,
                    [runs, new],
                );
                new
            };
            (runs, most) = (new, most.or(Some(new.total)));
        }

        if let [(_, temporaries)] = &mut launches[..] {
            temporaries.clear();
            return Sequence { temporaries: Vec::new(), launches };
        }
        let set = words
            .iter()
            .map(|word| Operand::dense(Axes::new([rows, most.unwrap_or(1)]), word.size(), true));
        Sequence { temporaries: set.clone().chain(set).collect(), launches }
    }
}
