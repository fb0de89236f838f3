//! The rows that peers.py also gives to PyTorch and CuPy, and the cost of a call.

use anyhow::Result;
use cltensor::compute::{self, Border, Expr, Sum};
use cltensor::{ClObject, ClObjectMut, Tensor};

use crate::bench::{Bench, Row, bytes, floats};

pub fn run(bench: &Bench) -> Result<()> {
    on_floats(bench)?;
    on_bytes(bench)?;

    let (plain, shape) = (&bench.plain, [32, 32]);
    let (a, b) = (floats(shape, 0)?, floats(shape, 1)?);
    bench.compare(
        Row { name: "100 small calls", shape, bytes: 0, tolerance: 0.0 },
        |out| (0..100).try_for_each(|_| twice_plus(out, &a, &b)),
        |out| {
            (0..100)
                .try_for_each(|_| unsafe { plain.twice_plus(shape, &mut *out, &a, &b) }.map(drop))
        },
    )
}

fn twice_plus<I: ClObject<2, Element = f32>>(
    out: &mut impl ClObjectMut<2, Element = f32>,
    a: &I,
    b: &I,
) -> cltensor::Result<()> {
    compute::assign(out, (a, b), |i, (a, b)| 2.0 * a.at(i) + b.at(i))
}

fn on_floats(bench: &Bench) -> Result<()> {
    let (plain, side) = (&bench.plain, bench.side(8192));
    let (shape, size) = ([side; 2], 4 * side * side);
    let (a, b) = (floats(shape, 0)?, floats(shape, 1)?);

    bench.compare(
        Row { name: "2a + b", shape, bytes: 3 * size, tolerance: 0.0 },
        |out| twice_plus(out, &a, &b),
        |out| unsafe { plain.twice_plus(shape, out, &a, &b) },
    )?;

    let window = [side / 2; 2];
    let (a_window, b_window) = (a.sub_tensor([1, 1], window)?, b.sub_tensor([1, 1], window)?);
    bench.compare(
        Row { name: "the same on a window at (1, 1)", shape, bytes: 3 * size / 4, tolerance: 0.0 },
        |out| match out.num_elements() {
            // `--general` first calls a row with an empty result, which has no window.
            0 => twice_plus(&mut out.sub_tensor_mut([0, 0], [0, 0])?, &a_window, &b_window),
            _ => twice_plus(&mut out.sub_tensor_mut([1, 1], window)?, &a_window, &b_window),
        },
        |out| unsafe {
            plain.twice_plus(window, &mut out.sub_tensor_mut([1, 1], window)?, &a_window, &b_window)
        },
    )?;

    bench.compare(
        Row { name: "transpose", shape, bytes: 2 * size, tolerance: 0.0 },
        |out| compute::assign(out, &a, |[y, x], a| a.at([x, y])),
        |out| unsafe { plain.transpose(shape, out, &a) },
    )?;

    let mut columns = Tensor::<f32, 1>::new([side])?;
    bench.compare(
        Row { name: "sum", shape: [1], bytes: size, tolerance: 1e-4 },
        |out| compute::reduce(out, Sum, shape, &a, |_, i, a| a.at(i)),
        |out| unsafe {
            plain.sum_columns([side], &mut columns, &a)?;
            plain.sum_rows([1], out, &columns.view().reshape([1, side])?)
        },
    )?;

    bench.compare(
        Row { name: "sum along axis 0", shape: [side], bytes: size, tolerance: 1e-4 },
        |out| compute::reduce(out, Sum, [side], &a, |[x], [y], a| a.at([y, x])),
        |out| unsafe { plain.sum_columns([side], out, &a) },
    )?;

    bench.compare(
        Row { name: "5-point Laplacian", shape, bytes: 2 * size, tolerance: 1e-6 },
        |out| {
            compute::assign(out, &a, |[y, x], a| {
                let a = a.border(Border::Replicate);
                a.at([y - 1, x]) + a.at([y + 1, x]) + a.at([y, x - 1]) + a.at([y, x + 1])
                    - 4.0 * a.at([y, x])
            })
        },
        |out| unsafe { plain.laplacian(shape, out, &a) },
    )
}

fn on_bytes(bench: &Bench) -> Result<()> {
    let (plain, side) = (&bench.plain, bench.side(16384));
    let (shape, grey) = ([side; 2], bytes([side; 2])?);

    bench.compare(
        Row { name: "saturating add of bytes", shape, bytes: 2 * side * side, tolerance: 0.0 },
        |out| compute::assign(out, &grey, |i, grey| grey.at(i).saturating_add(7)),
        |out| unsafe { plain.brighten(shape, out, &grey) },
    )?;

    bench.compare(
        Row { name: "5×5 Gaussian of bytes", shape, bytes: 2 * side * side, tolerance: 0.0 },
        |out| {
            compute::assign(out, &grey, |[y, x], grey| {
                let grey = grey.border(Border::Replicate);
                let sum = gaussian(|dy| gaussian(|dx| grey.at([y + dy, x + dx]).cast()));
                ((sum + 128) >> 8).cast::<u8>()
            })
        },
        |out| unsafe { plain.gaussian(shape, out, &grey) },
    )?;

    let (height, width) = (bench.side(4320), bench.side(3840));
    let pixels = bytes([height, width, 3])?;
    bench.compare(
        Row {
            name: "bytes HWC to floats CHW",
            shape: [3, height, width],
            bytes: 15 * height * width,
            tolerance: 0.0,
        },
        |out| {
            compute::assign(out, &pixels, |[c, y, x], pixels| {
                (pixels.at([y, x, c]).cast::<f32>() - 120.0) * 0.017
            })
        },
        |out| unsafe { plain.to_planes([height, width], out, &pixels) },
    )
}

fn gaussian(tap: impl Fn(i32) -> Expr<i32>) -> Expr<i32> {
    (-2..=2).zip([1, 4, 6, 4, 1]).map(|(offset, weight)| weight * tap(offset)).sum()
}
