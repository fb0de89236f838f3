//! Matrix products and a convolution, from `parallel::dot`.

use anyhow::Result;
use cltensor::compute::parallel::{self, Factor};
use cltensor::compute::{self, Border};
use cltensor::{Tensor, bf16, f16};

use crate::bench::{Bench, Row, element, floats, small_numbers, window};
use crate::sgemm::{load_sgemm, multiply};

/// Whether each factor is stored transposed.
const PLAIN: [bool; 2] = [false, false];
const BY_TRANSPOSE: [bool; 2] = [false, true];

pub fn run(bench: &Bench) -> Result<()> {
    let [small, large] = [2048, 4096].map(|side| [bench.side(side); 3]);
    for (name, sizes, transposed) in [
        ("f32 product ab, 2048³", small, PLAIN),
        ("f32 product abᵀ, 2048³", small, BY_TRANSPOSE),
        ("f32 product aᵀb, 2048³", small, [true, false]),
        ("f32 product ab, 4096³", large, PLAIN),
        ("f32 product abᵀ, 4096³", large, BY_TRANSPOSE),
        ("f32 product aᵀb, 4096³", large, [true, false]),
        (
            "f32 product abᵀ, 1000×1001×999",
            [1000, 1001, 999].map(|side| bench.side(side)),
            BY_TRANSPOSE,
        ),
        ("f32 product abᵀ, 49×4608×512", [49, 4608, 512], BY_TRANSPOSE),
    ] {
        beside_clblast(bench, name, sizes, transposed)?;
    }
    alone::<f16>(bench, "f16 product abᵀ, 4096³", large, BY_TRANSPOSE)?;
    alone::<f16>(bench, "f16 product ab, 4096³", large, PLAIN)?;
    alone::<bf16>(bench, "bf16 product abᵀ, 4096³", large, BY_TRANSPOSE)?;
    alone::<i8>(bench, "i8 product abᵀ, 4096³", large, BY_TRANSPOSE)?;
    batches(bench)?;
    convolution(bench)
}

/// A pair in the order in which a matrix is stored.
fn stored<V>([first, second]: [V; 2], is_transposed: bool) -> [V; 2] {
    if is_transposed { [second, first] } else { [first, second] }
}

struct Factors<T: Factor> {
    a: Tensor<T, 2>,
    b: Tensor<T, 2>,
    depth: usize,
    transposed: [bool; 2],
}

impl<T: Factor> Factors<T> {
    fn new([rows, depth, columns]: [usize; 3], transposed: [bool; 2]) -> Result<Self> {
        let a = small_numbers(stored([rows, depth], transposed[0]), 0)?;
        Ok(Self {
            a,
            b: small_numbers(stored([depth, columns], transposed[1]), 1)?,
            depth,
            transposed,
        })
    }

    fn multiply(&self, out: &mut Tensor<T::Dot, 2>) -> cltensor::Result<()> {
        let [left, right] = self.transposed;
        compute::assign(out, (&self.a, &self.b), |[y, x], (a, b)| {
            parallel::dot([self.depth], |[k]| {
                (a.at(stored([y, k], left)), b.at(stored([k, x], right)))
            })
        })
    }
}

fn beside_clblast(
    bench: &Bench,
    name: &'static str,
    sizes: [usize; 3],
    transposed: [bool; 2],
) -> Result<()> {
    let Some(sgemm) = bench.wants(name).then(load_sgemm).and_then(Result::ok) else {
        return alone::<f32>(bench, name, sizes, transposed);
    };
    let factors = Factors::<f32>::new(sizes, transposed)?;
    bench.compare_with(
        Row { name, shape: [sizes[0], sizes[2]], bytes: 0, tolerance: 0.0 },
        |out| factors.multiply(out),
        ("CLBlast", |out| {
            multiply(sgemm, [(&factors.a, transposed[0]), (&factors.b, transposed[1])], out)
        }),
    )
}

fn alone<T>(
    bench: &Bench,
    name: &'static str,
    sizes: [usize; 3],
    transposed @ [left, right]: [bool; 2],
) -> Result<()>
where
    T: Factor<Dot: Into<f64>> + Into<f64>,
{
    if !bench.wants(name) {
        return Ok(());
    }
    let factors = Factors::<T>::new(sizes, transposed)?;
    bench.alone(
        Row { name, shape: [sizes[0], sizes[2]], bytes: 0, tolerance: 0.0 },
        |out| factors.multiply(out),
        |[y, x]| {
            let row = window(&factors.a, stored([y, 0], left), stored([1, sizes[1]], left))?;
            Ok(dot(&row, &window(&factors.b, stored([0, x], right), stored([sizes[1], 1], right))?))
        },
    )
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn batches(bench: &Bench) -> Result<()> {
    let shape @ [_, side, _] = [bench.side(64), 256, 256];
    let (a, b) = (floats(shape, 0)?, floats(shape, 1)?);
    bench.alone(
        Row { name: "f32 product abᵀ, 64 batches of 256³", shape, bytes: 0, tolerance: 1e-5 },
        |out| {
            compute::assign(out, (&a, &b), |[batch, y, x], (a, b)| {
                parallel::dot([side], |[k]| (a.at([batch, y, k]), b.at([batch, x, k])))
            })
        },
        |[batch, y, x]| {
            Ok(dot(
                &window(&a, [batch, y, 0], [1, 1, side])?,
                &window(&b, [batch, x, 0], [1, 1, side])?,
            ))
        },
    )
}

fn convolution(bench: &Bench) -> Result<()> {
    let shape @ [channels, side, _] = [bench.side(128), 56, 56];
    let (planes, weights, bias) =
        (floats(shape, 0)?, floats([channels, channels, 3, 3], 1)?, floats([channels], 2)?);
    bench.alone(
        Row { name: "3×3 convolution with bias and ReLU", shape, bytes: 0, tolerance: 1e-5 },
        |out| {
            compute::assign(
                out,
                (&planes, &weights, &bias),
                |[o, y, x], (planes, weights, bias)| {
                    let planes = planes.border(Border::Constant(0.0));
                    let sum = parallel::dot([channels, 3, 3], |[c, dy, dx]| {
                        (weights.at([o, c, dy, dx]), planes.at([c, y + dy - 1, x + dx - 1]))
                    });
                    (sum + bias.at([o])).max(0.0)
                },
            )
        },
        |[o, y, x]| {
            let mut sum = element(&bias, [o])?;
            for (dy, dx) in (0..9).map(|tap| (tap / 3, tap % 3)) {
                if (1..=side).contains(&(y + dy)) && (1..=side).contains(&(x + dx)) {
                    let values = window(&planes, [0, y + dy - 1, x + dx - 1], [channels, 1, 1])?;
                    sum += dot(&values, &window(&weights, [o, 0, dy, dx], [1, channels, 1, 1])?);
                }
            }
            Ok(sum)
        },
    )
}
