//! Any file is refused as no `.npy` file of the wanted type, or gives a tensor that saves and
//! loads again the same.

#![no_main]

use cltensor::{DynTensor, Element, Error, Tensor};
use tempfile::NamedTempFile;

fn check<T: Element + Eq, const N: usize>(file: &NamedTempFile, length: usize) {
    let tensor = match Tensor::<T, N>::load_npy(file) {
        Ok(tensor) => tensor,
        // An empty array may still have extents that no tensor can.
        Err(Error::Npy { .. } | Error::Layout { .. } | Error::SizeOverflow { .. }) => return,
        Err(other) => panic!("{other:?}"),
    };
    assert!(tensor.size_in_bytes() < length);
    let copy = NamedTempFile::new().unwrap();
    tensor.save_npy(&copy).unwrap();
    let again = Tensor::<T, N>::load_npy(&copy).unwrap();
    assert!(again.shape() == tensor.shape() && again.to_vec().unwrap() == tensor.to_vec().unwrap());
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    if let Ok(tensor) = DynTensor::load_npy(&file) {
        assert!(tensor.to_bytes().unwrap().len() < bytes.len());
    }
    check::<u8, 1>(&file, bytes.len());
    check::<i16, 3>(&file, bytes.len());
    check::<[i16; 2], 2>(&file, bytes.len());
});
