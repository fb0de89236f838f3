//! `.npz` archives that were made by hand.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};

use cltensor::{DynTensor, Error, Result, TensorFile};
use tempfile::NamedTempFile;
use zip::CompressionMethod::{self, Deflated, Stored};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::npy::{contents, header};
use crate::support::{assert_briefly_refused, assert_refused};

pub fn archive(method: CompressionMethod, members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(name, SimpleFileOptions::default().compression_method(method)).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn load(archive: &[u8]) -> Result<BTreeMap<String, DynTensor>> {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, archive).unwrap();
    DynTensor::load_npz(&file)
}

fn array_of_bytes(promised: u64, data: &[u8]) -> Vec<u8> {
    contents(1, &header("'|u1'", "False", &format!("({promised},)")), data)
}

/// Makes the archive's directory say that its last member inflates to `size` bytes.
fn claim_size(archive: &mut [u8], size: u32) {
    let entry = archive.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    archive[entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
}

#[test]
fn arrays_are_read_compressed_or_not_and_other_members_are_left_out() -> Result<()> {
    let turned = contents(1, &header("'>u2'", "True", "(2, 2)"), &[0, 1, 0, 3, 0, 2, 0, 4]);
    let notes = &b"no array"[..];
    let members =
        [("README", notes), ("net/", &[]), ("net/w.npy", &turned), ("__MACOSX/net/._w.npy", notes)];
    for method in [Stored, Deflated] {
        let tensors = load(&archive(method, &members))?;
        assert_eq!(Vec::from_iter(tensors.keys()), ["net/w"]);
        assert_eq!(tensors["net/w"].typed::<u16, 2>()?.to_vec()?, [1, 2, 3, 4]);
    }
    Ok(())
}

#[test]
fn what_is_no_archive_of_arrays_is_told_apart() {
    assert_refused(load(&array_of_bytes(1, &[0])), &["not a .npz file"]);
    assert_refused(load(&archive(Stored, &[("model/data.pkl", b".")])), &["no .npy file in it"]);
    assert_refused(load(&archive(Stored, &[("a.npy", b"1,2")])), &["tensor `a`", "not a .npy"]);
    let objects = contents(1, &header("'|O'", "False", "(1,)"), b".");
    assert_refused(load(&archive(Stored, &[("b.npy", &objects)])), &["tensor `b`", "pickled"]);
}

#[test]
fn a_member_that_promises_too_much_is_refused_before_allocating() {
    for method in [Stored, Deflated] {
        let mut archive = archive(method, &[("w.npy", &array_of_bytes(900_000_000, &[0; 5]))]);
        assert_refused(load(&archive), &["tensor `w`", "promises 900000000", "only 5"]);
        claim_size(&mut archive, 1_000_000_000);
        assert_refused(load(&archive), &["tensor `w`"]);
    }
}

#[test]
fn an_archive_may_not_inflate_past_the_limit() {
    // Noise does not shrink, so the claim is one that deflate could make good.
    let mut noise = vec![0; 1_100_000];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    let mut archive = archive(Deflated, &[("a.npy", &array_of_bytes(0, &[])), ("b.npy", &noise)]);
    claim_size(&mut archive, 1 << 30);
    assert_refused(load(&archive), &["tensor `b`", "past the 1073741824", "uncompressed"]);
}

#[test]
fn a_flipped_bit_fails_the_checksum() {
    let mut archive = archive(Stored, &[("w.npy", &array_of_bytes(4, &[0xA1; 4]))]);
    let data = archive.windows(4).position(|bytes| bytes == [0xA1; 4]).unwrap();
    archive[data] ^= 1;
    assert_refused(load(&archive), &["tensor `w`", "damaged", "checksum"]);
}

/// Each array's name and bytes.
fn read_all(archive: &[u8]) -> Result<Vec<(String, Vec<u8>)>> {
    let file = TensorFile::npz(Cursor::new(archive))?;
    file.names().map(|name| Ok((name.into(), file.load_bytes(name)?))).collect()
}

#[test]
fn no_flipped_bit_renames_loses_or_changes_a_tensor() -> Result<()> {
    // One bit turns either name into the other.
    let (b, c) = (array_of_bytes(1, &[1]), array_of_bytes(1, &[2]));
    for method in [Stored, Deflated] {
        let whole = archive(method, &[("b.npy", &b), ("c.npy", &c)]);
        let expected = read_all(&whole)?;
        assert_eq!(expected, [("b".into(), vec![1]), ("c".into(), vec![2])]);
        for bit in 0..8 * whole.len() {
            let mut damaged = whole.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            match read_all(&damaged) {
                Ok(found) => assert_eq!(found, expected, "bit {bit}"),
                Err(error) => assert!(matches!(error, Error::Archive { .. }), "{bit}: {error}"),
            }
        }
    }
    Ok(())
}

#[test]
fn a_name_that_the_directory_has_wrong_is_given() {
    let mut archive = archive(Stored, &[("weight.npy", &array_of_bytes(0, &[]))]);
    let in_directory = archive.windows(6).rposition(|bytes| bytes == b"weight").unwrap();
    archive[in_directory] ^= 1;
    assert_refused(load(&archive), &["tensor `weight`", "its directory has another name"]);
}

#[test]
fn of_two_members_with_one_name_the_later_counts_as_in_numpy() -> Result<()> {
    let (old, new) = (array_of_bytes(1, &[1]), array_of_bytes(1, &[2]));
    let mut archive = archive(Stored, &[("w.npy", &old), ("x.npy", &new)]);
    while let Some(name) = archive.windows(5).position(|bytes| bytes == b"x.npy") {
        archive[name] = b'w';
    }
    assert_eq!(read_all(&archive)?, [("w".into(), vec![2])]);
    Ok(())
}

#[test]
fn a_cut_archive_is_not_taken_for_one_inside_it() -> Result<()> {
    for inner in [archive(Stored, &[("inner.npy", &array_of_bytes(0, &[]))]), archive(Stored, &[])]
    {
        let packed = array_of_bytes(inner.len() as u64, &inner);
        let outer = archive(Stored, &[("packed.npy", &packed), ("z.npy", &array_of_bytes(0, &[]))]);
        assert_eq!(read_all(&outer)?, [("packed".into(), inner), ("z".into(), vec![])]);
        for length in 0..outer.len() {
            let outcome = read_all(&outer[..length]);
            assert!(matches!(outcome, Err(Error::Archive { .. })), "{length}: {outcome:?}");
        }
    }
    Ok(())
}

#[test]
fn an_error_quotes_little_of_a_long_name_or_header() {
    let name = format!("{}.npy", "n".repeat(60_000));
    let refused = |descr: &str, shape: &str, cause| {
        let array = contents(1, &header(descr, "False", shape), &[0]);
        assert_briefly_refused(load(&archive(Stored, &[(&name, &array)])), &["n…n", cause]);
    };
    refused(&format!("'{}'", "x".repeat(9000)), "(1,)", "its 'descr' is 'xxx");
    refused(&format!("[{}]", "('x', '<f4'), ".repeat(600)), "(1,)", "which no tensor can");
    refused("'|u1'", &format!("({})", "1,".repeat(4000)), "4000 axes, past the limit of 64");
}
