//! Runs a plan on the library and on the array, side by side.

use std::mem;

use cltensor::{Arg, Device, Launch, Program, Result, Scheduler, Tensor, TransferPath};
use proptest::sample::Index;

use super::array::{Array, LIMIT, Selection, UNSPECIFIED, assert_matches};
use super::plan::{End, FOREIGN_QUEUE, Map, OwnerStep, Plan, Read, Start, Step, Wait};
use super::subject::{self, Guard, Owner, View};

/// What all runs of one test share.
pub struct Rig {
    queues: Vec<Scheduler>,
    program: Program,
}

impl Rig {
    /// The foreign context takes the other path.
    pub fn new(path: TransferPath) -> Result<Self> {
        let device = Device::preferred()?;
        let first = Scheduler::with_transfer_path(&device, path)?;
        let other_path = match path {
            TransferPath::Staged => TransferPath::InPlace,
            _ => TransferPath::Staged,
        };
        let options = format!("-DLIMIT={LIMIT}");
        let program = Program::build_on(&first, include_str!("kernels.cl"), &options)?;
        let mut queues =
            (0..FOREIGN_QUEUE).map(|_| first.new_queue()).collect::<Result<Vec<_>>>()?;
        queues.push(Scheduler::with_transfer_path(&device, other_path)?);
        // A forgotten `Pending` keeps its event. The strict layer takes that for the library's leak
        // unless the event's context is kept too.
        mem::forget(first);
        Ok(Self { queues, program })
    }

    pub fn queue(&self, index: usize) -> &Scheduler {
        &self.queues[index]
    }

    pub fn run(&self, plan: &Plan, element_size: usize) -> Result<()> {
        let margins = subject::margins_at(plan.shape.len(), plan.margins);
        let (at, size) = Selection::owner(&plan.shape, element_size, margins);
        let mut run = Run { rig: self, array: Array(vec![0; size]), copies: Vec::new(), seed: 1 };
        let bytes = match plan.start {
            Start::Zeros => Vec::new(),
            Start::FromSlice | Start::FromVec => run.write_fresh(&at),
        };
        let form = (&plan.shape[..], element_size, margins);
        let mut owner = subject::create(&self.queues[0], form, plan.start, &bytes)?;
        for step in plan.steps.iter().chain([&OwnerStep::Compare]) {
            run.owner_step(&mut *owner, &at, step)?;
        }
        drop(owner);
        // The pool may give this one the owner's buffer, while other queues are still reading that.
        let heir = subject::create(&self.queues[1], form, Start::Zeros, &[])?;
        assert_matches(&heir.to_bytes()?, &vec![0; size]);
        for (copy, expected) in run.copies {
            assert_matches(&copy.elements()?, &expected);
        }
        Ok(())
    }

    /// Launches a kernel with one work-item for each byte of `at`.
    fn launch(&self, name: &str, at: &Selection, queue: usize, args: Vec<Arg<'_>>) -> Result<()> {
        let kernel = self.program.kernel(name)?;
        // PoCL compiles a kernel again for each size of work-group.
        let launch = Launch::new([at.len()]).work_group([1]).on(&self.queues[queue]);
        // SAFETY: each work-item touches one byte of each argument, and no two the same.
        unsafe { kernel.launch(launch, args) }.map(drop)
    }
}

struct Run<'a> {
    rig: &'a Rig,
    array: Array,
    /// Compared only at the end, so that the commands that fill them stay queued meanwhile.
    copies: Vec<(Box<dyn Owner>, Vec<u8>)>,
    seed: u32,
}

impl Run<'_> {
    fn owner_step(
        &mut self,
        owner: &mut dyn Owner,
        at: &Selection,
        step: &OwnerStep,
    ) -> Result<()> {
        let whole = self.array.whole();
        match step {
            OwnerStep::Clear => {
                self.array.0.fill(0);
                owner.clear()
            }
            OwnerStep::CopyFromBytes => owner.copy_from_bytes(&self.write_fresh(&whole)),
            OwnerStep::Compare => owner.to_bytes().map(|seen| self.array.observe(&whole, &seen)),
            OwnerStep::SetQueue(queue) => owner.set_scheduler(&self.rig.queues[*queue]),
            OwnerStep::View(step) => self.step(&mut *owner.all(), at, step),
        }
    }

    fn steps(&mut self, view: &mut dyn View, at: &Selection, steps: &[Step]) -> Result<()> {
        steps.iter().try_for_each(|step| self.step(view, at, step))
    }

    fn step(&mut self, view: &mut dyn View, at: &Selection, step: &Step) -> Result<()> {
        let rank = at.shape.len();
        match step {
            Step::Window { cuts, drop_axis, then } => {
                let (origin, mut shape): (Vec<_>, Vec<_>) =
                    at.shape.iter().zip(cuts).map(|(&extent, cut)| range(extent, cut)).unzip();
                if *drop_axis && rank > 1 && shape[0] > 0 {
                    shape.remove(0);
                }
                self.steps(&mut *view.window(&origin, &shape)?, &at.window(&origin, &shape), then)
            }
            Step::Split { axis, at: index, hold, then } => {
                let axis = axis.index(rank);
                let index = index.index(at.shape[axis] + 1);
                let [mut first, mut second] = view.split(axis, index)?;
                let first_at = at.slab(axis, 0, index);
                let second_at = at.slab(axis, index, at.shape[axis] - index);
                if let Some((map, end)) = *hold {
                    return self.map(&mut *first, &first_at, map, end, |run| {
                        then.iter()
                            .try_for_each(|(_, step)| run.step(&mut *second, &second_at, step))
                    });
                }
                then.iter().try_for_each(|(on_first, step)| match on_first {
                    true => self.step(&mut *first, &first_at, step),
                    false => self.step(&mut *second, &second_at, step),
                })
            }
            Step::Reshape { rank, factors, then } => {
                let shape = factorise(at.len() / at.element_size, &factors[..*rank]);
                self.derived(view.reshape(&shape), at.reshape(&shape), then)
            }
            Step::AddAxes { count, then } => {
                let shape = [vec![1; count.index(7 - rank)], at.shape.clone()].concat();
                self.derived(view.reshape(&shape), at.reshape(&shape), then)
            }
            Step::Cast { element_size, then } => {
                let expected =
                    at.cast(*element_size).filter(|_| view.is_aligned_for(*element_size));
                self.derived(view.cast(*element_size), expected, then)
            }
            Step::Map(map, end) => self.map(view, at, *map, *end, |_| Ok(())),
            Step::Fill { uniform } => {
                let element = match uniform {
                    true => self.fresh(1).repeat(at.element_size),
                    false => self.fresh(at.element_size),
                };
                self.array.write(at, &element.repeat(at.len() / at.element_size));
                view.fill(&element)
            }
            Step::Clear => {
                self.array.write(at, &vec![0; at.len()]);
                view.clear()
            }
            Step::CopyFromSlice => view.copy_from_slice(&self.write_fresh(at)),
            Step::CopyFromNew { queue, margins } => {
                view.copy_from_new(&self.rig.queues[*queue], *margins, &self.write_fresh(at))
            }
            Step::CopyBetweenHalves { axis, backwards } => {
                let axis = axis.index(rank);
                let half = at.shape[axis] / 2;
                let halves = [0, at.shape[axis] - half].map(|start| at.slab(axis, start, half));
                let bytes = self.array.read(&halves[usize::from(*backwards)]);
                self.array.write(&halves[usize::from(!backwards)], &bytes);
                view.copy_between_halves(axis, *backwards)
            }
            Step::Bump { queue, by_pointer } => {
                let mut bytes = self.array.read(at);
                for byte in bytes.iter_mut().filter(|byte| **byte != UNSPECIFIED) {
                    *byte = (*byte + 1) % LIMIT;
                }
                self.array.write(at, &bytes);
                let name = match *by_pointer && at.is_contiguous() {
                    true => "bump_pointer".into(),
                    false => format!("bump{rank}"),
                };
                view.lend_bytes_mut(&|bytes| self.rig.launch(&name, at, *queue, vec![bytes]))
            }
            Step::Read(read) => self.read(view, at, read),
            Step::MapRead(wait, end, reads) => self.map_read(view, at, *wait, *end, reads),
        }
    }

    /// Carries on with a view that the library must make exactly if the model does.
    fn derived(
        &mut self,
        view: Result<subject::AnyView<'_>>,
        expected: Option<Selection>,
        then: &[Step],
    ) -> Result<()> {
        match expected {
            Some(at) => self.steps(&mut *view?, &at, then),
            None => {
                assert!(matches!(view, Err(cltensor::Error::Layout { .. })));
                Ok(())
            }
        }
    }

    fn read(&mut self, view: &dyn View, at: &Selection, read: &Read) -> Result<()> {
        let copy: Box<dyn Owner> = match *read {
            Read::Map(wait, end) => return self.map_read(view, at, wait, end, &[]),
            Read::ToVec => return view.to_vec().map(|seen| self.array.observe(at, &seen)),
            Read::Prefetch => return view.prefetch(),
            Read::Expose => return view.expose(),
            Read::CopyToNew { queue, margins } => {
                view.copy_to_new(&self.rig.queues[queue], margins)?
            }
            Read::Gather { queue } => {
                let mut out = Tensor::<u8, 1>::new_on(&self.rig.queues[0], [at.len()])?;
                view.lend_bytes(&mut |bytes| {
                    self.rig.launch(
                        &format!("gather{}", at.shape.len()),
                        at,
                        queue,
                        vec![bytes, Arg::new(&mut out)],
                    )
                })?;
                Box::new(out)
            }
        };
        self.copies.push((copy, self.array.read(at)));
        Ok(())
    }

    /// Maps, runs `meanwhile`, and overwrites the first two thirds.
    fn map(
        &mut self,
        view: &mut dyn View,
        at: &Selection,
        map: Map,
        end: End,
        meanwhile: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let guard = view.map(map)?;
        meanwhile(self)?;
        let unspecified = vec![UNSPECIFIED; at.len()];
        if matches!(map, Map::Overwrite | Map::Keep(Wait::ForgetPending)) {
            self.array.write(at, &unspecified);
        }
        let Some(mut guard) = guard else { return Ok(()) };
        self.observe(&*guard, at);
        let (mut bytes, fresh) = (self.array.read(at), self.fresh(at.len() * 2 / 3));
        bytes[..fresh.len()].copy_from_slice(&fresh);
        guard.write(&fresh);
        self.array.write(at, if end == End::Forget { &unspecified } else { &bytes });
        finish(guard, end)
    }

    fn map_read(
        &mut self,
        view: &dyn View,
        at: &Selection,
        wait: Wait,
        end: End,
        meanwhile: &[Read],
    ) -> Result<()> {
        let guard = view.map_read(wait)?;
        meanwhile.iter().try_for_each(|read| self.read(view, at, read))?;
        let Some(guard) = guard else { return Ok(()) };
        self.observe(&*guard, at);
        finish(guard, end)
    }

    fn observe(&mut self, guard: &dyn Guard, at: &Selection) {
        assert_eq!(guard.has_slice(), at.is_contiguous());
        self.array.observe(at, &guard.read());
    }

    /// New bytes. They repeat with a prime period, which no stride is likely to share.
    fn fresh(&mut self, len: usize) -> Vec<u8> {
        const PERIOD: usize = 1009;
        let next = |_| {
            self.seed = self.seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (self.seed >> 24) as u8 % LIMIT
        };
        let period: Vec<u8> = (0..len.min(PERIOD)).map(next).collect();
        let mut bytes = period.repeat(len.div_ceil(PERIOD));
        bytes.truncate(len);
        bytes
    }

    fn write_fresh(&mut self, at: &Selection) -> Vec<u8> {
        let bytes = self.fresh(at.len());
        self.array.write(at, &bytes);
        bytes
    }
}

fn finish(guard: Box<dyn Guard + '_>, end: End) -> Result<()> {
    match end {
        End::Drop => drop(guard),
        End::Unmap => guard.unmap()?,
        End::Forget => mem::forget(guard),
    }
    Ok(())
}

/// A start and a length within `extent`. It is the whole axis half of the time, or else few windows
/// of a high rank would be large or contiguous.
fn range(extent: usize, (start, length): &(Index, Index)) -> (usize, usize) {
    match start.index(2 * extent.max(1)).checked_sub(extent.max(1)) {
        Some(start) if extent > 0 => (start, 1 + length.index(extent - start)),
        _ => (0, extent),
    }
}

/// A shape of `count` elements, with one axis for each of `choices`.
fn factorise(mut count: usize, choices: &[Index]) -> Vec<usize> {
    let mut shape = Vec::new();
    for choice in &choices[1..] {
        let divisors: Vec<usize> = (1..=8).filter(|each| count.is_multiple_of(*each)).collect();
        shape.push(*choice.get(&divisors));
        count /= choice.get(&divisors);
    }
    shape.push(count);
    shape
}
