//! Checking, timing and printing one row.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cltensor::compute::{self, Expr, Index, Number};
use cltensor::{Element, Scheduler, Tensor, cl_program};
use serde_json::json;

cl_program! { pub struct Plain = "benches/compute/plain.cl"; }

/// A sample is the time of this many calls in a row, or of one if that takes `LONG_CALL`.
const CALLS: u32 = 10;
const LONG_CALL: Duration = Duration::from_millis(2);

/// Rounds go on until this much time has passed, and at least `MIN_ROUNDS` are done.
const BUDGET: Duration = Duration::from_millis(300);
const MIN_ROUNDS: usize = 9;

pub struct Bench {
    pub plain: Plain,
    scheduler: Scheduler,
    filters: Vec<String>,
    shrink: usize,
    as_json: bool,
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
            print_line(["work", "µs", "÷ floor", "plain C ÷"].map(String::from));
            print_line(["---", "--:", "--:", "--:"].map(String::from));
        }
        Ok(Self { plain: Plain::new()?, scheduler, filters, shrink, as_json, copy })
    }

    /// The length to use for a side that is this long at full size.
    pub fn side(&self, full: usize) -> usize {
        full / self.shrink
    }

    /// Each way writes a result of its own, and the two must agree.
    pub fn compare<T: Element + Into<f64>, R, const N: usize>(
        &self,
        Row { name, shape, bytes, tolerance }: Row<N>,
        mut ours: impl FnMut(&mut Tensor<T, N>) -> cltensor::Result<()>,
        mut plain: impl FnMut(&mut Tensor<T, N>) -> cltensor::Result<R>,
    ) -> Result<()> {
        if !self.filters.is_empty() && !self.filters.iter().any(|filter| name.contains(filter)) {
            return Ok(());
        }
        let (mut result, mut expected) = (Tensor::new(shape)?, Tensor::new(shape)?);
        let [source, target] = &mut *self.copy.borrow_mut();
        let copied_bytes = 2 * source.size_in_bytes();
        let [time, plain_time, copy_time] = self.medians([
            &mut || ours(&mut result),
            &mut || plain(&mut expected).map(drop),
            &mut || target.copy_from(source),
        ])?;

        for (position, (&a, &b)) in
            result.map_read::<T>()?.iter().zip(expected.map_read::<T>()?.iter()).enumerate()
        {
            let (a, b): (f64, f64) = (a.into(), b.into());
            ensure!(
                (a - b).abs() <= tolerance * b.abs().max(1.0),
                "{name}: element {position} is {a}, and {b} in C"
            );
        }
        let floor = (bytes > 0).then(|| copy_time * bytes as f64 / copied_bytes as f64);
        if self.as_json {
            let device = self.scheduler.device().name();
            println!(
                "{}",
                json!({ "work": name, "device": device, "cltensor": time, "floor": floor, "plain": plain_time })
            );
        } else {
            let over_floor = floor.map_or(String::new(), |floor| format!("{:.2}", time / floor));
            print_line([
                name.into(),
                format!("{time:.0}"),
                over_floor,
                format!("{:.2}", plain_time / time),
            ]);
        }
        Ok(())
    }

    /// The microseconds of a call of each way. They take turns, in a shuffled order.
    fn medians<const W: usize>(
        &self,
        mut ways: [&mut dyn FnMut() -> cltensor::Result<()>; W],
    ) -> Result<[f64; W]> {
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

fn print_line([name, time, floor, plain]: [String; 4]) {
    println!("| {name:36} | {time:>7} | {floor:>7} | {plain:>9} |");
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
fn noise<T: Number, const N: usize>(index: [Index; N], seed: u32) -> Expr<T> {
    let stir = |hash: Expr<u32>, index: Index| {
        let hash = (hash + index.cast::<u32>()) * 0x9e37_79b1;
        (hash ^ hash >> 15) * 0x85eb_ca77
    };
    (index.into_iter().fold(seed.into(), stir) >> 8).cast()
}
