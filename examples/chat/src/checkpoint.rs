//! Reading a Llama's weights, one tensor at a time, into the network's own format.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cltensor::compute::{self, Cast};
use cltensor::{ClObjectMut, DataType, DynTensor, Tensor, TensorFile, bf16, f16};
use indicatif::{ProgressBar, ProgressStyle};

use crate::config::Config;
use crate::formats::Matrix;
use crate::network::{Layer, Llama};

/// Loads the weights in `folder`, which are in one safetensors file or in shards.
pub fn load<W: Matrix>(folder: &Path, config: Config) -> Result<Llama<W>> {
    let (single, index) =
        (folder.join("model.safetensors"), folder.join("model.safetensors.index.json"));
    let path = if index.exists() { &index } else { &single };
    let read = || {
        let file = match index.exists() {
            true => TensorFile::safetensors_index(path)?,
            false => TensorFile::safetensors(File::open(path)?)?,
        };
        let style = ProgressStyle::with_template("Loading {bar:40} {pos}/{len}")?;
        let bar = ProgressBar::new(file.names().len() as u64).with_style(style);
        Checkpoint { file, bar }.llama(config)
    };
    read().with_context(|| path.display().to_string())
}

struct Checkpoint {
    file: TensorFile,
    bar: ProgressBar,
}

impl Checkpoint {
    fn llama<W: Matrix>(&self, config: Config) -> Result<Llama<W>> {
        let table = |name| self.matrix(&[(name, config.vocab_size)], config.hidden_size);
        let layers = (0..config.num_hidden_layers).map(|number| self.layer(&config, number));
        let llama = Llama {
            embedding: table("model.embed_tokens".into())?,
            layers: layers.collect::<Result<_>>()?,
            norm: self.vector("model.norm", config.hidden_size)?,
            head: (!config.tie_word_embeddings).then(|| table("lm_head".into())).transpose()?,
            frequencies: Tensor::from_vec([config.head_size() / 2], config.frequencies()?)?,
            config,
        };
        self.bar.finish_and_clear();
        Ok(llama)
    }

    fn layer<W: Matrix>(&self, config: &Config, number: usize) -> Result<Layer<W>> {
        let name = |part: &str| format!("model.layers.{number}.{part}");
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        let [queries, keys] =
            [config.num_attention_heads, config.groups()].map(|heads| heads * config.head_size());
        let projections = [("q", queries), ("k", keys), ("v", keys)]
            .map(|(letter, rows)| (name(&format!("self_attn.{letter}_proj")), rows));
        Ok(Layer {
            attention_norm: self.vector(&name("input_layernorm"), width)?,
            to_heads: self.matrix(&projections, width)?,
            from_heads: self.matrix(&[(name("self_attn.o_proj"), width)], queries)?,
            mlp_norm: self.vector(&name("post_attention_layernorm"), width)?,
            gate: self.matrix(&[(name("mlp.gate_proj"), inner)], width)?,
            up: self.matrix(&[(name("mlp.up_proj"), inner)], width)?,
            down: self.matrix(&[(name("mlp.down_proj"), width)], inner)?,
        })
    }

    /// One matrix of the rows of several, each given by its module's name and its number of rows.
    fn matrix<W: Matrix>(&self, modules: &[(String, usize)], columns: usize) -> Result<W> {
        let tensors = modules.iter().map(|(module, rows)| self.tensor(module, &[*rows, columns]));
        let tensors = tensors.collect::<Result<Vec<_>>>()?;
        let (mut stacked, mut first) =
            (Tensor::new([modules.iter().map(|each| each.1).sum(), columns])?, 0);
        for (tensor, &(_, rows)) in tensors.iter().zip(modules) {
            widen(tensor, &mut stacked.sub_tensor_mut([first, 0], [rows, columns])?)?;
            first += rows;
        }
        Ok(W::encode(&stacked)?)
    }

    fn vector(&self, module: &str, length: usize) -> Result<Tensor<f32, 1>> {
        let tensor = self.tensor(module, &[length])?;
        let mut vector = Tensor::new([length])?;
        widen(&tensor, &mut vector)?;
        Ok(vector)
    }

    fn tensor(&self, module: &str, shape: &[usize]) -> Result<DynTensor> {
        let name = format!("{module}.weight");
        let found = self.file.shape(&name)?;
        ensure!(found == shape, "`{name}` has shape {found:?}, but config.json makes it {shape:?}");
        self.bar.inc(1);
        Ok(self.file.load(&name)?)
    }
}

/// Copies a tensor of any float of 16 or 32 bits.
fn widen<const N: usize>(
    tensor: &DynTensor,
    target: &mut impl ClObjectMut<N, Element = f32>,
) -> Result<()> {
    fn from<T: Cast, const N: usize>(
        tensor: &DynTensor,
        target: &mut impl ClObjectMut<N, Element = f32>,
    ) -> Result<()> {
        Ok(compute::assign(target, &tensor.typed::<T, N>()?, |index, tensor| {
            tensor.at(index).cast()
        })?)
    }
    match tensor.data_type() {
        DataType::F32 => from::<f32, N>(tensor, target),
        DataType::F16 => from::<f16, N>(tensor, target),
        DataType::Bf16 => from::<bf16, N>(tensor, target),
        other => bail!("it holds {other:?}, but only floats of 16 or 32 bits are implemented"),
    }
}
