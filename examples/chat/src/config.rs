//! A model's `config.json`, and the settings in it that this program does not implement.

use std::f32::consts::TAU;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use either::Either;
use serde::Deserialize;
use serde_json::{Value, json};

/// The sizes and constants of a Llama, under the names that `transformers` gives them.
#[derive(Deserialize)]
pub struct Config {
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    pub max_position_embeddings: usize,
    pub rms_norm_eps: f32,
    #[serde(default)]
    pub tie_word_embeddings: bool,
    #[serde(default, with = "either::serde_untagged_optional")]
    eos_token_id: Option<Either<u32, Vec<u32>>>,
    rope_theta: Option<f32>,
    /// `transformers` 4 writes the first of these two, and version 5 the second.
    rope_scaling: Option<Rope>,
    rope_parameters: Option<Rope>,
}

/// How the rotary embedding turns a position into angles.
#[derive(Deserialize)]
struct Rope {
    rope_theta: Option<f32>,
    rope_type: Option<String>,
    /// An older name of `rope_type`.
    r#type: Option<String>,
    #[serde(flatten)]
    stretch: Option<Stretch>,
}

/// Llama 3's way to a longer context: its slow rotations are made slower still.
#[derive(Deserialize)]
struct Stretch {
    factor: f32,
    low_freq_factor: f32,
    high_freq_factor: f32,
    original_max_position_embeddings: f32,
}

impl Config {
    pub fn load(folder: &Path) -> Result<Self> {
        let path = folder.join("config.json");
        let load = || Self::parse(&std::fs::read_to_string(&path)?);
        load().with_context(|| path.display().to_string())
    }

    fn parse(text: &str) -> Result<Self> {
        let settings: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        let architecture = &settings["model_type"];
        ensure!(
            architecture == "llama",
            "`model_type` is {architecture}, but only \"llama\" is implemented"
        );
        for (name, only) in [
            ("hidden_act", json!("silu")),
            ("attention_bias", json!(false)),
            ("mlp_bias", json!(false)),
            ("rope_interleaved", json!(false)),
            ("partial_rotary_factor", json!(1.0)),
            ("sliding_window", Value::Null),
            ("quantization_config", Value::Null),
        ] {
            let value = &settings[name];
            ensure!(
                value.is_null() || *value == only,
                "`{name}` is {value}, but only {only} is implemented"
            );
        }
        let config: Self = serde_json::from_value(settings)?;
        let (heads, groups) = (config.num_attention_heads, config.groups());
        ensure!(
            heads > 0 && heads.is_multiple_of(groups),
            "{heads} heads cannot share {groups} key-value heads equally"
        );
        let size = config.head_size();
        ensure!(
            size > 0 && size.is_multiple_of(2),
            "a head has {size} numbers, which cannot be rotated in pairs"
        );
        config.stretch()?;
        Ok(config)
    }

    /// The number of key-value heads. Each serves a group of query heads.
    pub fn groups(&self) -> usize {
        self.num_key_value_heads.unwrap_or(self.num_attention_heads)
    }

    pub fn head_size(&self) -> usize {
        self.head_dim.unwrap_or(self.hidden_size / self.num_attention_heads)
    }

    /// Whether a token ends the answer.
    pub fn is_end(&self, token: u32) -> bool {
        self.eos_token_id.as_ref().is_some_and(|ends| {
            ends.as_ref().either(|&end| end == token, |ends| ends.contains(&token))
        })
    }

    /// The angle that each pair of a head's numbers turns by from one position to the next.
    pub fn frequencies(&self) -> Result<Vec<f32>> {
        let base =
            self.rope().and_then(|rope| rope.rope_theta).or(self.rope_theta).unwrap_or(10_000.0);
        let (pairs, stretch) = (self.head_size() / 2, self.stretch()?);
        let plain = (0..pairs).map(|pair| base.powf(pair as f32 / pairs as f32).recip());
        Ok(plain
            .map(|frequency| stretch.map_or(frequency, |stretch| stretch.apply(frequency)))
            .collect())
    }

    fn rope(&self) -> Option<&Rope> {
        self.rope_parameters.as_ref().or(self.rope_scaling.as_ref())
    }

    fn stretch(&self) -> Result<Option<&Stretch>> {
        let Some(rope) = self.rope() else { return Ok(None) };
        match rope.rope_type.as_deref().or(rope.r#type.as_deref()) {
            None | Some("default") => Ok(None),
            Some("llama3") => rope
                .stretch
                .as_ref()
                .map(Some)
                .context("the \"llama3\" rotary embedding lacks a factor"),
            Some(other) => bail!(
                "`rope_type` is {other:?}, but only \"default\" and \"llama3\" are implemented"
            ),
        }
    }
}

impl Stretch {
    fn apply(&self, frequency: f32) -> f32 {
        let turns = self.original_max_position_embeddings * frequency / TAU;
        let kept = (turns - self.low_freq_factor) / (self.high_freq_factor - self.low_freq_factor);
        let kept = kept.clamp(0.0, 1.0);
        frequency * (kept + (1.0 - kept) / self.factor)
    }
}
