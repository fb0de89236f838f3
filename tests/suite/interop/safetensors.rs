//! Safetensors files that were made by hand.

use std::collections::BTreeMap;
use std::fs;

use cltensor::{DynTensor, Result, Scheduler};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::support::{assert_briefly_refused, assert_refused};

pub fn contents(header: &str, data: &[u8]) -> Vec<u8> {
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}

fn load(contents: &[u8]) -> Result<BTreeMap<String, DynTensor>> {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, contents).unwrap();
    DynTensor::load_safetensors(&file)
}

pub fn entry(dtype: &str, shape: &[u64], bytes: [u64; 2]) -> Value {
    json!({ "dtype": dtype, "shape": shape, "data_offsets": bytes })
}

#[test]
fn scalars_bools_and_complex_numbers_are_read_in_any_order_and_alignment() -> Result<()> {
    let header = json!({
        "__metadata__": { "format": "pt" },
        "a": entry("C64", &[1], [11, 19]),
        "empty": entry("F16", &[0, 2], [3, 3]),
        "steps": entry("I64", &[], [3, 11]),
        "z": entry("BOOL", &[3], [0, 3]),
    });
    let complex = [1.5f32, -2.0].map(f32::to_le_bytes);
    let data = [&[1, 0, 1][..], &(-7i64).to_le_bytes(), complex.as_flattened()].concat();
    let tensors = load(&contents(&format!("{header} "), &data))?;
    assert_eq!(tensors["a"].typed::<f32, 2>()?.to_vec()?, [1.5, -2.0]);
    assert_eq!((tensors["empty"].shape(), tensors.len()), (&[0, 2][..], 4));
    assert_eq!(tensors["steps"].typed::<i64, 1>()?.to_vec()?, [-7]);
    assert_eq!(tensors["z"].typed::<u8, 1>()?.to_vec()?, [1, 0, 1]);
    Ok(())
}

#[test]
fn a_bad_entry_is_named() {
    let refused = |bad: Value, cause: &str| {
        let header = json!({ "good": entry("U8", &[4], [0, 4]), "bad": bad });
        assert_refused(load(&contents(&header.to_string(), &[0; 16])), &["tensor `bad`", cause]);
    };
    let petabyte = 1 << 50;
    refused(entry("U8", &[petabyte], [4, 4 + petabyte]), "promises 1125899906842624 bytes");
    refused(entry("F32", &[petabyte], [4, 8]), "does not fill bytes 4 to 8");
    refused(entry("F32", &[petabyte, petabyte], [4, 4]), "does not fill");
    refused(entry("U8", &[0, petabyte, petabyte], [4, 4]), "can be addressed");
    refused(entry("U8", &[2], [6, 4]), "does not fill");
    refused(entry("U8", &[4], [2, 6]), "where the tensor before it ends");
    refused(entry("U8", &[4], [5, 9]), "where the tensor before it ends");
    refused(entry("U8", &[1; 7], [4, 5]), "7 axes");
    refused(entry("F8_E4M3", &[4], [4, 8]), "holds F8_E4M3");
    refused(entry("Q4", &[4], [4, 8]), "unknown variant `Q4`");
    refused(json!({ "dtype": "U8", "shape": [-1] }), "-1");
}

#[test]
fn what_is_no_safetensors_file_is_told_apart() {
    assert_refused(load(b"version of a file that was never fetched"), &["not a safetensors file"]);
    assert_refused(load(&99_000_000u64.to_le_bytes()), &["ends within its header"]);
    assert_refused(load(&contents("[1]", &[])), &["header is invalid"]);
    assert_refused(load(&contents(&format!("{{\"a\":{}", "[".repeat(100_000)), &[])), &["invalid"]);
}

#[test]
fn an_error_quotes_little_of_a_long_header() {
    let refused = |header: Value, cause| {
        assert_briefly_refused(load(&contents(&header.to_string(), &[0])), &[cause]);
    };
    let long = "x".repeat(9000);
    refused(json!({ "a": entry("U8", &[1; 50_000], [0, 1]) }), "past the limit of 10000");
    refused(json!({ "a": entry("U8", &[1; 65], [0, 1]) }), "65 axes, past the limit of 64");
    refused(json!({ "a": entry("U8", &[u64::MAX; 64], [0, 1]) }), "does not fill bytes 0 to 1");
    refused(json!({ "a": entry(&long, &[1], [0, 1]) }), "unknown variant");
    refused(json!({ "a": long }), "invalid type");
    refused(json!({ &long: entry("U8", &[2], [0, 1]) }), "x…x");
    refused(json!(long), "no JSON object");
}

#[test]
fn a_large_number_of_tensors_or_keys_is_refused_before_they_are_looked_at() {
    let members = Vec::from_iter((0..=1_000_000).map(|key| format!("\"{key}\":0"))).join(",");
    let tensors = contents(&format!("{{{members}}}"), &[]);
    assert_briefly_refused(load(&tensors), &["more tensors than the limit of 1000000"]);
    let metadata = contents(&format!("{{\"__metadata__\":{{{members}}}}}"), &[]);
    assert_briefly_refused(load(&metadata), &["more keys of metadata than the limit of 1000000"]);
}

// Elsewhere a file that is only a hole may take up the disk.
#[cfg(target_os = "linux")]
#[test]
fn a_file_past_the_memory_of_the_device_is_refused_before_the_work() -> Result<()> {
    let memory = Scheduler::get()?.device().global_memory_size();
    let header =
        json!({ "a": entry("U8", &[1], [0, 1]), "b": entry("U8", &[memory], [1, memory + 1]) });
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, contents(&header.to_string(), &[])).unwrap();
    file.as_file().set_len(memory + 1000).unwrap();
    assert_refused(DynTensor::load_safetensors(&file), &["tensor `b`", "that the device has"]);
    Ok(())
}
