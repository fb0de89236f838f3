//! Finding a work-item's team, and its place there.

use super::lowering::{Lowering, Membership, below};
use crate::compute::bounds::range::Range;
use crate::compute::ir::operation::Binary;
use crate::compute::kernel::builder::value::Value;
use crate::compute::kernel::expression::WorkItem;
use crate::compute::kernel::statement::Statement;
use crate::compute::plan::schedule::Team;

/// Which team a work-item is in. A team is the work-items that share one reduction, scan or tile of
/// a sort.
#[derive(Clone, Copy)]
pub(super) struct Assignment {
    pub number: Value,
    /// False for work-items that only fill up the last work-group. They repeat the last real ones'
    /// work, as they must reach the same barriers, and write nothing.
    pub is_real: Value,
    /// The work-item's position among those that share its reduction, scan or sort. `None` if it
    /// works alone.
    pub team: Option<Membership>,
}

impl Assignment {
    /// The work-item's number among those that share its reduction, scan or sort, and how many they
    /// are.
    pub fn member(&self) -> [Value; 2] {
        self.team.map_or([0, 1].map(Value::index), |team| [team.member, team.members])
    }
}

impl Lowering<'_> {
    /// Emits the code that finds the work-item's team: the work-items that share one reduction,
    /// scan or tile of a sort. The launch needs `count` teams, each of one work-item if `team` is
    /// `None`.
    pub(super) fn join_team(&mut self, team: Option<Team>, count: Value) -> Assignment {
        let numbers = Range { low: 0, high: self.greatest_index() };
        let Some(team) = team else {
            let number = self.code.work_item(WorkItem::Global, numbers);
            let is_real = self.code.less(number, count);
            self.code.unless(is_real, Statement::Return);
            return Assignment {
                number: number.within(below(count)),
                is_real: Value::truth(true),
                team: None,
            };
        };
        let (members, teams) = (self.size("members", team.members), self.size("teams", team.teams));
        let local = self.code.local_id();
        let (own, member, distance) = if team.are_neighbours {
            let (own, member) = self.code.div_rem(local, members);
            (own, member, Value::index(1))
        } else {
            let (member, own) = self.code.div_rem(local, teams);
            (own, member, teams)
        };
        let group = self.code.work_item(WorkItem::Group, numbers);
        let number = self.scaled(group, teams, own);
        let (is_real, number) =
            (self.code.less(number, count), self.code.min(number, count.plus(-1)));
        let member = self.code.named("member", member.within(below(members)));
        Assignment {
            number: number.within(below(count)),
            is_real,
            team: Some(Membership { member, members, distance }),
        }
    }

    /// Emits a loop over the levels of a binary tree whose leaves are the work-items of `team`.
    /// `lower` gets the number of the level and two to that power, and emits the body.
    pub(super) fn for_each_level(
        &mut self,
        team: Membership,
        lower: impl FnOnce(&mut Self, Value, Value),
    ) {
        let most = self.variant.schedule.group.ilog2() as usize;
        self.counting(Value::index(most), 1, |this, level| {
            let width = this.code.binary(Binary::Shl, Value::index(1), level);
            let is_in_team = this.code.less(width, team.members);
            this.code.unless(is_in_team, Statement::Break);
            lower(this, level, width);
        });
    }

    /// The local id of the work-item that is `steps` after this one, among those that share a
    /// reduction or a scan.
    pub(super) fn fellow(&mut self, team: Membership, steps: Value) -> Value {
        let (local, offset) = (self.code.local_id(), self.code.mul(steps, team.distance));
        self.code.binary_within(Binary::Add, local, offset, local.range())
    }
}
