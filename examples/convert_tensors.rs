//! Loads a file of named tensors onto the device, lists them, and saves them in either format.

use std::path::{Path, PathBuf};

use clap::Parser;
use cltensor::DynTensor;

/// Converts between .npz and safetensors files. A name that ends in .npz is of the first kind.
#[derive(Parser)]
struct Arguments {
    /// The file to load.
    from: PathBuf,
    /// The file to save.
    to: PathBuf,
}

fn is_npz(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npz"))
}

fn main() -> anyhow::Result<()> {
    let Arguments { from, to } = Arguments::parse();
    let load = if is_npz(&from) { DynTensor::load_npz } else { DynTensor::load_safetensors };
    let save = if is_npz(&to) { DynTensor::save_npz } else { DynTensor::save_safetensors };
    let tensors = load(from)?;
    for (name, tensor) in &tensors {
        println!("{name}: {:?} {:?}", tensor.data_type(), tensor.shape());
    }
    Ok(save(to, &tensors)?)
}
