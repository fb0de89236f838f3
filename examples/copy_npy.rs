//! Loads NumPy files of any type onto the device, and saves them in C order and native byte order.

use std::path::PathBuf;

use clap::Parser;
use cltensor::DynTensor;

/// Copies .npy files through the default OpenCL device.
#[derive(Parser)]
struct Arguments {
    /// The folder to save into.
    #[arg(long)]
    into: PathBuf,
    /// The files to load.
    #[arg(required = true)]
    files: Vec<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    let Arguments { into, files } = Arguments::parse();
    for file in files {
        let tensor = DynTensor::load_npy(&file)?;
        println!("{}: {:?} {:?}", file.display(), tensor.data_type(), tensor.shape());
        tensor.save_npy(into.join(file.file_name().unwrap_or_default()))?;
    }
    Ok(())
}
