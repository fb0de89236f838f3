//! What holds for both formats of named tensors. `scripts/test-numpy` checks them against Python.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use cltensor::problem::FileProblem;
use cltensor::{
    DataType, DynTensor, Element, Error, Padding, QSymm16, Result, Scheduler, Tensor, TensorInfo,
    TransferPath,
};
use tempfile::{NamedTempFile, tempdir};

use crate::support::{assert_refused, other_context};

type Named = BTreeMap<String, DynTensor>;
type Save = fn(&Path, &Named) -> Result<()>;
type Load = fn(&Scheduler, &Path) -> Result<Named>;

const FORMATS: [(Save, Load); 2] = [
    (|path, all| DynTensor::save_npz(path, all), |on, path| DynTensor::load_npz_on(on, path)),
    (
        |path, all| DynTensor::save_safetensors(path, all),
        |on, path| DynTensor::load_safetensors_on(on, path),
    ),
];

fn named<const N: usize>(tensors: [(&str, DynTensor); N]) -> Named {
    tensors.into_iter().map(|(name, tensor)| (name.into(), tensor)).collect()
}

fn noise(data_type: DataType, shape: &[usize]) -> Result<DynTensor> {
    let mut bytes = DynTensor::new(data_type, shape)?.to_bytes()?;
    fastrand::Rng::with_seed(bytes.len() as u64).fill(&mut bytes);
    DynTensor::from_bytes(data_type, shape, &bytes)
}

fn assert_same(loaded: &Named, saved: &Named) -> Result<()> {
    assert!(loaded.keys().eq(saved.keys()), "{loaded:?}");
    for ((name, loaded), saved) in loaded.iter().zip(saved.values()) {
        assert_eq!((loaded.data_type(), loaded.shape()), (saved.data_type(), saved.shape()));
        assert!(loaded.to_bytes()? == saved.to_bytes()?, "{name}");
    }
    Ok(())
}

#[test]
fn every_type_and_any_name_goes_there_and_back() -> Result<()> {
    use DataType::*;
    let names =
        ["", "a/b", "../up", "θ \"x\"\\\n", "w.npy", "A", "a", "dir/", "/", "__MACOSX/0", ".", " "];
    let types = [U8, I8, U16, I16, U32, I32, U64, I64, F16, Bf16, F32, F64];
    let shapes = [&[3][..], &[2, 0], &[1, 2, 1, 3, 1, 1], &[5, 3], &[0]].into_iter().cycle();
    let mut tensors = Named::new();
    for ((name, data_type), shape) in names.into_iter().zip(types).zip(shapes) {
        tensors.insert(name.into(), noise(data_type, shape)?);
    }
    let (file, scheduler) = (NamedTempFile::new().unwrap(), other_context());
    for (save, load) in FORMATS {
        for tensors in [&tensors, &Named::new()] {
            save(file.path(), tensors)?;
            let loaded = load(&scheduler, file.path())?;
            assert_same(&loaded, tensors)?;
            assert!(loaded.values().all(|tensor| tensor.scheduler() == &scheduler));
        }
    }
    Ok(())
}

#[test]
fn only_the_numbers_of_padded_quantized_and_array_elements_are_saved() -> Result<()> {
    let info = TensorInfo::new([2, 1]).with_padding(Padding::uniform(1));
    let pairs = Tensor::from_slice(info, &[[1, -2], [3, -4]].map(|pair| pair.map(QSymm16)))?;
    let (tensors, file) = (named([("pairs", pairs.into())]), NamedTempFile::new().unwrap());
    let plain = named([("pairs", Tensor::from_slice([2, 1, 2], &[1i16, -2, 3, -4])?.into())]);
    for (save, load) in FORMATS {
        save(file.path(), &tensors)?;
        assert_same(&load(&Scheduler::get()?, file.path())?, &plain)?;
    }
    Ok(())
}

#[test]
fn a_large_tensor_passes_through_the_host_in_pieces() -> Result<()> {
    let tensors = named([("weights", noise(DataType::F64, &[(8 << 20) + 3])?)]);
    let file = NamedTempFile::new().unwrap();
    for (save, load) in FORMATS {
        save(file.path(), &tensors)?;
        let scheduler = other_context();
        let loaded = load(&scheduler, file.path())?;
        if scheduler.transfer_path() == TransferPath::Staged {
            assert!(scheduler.pinned_bytes() <= 24 << 20, "{}", scheduler.pinned_bytes());
        }
        assert_same(&loaded, &tensors)?;
    }
    Ok(())
}

#[test]
fn a_file_cut_anywhere_is_refused_and_a_cut_tensor_is_named() -> Result<()> {
    let bytes = |byte| DynTensor::from_bytes(DataType::U8, &[8], &[byte; 8]);
    let tensors = named([("first", bytes(0xA1)?), ("second", bytes(0xA2)?)]);
    let file = NamedTempFile::new().unwrap();
    for (save, load) in FORMATS {
        save(file.path(), &tensors)?;
        let whole = fs::read(&file).unwrap();
        let start_of = |byte| whole.windows(8).position(|bytes| bytes == [byte; 8]).unwrap();
        for length in 0..whole.len() {
            fs::write(&file, &whole[..length]).unwrap();
            let error = load(&Scheduler::get()?, file.path()).unwrap_err();
            let Error::Archive { tensor, problem, .. } = error else { panic!("{length}: {error}") };
            for (name, start) in [("first", start_of(0xA1)), ("second", start_of(0xA2))] {
                if (start..start + 8).contains(&length) {
                    assert_eq!((tensor.as_deref(), problem), (Some(name), FileProblem::Truncated));
                }
            }
        }
    }
    Ok(())
}

#[test]
fn a_failed_save_names_the_tensor_and_keeps_the_old_file() -> Result<()> {
    #[derive(Clone, Copy, Element)]
    #[repr(C)]
    struct Point(f32, f32);

    let folder = tempdir().unwrap();
    let path = folder.path().join("old");
    fs::write(&path, "old").unwrap();
    let good = || noise(DataType::F32, &[4]);
    let points = named([("a", good()?), ("points", Tensor::<Point, 1>::new([1])?.into())]);
    for ((save, load), bad_name) in FORMATS.into_iter().zip(["nul\0", "__metadata__"]) {
        assert_refused(save(&path, &points), &["old: tensor `points`", "`Point` has no dtype"]);
        let error = save(&path, &named([(bad_name, good()?)])).unwrap_err();
        assert!(matches!(error, Error::Archive { problem: FileProblem::Name, .. }), "{error}");
        for no_file in [folder.path(), &folder.path().join("missing")] {
            let error = load(&Scheduler::get()?, no_file).unwrap_err();
            assert!(matches!(error, Error::Io { .. }), "{error}");
        }
    }
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    Ok(())
}
