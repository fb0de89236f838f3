//! Choosing a job's strategy, or finding that it takes more than one launch.

use super::planner::{Planner, count_of, varying};
use super::product::Contraction;
use super::row::Rows;
use super::schedule::Sequence;
use super::split::Split;
use super::staging::{Candidate, MIN_TERMS};
use crate::compute::ir::job::{Effect, indices_of};
use crate::compute::ir::operation::NodeId;
use crate::compute::ir::region::RegionKind;

pub(in crate::compute) enum Decision {
    Launch(Sequence),
    /// A reduction is first computed into temporary buffers. That computation and the rest of the
    /// call are then each planned anew.
    Split(Split),
}

/// The reductions that several work-items compute together in a call's main kernel.
enum Cooperation {
    None,
    Rows(Rows),
    Product(Contraction),
}

impl Planner<'_> {
    /// Chooses the call's launches, or else a reduction to split off into earlier launches. Nothing
    /// is split off unless `may_split`, however slow that makes the call.
    pub fn decide(&self, may_split: bool) -> Decision {
        let candidates = self.candidates();
        let cooperation = self.cooperation(&candidates);
        if may_split && let Some(split) = self.split(&candidates, &cooperation) {
            return Decision::Split(split);
        }
        let plan = match (&self.job.formula.effect, cooperation) {
            (&Effect::Scan(scan), _) => return Decision::Launch(self.scan(scan)),
            (&Effect::Sort(sort), _) => return Decision::Launch(self.sort(sort)),
            (Effect::Scatter(_) | Effect::Append(_), _) => self.scatter(),
            (_, Cooperation::Product(product)) if self.can_follow(&product) => {
                self.product(&product)
            }
            (_, Cooperation::Rows(rows)) if rows.members > 1 || rows.rest != 0 => self.row(&rows),
            _ => self.map(),
        };
        Decision::Launch(plan.into())
    }

    /// Chooses the reductions that work-items compute together: those with the most results, or the
    /// last of those that is a matrix product.
    fn cooperation(&self, candidates: &[Candidate]) -> Cooperation {
        if !matches!(self.job.formula.effect, Effect::Store(_)) {
            return Cooperation::None;
        }
        let outermost = || candidates.iter().filter(|candidate| candidate.around.is_none());
        if let Some(loops) = self.loops_for_teams() {
            let of_every_index = outermost().filter(|each| each.uses == varying(&self.job.shape));
            let in_loops = loops.iter().flat_map(|&each| self.values_in(self.graph.body(each)));
            let mut values: Vec<NodeId> =
                of_every_index.map(|each| each.value).chain(in_loops).collect();
            values.sort_unstable();
            return Cooperation::Rows(self.rows(loops[0], values, loops));
        }
        let results = |candidate: &&Candidate| count_of(&self.job.shape, candidate.uses) as usize;
        let Some(most) = outermost().max_by_key(results) else {
            let mut regions = self.graph.outermost(NodeId(0)..self.graph.end());
            let product =
                regions.find_map(|node| self.flow.is_live(node).then(|| self.contraction(node))?);
            return product.map_or(Cooperation::None, Cooperation::Product);
        };
        let values: Vec<NodeId> =
            outermost().filter(|each| each.uses == most.uses).map(|each| each.value).collect();
        match values.iter().rev().find_map(|&value| self.contraction(value)) {
            Some(product) => Cooperation::Product(product),
            None => {
                let is_included =
                    |each: &&Candidate| each.uses == most.uses || self.is_repeated_by(each, most);
                let values = outermost().filter(is_included).map(|each| each.value).collect();
                Cooperation::Rows(self.rows(most.value, values, Vec::new()))
            }
        }
    }

    /// Whether each team that computes the reduction `main` should also compute `shared`, which
    /// several teams have in common, as that takes less time than another launch would.
    fn is_repeated_by(&self, shared: &Candidate, main: &Candidate) -> bool {
        let terms = |candidate: &Candidate| indices_of(&self.job.over(candidate.value));
        let work = self.work(shared.value..self.graph.region(shared.value).end, &[]);
        let is_cheap = terms(shared) <= terms(main)
            && work.time * count_of(&self.job.shape, main.uses) <= self.hardware.launch_work;
        self.hardware.group > 1
            && shared.uses & !main.uses == 0
            && main.uses == varying(&self.job.shape)
            && self.choices.flag(is_cheap)
    }

    /// The loops whose reductions several work-items should share, because the call has too few
    /// indices to keep the device busy. Such a loop is at the top level, depends on every output
    /// index, and has the same bounds for all of them.
    fn loops_for_teams(&self) -> Option<Vec<NodeId>> {
        let (graph, all) = (self.graph, varying(&self.job.shape));
        let values_in = |node: NodeId| self.values_in(graph.body(node));
        let suits = |&node: &NodeId| match graph.as_region(node).map(|region| &region.kind) {
            Some(&RegionKind::Loop { start, end, .. }) => {
                self.flow.is_live(node)
                    && self.flow.depends(start) | self.flow.depends(end) == 0
                    && self.flow.depends(node) & all == all
                    && values_in(node).next().is_some()
            }
            _ => false,
        };
        let loops: Vec<NodeId> = graph.outermost(NodeId(0)..graph.end()).filter(suits).collect();
        let is_long = |value: NodeId| indices_of(&self.job.over(value)) >= MIN_TERMS;
        let is_wanted = indices_of(&self.job.shape) < self.hardware.enough_items
            && loops.iter().any(|&each| values_in(each).any(is_long));
        (self.hardware.group > 1 && !loops.is_empty() && self.choices.flag(is_wanted))
            .then_some(loops)
    }

    /// The first reduction that needs launches of its own, and how to split it off.
    fn split(&self, candidates: &[Candidate], cooperation: &Cooperation) -> Option<Split> {
        let parts = |candidate: &Candidate| match cooperation {
            _ if self.graph.parallel(candidate.value).is_partial => None,
            Cooperation::Product(product) if product.value == candidate.value => {
                let parts = self.depth_parts(product);
                (parts > 1 || !self.can_follow(product)).then_some(parts)
            }
            Cooperation::Rows(rows) if rows.values.contains(&candidate.value) => {
                let position = rows.values.iter().position(|&value| value == candidate.value)?;
                if rows.rest != 0
                    && self.choices.flag(self.has_long_rest(rows) || self.is_product(candidate))
                {
                    return Some(1);
                }
                Some(self.parts_wanted(rows, position)).filter(|&parts| parts > 1)
            }
            _ => {
                let around = candidate.around.unwrap_or(varying(&self.job.shape));
                self.choices.flag(self.is_slow_alone(candidate, around)).then_some(1)
            }
        };
        let (candidate, parts) = candidates.iter().find_map(|candidate| {
            Some((
                candidate,
                parts(candidate).filter(|&parts| self.has_room_for(candidate, parts))?,
            ))
        })?;
        let factor = self.factor_using(candidate.value, candidates);
        let split = factor
            .filter(|(factor, _)| self.has_room_for(factor, 1) && self.choices.flag(true))
            .map_or_else(|| candidate.split(parts), |(_, split)| split);
        let of_both =
            self.values_of_both(&split, candidates).find(|&each| self.has_room_for(each, 1));
        Some(of_both.map_or(split, |each| each.split(1)))
    }
}
