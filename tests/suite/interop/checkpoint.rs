//! Checkpoints: an index, and the safetensors files that it names.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use cltensor::problem::FileProblem;
use cltensor::{DynTensor, Error, Result, TensorFile};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use super::safetensors::{contents, entry};
use crate::support::{assert_briefly_refused, assert_refused};

const INDEX: &str = "model/model.safetensors.index.json";

/// Writes a shard with a tensor of one byte for each name: that name's first letter.
fn write_shard(path: &Path, names: &[&str]) {
    let mut header = json!({ "__metadata__": { "format": "pt" } });
    for (position, name) in (0..).zip(names) {
        header[name] = entry("U8", &[1], [position, position + 1]);
    }
    let data = Vec::from_iter(names.iter().map(|name| name.as_bytes()[0]));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents(&header.to_string(), &data)).unwrap();
}

/// A folder `model` with two shards in it, and another shard beside that folder.
fn shards() -> TempDir {
    let root = tempdir().unwrap();
    write_shard(&root.path().join("model/1.safetensors"), &["a", "c", "unlisted"]);
    write_shard(&root.path().join("model/more/2.safetensors"), &["b"]);
    write_shard(&root.path().join("outside.safetensors"), &["b"]);
    root
}

/// Opens an index that puts `a` and `c` in the first shard, and `b` in `shard`.
fn open(root: &TempDir, shard: impl Into<Value>) -> Result<TensorFile> {
    let map = json!({ "a": "1.safetensors", "b": shard.into(), "c": "./1.safetensors" });
    let index = json!({ "metadata": { "total_size": 3 }, "weight_map": map });
    fs::write(root.path().join(INDEX), format!("{index:#}")).unwrap();
    TensorFile::safetensors_index(root.path().join(INDEX))
}

#[test]
fn each_tensor_comes_from_its_own_shard() -> Result<()> {
    let root = shards();
    let checkpoint = open(&root, "more/2.safetensors")?;
    assert_eq!(Vec::from_iter(checkpoint.names()), ["a", "b", "c"]);
    for name in checkpoint.names() {
        assert_eq!(checkpoint.load(name)?.to_bytes()?, name.as_bytes());
    }
    assert_eq!(json!(checkpoint.metadata()), json!({ "format": "pt" }));
    assert_refused(checkpoint.load("unlisted"), &["index.json: tensor `unlisted`"]);
    Ok(())
}

#[test]
#[cfg(unix)]
fn a_shard_may_be_a_link_as_in_hugging_faces_cache() -> Result<()> {
    let root = shards();
    std::os::unix::fs::symlink("../outside.safetensors", root.path().join("model/link")).unwrap();
    assert_eq!(open(&root, "link")?.load_bytes("b")?, b"b");
    Ok(())
}

#[test]
fn a_shard_outside_the_folder_is_named() {
    let root = shards();
    let absolute = root.path().join("outside.safetensors").display().to_string();
    for shard in ["../outside.safetensors", "more/../../outside.safetensors", &absolute, ""] {
        let error = open(&root, shard).unwrap_err();
        assert!(matches!(error, Error::Archive { problem: FileProblem::ShardPath, .. }), "{error}");
        assert!(error.to_string().contains(&format!("`{shard}` is not inside")), "{error}");
    }
    assert_briefly_refused(open(&root, "x".repeat(100_000)), &["past the limit of 1024"]);
    assert_refused(open(&root, 2), &["tensor `b`", "must be a string"]);
}

#[test]
fn a_shard_that_is_missing_or_cut_or_lacks_its_tensor_is_named() {
    let root = shards();
    let error = open(&root, "3.safetensors").unwrap_err();
    let Error::Io { path, cause, .. } = error else { panic!("{error}") };
    assert_eq!(
        (path, cause.kind()),
        (root.path().join("model/3.safetensors"), ErrorKind::NotFound)
    );
    assert_refused(open(&root, "1.safetensors"), &["1.safetensors: tensor `b`", "does not have"]);

    let second = root.path().join("model/more/2.safetensors");
    let whole = fs::read(&second).unwrap();
    fs::write(second, &whole[..whole.len() - 1]).unwrap();
    assert_refused(open(&root, "more/2.safetensors"), &["2.safetensors: tensor `b`", "only 0"]);
}

#[test]
fn the_wrong_function_says_which_to_call() -> Result<()> {
    let root = shards();
    open(&root, "more/2.safetensors")?;
    let [index, shard] = [INDEX, "outside.safetensors"].map(|name| root.path().join(name));
    assert_refused(DynTensor::load_safetensors(&index), &["`TensorFile::safetensors_index`"]);
    assert_refused(TensorFile::safetensors_index(shard), &["`TensorFile::safetensors` opens"]);
    fs::write(&index, r#"{"model_type": "llama"}"#).unwrap();
    assert_refused(TensorFile::safetensors_index(index), &["has no `weight_map`"]);
    Ok(())
}
