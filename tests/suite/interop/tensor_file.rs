//! Reading a file one tensor at a time. `checkpoint` has the tests of several files.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek, SeekFrom};

use cltensor::problem::FileProblem;
use cltensor::{DataType, DynTensor, Error, Result, Tensor, TensorFile};
use serde_json::json;
use tempfile::NamedTempFile;
use zip::CompressionMethod::Stored;

use super::safetensors::{contents, entry};
use super::{npy, npz};
use crate::support::{assert_refused, other_context};

type Open<R> = fn(R) -> Result<TensorFile<R>>;

/// `tensors` saved in each format, with the function that opens it.
fn saved<R: Read + Seek>(tensors: &BTreeMap<String, DynTensor>) -> Result<[(Vec<u8>, Open<R>); 2]> {
    let file = NamedTempFile::new().unwrap();
    DynTensor::save_npz(&file, tensors)?;
    let archive = fs::read(&file).unwrap();
    DynTensor::save_safetensors(&file, tensors)?;
    Ok([(archive, TensorFile::npz), (fs::read(&file).unwrap(), TensorFile::safetensors)])
}

fn layer() -> Result<BTreeMap<String, DynTensor>> {
    let weight = Tensor::from_slice([2, 2], &[1.0f32, 2.0, 3.0, 4.0])?;
    let bias = Tensor::from_slice([2], &[-1i8, 1])?;
    Ok(BTreeMap::from([("weight".into(), weight.into()), ("bias".into(), bias.into())]))
}

/// A reader that counts the bytes that it gives, and fails once it has given `limit`.
struct Metered<'a, R> {
    inner: R,
    count: &'a Cell<usize>,
    limit: &'a Cell<usize>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.count >= self.limit {
            return Err(io::Error::other("the reader gave up"));
        }
        self.inner.read(buffer).inspect(|read| self.count.set(self.count.get() + read))
    }
}

impl<R: Seek> Seek for Metered<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}

#[test]
fn weights_in_memory_load_in_any_order_from_where_the_reader_is() -> Result<()> {
    let scheduler = other_context();
    for (bytes, open) in saved(&layer()?)? {
        let mut reader = Cursor::new([&b"PK\x03\x04"[..], &bytes].concat());
        reader.set_position(4);
        let file = open(reader)?;
        assert_eq!(Vec::from_iter(file.names()), ["bias", "weight"]);
        assert_eq!(
            (file.data_type("weight")?, file.shape("weight")?),
            (DataType::F32, &[2, 2][..])
        );
        assert!(file.metadata().is_empty());
        for _ in 0..2 {
            assert_eq!(file.load("bias")?.typed::<i8, 1>()?.to_vec()?, [-1, 1]);
            let weight = file.load_on(&scheduler, "weight")?.into_typed::<f32, 2>()?;
            assert_eq!(weight.scheduler(), &scheduler);
            assert_eq!(weight.to_vec()?, [1.0, 2.0, 3.0, 4.0]);
            assert_eq!(file.load_bytes("bias")?, [0xff, 1]);
        }
    }
    Ok(())
}

#[test]
fn a_missing_tensor_is_named_and_a_reader_has_no_path() -> Result<()> {
    for (bytes, open) in saved(&layer()?)? {
        let file = open(Cursor::new(bytes))?;
        for error in [file.load("gain").unwrap_err(), file.shape("gain").unwrap_err()] {
            assert!(error.to_string().starts_with("tensor `gain`: the file has no tensor"));
            assert!(matches!(error, Error::Archive { problem: FileProblem::NoSuchTensor, .. }));
        }
    }
    Ok(())
}

#[test]
fn a_readers_own_error_is_passed_on_and_the_file_stays_usable() -> Result<()> {
    let (count, limit) = (Cell::new(0), Cell::new(usize::MAX));
    for (bytes, open) in saved(&layer()?)? {
        let file = open(Metered { inner: Cursor::new(bytes), count: &count, limit: &limit })?;
        limit.set(0);
        let error = file.load("bias").unwrap_err();
        assert!(matches!(error, Error::Io { .. }), "{error}");
        assert_eq!(error.to_string(), "the reader gave up");
        limit.set(usize::MAX);
        assert_eq!(file.load("bias")?.to_bytes()?, [0xff, 1]);
    }
    Ok(())
}

#[test]
fn a_type_that_no_tensor_has_is_read_as_bytes_and_the_others_load() -> Result<()> {
    let header = json!({
        "fp8": entry("F8_E4M3", &[2, 2], [0, 4]),
        "fp4": entry("F4", &[2, 3], [4, 7]),
        "scale": entry("U8", &[], [7, 8]),
    });
    let bytes = contents(&header.to_string(), &[1, 2, 3, 4, 5, 6, 7, 8]);
    let file = TensorFile::safetensors(Cursor::new(&bytes))?;
    assert_eq!(file.load("scale")?.typed::<u8, 1>()?.to_vec()?, [8]);
    assert_eq!((file.shape("fp8")?, file.load_bytes("fp8")?), (&[2, 2][..], vec![1, 2, 3, 4]));
    assert_eq!((file.shape("fp4")?, file.load_bytes("fp4")?), (&[2, 3][..], vec![5, 6, 7]));
    assert_refused(file.load("fp8"), &["tensor `fp8`", "holds F8_E4M3", "load_bytes"]);
    assert_refused(file.data_type("fp8"), &["holds F8_E4M3"]);

    let array =
        |descr, fortran, shape| npy::contents(1, &npy::header(descr, fortran, shape), b"abcd");
    let (text, turned) = (array("'|S2'", "False", "(2,)"), array("'|u1'", "True", "(2, 2)"));
    let bytes = npz::archive(Stored, &[("text.npy", &text), ("turned.npy", &turned)]);
    let file = TensorFile::npz(Cursor::new(&bytes))?;
    assert_eq!((file.shape("text")?, file.load_bytes("text")?), (&[2][..], b"abcd".into()));
    assert_refused(file.load("text"), &["tensor `text`", "holds bytes16"]);
    assert_eq!(file.load("turned")?.to_bytes()?, b"acbd");
    assert_refused(file.load_bytes("turned"), &["tensor `turned`", "Fortran order"]);
    Ok(())
}

// Elsewhere a file that is only a hole may take up the disk.
#[cfg(target_os = "linux")]
#[test]
fn of_a_gibibyte_only_the_header_and_the_wanted_tensor_are_read() -> Result<()> {
    use std::os::unix::fs::FileExt;

    let half = 1 << 29;
    let header = json!({
        "before": entry("U8", &[half], [0, half]),
        "wanted": entry("U8", &[4], [half, half + 4]),
        "after": entry("U8", &[half], [half + 4, 2 * half + 4]),
    });
    let (header, inner) = (contents(&header.to_string(), &[]), tempfile::tempfile().unwrap());
    inner.write_all_at(&header, 0).unwrap();
    inner.write_all_at(&[1, 2, 3, 4], header.len() as u64 + half).unwrap();
    inner.set_len(header.len() as u64 + 2 * half + 4).unwrap();

    let (count, limit) = (Cell::new(0), Cell::new(usize::MAX));
    let file = TensorFile::safetensors(Metered { inner, count: &count, limit: &limit })?;
    assert_eq!(count.get(), header.len());
    assert_eq!(file.load("wanted")?.to_bytes()?, [1, 2, 3, 4]);
    assert_eq!(count.get(), header.len() + 4);
    Ok(())
}

#[test]
fn the_data_of_an_archives_other_arrays_are_not_read() -> Result<()> {
    let mut tensors = layer()?;
    tensors.insert("table".into(), DynTensor::new(DataType::U8, &[1 << 20])?);
    let (count, limit) = (Cell::new(0), Cell::new(128 << 10));
    let [(bytes, open), _] = saved(&tensors)?;
    let file = open(Metered { inner: Cursor::new(bytes), count: &count, limit: &limit })?;
    assert_eq!(file.shape("table")?, [1 << 20]);
    assert_eq!(file.load("bias")?.to_bytes()?, [0xff, 1]);
    Ok(())
}

#[test]
fn metadata_is_saved_as_the_safetensors_crate_reads_it() -> Result<()> {
    let pairs = [("format", "pt"), ("θ", "\"quoted\"\n")];
    let metadata = BTreeMap::from(pairs.map(|(key, value)| (key.into(), value.into())));
    let file = NamedTempFile::new().unwrap();
    DynTensor::save_safetensors_with_metadata(&file, &layer()?, &metadata)?;
    assert_eq!(TensorFile::safetensors(File::open(&file).unwrap())?.metadata(), &metadata);

    let (_, theirs) = safetensors::SafeTensors::read_metadata(&fs::read(&file).unwrap()).unwrap();
    assert_eq!(BTreeMap::from_iter(theirs.metadata().clone().unwrap()), metadata);
    Ok(())
}

#[test]
fn metadata_that_is_not_strings_does_not_stop_a_load() -> Result<()> {
    let metadata_of = |metadata| {
        let bytes = contents(&json!({ "__metadata__": metadata }).to_string(), &[]);
        TensorFile::safetensors(Cursor::new(bytes)).map(|file| json!(file.metadata()))
    };
    assert_eq!(metadata_of(json!(null))?, json!({}));
    assert_eq!(metadata_of(json!({ "step": 7, "of": [1] }))?, json!({ "step": "7", "of": "[1]" }));
    Ok(())
}
