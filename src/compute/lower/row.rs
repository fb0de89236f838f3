//! The kernel in which a team of work-items shares the parallel values of some rows.

use super::lowering::Lowering;
use super::team::Membership;
use super::terms::{Total, by_lane, by_result, merge};
use crate::compute::ir::operation::{Binary, NodeId};
use crate::compute::ir::region::Combine;
use crate::compute::kernel::builder::memory::Address;
use crate::compute::kernel::builder::value::Value;
use crate::compute::kernel::statement::Statement;
use crate::compute::plan::schedule::Row;

impl Lowering<'_> {
    pub(super) fn row(&mut self, row: &Row) {
        let blocks = self.size("blocks", row.blocks);
        let own = self.join_team(row.team, blocks);
        let entered = self.enter_block(&row.axes, own.number);
        for &value in &row.values {
            self.shared_value(row, value, own.team);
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

    /// Gives every member of the team the results of a parallel value.
    fn shared_value(&mut self, row: &Row, value: NodeId, team: Option<Membership>) {
        self.evaluate(self.flow.captures(self.graph, value));
        let dimensions = self.dimensions_of_region(value);
        let mut results =
            self.own_results(value, dimensions, team.map(|team| [team.member, team.members]));
        if let Some(team) = team {
            if value != row.values[0] {
                // Other work-items may still be reading the previous value's results.
                self.code.barrier();
            }
            results = self.team_results(
                self.graph.parallel(value).combine,
                team,
                &results,
                row.reads_target,
            );
        }
        let results =
            results.into_iter().map(|values| self.block.per_lane(dimensions, values)).collect();
        self.block.define(value, results);
    }

    /// Combines the results of a team's members, as a tree in local memory.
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

    /// The addresses in local memory where work-item `item` keeps results of the types of `like`.
    /// Each result has a row of its own, the widest first so that all are aligned.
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
