//! Rows that a team of work-items shares: a matrix times a vector, and statistics of rows.

use anyhow::Result;
use cltensor::compute::parallel::{self, Factor};
use cltensor::compute::{self, Cast, Expr, Index, Sum};
use cltensor::{Tensor, cl_object, f16};

use crate::bench::{Bench, Row, floats, noise, small_numbers, window};
use crate::products::dot;

cl_object! {
    /// Blocks of 32 numbers of four bits, each block with a scale.
    struct Q4(rows: usize, columns: usize) {
        parts: {
            nibbles: { element: u32, size: [rows, columns / 8] },
            scales: { element: f16, size: [rows, columns / 32] },
        },
        require: columns % 32 == 0,
        input: Q4Input,
    }
}

impl Q4Input {
    fn at(self, [y, x]: [Index; 2]) -> Expr<f32> {
        let nibble = (self.nibbles.at([y, x / 8]) >> (x % 8 * 4)) & 15;
        (nibble.cast::<f32>() - 8.0) * self.scales.at([y, x / 32]).cast::<f32>()
    }
}

pub fn run(bench: &Bench) -> Result<()> {
    let shape = [bench.side(65536), bench.side(4096).next_multiple_of(32)];
    times_vector::<f32, f32>(bench, "f32 rows times a vector", shape)?;
    times_vector::<f16, f32>(bench, "f16 rows times a vector", shape)?;
    times_vector::<i8, i8>(bench, "i8 rows times a vector", shape)?;
    four_bits_times_vector(bench, shape)?;
    statistics(bench)
}

/// The rows are of `T`, and the vector of `V`.
fn times_vector<T, V>(
    bench: &Bench,
    name: &'static str,
    shape @ [rows, depth]: [usize; 2],
) -> Result<()>
where
    T: Cast + Into<f64>,
    V: Factor<Dot: Into<f64>> + Into<f64>,
{
    if !bench.wants(name) {
        return Ok(());
    }
    let (weights, vector) = (small_numbers::<T, 2>(shape, 0)?, small_numbers::<V, 1>([depth], 1)?);
    bench.alone(
        Row { name, shape: [rows], bytes: weights.size_in_bytes(), tolerance: 0.0 },
        |out| {
            compute::assign(out, (&weights, &vector), |[y], (w, x)| {
                parallel::dot([depth], |[k]| (w.at([y, k]).cast(), x.at([k])))
            })
        },
        |[y]| Ok(dot(&window(&weights, [y, 0], [1, depth])?, &window(&vector, [0], [depth])?)),
    )
}

fn four_bits_times_vector(bench: &Bench, [rows, depth]: [usize; 2]) -> Result<()> {
    let (mut weights, vector) = (Q4::new(rows, depth)?, floats([depth], 2)?);
    compute::assign(&mut weights.nibbles_mut(), (), |index, ()| noise::<u32, 2>(index, 0) * 257)?;
    weights.scales_mut().copy_from(&small_numbers::<f16, 2>([rows, depth / 32], 1)?)?;
    bench.alone(
        Row {
            name: "4-bit rows times a vector",
            shape: [rows],
            bytes: rows * depth / 32 * 18,
            tolerance: 1e-3,
        },
        |out| {
            compute::assign(out, (&weights, &vector), |[y], (w, x)| {
                parallel::dot([depth], |[k]| (w.at([y, k]), x.at([k])))
            })
        },
        |[y]| {
            let nibbles = weights.nibbles().sub_tensor([y, 0], [1, depth / 8])?.to_vec()?;
            let scales = weights.scales().sub_tensor([y, 0], [1, depth / 32])?.to_vec()?;
            let weight = |k: usize| {
                (f64::from(nibbles[k / 8] >> (k % 8 * 4) & 15) - 8.0) * scales[k / 32].to_f64()
            };
            Ok(dot(&Vec::from_iter((0..depth).map(weight)), &window(&vector, [0], [depth])?))
        },
    )
}

fn statistics(bench: &Bench) -> Result<()> {
    let shape @ [_, width] = [bench.side(16384), bench.side(4096)];
    let a = floats(shape, 0)?;
    let (bytes, row) = (2 * a.size_in_bytes(), |y| window(&a, [y, 0], [1, width]));
    bench.alone(
        Row { name: "softmax", shape, bytes, tolerance: 1e-8 },
        |out| {
            compute::assign(out, &a, |[y, x], a| {
                let peak = parallel::max([width], |[k]| a.at([y, k]));
                let total = parallel::sum([width], |[k]| (a.at([y, k]) - peak).exp());
                (a.at([y, x]) - peak).exp() / total
            })
        },
        |[y, x]| row(y).map(|row| row[x].exp() / row.iter().map(|each| each.exp()).sum::<f64>()),
    )?;

    bench.alone(
        Row { name: "layer norm", shape, bytes, tolerance: 1e-5 },
        |out| {
            compute::assign(out, &a, |[y, x], a| {
                let mean = parallel::sum([width], |[k]| a.at([y, k])) / width as f32;
                let variance =
                    parallel::sum([width], |[k]| (a.at([y, k]) - mean).powi(2)) / width as f32;
                (a.at([y, x]) - mean) * (variance + 1e-5).sqrt().recip()
            })
        },
        |[y, x]| {
            let row = row(y)?;
            let mean = row.iter().sum::<f64>() / width as f64;
            let variance = row.iter().map(|each| (each - mean).powi(2)).sum::<f64>() / width as f64;
            Ok((row[x] - mean) / (variance + 1e-5).sqrt())
        },
    )?;

    let shape = [8_000_000];
    let (a, mut total) = (floats(shape, 0)?, Tensor::new([1])?);
    bench.compare_with(
        Row { name: "8 million shares of their own sum", shape, bytes: 0, tolerance: 1e-12 },
        |out| compute::assign(out, &a, |i, a| a.at(i) / parallel::sum(shape, |k| a.at(k))),
        ("two calls", |out| {
            compute::reduce(&mut total, Sum, shape, &a, |_, k, a| a.at(k))?;
            Ok(compute::assign(out, (&a, &total), |i, (a, total)| a.at(i) / total.at([0.into()]))?)
        }),
    )
}
