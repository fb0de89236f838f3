//! Random products on random views, under every tiling.

use std::ops::Range;

use fastrand::Rng;
use half::{bf16, f16};

use super::case::Window;
use super::machines::{Machines, seeds};
use super::term::indices_of;
use crate::compute::parallel::{self, Factor};
use crate::compute::{self, Border, Expr, Index, Input, sum_over};
use crate::error::Result;
use crate::scheduler::Scheduler;

const SEEDS: Range<u64> = 0..15;

/// The role of the first of the three axes of a test's matrix product, whose others are rows and
/// columns.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Extra {
    Batch,
    Rows,
    Columns,
    /// The result's first axis has length 1, and the product sums over a second axis instead.
    Depth,
}

#[derive(Clone, Copy, Debug)]
struct Product {
    extra: Extra,
    /// The extents of the extra axis (such as a batch), the rows, the columns and the summed axis.
    extents: [usize; 4],
    /// For each factor of the product, which axes of its input are the extra axis (such as a
    /// batch), the row or column, and the summed axis.
    orders: [[usize; 3]; 2],
    /// For each factor, an offset added to its row or column. Reads out of bounds give a constant.
    shifts: [i64; 2],
    /// Whether 1 is added to each factor after it is read, so that padding a tile with zeros before
    /// the addition would give a wrong sum.
    is_raised: bool,
    reads_target: bool,
    is_in_order: bool,
}

#[test]
fn random_products_are_those_of_the_host() -> Result<()> {
    let (machines, has_doubles) =
        (Machines::new()?, Scheduler::get()?.device().has_extension("cl_khr_fp64"));
    for seed in seeds(SEEDS) {
        let (scheduler, random) = (machines.for_seed(seed)?, &mut Rng::with_seed(seed));
        let product = Product::random(random);
        let outcome = match random.u8(..8) {
            0 | 1 => product.check(scheduler, random, |value| f16::from_f32(value.into())),
            2 => product.check(scheduler, random, |value| bf16::from_f32(value.into())),
            3 => product.check(scheduler, random, |value| value as i8),
            4 => product.check(scheduler, random, |value| value),
            5 if has_doubles => product.check(scheduler, random, f64::from),
            _ => product.check(scheduler, random, f32::from),
        };
        assert_eq!(
            outcome.unwrap_or_else(|error| panic!("seed {seed}: {error}")),
            None,
            "seed {seed}: {product:?}"
        );
    }
    Ok(())
}

impl Product {
    fn random(random: &mut Rng) -> Self {
        // A simulator takes a second for each hundred thousand products.
        let is_slow = !Scheduler::get().unwrap().device().has_sound_optimiser();
        let sizes: &[usize] = if is_slow {
            &[1, 8, 12, 16, 17, 32, 33]
        } else {
            &[1, 12, 16, 31, 32, 48, 64, 65, 127, 128, 132]
        };
        let mut size = || sizes[random.usize(..sizes.len())];
        let (rows, columns, terms) = (size(), size(), size());
        let mut order = || {
            let mut order = [[0, 1, 2], [0, 2, 1]][random.usize(..2)];
            if random.u8(..4) == 0 {
                random.shuffle(&mut order);
            }
            order
        };
        let orders = [order(), order()];
        let extra = [Extra::Batch, Extra::Rows, Extra::Columns, Extra::Depth][random.usize(..4)];
        Self {
            extra,
            extents: [random.usize(1..4), rows, columns, terms],
            orders,
            shifts: [(); 2].map(|()| [0, 0, 0, -1, 2][random.usize(..5)]),
            is_raised: random.u8(..3) == 0,
            reads_target: random.u8(..3) == 0,
            is_in_order: extra != Extra::Depth && random.u8(..6) == 0,
        }
    }

    /// Permutes `parts` (the extra axis such as a batch, the row or column, and the summed axis)
    /// into the axis order of factor `side`'s input. `unused` replaces an extra axis that the
    /// factor lacks.
    fn arranged<V: Copy>(&self, side: usize, mut parts: [V; 3], unused: V) -> [V; 3] {
        if self.extra == [Extra::Columns, Extra::Rows][side] {
            parts[0] = unused;
        }
        let mut arranged = parts;
        (0..3).for_each(|part| arranged[self.orders[side][part]] = parts[part]);
        arranged
    }

    fn traced<T: Factor>(
        &self,
        inputs: [Input<T, 3>; 2],
        [extra, row, column]: [Index; 3],
        border: T,
    ) -> Expr<i32> {
        let factors = |extra: Index, term: Index| {
            [(0, row), (1, column)].map(|(side, own)| {
                let read = match self.shifts[side] {
                    0 => inputs[side].at(self.arranged(side, [extra, own, term], 0.into())),
                    by => inputs[side].border(Border::Constant(border)).at(self.arranged(
                        side,
                        [extra, own + by, term],
                        0.into(),
                    )),
                };
                if self.is_raised { (read.cast::<i32>() + 1).cast() } else { read }
            })
        };
        let [count, .., terms] = self.extents;
        match self.extra {
            _ if self.is_in_order => sum_over(terms, |k| {
                factors(extra, k).map(|each| each.cast::<f32>()).into_iter().product()
            })
            .cast(),
            Extra::Depth => {
                parallel::dot([count, terms], |[extra, k]| factors(extra, k).into()).cast()
            }
            _ => parallel::dot([terms], |[k]| factors(extra, k).into()).cast(),
        }
    }

    /// Runs this product into a random window of a tensor, and returns the position of the first
    /// element of the whole tensor that differs from the host's result, if any does.
    fn check<T: Factor + Into<f64>>(
        &self,
        scheduler: &Scheduler,
        random: &mut Rng,
        number: fn(u8) -> T,
    ) -> Result<Option<usize>> {
        let [count, rows, columns, terms] = self.extents;
        let mut input = |side, own| {
            Window::random(
                scheduler,
                random,
                self.arranged(side, [count, own, terms], 1),
                |random| number(random.u8(..10)),
            )
        };
        let inputs = [input(0, rows)?, input(1, columns)?];
        let shape = [if self.extra == Extra::Depth { 1 } else { count }, rows, columns];
        let mut target = Window::random(scheduler, random, shape, |random| random.i32(..))?;
        compute::update(
            &mut target.view_mut()?,
            (&inputs[0].view()?, &inputs[1].view()?),
            |old, index, inputs| {
                let sum = self.traced(inputs.into(), index, number(3));
                if self.reads_target { old + sum } else { sum }
            },
        )?;

        // Each factor's terms, for each extra index and each of its own.
        let factors = [0, 1].map(|side| {
            let factor = |[extra, own, k]: [i64; 3]| {
                let index = self.arranged(side, [extra, own + self.shifts[side], k], 0);
                inputs[side].at(index, Some(Border::Constant(number(3)))).into() as i32
                    + i32::from(self.is_raised)
            };
            indices_of([count, [rows, columns][side], terms]).map(factor).collect::<Vec<i32>>()
        });
        for index in indices_of(shape) {
            let [extra, row, column] = index.map(|each| each as usize);
            let mut sum = 0i32;
            for extra in if self.extra == Extra::Depth { 0..count } else { extra..extra + 1 } {
                let (left, right) =
                    ((extra * rows + row) * terms, (extra * columns + column) * terms);
                sum +=
                    (0..terms).map(|k| factors[0][left + k] * factors[1][right + k]).sum::<i32>();
            }
            let position = target.position(index).unwrap();
            target.host[position] =
                sum.wrapping_add(if self.reads_target { target.host[position] } else { 0 });
        }
        Ok(target
            .parent
            .to_vec()?
            .iter()
            .zip(&target.host)
            .position(|(found, expected)| found != expected))
    }
}
