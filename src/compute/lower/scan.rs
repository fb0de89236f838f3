//! The kernels of running totals.
//!
//! In each step, every member of a team has some runs of terms. It totals each run by itself, the
//! team finds what comes before each run, and the member adds that to its own running totals.

use super::block::Lane;
use super::grid::Entered;
use super::lowering::{Lowering, Membership};
use super::team::Assignment;
use crate::compute::bounds::low_bits::LowBits;
use crate::compute::bounds::range::Range;
use crate::compute::ir::job::{self, Effect};
use crate::compute::ir::operation::Binary;
use crate::compute::kernel::builder::memory::{Address, Write};
use crate::compute::kernel::builder::value::Value;
use crate::compute::plan::schedule::Scan;

/// One value for each of the rows that a work-item scans side by side, in unrolled code.
type Lanes = Vec<Value>;

struct Scanning<'a> {
    plan: &'a Scan,
    effect: job::Scan,
    own: Assignment,
    entered: Entered,
    /// The unrolled index of each row that a work-item scans side by side with the others.
    lanes: Vec<Lane>,
    identity: Lanes,
}

impl Lowering<'_> {
    pub(super) fn scan(&mut self, plan: &Scan) {
        let Effect::Scan(effect) = *self.effect else {
            unreachable!("only a scan is planned as one")
        };
        let parts = plan.parts.map_or(Value::index(1), |parts| self.size("parts", parts.0));
        let blocks = self.size("blocks", plan.blocks);
        let teams = self.scaled(blocks, parts, Value::index(0));
        let own = self.join_team(plan.team, teams);
        let [part, block] = self.digits(own.number, &[plan.parts.map(|_| parts), Some(blocks)])[..]
        else {
            unreachable!("each radix has a digit")
        };
        let entered = self.enter_block(&plan.axes, block);
        let lanes = self.block.lanes(self.block.all_dimensions());
        let identity =
            vec![Value::from_bits(self.graph[effect.value].scalar, effect.identity); lanes.len()];
        let scanning = Scanning { plan, effect, own, entered, lanes, identity };

        let [member, members] = own.member();
        let mut first = scanning.identity.clone();
        if plan.parts.is_some() && !plan.finds_totals {
            let before = self.code.variables("before", &first);
            let earlier = self.code.open_loop([member, part, members], None);
            let totals = self.totals_of(plan, [earlier, block], first.len());
            let totals: Lanes =
                totals.into_iter().map(|total| self.code.load(total, 0, first[0].scalar)).collect();
            let so_far = self.code.get(&before);
            let sums = self.combine_lanes(&scanning, &so_far, &totals);
            self.code.set(&before, &sums);
            self.code.close();
            let before = self.code.get(&before);
            first = self.scan_team(&scanning, vec![before]).swap_remove(0).1;
        }

        let (carried, steps) =
            (self.code.variables("carried", &first), self.size("steps_each", plan.steps_each));
        self.counting(steps, 1, |this, step| {
            let step = this.scaled(part, steps, step);
            let before = this.code.get(&carried);
            let after = this.scan_step(&scanning, step, before);
            this.code.set(&carried, &after);
        });
        if plan.finds_totals {
            let carried = self.code.get(&carried);
            let totals = self.scan_team(&scanning, vec![carried]).swap_remove(0).1;
            let is_first = self.code.equal(member, Value::index(0));
            let writes = self.code.all([own.is_real, is_first]);
            self.when(writes, |this| {
                let addresses = this.totals_of(plan, [part, block], totals.len());
                this.code.store(
                    addresses.iter().zip(totals).map(|(address, total)| address.write(total)),
                );
            });
        }
    }

    /// The addresses of the totals of segment `part` of a scan that is split along its axis: one
    /// for each of the `lanes` rows in the group of rows numbered `block`.
    fn totals_of(&mut self, plan: &Scan, [part, block]: [Value; 2], lanes: usize) -> Vec<Address> {
        let (_, operand) = plan.parts.expect("only parts have totals");
        let first = self.scaled(block, Value::index(lanes), Value::index(0));
        first.run(lanes).map(|lane| self.element(operand, &[part, lane])).collect()
    }

    /// Emits one step of a prefix scan's loop, and returns the total to carry to the next: the
    /// work-item's own in a pass that only finds totals, and else the whole row's so far.
    fn scan_step(&mut self, scanning: &Scanning<'_>, step: Value, mut carried: Lanes) -> Lanes {
        let (plan, [member, members]) = (scanning.plan, scanning.own.member());
        let length = self.size("length", plan.length);
        let (mut runs, mut writes) = (Vec::new(), Vec::new());
        for run in self.scaled(step, Value::index(plan.runs), Value::index(0)).run(plan.runs) {
            let number = self.scaled(run, members, member);
            let start = self.scaled(number, Value::index(plan.run), Value::index(0));
            // Past the end of its row, a work-item repeats the last term and leaves it out.
            let last_start =
                length.plus(-(plan.run as i128)).with_low_bits(LowBits::modulo(0, plan.run));
            let positions =
                start.run(plan.run).zip(0..).map(|(position, offset)| match plan.is_exact {
                    true => (
                        self.code.less(start, length),
                        self.code.min(start, last_start).plus(offset),
                    ),
                    false => {
                        (self.code.less(position, length), self.code.min(position, length.plus(-1)))
                    }
                });
            let mut running: Vec<Lanes> = Vec::new();
            for (is_inside, position) in positions.collect::<Vec<_>>() {
                let (terms, addresses) = self.term_at(scanning, position, is_inside);
                running.push(match running.last() {
                    Some(so_far) => self.combine_lanes(scanning, so_far, &terms),
                    None => terms,
                });
                writes.push((is_inside, addresses));
            }
            runs.push(running);
        }

        let totals: Vec<Lanes> =
            runs.iter().map(|running| running[running.len() - 1].clone()).collect();
        if plan.finds_totals {
            return totals
                .iter()
                .fold(carried, |carried, total| self.combine_lanes(scanning, &carried, total));
        }
        let mut results = Vec::new();
        for (running, (before, total)) in runs.iter().zip(self.scan_team(scanning, totals)) {
            let start = before
                .map_or(carried.clone(), |before| self.combine_lanes(scanning, &carried, &before));
            results.extend(running.iter().map(|own| self.combine_lanes(scanning, &start, own)));
            carried = self.combine_lanes(scanning, &carried, &total);
        }
        let mut guarded: Vec<(Value, Write)> = Vec::new();
        for ((is_inside, addresses), values) in writes.into_iter().zip(results) {
            for ((lane, address), value) in scanning.lanes.iter().zip(addresses).zip(values) {
                let is_new = scanning.entered.is_new(&mut self.code, lane);
                guarded.push((
                    self.code.all([scanning.own.is_real, is_inside, is_new]),
                    address.write(value),
                ));
            }
        }
        self.store_where(guarded);
        carried
    }

    /// For each row that the work-item scans: the input at `position`, or the identity unless
    /// `is_inside`, and the address that its running total goes to.
    fn term_at(
        &mut self,
        scanning: &Scanning<'_>,
        position: Value,
        is_inside: Value,
    ) -> (Lanes, Vec<Address>) {
        let job::Scan { place, value, axis, .. } = scanning.effect;
        self.scoped(|this| {
            this.block.bind(axis, position.run(1));
            this.evaluate(&[place, value]);
            let in_lane = |lane| {
                (
                    this.code.select(
                        is_inside,
                        this.block.value(value, lane),
                        scanning.identity[0],
                    ),
                    this.element_at(place, lane),
                )
            };
            scanning.lanes.iter().map(in_lane).unzip()
        })
    }

    fn combine_lanes(
        &mut self,
        scanning: &Scanning<'_>,
        earlier: &[Value],
        later: &[Value],
    ) -> Lanes {
        earlier
            .iter()
            .zip(later)
            .map(|(&a, &b)| self.code.binary(scanning.effect.combine, a, b))
            .collect()
    }

    /// Emits a prefix scan across the work-items that share a row. For each of `own`, returns the
    /// total over the earlier work-items (`None` if no row is shared), and the total over all.
    fn scan_team(
        &mut self,
        scanning: &Scanning<'_>,
        own: Vec<Lanes>,
    ) -> Vec<(Option<Lanes>, Lanes)> {
        let Some(team) = scanning.own.team else {
            return own.into_iter().map(|own| (None, own)).collect();
        };
        let (lanes, identity) = (scanning.identity.len(), scanning.identity[0]);
        let (sums, half) = (
            self.code.variables("running", &own.concat()),
            self.code.variables("half", &[Value::index(0)]),
        );
        // Other work-items may still be reading what the previous scan left in local memory.
        self.code.barrier();
        self.for_each_level(team, |this, level, width| {
            let (mine, this_half) =
                (this.code.get(&sums), this.code.binary(Binary::And, level, Value::index(1)));
            let earlier = this.exchange(team, this_half, &mine, &[width]).swap_remove(0);
            let has_earlier = this.code.binary(Binary::LessOrEqual, width, team.member);
            let earlier: Lanes = earlier
                .into_iter()
                .map(|value| this.code.select(has_earlier, value, identity))
                .collect();
            let (new, other_half) = (
                this.combine_lanes(scanning, &earlier, &mine),
                this.code.sub(Value::index(1), this_half),
            );
            this.code.set_all([(&sums, new), (&half, vec![other_half])]);
        });
        let (mine, half) = (self.code.get(&sums), self.code.get(&half)[0].within(Range::below(2)));
        let to_last = self.code.sub(team.member, team.members.plus(-1));
        let [before, all] = &self.exchange(team, half, &mine, &[Value::index(1), to_last])[..]
        else {
            unreachable!("two are asked for")
        };
        let is_later = self.code.less(Value::index(0), team.member);
        let before: Lanes =
            before.iter().map(|&value| self.code.select(is_later, value, identity)).collect();
        before
            .chunks(lanes)
            .zip(all.chunks(lanes))
            .map(|(before, all)| (Some(before.to_vec()), all.to_vec()))
            .collect()
    }

    /// Passes values among the work-items that share a scan. Each writes `own` to one `half` of a
    /// local array, and after a barrier reads the values of those that are `distances` before it,
    /// going no further back than the first.
    fn exchange(
        &mut self,
        team: Membership,
        half: Value,
        own: &[Value],
        distances: &[Value],
    ) -> Vec<Lanes> {
        let (scalar, group) = (own[0].scalar, self.variant.schedule.group);
        let size = scalar.size().max(4);
        let array = self.code.local_array("running_totals", 2 * own.len() * group * size);
        let slots = |this: &mut Self, item: Value| -> Vec<Address> {
            let slot = this.code.multiply_add(half, Value::index(own.len() * group), item);
            let first = this.code.mul(slot, Value::index(size));
            (0..own.len())
                .map(|value| array.at(first.plus((value * group * size) as i128), scalar.size()))
                .collect()
        };
        let local = self.code.local_id();
        let mine = slots(self, local);
        self.code.store(mine.iter().zip(own).map(|(slot, &value)| slot.write(value)));
        self.code.barrier();
        let of_fellow = |&distance: &Value| {
            let back = self.code.min(distance, team.member);
            let steps = self.code.sub(Value::index(0), back);
            let fellow = self.fellow(team, steps);
            slots(self, fellow).into_iter().map(|slot| self.code.load(slot, 0, scalar)).collect()
        };
        distances.iter().map(of_fellow).collect()
    }
}
