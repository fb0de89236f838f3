//! `stored-files save FOLDER`, built against the release, made the files beside this one.
//! `stored-files open FOLDER` checks that they open whole, as they must for ever.

use std::env;
use std::path::Path;

use cltensor::{Hog, HogInfo, Phase, Result, Tensor};

const SHAPE: [usize; 2] = [4, 5];

fn pixels() -> Vec<[f32; 3]> {
    (0..20u8).map(f32::from).map(|n| [n, -n / 7.0, 1e-30 * n]).collect()
}

/// Nothing is square and nothing a default, so a field that is lost or swapped shows.
fn model() -> Result<(HogInfo, Vec<f32>)> {
    let info = HogInfo::new([4, 8], [8, 16], [16, 24], [4, 8], 5)?
        .with_phase(Phase::Signed)
        .with_gamma_correction(true)
        .with_sigma(2.5)?
        .with_l2_hys_threshold(0.3)?;
    // Six blocks of four cells, and the bias.
    Ok((info, (0..6 * 4 * 5 + 1).map(|n: u8| (f32::from(n) - 70.0) / 300.0).collect()))
}

fn save(folder: &Path) -> Result<()> {
    Tensor::from_slice(SHAPE, &pixels())?.save_npy(folder.join("pixels.npy"))?;
    let (info, weights) = model()?;
    let mut hog = Hog::new(info)?;
    hog.copy_from_slice(&weights)?;
    hog.save_opencv(folder.join("model.yml"))?;
    hog.save_opencv(folder.join("model.xml"))
}

fn open(folder: &Path) -> Result<()> {
    let tensor = Tensor::<[f32; 3], 2>::load_npy(folder.join("pixels.npy"))?;
    assert_eq!((tensor.shape(), tensor.to_vec()?), (SHAPE, pixels()));
    let (info, weights) = model()?;
    for name in ["model.yml", "model.xml"] {
        let hog = Hog::load_opencv(folder.join(name))?;
        assert_eq!((hog.info(), &hog.to_vec()?), (&info, &weights), "{name}");
    }
    Ok(())
}

fn main() -> Result<()> {
    match &env::args().collect::<Vec<_>>()[..] {
        [_, verb, folder] if verb == "save" => save(folder.as_ref()),
        [_, verb, folder] if verb == "open" => open(folder.as_ref()),
        _ => panic!("usage: stored-files save|open FOLDER"),
    }
}
