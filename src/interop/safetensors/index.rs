//! The index of a checkpoint that is in several files, such as `model.safetensors.index.json`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use super::{header, json};
use crate::error::problem::FileProblem;
use crate::interop::stored::Failure;

/// The most bytes in a shard's path. There is a limit because errors show the path unabridged.
const MAX_PATH_LENGTH: usize = 1024;

/// The path of each shard, with the names of the tensors that the index puts there.
pub(crate) fn read(path: &Path) -> Result<BTreeMap<PathBuf, Vec<String>>, Failure> {
    let text = read_text(File::open(path)?)?;
    let members = json::members(&text, "index", "keys", None)?;
    let map = members.get("weight_map").ok_or_else(|| not_an_index("it has no `weight_map`"))?;

    let folder = path.parent().unwrap_or(Path::new(""));
    let mut shards = BTreeMap::<_, Vec<_>>::new();
    for (name, shard) in json::members(map.get().as_bytes(), "`weight_map`", "tensors", None)? {
        let shard = shard_path(shard.get()).map_err(|failure| failure.of_tensor(&name))?;
        shards.entry(folder.join(shard)).or_default().push(name);
    }
    Ok(shards)
}

fn not_an_index(reason: &str) -> Failure {
    let reason = format!("it is not the index of a safetensors checkpoint: {reason}");
    Failure::contents(FileProblem::Format, reason)
}

fn read_text(file: File) -> Result<Vec<u8>, Failure> {
    let mut text = Vec::new();
    file.take(header::MAX_LENGTH as u64 + 1).read_to_end(&mut text)?;
    // A safetensors file starts with a 64-bit length that has zero bytes in it, which JSON cannot
    // have.
    if text.iter().take(size_of::<u64>()).any(|byte| *byte == 0) {
        return Err(not_an_index("`TensorFile::safetensors` opens a single file"));
    } else if text.len() > header::MAX_LENGTH {
        let reason = format!("it is past the limit of {} bytes for an index", header::MAX_LENGTH);
        return Err(Failure::contents(FileProblem::Header, reason));
    }
    Ok(text)
}

/// Parses a shard's path, and refuses one that leaves the index's folder. Only the text is checked:
/// symbolic links may lead anywhere, as Hugging Face's cache is made of them.
fn shard_path(text: &str) -> Result<String, Failure> {
    let shard: String = serde_json::from_str(text)
        .map_err(|_| json::invalid("`weight_map`", "a shard's path must be a string"))?;
    let is_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    let reason = if shard.len() > MAX_PATH_LENGTH {
        format!("the path of its shard is past the limit of {MAX_PATH_LENGTH} bytes")
    } else if shard.is_empty() || !Path::new(&shard).components().all(is_inside) {
        format!("its shard `{shard}` is not inside the index's folder")
    } else {
        return Ok(shard);
    };
    Err(Failure::contents(FileProblem::ShardPath, reason))
}
