//! Checking, timing and printing one row.

use std::cell::RefCell;
use std::fmt::Debug;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cltensor::compute::{self, Cast, Expr, Index, Number};
use cltensor::{Element, Scheduler, Tensor, cl_program};
use serde_json::json;

cl_program! { pub struct Plain = "benches/compute/plain.cl"; }

/// A sample is the time of this many calls in a row, or of one if that takes `LONG_CALL`.
const CALLS: u32 = 10;
const LONG_CALL: Duration = Duration::from_millis(2);

/// Rounds go on until this much time has passed, and at least `MIN_ROUNDS` are done.
const BUDGET: Duration = Duration::from_millis(300);
const MIN_ROUNDS: usize = 9;

/// How many elements besides two corners are checked, of a row that has no other way.
const SAMPLES: usize = 14;

/// One call of some way to do a row.
pub type Way<'a> = &'a mut dyn FnMut() -> Result<()>;

pub struct Bench {
    pub plain: Plain,
    scheduler: Scheduler,
    filters: Vec<String>,
    shrink: usize,
    as_json: bool,
    /// Whether rows that are compared with another way run their general kernels.
    pub is_general: bool,
    /// The source and the target of the copy that gives the floor.
    copy: RefCell<[Tensor<f32, 2>; 2]>,
}

/// What a row is, apart from its kernels.
pub struct Row<const N: usize> {
    pub name: &'static str,
    /// Of the result.
    pub shape: [usize; N],
    /// Those that must be read and written, or 0 if memory is not what bounds it.
    pub bytes: usize,
    /// How far the two results may differ, as a share of the greater of 1 and their size.
    pub tolerance: f64,
}

impl Bench {
    pub fn new(
        scheduler: Scheduler,
        filters: Vec<String>,
        shrink: usize,
        as_json: bool,
    ) -> Result<Self> {
        let shape = [8192 / shrink; 2];
        let copy = RefCell::new([floats(shape, 0)?, floats(shape, 1)?]);
        if !as_json {
            println!("{}, with sides divided by {shrink}. Medians.\n", scheduler.device());
            print_line(
                ["work", "µs", "÷ floor", "another way ÷", "first call, ms"].map(String::from),
            );
            print_line(["---", "--:", "--:", "---", "--:"].map(String::from));
        }
        Ok(Self {
            plain: Plain::new()?,
            scheduler,
            filters,
            shrink,
            as_json,
            is_general: false,
            copy,
        })
    }

    /// The length to use for a side that is this long at full size.
    pub fn side(&self, full: usize) -> usize {
        full / self.shrink
    }

    /// Whether the command line asks for a row.
    pub fn wants(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }

    /// Times a row beside plain C. Each way writes a result of its own, and the two must agree.
    pub fn compare<T: Element + Into<f64>, R, const N: usize>(
        &self,
        row: Row<N>,
        ours: impl FnMut(&mut Tensor<T, N>) -> cltensor::Result<()>,
        mut plain: impl FnMut(&mut Tensor<T, N>) -> cltensor::Result<R>,
    ) -> Result<()> {
        self.compare_with(row, ours, ("plain C", |out| Ok(plain(out).map(drop)?)))
    }

    /// Times a row beside another way, which has a name. Their results must agree.
    pub fn compare_with<T: Element + Into<f64>, const N: usize>(
        &self,
        row: Row<N>,
        mut ours: impl FnMut(&mut Tensor<T, N>) -> cltensor::Result<()>,
        (other_name, mut other): (&str, impl FnMut(&mut Tensor<T, N>) -> Result<()>),
    ) -> Result<()> {
        if !self.wants(row.name) {
            return Ok(());
        }
        if self.is_general {
            // A call with no elements builds nothing, so only the general kernel is left to use.
            ours(&mut Tensor::new([0; N])?)?;
            self.scheduler.freeze_kernels()?;
        }
        let (mut result, mut expected) = (Tensor::new(row.shape)?, Tensor::new(row.shape)?);
        self.time(
            &row,
            &mut || Ok(ours(&mut result)?),
            Some((other_name, &mut || other(&mut expected))),
        )?;
        let (result, expected) = (result.map_read::<T>()?, expected.map_read::<T>()?);
        let mut pairs = result.iter().zip(expected.iter()).enumerate();
        pairs.try_for_each(|(position, (&a, &b))| row.check(position, a.into(), b.into()))
    }

    /// Times a row alone. Some of its elements are checked against `expected`, on the host.
    pub fn alone<T: Element + Into<f64>, const N: usize>(
        &self,
        row: Row<N>,
        mut ours: impl FnMut(&mut Tensor<T, N>) -> cltensor::Result<()>,
        expected: impl Fn([usize; N]) -> Result<f64>,
    ) -> Result<()> {
        if !self.wants(row.name) {
            return Ok(());
        }
        let (mut result, mut random) = (Tensor::new(row.shape)?, fastrand::Rng::with_seed(2));
        self.time(&row, &mut || Ok(ours(&mut result)?), None)?;
        let corners = [[0; N], row.shape.map(|extent| extent - 1)];
        let others = (0..SAMPLES).map(|_| row.shape.map(|extent| random.usize(..extent)));
        let mut samples = corners.into_iter().chain(others);
        samples.try_for_each(|index| row.check(index, element(&result, index)?, expected(index)?))
    }

    /// Times and prints a row.
    pub fn time<const N: usize>(
        &self,
        row: &Row<N>,
        ours: Way<'_>,
        other: Option<(&str, Way<'_>)>,
    ) -> Result<()> {
        let start = Instant::now();
        ours()?;
        self.scheduler.finish()?;
        let first_call = start.elapsed().as_secs_f64() * 1e3;

        let [source, target] = &mut *self.copy.borrow_mut();
        let copied_bytes = 2 * source.size_in_bytes();
        let mut copy = || Ok(target.copy_from(source)?);
        let (time, copy_time, other) = match other {
            Some((name, other)) => {
                let [time, copy_time, other_time] = self.medians([ours, &mut copy, other])?;
                (time, copy_time, Some((name, other_time)))
            }
            None => {
                self.medians([ours, &mut copy]).map(|[time, copy_time]| (time, copy_time, None))?
            }
        };
        let floor = (row.bytes > 0).then(|| copy_time * row.bytes as f64 / copied_bytes as f64);
        if self.as_json {
            let (device, (beside, other)) = (self.scheduler.device().name(), other.unzip());
            println!(
                "{}",
                json!({ "work": row.name, "device": device, "shrink": self.shrink, "cltensor": time,
                        "floor": floor, "beside": beside, "other": other, "first_call_ms": first_call })
            );
        } else {
            print_line([
                row.name.into(),
                format!("{time:.0}"),
                floor.map_or(String::new(), |floor| format!("{:.2}", time / floor)),
                other.map_or(String::new(), |(name, other)| format!("{:.2} {name}", other / time)),
                format!("{first_call:.0}"),
            ]);
        }
        Ok(())
    }

    /// The microseconds of a call of each way. They take turns, in a shuffled order.
    fn medians<const W: usize>(&self, ways: [Way<'_>; W]) -> Result<[f64; W]> {
        let mut time = |way: usize, calls: u32| -> Result<Duration> {
            let start = Instant::now();
            (0..calls).try_for_each(|_| ways[way]())?;
            self.scheduler.finish()?;
            Ok(start.elapsed() / calls)
        };
        let mut calls = [CALLS; W];
        for (way, calls) in calls.iter_mut().enumerate() {
            // The first call builds.
            time(way, 1)?;
            if time(way, 1)? > LONG_CALL {
                *calls = 1;
            }
        }
        let (start, mut samples) = (Instant::now(), [const { Vec::new() }; W]);
        let (mut order, mut random): ([usize; W], _) =
            (std::array::from_fn(|way| way), fastrand::Rng::with_seed(1));
        while samples[0].len() < MIN_ROUNDS || start.elapsed() < BUDGET {
            random.shuffle(&mut order);
            for way in order {
                samples[way].push(time(way, calls[way])?);
            }
        }
        Ok(samples.map(|mut samples| {
            samples.sort_unstable();
            samples[samples.len() / 2].as_secs_f64() * 1e6
        }))
    }
}

impl<const N: usize> Row<N> {
    fn check(&self, place: impl Debug, found: f64, expected: f64) -> Result<()> {
        let is_close = (found - expected).abs() <= self.tolerance * expected.abs().max(1.0);
        ensure!(is_close, "{}: element {place:?} is {found}, not {expected}", self.name);
        Ok(())
    }
}

fn print_line([name, time, floor, other, first_call]: [String; 5]) {
    println!("| {name:40} | {time:>7} | {floor:>7} | {other:18} | {first_call:>14} |");
}

/// One element of a tensor.
pub fn element<T: Element + Into<f64>, const N: usize>(
    tensor: &Tensor<T, N>,
    index: [usize; N],
) -> Result<f64> {
    Ok(window(tensor, index, [1; N])?[0])
}

/// The elements of a window of a tensor, in row-major order.
pub fn window<T: Element + Into<f64>, const N: usize>(
    tensor: &Tensor<T, N>,
    origin: [usize; N],
    shape: [usize; N],
) -> Result<Vec<f64>> {
    Ok(tensor.sub_tensor(origin, shape)?.to_vec()?.into_iter().map(Into::into).collect())
}

/// Random whole numbers from 0 to 15.
pub fn small_numbers<T: Cast, const N: usize>(
    shape: [usize; N],
    seed: u32,
) -> Result<Tensor<T, N>> {
    Ok(compute::tensor(shape, (), |index, ()| (noise::<u32, N>(index, seed) & 15).cast())?)
}

/// Random numbers from 0 to 1.
pub fn floats<const N: usize>(shape: [usize; N], seed: u32) -> Result<Tensor<f32, N>> {
    Ok(compute::tensor(shape, (), |index, ()| noise::<f32, N>(index, seed) * (1.0 / 16_777_216.0))?)
}

/// Random bytes.
pub fn bytes<const N: usize>(shape: [usize; N]) -> Result<Tensor<u8, N>> {
    Ok(compute::tensor(shape, (), |index, ()| noise(index, 0))?)
}

/// 24 bits that are a hash of the index.
pub fn noise<T: Number, const N: usize>(index: [Index; N], seed: u32) -> Expr<T> {
    let stir = |hash: Expr<u32>, index: Index| {
        let hash = (hash + index.cast::<u32>()) * 0x9e37_79b1;
        (hash ^ hash >> 15) * 0x85eb_ca77
    };
    (index.into_iter().fold(seed.into(), stir) >> 8).cast()
}
