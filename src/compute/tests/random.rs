//! Random expressions on random views, under every kind of plan.
//!
//! `CLTENSOR_TEST_SEEDS=100..5000` runs other seeds, and a failure prints its own.

use std::ops::Range;

use fastrand::Rng;

use super::case::{Inputs, Mapping, Window};
use super::sample::{Sample, Type, with_type};
use super::term::{Term, Terms};
use crate::compute::plan::tuning::Tuning;
use crate::compute::run::cache::Cache;
use crate::compute::{self, Expr, Index, Reduction};
use crate::element::Element;
use crate::error::Result;
use crate::kinds::{List, Tensor};
use crate::scheduler::Scheduler;

/// Each is a build or two.
const SEEDS: Range<u64> = 0..40;

/// Plans that small shapes would otherwise never get, and the device's own.
fn schedulers() -> Result<[Scheduler; 4]> {
    let device = Scheduler::get()?.device().clone();
    let eager =
        |tuning: Tuning| Tuning { min_items: 1, small_work: 0.0, max_fringe: 0.6, ..tuning };
    let tunings = [
        Tuning { group: 8, busy_items: 16, ..eager(Tuning::gpu(1)) },
        Tuning { group: 64, busy_items: 1024, ..eager(Tuning::gpu(1)) },
        Tuning { max_steps: 40, ..eager(Tuning::cpu(1)) },
        Tuning::of(&device),
    ];
    let schedulers = [(); 4].map(|()| Scheduler::new(&device).unwrap());
    for (scheduler, tuning) in schedulers.iter().zip(tunings) {
        Cache::tuned(scheduler.context(), || {
            tuning.with_group_at_most(device.max_work_group_size())
        });
    }
    Ok(schedulers)
}

#[test]
fn random_expressions_mean_what_they_do_in_rust() -> Result<()> {
    let seeds = std::env::var("CLTENSOR_TEST_SEEDS").map_or(SEEDS, |seeds| {
        let (first, end) = seeds.split_once("..").expect("a range");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let schedulers = schedulers()?;
    for seed in seeds {
        let mut case = Case::new(&schedulers[seed as usize % schedulers.len()], seed)?;
        let outcome = match seed / schedulers.len() as u64 % 10 {
            0 => case.store::<u8, 1>(Type::U8),
            1 => case.store::<f32, 1>(Type::F32),
            2 => case.store::<u8, 3>(Type::U8),
            3 => case.store::<i16, 2>(Type::I16),
            4 => case.store::<u64, 1>(Type::U64),
            5 => case.reduce::<f32>(Type::F32),
            6 => case.reduce::<i64>(Type::I64),
            7 => case.reduce::<u8>(Type::U8),
            8 => case.accumulate(),
            _ => case.append(),
        };
        outcome.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
    Ok(())
}

struct Case<'a> {
    seed: u64,
    scheduler: &'a Scheduler,
    random: Rng,
    extents: [usize; 3],
    mappings: [Mapping; 5],
    inputs: Inputs,
    /// The inputs that terms read. A few make plans that all five never would.
    read: Vec<usize>,
    is_pointwise: bool,
}

/// The views of a case's inputs, as a call takes them.
macro_rules! views {
    ($case:expr) => {
        (
            &$case.inputs.0.view()?,
            &$case.inputs.1.view()?,
            &$case.inputs.2.view()?,
            &$case.inputs.3.view()?,
            &$case.inputs.4.view()?,
        )
    };
}

impl<'a> Case<'a> {
    fn new(scheduler: &'a Scheduler, seed: u64) -> Result<Self> {
        let mut random = Rng::with_seed(seed);
        let long = [16, 32, 48, 64, random.usize(5..80), random.usize(5..80)][random.usize(..6)];
        let extents = match random.u8(..8) {
            0 => [random.usize(1..20), long, random.usize(1..5)],
            1 => [long, random.usize(1..5), random.usize(1..5)],
            2 => [1, 1, long * random.usize(1..30)],
            _ => [random.usize(1..5), [8, 16, random.usize(1..20)][random.usize(..3)], long],
        };
        let is_pointwise = random.u8(..4) == 0;
        let mappings = [(); 5].map(|()| Mapping::random(&mut random, extents, is_pointwise));
        let inputs = Inputs::random(scheduler, &mut random, &mappings)?;
        let read = (0..random.usize(1..4)).map(|_| random.usize(..5)).collect();
        Ok(Self { seed, scheduler, random, extents, mappings, inputs, read, is_pointwise })
    }

    fn term(&mut self, of: Type) -> Term {
        let leaf = |random: &mut Rng, of: Type, variables: usize| match random.u8(..8) {
            0 => Term::Constant(with_type!(of, T => T::random(random).widen())),
            1 if !self.is_pointwise => Term::Variable(random.usize(..variables)),
            _ => {
                let input = self.read[random.usize(..self.read.len())];
                Term::Read(self.mappings[input].read(random, input, variables).into())
            }
        };
        let (depth, types) = (self.random.usize(..4), Type::of(self.scheduler.device()));
        Terms { random: &mut self.random, types, leaf: &leaf }.term(of, depth, 3)
    }

    fn indices(&self) -> impl Iterator<Item = [i64; 3]> + use<> {
        let [planes, height, width] = self.extents.map(|extent| extent as i64);
        (0..planes * height * width).map(move |position| {
            [position / width / height, position / width % height, position % width]
        })
    }

    /// Compares the whole buffer, padding included.
    fn check<T: Element>(&self, target: &Window<T>, terms: &[Term]) -> Result<()> {
        let expected = Tensor::from_slice_on(self.scheduler, target.parent.info(), &target.host)?
            .to_bytes()?;
        let wrong = target
            .parent
            .to_bytes()?
            .iter()
            .zip(&expected)
            .position(|(found, expected)| found != expected);
        assert_eq!(
            wrong, None,
            "a byte is wrong for seed {}, with extents {:?}: {terms:?}",
            self.seed, self.extents
        );
        Ok(())
    }

    /// Assigns or updates elements of `C` channels.
    fn store<T: Sample, const C: usize>(&mut self, of: Type) -> Result<()> {
        let mut target =
            Window::random(self.scheduler, &mut self.random, self.extents, |random| {
                [(); C].map(|()| T::random(random))
            })?;
        let (terms, add) =
            ([(); C].map(|()| self.term(of)), self.random.bool().then(|| T::operation("add")));
        let element = |old: [Expr<T>; C], index: [Index; 3], inputs| {
            let channel = |channel: usize| {
                let new = terms[channel].traced::<T>(&index, &inputs);
                let new = add.map_or(new, |add| (add.traced)(old[C - 1 - channel], new, new));
                new.eq(new).select(new, T::zeroed())
            };
            std::array::from_fn(channel).into()
        };
        compute::update(&mut target.view_mut()?, views!(self), |old, index, inputs| {
            element(old.channels(), index, inputs)
        })?;

        for index in self.indices() {
            let position = target.position(index).unwrap();
            let old = target.host[position];
            target.host[position] = std::array::from_fn(|channel| {
                let new: T = terms[channel].plain(&index, &self.inputs);
                let new = add.map_or(new, |add| (add.plain)(old[C - 1 - channel], new, new));
                if new.partial_cmp(&new).is_some() { new } else { T::zeroed() }
            });
        }
        self.check(&target, &terms)
    }

    /// Reduces any set of the coordinates.
    fn reduce<T: Sample>(&mut self, of: Type) -> Result<()> {
        let (is_reduced, choice) =
            ([(); 3].map(|()| self.random.u8(..3) > 0), self.random.usize(..4));
        let (reduction, name, identity) =
            [(Reduction::Min, "min", T::GREATEST), (Reduction::Max, "max", T::LEAST)]
                .into_iter()
                .nth(choice)
                .unwrap_or((Reduction::Sum, "add", T::zeroed()));
        // Sums of small whole numbers are exact in any order.
        let term = if of == Type::F32 && reduction == Reduction::Sum {
            Term::Cast(Type::I8, self.term(Type::I8).into())
        } else {
            self.term(of)
        };
        let term = term.with("add", 0);
        let part = |reduced| {
            std::array::from_fn(
                |axis| if is_reduced[axis] == reduced { self.extents[axis] } else { 1 },
            )
        };
        let (shape, over): ([usize; 3], [usize; 3]) = (part(false), part(true));
        let mut target = Window::random(self.scheduler, &mut self.random, shape, T::random)?;
        compute::reduce(
            &mut target.view_mut()?,
            reduction,
            over,
            views!(self),
            |kept, over, inputs| {
                term.traced(
                    &[0, 1, 2].map(|axis| if is_reduced[axis] { over[axis] } else { kept[axis] }),
                    &inputs,
                )
            },
        )?;

        for index in self.indices() {
            let kept = [0, 1, 2].map(|axis| if is_reduced[axis] { 0 } else { index[axis] });
            let position = target.position(kept).unwrap();
            let so_far = if index == kept { identity } else { target.host[position] };
            target.host[position] =
                (T::operation(name).plain)(so_far, term.plain(&index, &self.inputs), so_far);
        }
        self.check(&target, &[term])
    }

    fn accumulate(&mut self) -> Result<()> {
        let shape = [1, self.random.usize(1..4), [5, 60, 700][self.random.usize(..3)]];
        let mut bins = Window::random(self.scheduler, &mut self.random, shape, i32::random)?;
        let terms = [
            Term::integer(0),
            self.term(Type::I64).with("and", 3),
            self.term(Type::I64),
            self.term(Type::I32),
        ];
        compute::accumulate(&mut bins.view_mut()?, self.extents, views!(self), |index, inputs| {
            (
                [0, 1, 2].map(|axis| terms[axis].traced(&index, &inputs)),
                terms[3].traced(&index, &inputs),
            )
        })?;

        for index in self.indices() {
            if let Some(position) =
                bins.position([0, 1, 2].map(|axis| terms[axis].plain(&index, &self.inputs)))
            {
                bins.host[position] =
                    bins.host[position].wrapping_add(terms[3].plain(&index, &self.inputs));
            }
        }
        self.check(&bins, &terms)
    }

    fn append(&mut self) -> Result<()> {
        let (terms, capacity) =
            ([(); 3].map(|()| self.term(Type::I16)), [0, 10, 5000][self.random.usize(..3)]);
        let mut list = List::<[i16; 2]>::new_on(self.scheduler, capacity)?;
        compute::append(&mut list, self.extents, views!(self), |index, inputs| {
            let [test, first, second] =
                terms.each_ref().map(|term| term.traced::<i16>(&index, &inputs));
            ((test & 1).eq(0), [first, second].into())
        })?;

        let values = self
            .indices()
            .map(|index| terms.each_ref().map(|term| term.plain::<i16>(&index, &self.inputs)));
        let mut offered: Vec<_> = values
            .filter(|[test, ..]| test & 1 == 0)
            .map(|[_, first, second]| [first, second])
            .collect();
        let kept = offered.len().min(capacity);
        assert_eq!(
            (list.len()?, list.dropped()?),
            (kept, offered.len() - kept),
            "seed {}",
            self.seed
        );
        offered.sort_unstable();
        for item in list.to_vec()? {
            let position = offered
                .binary_search(&item)
                .unwrap_or_else(|_| panic!("seed {}: {item:?} was not offered", self.seed));
            offered.remove(position);
        }
        Ok(())
    }
}
