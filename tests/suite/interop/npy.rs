//! The `npy` feature, on files made by hand. `scripts/test-numpy` checks it against NumPy.

use std::fs;
use std::io::ErrorKind;

use cltensor::{
    DataType, DynTensor, Element, Error, Padding, QAsymm8Signed, Result, Tensor, TensorInfo,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::{NamedTempFile, tempdir};

use crate::support::{assert_briefly_refused, assert_refused, other_context};

pub fn contents(version: u8, header: &str, data: &[u8]) -> Vec<u8> {
    let length = (header.len() as u32).to_le_bytes();
    let length = if version == 1 { &length[..2] } else { &length };
    [b"\x93NUMPY", &[version, 0][..], length, header.as_bytes(), data].concat()
}

pub fn header(descr: &str, fortran: &str, shape: &str) -> String {
    format!("{{'descr': {descr}, 'fortran_order': {fortran}, 'shape': {shape}, }}  \n")
}

fn load<T: Element, const N: usize>(contents: &[u8]) -> Result<Tensor<T, N>> {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, contents).unwrap();
    Tensor::load_npy(&file)
}

fn load_plain<T: Element, const N: usize>(descr: &str, shape: &str) -> Result<Tensor<T, N>> {
    load(&contents(1, &header(descr, "False", shape), &[0; 64]))
}

#[test]
fn an_error_quotes_little_of_a_long_header() {
    let shape = format!("({})", "1,".repeat(4000));
    assert_briefly_refused(load_plain::<u8, 1>("'|u1'", &shape), &["rank 4000", "of rank 1"]);
}

#[test]
fn every_version_order_and_byte_order_reads_the_same() -> Result<()> {
    for version in 1..=3 {
        for (fortran, values) in [("False", [1u16, 2, 3, 4, 5, 6]), ("True", [1, 4, 2, 5, 3, 6])] {
            let (little, big) = (values.map(u16::to_le_bytes), values.map(u16::to_be_bytes));
            for (descr, data) in [("'<u2'", little), ("'>u2'", big)] {
                let file =
                    contents(version, &header(descr, fortran, "(2, 3)"), data.as_flattened());
                assert_eq!(load::<u16, 2>(&file)?.to_vec()?, [1, 2, 3, 4, 5, 6]);
                assert_eq!(load::<[u16; 3], 1>(&file)?.to_vec()?, [[1, 2, 3], [4, 5, 6]]);
            }
        }
    }
    Ok(())
}

fn load_any(contents: &[u8]) -> Result<DynTensor> {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, contents).unwrap();
    DynTensor::load_npy(&file)
}

#[test]
fn bools_scalars_and_complex_numbers_become_plain_numbers() -> Result<()> {
    let mask = contents(1, &header("'|b1'", "False", "(3,)"), &[1, 0, 1]);
    assert_eq!(load::<u8, 1>(&mask)?.to_vec()?, [1, 0, 1]);
    let scalar = contents(1, &header("'>i2'", "True", "()"), &[1, 2]);
    assert_eq!(load::<i16, 1>(&scalar)?.to_vec()?, [258]);
    assert_eq!(load_plain::<[f32; 2], 1>("'<c8'", "()")?.shape(), [1]);

    // The two parts of a value stay together, whatever the order of the values.
    let in_file = [1u8, 2, 5, 6, 3, 4, 7, 8];
    let single = in_file.map(|part| f32::from(part).to_be_bytes());
    let single = contents(1, &header("'>c8'", "True", "(2, 2)"), single.as_flattened());
    let expected = [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0], [7.0, 8.0]];
    assert_eq!(load::<[f32; 2], 2>(&single)?.to_vec()?, expected);
    let double = in_file.map(|part| f64::from(part).to_le_bytes());
    let double =
        load_any(&contents(1, &header("'<c16'", "True", "(2, 2)"), double.as_flattened()))?;
    assert_eq!(double.shape(), [2, 2, 2]);
    assert_eq!(double.typed::<f64, 3>()?.to_vec()?, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
    Ok(())
}

#[test]
fn a_file_gives_a_dyn_tensor_its_type() -> Result<()> {
    let any = |descr, shape| load_any(&contents(1, &header(descr, "False", shape), &[0; 64]));
    let brain = any("'<V2'", "(4, 0, 1)")?;
    assert_eq!((brain.data_type(), brain.shape()), (DataType::Bf16, &[4, 0, 1][..]));
    assert_eq!(any("'|i1'", "(2,)")?.data_type(), DataType::I8);
    assert_refused(any("'<f16'", "(2,)"), &["holds float128, which no tensor can"]);
    assert_refused(any("'|u1'", "(1, 1, 1, 1, 1, 1, 1)"), &["7 axes", "at most 6"]);
    Ok(())
}

#[test]
fn the_headers_of_python_2_and_of_other_writers_are_read() -> Result<()> {
    assert_eq!(load_plain::<u8, 2>("'|u1'", "(2L, 3L)")?.shape(), [2, 3]);
    let terse = r#"{"shape":(2,3),"fortran_order":False,"descr":"<u1"}"#;
    assert_eq!(load::<u8, 2>(&contents(1, terse, &[7; 6]))?.to_vec()?, [7; 6]);
    Ok(())
}

#[test]
fn only_the_elements_of_padded_tensors_and_windows_are_saved() -> Result<()> {
    let (file, scheduler) = (NamedTempFile::new().unwrap(), other_context());
    let info = TensorInfo::new([2, 3]).with_padding(Padding::uniform(2));
    let mut tensor = Tensor::from_slice(info, &[1, -2, 3, -4, 5, -6].map(QAsymm8Signed))?;
    tensor.save_npy(&file)?;
    let loaded = Tensor::<i8, 2>::load_npy_on(&scheduler, &file)?;
    assert_eq!((loaded.to_vec()?, loaded.scheduler()), (vec![1, -2, 3, -4, 5, -6], &scheduler));

    tensor.sub_tensor_mut([0, 1], [2, 2])?.save_npy(&file)?;
    assert_eq!(Tensor::<i8, 2>::load_npy(&file)?.to_vec()?, [-2, 3, 5, -6]);
    Ok(())
}

#[test]
fn rank_6_with_channels_goes_there_and_back() -> Result<()> {
    let file = NamedTempFile::new().unwrap();
    let values: Vec<_> = (0..12).map(|value| [value as f64, -0.5]).collect();
    Tensor::from_slice([1, 2, 1, 3, 2, 1], &values)?.save_npy(&file)?;
    let loaded = Tensor::<[f64; 2], 6>::load_npy(&file)?;
    assert_eq!((loaded.shape(), loaded.to_vec()?), ([1, 2, 1, 3, 2, 1], values));
    Ok(())
}

#[test]
fn another_element_or_rank_is_named_with_the_wanted_one() {
    assert_refused(
        load_plain::<f32, 1>("'<f8'", "(2,)"),
        &["float64", "`Tensor<f32, 1>`", "float32"],
    );
    assert_refused(load_plain::<u8, 1>("'|i1'", "(2,)"), &["holds int8", "needs uint8"]);
    assert_refused(load_plain::<i8, 1>("'|b1'", "(2,)"), &["bool", "int8"]);
    assert_refused(load_plain::<u8, 1>("'|O'", "(2,)"), &["pickled objects"]);
    assert_refused(load_plain::<f32, 1>("[('x', '<f4', (2,))]", "(2,)"), &["records", "'x'"]);
    assert_refused(load_plain::<u8, 2>("'|u1'", "(2, 3, 4)"), &["rank 3", "[2, 3, 4]", "rank 2"]);
    assert_refused(load_plain::<u8, 2>("'|u1'", "()"), &["rank 0", "rank 2"]);
    assert_refused(load_plain::<[u8; 3], 1>("'|u1'", "(2, 4)"), &["[2, 4]", "3 channels"]);
}

#[test]
fn a_header_that_promises_too_much_is_refused_before_allocating() {
    assert_refused(load_plain::<u8, 1>("'|u1'", "(65,)"), &["promises 65", "only 64"]);
    // Allocating first would report the device's limit instead.
    let petabyte = "(1000000000000000,)";
    assert_refused(load_plain::<u8, 1>("'|u1'", petabyte), &["promises 1000000000000000"]);
    for shape in ["(4294967296, 4294967296)", "(0, 99999999999999999999999)"] {
        assert_refused(load_plain::<u8, 2>("'|u1'", shape), &["more elements than"]);
    }
}

#[test]
fn what_is_no_npy_file_is_told_apart() {
    let refused = |contents: &[u8], parts: &[&str]| assert_refused(load::<u8, 1>(contents), parts);
    refused(b"", &["not a .npy file"]);
    refused(b"1,2,3\n4,5,6\n", &["not a .npy file"]);
    refused(b"PK\x03\x04 and so on", &[".npz"]);
    refused(&contents(4, "{}", &[]), &["version 4.0"]);
    refused(b"\x93NUMPY\x02\x00\xff\xff\xff\xff", &["4294967295 bytes", "10000"]);
    refused(&contents(1, &"[".repeat(9000), &[]), &["nests more than 4"]);
    refused(&contents(1, "{'descr': '|u1'}", &[]), &["fortran_order"]);
    refused(&contents(1, &header("'|u1'", "False", "(-1,)"), &[]), &["'-'"]);

    let whole = contents(1, &header("'|u1'", "False", "(3,)"), &[1, 2, 3]);
    for length in 0..whole.len() {
        assert!(matches!(load::<u8, 1>(&whole[..length]), Err(Error::Npy { .. })), "{length}");
    }
}

#[test]
fn a_failure_names_the_file_and_keeps_the_old_one() -> Result<()> {
    #[derive(Clone, Copy, Element)]
    #[repr(C)]
    struct Point(f32, f32);

    let folder = tempdir().unwrap();
    let (missing, old) = (folder.path().join("no/such.npy"), folder.path().join("old.npy"));
    let error = Tensor::<u8, 1>::load_npy(&missing).unwrap_err();
    assert!(matches!(error, Error::Io { cause, .. } if cause.kind() == ErrorKind::NotFound));
    assert_refused(Tensor::<u8, 1>::new([1])?.save_npy(&missing), &["such.npy"]);

    fs::write(&old, "old").unwrap();
    assert_refused(Tensor::<Point, 1>::new([1])?.save_npy(&old), &["old.npy", "Point", "cast"]);
    assert_eq!(fs::read(&old).unwrap(), b"old");
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..Default::default() })]

    #[test]
    fn a_damaged_header_is_an_error_or_a_tensor_within_the_file(
        edits in prop::collection::vec((0..60usize, "[0-9(),'<>|fiuL{} \\[\\]\\\\é]{0,3}"), 1..4),
    ) {
        let mut text: Vec<_> = header("'>u2'", "True", "(3, 4)").chars().map(String::from).collect();
        for (position, replacement) in edits {
            text[position] = replacement;
        }
        match load::<u16, 2>(&contents(1, &text.concat(), &[1; 24])) {
            Ok(tensor) => prop_assert!(tensor.size_in_bytes() <= 24),
            Err(error) => prop_assert!(matches!(error, Error::Npy { .. }), "{error}"),
        }
    }
}
