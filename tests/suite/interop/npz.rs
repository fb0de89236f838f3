//! `.npz` archives that were made by hand.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};

use cltensor::{DynTensor, Result};
use tempfile::NamedTempFile;
use zip::CompressionMethod::{self, Deflated, Stored};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::npy::{contents, header};
use crate::support::assert_refused;

fn archive(method: CompressionMethod, members: &[(&str, &[u8])]) -> Vec<u8> {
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
