//! More kinds of expression, to show that the generator suits not only the headline rows.

use anyhow::Result;
use cltensor::compute::{self, Border, Expr, Index, Sum, fold, sum_over};
use cltensor::f16;

use crate::bench::{Bench, Row, bytes, floats};

pub fn run(bench: &Bench) -> Result<()> {
    on_bytes(bench)?;
    on_floats(bench)?;
    with_loops(bench)
}

fn on_bytes(bench: &Bench) -> Result<()> {
    let (plain, side) = (&bench.plain, bench.side(8192));
    let (shape, size) = ([side; 2], side * side);
    let (grey, table, pixels) = (bytes(shape)?, bytes([256])?, bytes([side, side, 3])?);

    bench.compare(
        Row { name: "lookup table", shape, bytes: 2 * size, tolerance: 0.0 },
        |out| {
            compute::assign(out, (&grey, &table), |i, (grey, table)| table.at([grey.at(i).cast()]))
        },
        |out| unsafe { plain.look_up(shape, out, &grey, &table) },
    )?;

    bench.compare(
        Row { name: "histogram", shape: [256], bytes: size, tolerance: 0.0 },
        |bins| {
            bins.clear()?;
            compute::accumulate(bins, shape, &grey, |i, grey| ([grey.at(i).cast()], 1u32.into()))
        },
        |bins| bins.clear().and_then(|()| unsafe { plain.histogram(shape, bins, &grey) }),
    )?;

    bench.compare(
        Row { name: "RGB to grey", shape, bytes: 4 * size, tolerance: 0.0 },
        |out| {
            compute::assign(out, &pixels, |[y, x], pixels| {
                let [r, g, b] = [0, 1, 2].map(|c| pixels.at([y, x, c.into()]).cast::<i32>());
                ((77 * r + 150 * g + 29 * b) >> 8).cast::<u8>()
            })
        },
        |out| unsafe { plain.to_grey(shape, out, &pixels) },
    )?;

    bench.compare(
        Row { name: "mirror of bytes", shape, bytes: 2 * size, tolerance: 0.0 },
        |out| compute::assign(out, &grey, |[y, x], grey| grey.at([y, grey.extent(1) - 1 - x])),
        |out| unsafe { plain.mirror(shape, out, &grey) },
    )?;

    // No two rows are aligned alike, on either side.
    let odd = [side - 3; 2];
    let window = grey.sub_tensor([1, 2], odd)?;
    bench.compare(
        Row { name: "saturating add at an odd width", shape: odd, bytes: 2 * size, tolerance: 0.0 },
        |out| compute::assign(out, &window, |i, grey| grey.at(i).saturating_add(7)),
        |out| unsafe { plain.brighten(odd, out, &window) },
    )
}

fn on_floats(bench: &Bench) -> Result<()> {
    let (plain, side) = (&bench.plain, bench.side(8192));
    let (shape, size) = ([side; 2], 4 * side * side);
    let (a, bias) = (floats(shape, 0)?, floats([side], 1)?);

    bench.compare(
        Row { name: "sum along axis 1", shape: [side], bytes: size, tolerance: 1e-4 },
        |out| compute::reduce(out, Sum, [side], &a, |[y], [x], a| a.at([y, x])),
        |out| unsafe { plain.sum_rows([side], out, &a) },
    )?;

    bench.compare(
        Row { name: "tanh with a bias for each row", shape, bytes: 2 * size, tolerance: 1e-6 },
        |out| {
            compute::assign(out, (&a, &bias), |[y, x], (a, bias)| {
                (a.at([y, x]) + bias.at([y])).tanh()
            })
        },
        |out| unsafe { plain.biased_tanh(shape, out, &a, &bias) },
    )?;

    bench.compare(
        Row { name: "f32 to f16", shape, bytes: size + size / 2, tolerance: 0.0 },
        |out| compute::assign(out, &a, |i, a| a.at(i).cast::<f16>()),
        |out| unsafe { plain.to_half(shape, &mut out.view_mut().cast::<u16>()?, &a) },
    )?;

    bench.compare(
        Row {
            name: "2×2 max pooling",
            shape: [side / 2; 2],
            bytes: size + size / 4,
            tolerance: 0.0,
        },
        |out| {
            compute::assign(out, &a, |[y, x], a| {
                let row = |y| a.at([y, 2 * x]).max(a.at([y, 2 * x + 1]));
                row(2 * y).max(row(2 * y + 1))
            })
        },
        |out| unsafe { plain.pool([side / 2; 2], out, &a) },
    )?;

    let (small, scale) = (floats([side * 3 / 4; 2], 0)?, 0.75);
    bench.compare(
        Row {
            name: "bilinear resize",
            shape,
            bytes: size + small.size_in_bytes(),
            tolerance: 1e-5,
        },
        |out| {
            compute::assign(out, &small, |[y, x], small| {
                let small = small.border(Border::Replicate);
                mix(y, scale, |y| mix(x, scale, |x| small.at([y, x])))
            })
        },
        |out| unsafe { plain.resize(shape, out, &small, scale) },
    )
}

/// The mix of the two samples around the centre of `index`.
fn mix(index: Index, scale: f32, sample: impl Fn(Index) -> Expr<f32>) -> Expr<f32> {
    let position = (index.cast::<f32>() + 0.5) * scale - 0.5;
    let first = position.floor().cast::<i32>().cast::<i64>();
    let (a, b) = (sample(first), sample(first + 1));
    a + (position - position.floor()) * (b - a)
}

fn with_loops(bench: &Bench) -> Result<()> {
    let (plain, shape) = (&bench.plain, [bench.side(2048); 2]);
    let (a, b) = (floats(shape, 0)?, floats(shape, 1)?);
    bench.compare(
        Row { name: "matrix product", shape, bytes: 0, tolerance: 1e-4 },
        |out| {
            compute::assign(out, (&a, &b), |[y, x], (a, b)| {
                sum_over(a.extent(1), |k| a.at([y, k]) * b.at([k, x]))
            })
        },
        |out| unsafe { plain.product(shape, out, &a, &b) },
    )?;

    let shape @ [channels, ..] = [bench.side(128), 56, 56];
    let (planes, weights) = (floats(shape, 0)?, floats([channels, channels, 3, 3], 1)?);
    bench.compare(
        Row { name: "3×3 convolution", shape, bytes: 0, tolerance: 1e-4 },
        |out| {
            compute::assign(out, (&planes, &weights), |[filter, y, x], (planes, weights)| {
                let planes = planes.border(Border::Constant(0.0));
                fold(0, planes.extent(0), Expr::from(0.0f32), |sum, c| {
                    (0..9).map(|tap| (Index::from(tap / 3), Index::from(tap % 3))).fold(
                        sum,
                        |sum, (dy, dx)| {
                            sum + planes.at([c, y + dy - 1, x + dx - 1])
                                * weights.at([filter, c, dy, dx])
                        },
                    )
                })
            })
        },
        |out| unsafe { plain.convolve(shape, out, &planes, &weights) },
    )
}
