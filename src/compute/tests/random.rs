//! Random expressions on random views, under every kind of plan.
//!
//! `CLTENSOR_TEST_SEEDS=100..7000` runs other seeds, and a failure prints its own.

use std::ops::Range;

use fastrand::Rng;

use super::case::{Inputs, Mapping, Window};
use super::draw::Terms;
use super::machines::{Machines, seeds};
use super::sample::{Sample, Type, with_type};
use super::term::{Term, identity_of, indices_of};
use crate::compute::{self, Atomic, Expr, Index, Reduction};
use crate::element::Element;
use crate::error::Result;
use crate::kinds::{List, Tensor};
use crate::scheduler::Scheduler;

/// The seeds that run by default. They are few, as each costs a build or two.
const SEEDS: Range<u64> = 0..70;

#[test]
fn random_expressions_mean_what_they_do_in_rust() -> Result<()> {
    let machines = Machines::new()?;
    for seed in seeds(SEEDS) {
        let mut case = Case::new(machines.for_seed(seed)?, seed)?;
        let outcome = match seed / Machines::COUNT % 14 {
            0 => case.store::<u8, 1>(),
            1 => case.store::<f32, 1>(),
            2 => case.store::<u8, 3>(),
            3 => case.store::<i16, 2>(),
            4 => case.store::<u64, 1>(),
            5 => case.reduce::<f32>(),
            6 => case.reduce::<i64>(),
            7 => case.reduce::<u8>(),
            8 => case.scatter::<i32>(),
            9 => case.scatter_other(),
            10 => with_type!(case.any_type(), T => case.scan::<T>()),
            11 => case.scan::<i32>(),
            12 => with_type!(case.any_type(), T => case.sort::<T>()),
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
    /// The numbers of the inputs that the random expressions read. Reading only a few leads to
    /// plans that reading all five never would.
    read: Vec<usize>,
    is_pointwise: bool,
    has_parallel_values: bool,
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
        let has_parallel_values = random.bool();
        Ok(Self {
            seed,
            scheduler,
            random,
            extents,
            mappings,
            inputs,
            read,
            is_pointwise,
            has_parallel_values,
        })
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
        let extents = self.has_parallel_values.then_some(self.extents);
        // A random schedule may compute a nested reduction again for each term around it, which
        // would take a simulator hours.
        let is_slow = !self.scheduler.device().has_sound_optimiser();
        let max_terms = if is_slow { 128 } else { usize::MAX };
        Terms { random: &mut self.random, types, leaf: &leaf, extents, max_terms }
            .term(of, depth, 3)
    }

    fn indices(&self) -> impl Iterator<Item = [i64; 3]> + use<> {
        indices_of(self.extents)
    }

    /// Compares the target's whole buffer, padding included, with the host's copy.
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

    /// Tests `compute::update` with random expressions, on elements that are arrays of `C` numbers.
    fn store<T: Sample, const C: usize>(&mut self) -> Result<()> {
        let mut target =
            Window::random(self.scheduler, &mut self.random, self.extents, |random| {
                [(); C].map(|()| T::random(random))
            })?;
        let (terms, add) =
            ([(); C].map(|()| self.term(T::TYPE)), self.random.bool().then(|| T::operation("add")));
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

    fn any_type(&mut self) -> Type {
        let types = Type::of(self.scheduler.device());
        types[self.random.usize(..types.len())]
    }

    /// A random reduction, the name of its operation, and a random expression whose values reduce
    /// to exactly one result in any order.
    fn reduction(&mut self, of: Type) -> (Reduction, &'static str, Term) {
        let others = [(Reduction::Min, "min"), (Reduction::Max, "max")];
        let (reduction, name) =
            others.into_iter().nth(self.random.usize(..4)).unwrap_or((Reduction::Sum, "add"));
        // Sums of small whole numbers are exact.
        let term = match (of, reduction) {
            (Type::F32 | Type::F64, Reduction::Sum) => {
                Term::Cast(Type::I8, self.term(Type::I8).into())
            }
            _ => self.term(of),
        };
        (reduction, name, term.with("add", 0))
    }

    fn scan<T: Sample>(&mut self) -> Result<()> {
        let ((reduction, name, term), axis) =
            (self.reduction(T::TYPE), self.random.usize(..4).min(2));
        let mut target = Window::random(self.scheduler, &mut self.random, self.extents, T::random)?;
        compute::scan(&mut target.view_mut()?, reduction, axis, views!(self), |index, inputs| {
            term.traced(&index, &inputs)
        })?;

        for index in self.indices() {
            let before = std::array::from_fn(|own| index[own] - i64::from(own == axis));
            let so_far =
                target.position(before).map_or(identity_of(name), |position| target.host[position]);
            let position = target.position(index).unwrap();
            target.host[position] =
                (T::operation(name).plain)(so_far, term.plain(&index, &self.inputs), so_far);
        }
        self.check(&target, &[term])
    }

    fn sort<T: Sample>(&mut self) -> Result<()> {
        let (key, [planes, height, count]) = (self.term(T::TYPE), self.extents);
        let wanted = [count, count, self.random.usize(..=count), self.random.usize(..4).min(count)]
            [self.random.usize(..4)];
        let mut order = Window::random(
            self.scheduler,
            &mut self.random,
            [planes, height, wanted],
            u32::random,
        )?;
        compute::sort(&mut order.view_mut()?, count, views!(self), |index, inputs| {
            key.traced::<T>(&index, &inputs)
        })?;

        for [z, y, _] in indices_of([planes, height, 1]) {
            let mut keys: Vec<(T, u32)> = (0..count as u32)
                .map(|x| (key.plain(&[z, y, x.into()], &self.inputs), x))
                .collect();
            let is_nan = |key: &T| key.partial_cmp(key).is_none();
            keys.sort_by(|(a, _), (b, _)| a.partial_cmp(b).unwrap_or(is_nan(a).cmp(&is_nan(b))));
            for (x, (_, position)) in (0..).zip(&keys[..wanted]) {
                let place = order.position([z, y, x]).unwrap();
                order.host[place] = *position;
            }
        }
        self.check(&order, &[key])
    }

    /// Tests `compute::reduce` with a random expression, over a random subset of the three axes.
    fn reduce<T: Sample>(&mut self) -> Result<()> {
        let is_reduced = [(); 3].map(|()| self.random.u8(..3) > 0);
        let (reduction, name, term) = self.reduction(T::TYPE);
        let identity = identity_of::<T>(name);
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

    /// Tests `compute::scatter` on floats, or sometimes on 64-bit integers if the device can.
    fn scatter_other(&mut self) -> Result<()> {
        let has_atomics = ["base", "extended"].iter().all(|kind| {
            self.scheduler.device().has_extension(&format!("cl_khr_int64_{kind}_atomics"))
        });
        match self.random.u8(..4) {
            0 if has_atomics => self.scatter::<i64>(),
            1 if has_atomics => self.scatter::<u64>(),
            _ => self.scatter::<f32>(),
        }
    }

    fn scatter<T: Sample + Atomic>(&mut self) -> Result<()> {
        let shape = [1, self.random.usize(1..4), [5, 60, 700][self.random.usize(..3)]];
        let mut bins = Window::random(self.scheduler, &mut self.random, shape, |random| {
            T::narrow(i8::random(random).widen())
        })?;
        let (reduction, name, value) = self.reduction(T::TYPE);
        let terms =
            [Term::integer(0), self.term(Type::I64).with("and", 3), self.term(Type::I64), value];
        compute::scatter(
            &mut bins.view_mut()?,
            reduction,
            self.extents,
            views!(self),
            |index, inputs| {
                (
                    [0, 1, 2].map(|axis| terms[axis].traced(&index, &inputs)),
                    terms[3].traced(&index, &inputs),
                )
            },
        )?;

        for index in self.indices() {
            if let Some(position) =
                bins.position([0, 1, 2].map(|axis| terms[axis].plain(&index, &self.inputs)))
            {
                let old = bins.host[position];
                bins.host[position] =
                    (T::operation(name).plain)(old, terms[3].plain(&index, &self.inputs), old);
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
