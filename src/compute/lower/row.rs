//! The kernel in which a team of work-items shares the parallel values of some rows.

use super::block::Dimensions;
use super::lowering::{Lowering, Membership};
use super::terms::{Total, by_lane, by_result, merge};
use crate::compute::ir::operation::{Binary, NodeId};
use crate::compute::ir::region::Combine;
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::builder::memory::Address;
use crate::compute::kernel::builder::value::Value;
use crate::compute::kernel::statement::Statement;
use crate::compute::plan::schedule::{Row, Strategy};

impl<'a> Lowering<'a> {
    pub(super) fn row(&mut self, row: &Row) {
        let blocks = self.size("blocks", row.blocks);
        let own = self.join_team(row.team, blocks);
        let entered = self.enter_block(&row.axes, own.number);
        let is_in_loop =
            |value: &&NodeId| row.loops.iter().any(|&each| self.graph.body(each).contains(value));
        let mut shared: Vec<NodeId> = row
            .values
            .iter()
            .filter(|value| !is_in_loop(value))
            .chain(&row.loops)
            .copied()
            .collect();
        shared.sort_unstable();
        self.team = own.team;
        shared.iter().for_each(|&region| self.evaluate(&[region]));
        if row.reads_target && !row.loops.is_empty() {
            // A loop of no steps has no barrier to come between the reads of the target and its write.
            self.code.effect(Statement::Barrier { orders_global: true });
        }

        let [member, _] = own.member();
        let store = |this: &mut Self| this.store_block(|code, lane| entered.is_new(code, lane));
        match &row.rest {
            Some(walk) => self.when(own.is_real, |this| this.walk_through(walk, member, store)),
            None => {
                let is_first = self.code.equal(member, Value::index(0));
                let writes = self.code.all([own.is_real, is_first]);
                self.when(writes, store);
            }
        }
    }

    /// If several work-items run the reduction or loop `region` together: the kernel's plan, and
    /// this work-item's position among them.
    fn sharing(&self, region: NodeId) -> Option<(&'a Row, Membership)> {
        let Strategy::Row(row) = &self.variant.schedule.strategy else { return None };
        (row.values.contains(&region) || row.loops.contains(&region)).then_some((row, self.team?))
    }

    /// Emits the reduction `value`, and returns each result at each position along the unrolled
    /// `dimensions`. If several work-items share the reduction, all of them get the results.
    pub(super) fn parallel_value(
        &mut self,
        value: NodeId,
        dimensions: Dimensions,
    ) -> Vec<Vec<Value>> {
        let Some((row, team)) = self.sharing(value) else {
            return self.own_results(value, dimensions, None);
        };
        let own = self.own_results(value, dimensions, Some([team.member, team.members]));
        if value != row.values[0] || !row.loops.is_empty() {
            // Other work-items may still be reading the previous value's results.
            self.code.barrier();
        }
        self.team_results(self.graph.parallel(value).combine, team, &own, row.reads_target)
    }

    /// Whether the loop `region` takes another step. If several work-items run it together, all use
    /// the first one's `goes_on`, so that they are certain to meet at the same barriers.
    pub(super) fn agreed(&mut self, region: NodeId, goes_on: Value) -> Value {
        let Some((_, team)) = self.sharing(region).filter(|_| goes_on.as_constant().is_none())
        else {
            return goes_on;
        };
        let [no, yes] = [0, 1].map(|bit| Value::constant(Scalar::U32, bit));
        let word =
            self.code.local_array("totals", size_of::<u32>()).at(Value::index(0), size_of::<u32>());
        let (own, is_first) =
            (self.code.select(goes_on, yes, no), self.code.equal(team.member, Value::index(0)));
        self.code.barrier();
        self.when(is_first, |this| this.code.store([word.write(own)]));
        self.code.barrier();
        let agreed = self.code.load(word, 0, Scalar::U32);
        self.code.equal(agreed, yes)
    }

    /// Combines the partial results of the work-items that share a reduction, as a tree in local
    /// memory. Each of them gets the totals.
    fn team_results(
        &mut self,
        combine: Combine,
        team: Membership,
        own: &[Vec<Value>],
        reads_target: bool,
    ) -> Vec<Vec<Value>> {
        let local = self.code.local_id();
        self.write_totals(local, own);
        self.for_each_level(team, |this, level, _| {
            let left = this.code.binary(Binary::Shr, team.members, level.plus(1));
            this.code.barrier();
            let takes_part = this.code.less(team.member, left);
            this.when(takes_part, |this| {
                let other = this.fellow(team, left);
                let [mine, theirs] = [local, other].map(|item| this.read_totals(item, own));
                let merged: Vec<Total> = mine
                    .iter()
                    .zip(&theirs)
                    .map(|(a, b)| merge(&mut this.code, combine, a, b))
                    .collect();
                this.write_totals(local, &by_result(&merged));
            });
        });
        // The barrier ensures that every member has read the element that the first will replace.
        self.code.effect(Statement::Barrier { orders_global: reads_target });
        let steps = self.code.sub(Value::index(0), team.member);
        let first = self.fellow(team, steps);
        by_result(&self.read_totals(first, own))
    }

    /// The addresses in local memory where work-item `item` keeps a reduction's partial results,
    /// which have the types of `like`. The widest type comes first, so that all are aligned.
    fn slots_of(&mut self, item: Value, like: &[Vec<Value>]) -> Vec<Vec<Address>> {
        let row_bytes =
            |values: &Vec<Value>| values[0].scalar.size().max(4) * self.variant.schedule.group;
        let bytes = like.iter().map(|values| row_bytes(values) * values.len()).sum();
        let array = self.code.local_array("totals", bytes);
        let slots = like.iter().enumerate().map(|(result, values)| {
            let comes_first =
                |other: usize| (row_bytes(values), other) < (row_bytes(&like[other]), result);
            let before: usize = (0..like.len())
                .filter(|&other| comes_first(other))
                .map(|other| row_bytes(&like[other]) * values.len())
                .sum();
            let size = values[0].scalar.size();
            let own = self.code.mul(item, Value::index(size.max(4)));
            (0..values.len())
                .map(|lane| array.at(own.plus((before + lane * row_bytes(values)) as i128), size))
                .collect()
        });
        slots.collect()
    }

    fn write_totals(&mut self, item: Value, results: &[Vec<Value>]) {
        let slots = self.slots_of(item, results);
        self.code.store(
            slots
                .iter()
                .flatten()
                .zip(results.iter().flatten())
                .map(|(slot, &value)| slot.write(value)),
        );
    }

    fn read_totals(&mut self, item: Value, like: &[Vec<Value>]) -> Vec<Total> {
        let slots = self.slots_of(item, like);
        let read = |(slots, values): (&Vec<Address>, &Vec<Value>)| {
            slots.iter().map(|&slot| self.code.load(slot, 0, values[0].scalar)).collect()
        };
        by_lane(&slots.iter().zip(like).map(read).collect::<Vec<_>>())
    }
}
