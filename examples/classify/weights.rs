//! Turning a model file's tensors, as PyTorch names them, into the network's.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cltensor::compute::{self, Cast};
use cltensor::{DataType, DynTensor, Tensor, bf16, f16};

/// What PyTorch's batch normalisation adds to the variance.
const EPSILON: f32 = 1e-5;

/// A layer's weights, and a bias for each output.
pub struct Affine<T: Cast, const N: usize> {
    pub weights: Tensor<T, N>,
    pub bias: Tensor<f32, 1>,
}

/// The file's tensors that no layer has taken yet.
pub struct Weights(BTreeMap<String, DynTensor>);

impl Weights {
    pub fn load(path: &Path) -> cltensor::Result<Self> {
        DynTensor::load_safetensors(path).map(Self)
    }

    /// Folds the batch normalisation `norm` into the convolution `name`, whose `shape` in the file is
    /// `[outputs, inputs, size, size]`.
    pub fn take_convolution<T: Cast>(
        &mut self,
        name: &str,
        norm: &str,
        shape: [usize; 4],
    ) -> Result<Affine<T, 4>> {
        let stored = self.take::<f32, 4>(&format!("{name}.weight"), shape)?;
        let mut vector = |part| self.take::<f32, 1>(&format!("{norm}.{part}"), [shape[0]]);
        let (mut scale, mut bias) = (vector("weight")?, vector("bias")?);
        let (mean, variance) = (vector("running_mean")?, vector("running_var")?);

        compute::update(&mut scale, &variance, |gain, o, variance| {
            gain / (variance.at(o) + EPSILON).sqrt()
        })?;
        compute::update(&mut bias, (&mean, &scale), |bias, o, (mean, scale)| {
            bias - mean.at(o) * scale.at(o)
        })?;
        let weights = compute::tensor(shape, (&stored, &scale), |index, (stored, scale)| {
            (stored.at(index) * scale.at([index[0]])).cast()
        })?;
        Ok(Affine { weights, bias })
    }

    /// Its weights are `[outputs, inputs]`, for as many outputs as the file has.
    pub fn take_linear<T: Cast>(&mut self, name: &str, inputs: usize) -> Result<Affine<T, 2>> {
        let (weights, bias) = (format!("{name}.weight"), format!("{name}.bias"));
        let outputs = self.0.get(&weights).map_or(0, |weights| weights.shape()[0]);
        let weights = self.take(&weights, [outputs, inputs])?;
        Ok(Affine { weights, bias: self.take(&bias, [outputs])? })
    }

    /// A deeper ResNet has all of this one's tensors, and would otherwise run with layers left out.
    pub fn expect_all_taken(self) -> Result<()> {
        match self.0.keys().find(|name| !name.ends_with(".num_batches_tracked")) {
            Some(name) => bail!("it has a tensor `{name}` too"),
            None => Ok(()),
        }
    }

    /// The tensor as `T`, whichever float the file has it in.
    fn take<T: Cast, const N: usize>(
        &mut self,
        name: &str,
        shape: [usize; N],
    ) -> Result<Tensor<T, N>> {
        let tensor = self.0.remove(name).with_context(|| format!("it has no tensor `{name}`"))?;
        ensure!(tensor.shape() == shape, "`{name}` has shape {:?}, not {shape:?}", tensor.shape());
        Ok(match tensor.data_type() {
            DataType::F32 => convert::<f32, T, N>(tensor)?,
            DataType::F16 => convert::<f16, T, N>(tensor)?,
            DataType::Bf16 => convert::<bf16, T, N>(tensor)?,
            other => bail!("`{name}` holds {other:?}, not floats of 16 or 32 bits"),
        })
    }
}

fn convert<From: Cast, To: Cast, const N: usize>(
    tensor: DynTensor,
) -> cltensor::Result<Tensor<To, N>> {
    if From::DATA_TYPE == To::DATA_TYPE {
        return tensor.into_typed();
    }
    let tensor = tensor.typed::<From, N>()?;
    compute::tensor(tensor.shape(), &tensor, |i, tensor| tensor.at(i).cast())
}
