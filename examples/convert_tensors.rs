//! Loads a file of named tensors onto the device, lists them, and saves them in either format.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Parser;
use cltensor::{DynTensor, TensorFile};

/// Converts between .npz and safetensors files, and joins the shards of a checkpoint. A name that
/// ends in .npz is of the first kind, and one that ends in .json is a checkpoint's index.
#[derive(Parser)]
struct Arguments {
    /// The file to load.
    from: PathBuf,
    /// The file to save.
    to: PathBuf,
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

type Contents = (BTreeMap<String, DynTensor>, BTreeMap<String, String>);

/// The tensors and the metadata.
fn load(path: &Path) -> anyhow::Result<Contents> {
    let file = if has_extension(path, "npz") {
        return Ok((DynTensor::load_npz(path)?, BTreeMap::new()));
    } else if has_extension(path, "json") {
        TensorFile::safetensors_index(path)?
    } else if path.is_file() {
        let named = || path.display().to_string();
        TensorFile::safetensors(File::open(path).with_context(named)?).with_context(named)?
    } else {
        // A pipe cannot seek, so it is loaded whole.
        return Ok((DynTensor::load_safetensors(path)?, BTreeMap::new()));
    };
    let tensors = file.names().map(|name| Ok((name.into(), file.load(name)?)));
    Ok((tensors.collect::<cltensor::Result<_>>()?, file.metadata().clone()))
}

fn main() -> anyhow::Result<()> {
    let Arguments { from, to } = Arguments::parse();
    let (tensors, metadata) = load(&from)?;
    for (name, tensor) in &tensors {
        println!("{name}: {:?} {:?}", tensor.data_type(), tensor.shape());
    }
    if has_extension(&to, "npz") {
        DynTensor::save_npz(to, &tensors)?;
    } else {
        DynTensor::save_safetensors_with_metadata(to, &tensors, &metadata)?;
    }
    Ok(())
}
