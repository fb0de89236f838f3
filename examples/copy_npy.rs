//! Loads NumPy files onto the device, prints them, and saves them in C order and native byte order.
//!
//! It shows how to pick a tensor's type at run time: a file of another element or rank is an
//! `Error::Npy`, found from its header alone.

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use cltensor::{Element, Error, Result, Tensor, bf16, f16};

/// Copies .npy files of rank 1 to 4 through the default OpenCL device.
#[derive(Parser)]
struct Arguments {
    /// The folder to save into.
    #[arg(long)]
    into: PathBuf,
    /// The files to load.
    #[arg(required = true)]
    files: Vec<PathBuf>,
}

type Copier = fn(&Path, &Path) -> Result<()>;

fn copy_as<T: Element + Debug, const N: usize>(source: &Path, target: &Path) -> Result<()> {
    let tensor = Tensor::<T, N>::load_npy(source)?;
    println!("{}: {:?}", source.display(), tensor.map_read::<T>()?);
    tensor.save_npy(target)
}

fn ranks<T: Element + Debug>() -> [Copier; 4] {
    [copy_as::<T, 1>, copy_as::<T, 2>, copy_as::<T, 3>, copy_as::<T, 4>]
}

fn copy(source: &Path, target: &Path) -> Result<()> {
    let unsigned = [ranks::<u8>(), ranks::<u16>(), ranks::<u32>(), ranks::<u64>()];
    let signed = [ranks::<i8>(), ranks::<i16>(), ranks::<i32>(), ranks::<i64>()];
    let floats = [ranks::<bf16>(), ranks::<f16>(), ranks::<f64>(), ranks::<f32>()];
    let mut outcome = Ok(());
    for copier in [unsigned, signed, floats].into_iter().flatten().flatten() {
        outcome = copier(source, target);
        if !matches!(outcome, Err(Error::Npy { .. })) {
            break;
        }
    }
    outcome
}

fn main() -> ExitCode {
    let Arguments { into, files } = Arguments::parse();
    let mut status = ExitCode::SUCCESS;
    for file in files {
        if let Err(error) = copy(&file, &into.join(file.file_name().unwrap_or_default())) {
            eprintln!("copy_npy: {error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
