//! Turning a prompt into tokens, in the chat template that the tokenizer's special tokens belong to.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use tokenizers::{EncodeOptions, Override, Tokenizer};

use Piece::{Special, Text, TextAndPrompt};

enum Piece {
    Special(&'static str),
    Text(&'static str),
    /// This text with the prompt after it. They are encoded as one, as tokens may span the two.
    TextAndPrompt(&'static str),
}

/// ChatML, which SmolLM2 uses, and the template of Llama 3.
const TEMPLATES: [&[Piece]; 2] = [
    &[
        Special("<|im_start|>"),
        TextAndPrompt("user\n"),
        Special("<|im_end|>"),
        Text("\n"),
        Special("<|im_start|>"),
        Text("assistant\n"),
    ],
    &[
        Special("<|begin_of_text|>"),
        Special("<|start_header_id|>"),
        Text("user"),
        Special("<|end_header_id|>"),
        TextAndPrompt("\n\n"),
        Special("<|eot_id|>"),
        Special("<|start_header_id|>"),
        Text("assistant"),
        Special("<|end_header_id|>"),
        Text("\n\n"),
    ],
];

pub fn load_tokenizer(folder: &Path) -> Result<Tokenizer> {
    let path = folder.join("tokenizer.json");
    let load = || {
        tokenizers::from_str(&std::fs::read_to_string(&path)?).map_err(|error| anyhow!("{error}"))
    };
    load().with_context(|| path.display().to_string())
}

/// The tokens of a text that is given to the model as it is.
pub fn raw(tokenizer: &Tokenizer, prompt: &str) -> Result<Vec<u32>> {
    encode(tokenizer, prompt, EncodeOptions::default())
}

/// The tokens of a user's turn, and of the start of the model's. The name of a special token in the
/// prompt stays text.
pub fn in_template(tokenizer: &Tokenizer, prompt: &str) -> Result<Vec<u32>> {
    let is_known =
        |piece: &Piece| !matches!(piece, Special(name) if tokenizer.token_to_id(name).is_none());
    let template = TEMPLATES.iter().find(|template| template.iter().all(is_known));
    let template = template.context(
        "the tokenizer has the special tokens of neither ChatML nor Llama 3: give --raw",
    )?;
    let text = |text: &str| {
        let mut options = EncodeOptions::default();
        (options.add_special_tokens, options.encode_special_tokens) = (false, true);
        encode(tokenizer, text, options)
    };
    let pieces = template.iter().map(|piece| match piece {
        Special(name) => Ok(Vec::from_iter(tokenizer.token_to_id(name))),
        Text(own) => text(own),
        TextAndPrompt(own) => text(&format!("{own}{prompt}")),
    });
    Ok(pieces.collect::<Result<Vec<_>>>()?.concat())
}

/// A tokenizer's file may ask for padding or truncation, and neither must change a prompt.
fn encode(tokenizer: &Tokenizer, text: &str, mut options: EncodeOptions) -> Result<Vec<u32>> {
    (options.padding, options.truncation) = (Override::Off, Override::Off);
    let encodings = tokenizer.encode(text, &options).wait().map_err(|error| anyhow!("{error}"))?;
    Ok(encodings[0].ids().to_vec())
}
