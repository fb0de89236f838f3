//! Scans, sorts and scatters.

use anyhow::Result;
use cltensor::Tensor;
use cltensor::compute::{self, Sum};

use crate::bench::{Bench, Row, bytes, floats, noise, small_numbers, window};

pub fn run(bench: &Bench) -> Result<()> {
    let count = bench.side(8192) * bench.side(8192);
    scan(bench, "scan of 2²⁶ i32", [1, count])?;
    scan(bench, "scan of a tenth as many", [1, count / 10])?;
    scan(bench, "scan of as many in rows of 64", [count / 64, 64])?;
    sort(bench, "sort of 2²⁴ i32", [1, count / 4], count / 4)?;
    sort(bench, "sort of a tenth as many", [1, count / 40], count / 40)?;
    sort(bench, "sort of as many in rows of 64", [count / 256, 64], 64)?;
    sort(bench, "sort for the best 50 of 128,256", [1, 128_256], 50)?;
    scatter(bench, count / 4, count / 64)?;
    integral_image(bench)
}

fn scan(bench: &Bench, name: &'static str, shape: [usize; 2]) -> Result<()> {
    if !bench.wants(name) {
        return Ok(());
    }
    let terms = small_numbers::<i32, 2>(shape, 0)?;
    bench.alone(
        Row { name, shape, bytes: 2 * terms.size_in_bytes(), tolerance: 0.0 },
        |out| compute::scan(out, Sum, 1, &terms, |i, terms| terms.at(i)),
        |[y, x]| Ok(compute::sum(&terms.sub_tensor([y, 0], [1, x + 1])?)? as f64),
    )
}

/// Finds the `wanted` least of each row.
fn sort(
    bench: &Bench,
    name: &'static str,
    shape @ [rows, count]: [usize; 2],
    wanted: usize,
) -> Result<()> {
    if !bench.wants(name) {
        return Ok(());
    }
    let keys: Tensor<i32, 2> =
        compute::tensor(shape, (), |index, ()| noise::<i32, 2>(index, 0) * 40_503)?;
    let host = keys.to_vec()?;
    bench.alone(
        Row { name, shape: [rows, wanted], bytes: 0, tolerance: 0.0 },
        |order| compute::sort(order, count, &keys, |i, keys| keys.at(i)),
        |[y, x]| {
            let mut items: Vec<(i32, u32)> =
                host[y * count..][..count].iter().copied().zip(0..).collect();
            Ok(items.select_nth_unstable(x).1.1.into())
        },
    )
}

fn scatter(bench: &Bench, count: usize, places: usize) -> Result<()> {
    let row = Row {
        name: "scatter of 2²⁴ f32 into 2²⁰ sums",
        shape: [places],
        bytes: 0,
        tolerance: 1e-5,
    };
    if !bench.wants(row.name) {
        return Ok(());
    }
    let indices: Tensor<i32, 1> =
        compute::tensor([count], (), |index, ()| noise::<i32, 1>(index, 0) % places as i32)?;
    let values = floats([count], 1)?;
    let mut expected = vec![0.0; places];
    for (index, value) in indices.to_vec()?.into_iter().zip(values.to_vec()?) {
        expected[index as usize] += f64::from(value);
    }
    bench.alone(
        row,
        |sums| {
            sums.clear()?;
            compute::scatter(sums, Sum, [count], (&indices, &values), |i, (indices, values)| {
                ([indices.at(i).cast()], values.at(i))
            })
        },
        |[place]| Ok(expected[place]),
    )
}

fn integral_image(bench: &Bench) -> Result<()> {
    let shape = [1080, 1920];
    let (grey, mut rows) = (bytes(shape)?, Tensor::<i32, 2>::new(shape)?);
    bench.alone(
        Row { name: "integral image, 1080p", shape, bytes: 0, tolerance: 0.0 },
        |out| {
            compute::scan(&mut rows, Sum, 1, &grey, |i, grey| grey.at(i).cast())?;
            compute::scan(out, Sum, 0, &rows, |i, rows| rows.at(i))
        },
        |[y, x]| Ok(window(&grey, [0, 0], [y + 1, x + 1])?.iter().sum()),
    )
}
