//! Runs the functions of `docs/recipes.md` on the `.npy` files in the current folder, for `recipes.py`.
//!
//! `scripts/conformance` copies them out of the page into the file that `RECIPES` names, so that the
//! code that is checked is the code that is shown.

include!(env!("RECIPES"));

use std::error::Error;

use cltensor::Tensor;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["integral_image"] => integral_image(&Tensor::load_npy("0.npy")?)?.save_npy("out.npy")?,
        ["suppress", limit] => {
            let kept = suppress(&load_rows("0.npy")?, &Tensor::load_npy("1.npy")?, limit.parse()?)?;
            Tensor::from_vec([kept.len()], kept)?.save_npy("out.npy")?;
        }
        ["components"] => {
            let (labels, waits) = components(&Tensor::load_npy("0.npy")?)?;
            labels.save_npy("out.npy")?;
            println!("{waits}");
        }
        ["depth_buffer", height, width, focal] => {
            let shape = [height.parse()?, width.parse()?];
            depth_buffer(&load_rows("0.npy")?, shape, focal.parse()?)?.save_npy("out.npy")?;
        }
        ["blur_window", top, left, height, width] => {
            let mut grey = Tensor::load_npy("0.npy")?;
            blur_window(
                &mut grey,
                [top.parse()?, left.parse()?],
                [height.parse()?, width.parse()?],
            )?;
            grey.save_npy("out.npy")?;
        }
        _ => return Err(format!("no recipe takes {arguments:?}").into()),
    }
    Ok(())
}

/// A matrix, with each row as one element.
fn load_rows<const C: usize>(path: &str) -> Result<Tensor<[f32; C], 1>> {
    let matrix = Tensor::<f32, 2>::load_npy(path)?;
    Ok(Tensor::from_slice([matrix.shape()[0]], matrix.to_vec()?.as_chunks().0)?)
}
