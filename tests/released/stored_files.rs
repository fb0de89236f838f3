//! `stored-files save FOLDER`, built against a release, made the files beside this one: 548a6fe the
//! two that are named `tensors`, and 5cda3ee the others. `stored-files open FOLDER` checks that
//! they open whole, as they must for ever.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;

use cltensor::{DataType, DynTensor, Hog, HogInfo, Phase, Result, Tensor};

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

/// A tensor of each type that the formats hold, with names and shapes that a loader could mangle.
fn named_tensors() -> Result<BTreeMap<String, DynTensor>> {
    use DataType::*;
    let described: [(&str, DataType, &[usize]); 12] = [
        ("", U8, &[3]),
        ("a/b", I8, &[5, 3]),
        ("../up", U16, &[2, 0]),
        ("θ \"x\"\\\n", I16, &[1, 2, 1, 3, 1, 1]),
        ("w.npy", U32, &[1]),
        ("A", I32, &[2, 3]),
        ("a", U64, &[3, 2]),
        ("dir/", I64, &[2]),
        ("layers.0.weight", F16, &[3, 1, 3]),
        ("layers.1.weight", Bf16, &[7]),
        ("layers.10.weight", F32, &[2, 2, 2, 2]),
        (" ", F64, &[4]),
    ];
    let mut counter = (0..251).cycle();
    let tensors = described.map(|(name, data_type, shape)| {
        let length = DynTensor::new(data_type, shape)?.to_bytes()?.len();
        let bytes: Vec<u8> = counter.by_ref().take(length).collect();
        Ok((name.to_owned(), DynTensor::from_bytes(data_type, shape, &bytes)?))
    });
    tensors.into_iter().collect()
}

fn save(folder: &Path) -> Result<()> {
    DynTensor::save_npz(folder.join("tensors.npz"), &named_tensors()?)?;
    DynTensor::save_safetensors(folder.join("tensors.safetensors"), &named_tensors()?)?;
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
    let saved = named_tensors()?;
    for loaded in [
        DynTensor::load_npz(folder.join("tensors.npz"))?,
        DynTensor::load_safetensors(folder.join("tensors.safetensors"))?,
    ] {
        assert!(loaded.keys().eq(saved.keys()), "{loaded:?}");
        for ((name, loaded), saved) in loaded.iter().zip(saved.values()) {
            assert_eq!(loaded.data_type(), saved.data_type(), "{name}");
            assert_eq!((loaded.shape(), loaded.to_bytes()?), (saved.shape(), saved.to_bytes()?));
        }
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
