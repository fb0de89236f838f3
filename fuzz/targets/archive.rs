//! Any file is refused as no safetensors or `.npz` file, or gives tensors that save and load again
//! the same.

#![no_main]

use cltensor::{DynTensor, Error};
use tempfile::NamedTempFile;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    for outcome in [DynTensor::load_safetensors(&file), DynTensor::load_npz(&file)] {
        let mut tensors = match outcome {
            Ok(tensors) => tensors,
            Err(Error::Archive { .. }) => continue,
            Err(other) => panic!("{other:?}"),
        };
        tensors.remove("__metadata__");
        DynTensor::save_safetensors(&file, &tensors).unwrap();
        let again = DynTensor::load_safetensors(&file).unwrap();
        assert!(again.keys().eq(tensors.keys()));
        for (again, tensor) in again.values().zip(tensors.values()) {
            assert_eq!((again.data_type(), again.shape()), (tensor.data_type(), tensor.shape()));
            assert!(again.to_bytes().unwrap() == tensor.to_bytes().unwrap());
        }
    }
});
