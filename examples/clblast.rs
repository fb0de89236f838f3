//! Multiplies two padded tensors with CLBlast, which works on their buffers where they are.
//!
//! CLBlast is loaded when the example runs. On Debian it is in `libclblast-dev`. The call itself is in
//! `common/sgemm.rs`.

#[path = "common/sgemm.rs"]
mod sgemm;

use std::process::ExitCode;

use anyhow::Result;
use cltensor::{Padding, Tensor, TensorInfo};

use sgemm::{load_sgemm, multiply};

/// Small whole numbers, whose products sum exactly in any order.
fn matrix(shape: [usize; 2], padding: Padding) -> Result<Tensor<f32, 2>> {
    let values = (0..shape[0] * shape[1]).map(|index| (index % 7) as f32 - 3.0).collect();
    Ok(Tensor::from_vec(TensorInfo::new(shape).with_padding(padding), values)?)
}

fn run() -> Result<()> {
    let (m, k, n) = (20, 33, 17);
    let a = matrix([m, k], Padding::new(1, 2, 3, 4))?;
    let b = matrix([k, n], Padding::new(0, 15, 0, 0))?;
    let mut c = Tensor::new(TensorInfo::new([m, n]).with_padding(Padding::uniform(2)))?;
    multiply(load_sgemm()?, [(&a, false), (&b, false)], &mut c)?;

    // No wait is needed: a map is ordered after other libraries' work on the tensor's queue.
    let (a, b, c) = (a.map_read::<f32>()?, b.map_read::<f32>()?, c.map_read::<f32>()?);
    println!("{c:#6?}");
    for (y, row) in c.rows().enumerate() {
        for (x, &product) in row.iter().enumerate() {
            assert_eq!(product, (0..k).map(|each| a[[y, each]] * b[[each, x]]).sum::<f32>());
        }
    }
    println!("all {m}×{n} products equal the host's");
    Ok(())
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("clblast: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
