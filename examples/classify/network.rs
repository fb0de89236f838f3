//! ResNet-18. Activations are `[height, width, channels]` of `T`, and sums are taken in `f32`.
//!
//! Each layer makes a new tensor and drops its input, and the library's pool does the planning.

use cltensor::compute::{self, Border, Cast, Expr, Sum, fold, sum_over};
use cltensor::{Result, Tensor};

use crate::profile::Profile;
use crate::weights::{Affine, Weights};

pub struct ResNet18<T: Cast> {
    stem: Convolution<T>,
    blocks: Vec<Block<T>>,
    classifier: Affine<T, 2>,
}

impl<T: Cast> ResNet18<T> {
    pub fn new(mut weights: Weights) -> anyhow::Result<Self> {
        let mut convolution = |name: String, norm: String, shape, stride| {
            let filter = weights.take_convolution(&name, &norm, shape)?;
            anyhow::Ok(Convolution { name, filter, stride })
        };
        let stem = convolution("conv1".into(), "bn1".into(), [64, 3, 7, 7], 2)?;
        let (mut blocks, mut from) = (Vec::new(), 64);
        for (index, to) in [64, 64, 128, 128, 256, 256, 512, 512].into_iter().enumerate() {
            let name = format!("layer{}.{}", index / 2 + 1, index % 2);
            let mut part = |own: &str, norm: &str, shape, stride| {
                convolution(format!("{name}.{own}"), format!("{name}.{norm}"), shape, stride)
            };
            // A block that doubles the channels halves the height and the width.
            let stride = to / from;
            let first = part("conv1", "bn1", [to, from, 3, 3], stride)?;
            let second = part("conv2", "bn2", [to, to, 3, 3], 1)?;
            let shrink = || part("downsample.0", "downsample.1", [to, from, 1, 1], stride);
            let shortcut = (stride > 1).then(shrink).transpose()?;
            blocks.push(Block { name, first, second, shortcut });
            from = to;
        }
        let classifier = weights.take_linear("fc", from)?;
        weights.expect_all_taken()?;
        Ok(Self { stem, blocks, classifier })
    }

    /// One logit for each class. It returns without waiting, unless the profile is on.
    pub fn run(&self, mut x: Tensor<T, 3>, profile: &mut Profile) -> Result<Tensor<f32, 1>> {
        x = self.stem.run(&x, relu, profile)?;
        x = profile.time("maxpool", || max_pool(&x))?;
        for block in &self.blocks {
            x = block.run(x, profile)?;
        }
        let features = profile.time("avgpool", || average_pool(&x))?;
        profile.time("fc", || linear(&features, &self.classifier))
    }
}

struct Block<T: Cast> {
    name: String,
    first: Convolution<T>,
    second: Convolution<T>,
    shortcut: Option<Convolution<T>>,
}

impl<T: Cast> Block<T> {
    fn run(&self, mut x: Tensor<T, 3>, profile: &mut Profile) -> Result<Tensor<T, 3>> {
        let mut y = self.first.run(&x, relu, profile)?;
        y = self.second.run(&y, |sum| sum, profile)?;
        if let Some(shortcut) = &self.shortcut {
            x = shortcut.run(&x, |sum| sum, profile)?;
        }
        profile.time(&self.name, || {
            compute::update(&mut y, &x, |y, i, x| relu(y.cast() + x.at(i).cast::<f32>()).cast())
        })?;
        Ok(y)
    }
}

struct Convolution<T: Cast> {
    name: String,
    /// Its weights are `[groups of outputs, size, size, inputs, outputs in a group]`.
    filter: Affine<T, 5>,
    stride: usize,
}

impl<T: Cast> Convolution<T> {
    fn run(
        &self,
        input: &Tensor<T, 3>,
        activation: fn(Expr<f32>) -> Expr<f32>,
        profile: &mut Profile,
    ) -> Result<Tensor<T, 3>> {
        let (Affine { weights, bias }, stride) = (&self.filter, self.stride);
        let ([height, width, _], [groups, size, _, from, group]) = (input.shape(), weights.shape());
        let (height, width) = (height.div_ceil(stride), width.div_ceil(stride));
        let (shape, inputs) = ([height, width, groups, group], (input, weights, bias));
        let output = profile.time(&self.name, || {
            compute::tensor(shape, inputs, |[y, x, g, o], (input, weights, bias)| {
                let input = input.border(Border::Constant(T::zeroed()));
                let (top, left) = (y * stride - size / 2, x * stride - size / 2);
                let term = |dy, dx, c| {
                    let value = input.at([top + dy, left + dx, c]).cast::<f32>();
                    value * weights.at([g, dy, dx, c, o]).cast::<f32>()
                };
                let tap = |dy, dx| sum_over(from, |c| term(dy, dx, c));
                let sum = sum_over(size, |dy| sum_over(size, |dx| tap(dy, dx)));
                activation(sum + bias.at([g * group + o])).cast()
            })
        })?;
        output.into_shape([height, width, groups * group])
    }
}

fn relu(x: Expr<f32>) -> Expr<f32> {
    x.max(0.0)
}

/// Over 3 by 3, at every other position. Repeating the edge adds no new greatest value.
fn max_pool<T: Cast>(input: &Tensor<T, 3>) -> Result<Tensor<T, 3>> {
    let [height, width, channels] = input.shape();
    compute::tensor([height.div_ceil(2), width.div_ceil(2), channels], input, |[y, x, c], input| {
        let at = |dy, dx| input.border(Border::Replicate).at([y * 2 + dy, x * 2 + dx, c]).cast();
        let row = |most, dy| fold(-1, 2, most, |most: Expr<f32>, dx| most.max(at(dy, dx)));
        fold(-1, 2, f32::NEG_INFINITY.into(), row).cast()
    })
}

fn average_pool<T: Cast>(input: &Tensor<T, 3>) -> Result<Tensor<f32, 1>> {
    let [height, width, channels] = input.shape();
    compute::tensor([channels], input, |[c], input| {
        let row = |y| sum_over(width, |x| input.at([y, x, c]).cast::<f32>());
        sum_over(height, row) / (height * width) as f32
    })
}

fn linear<T: Cast>(input: &Tensor<f32, 1>, layer: &Affine<T, 2>) -> Result<Tensor<f32, 1>> {
    let mut output = Tensor::new_on(input.scheduler(), layer.bias.shape())?;
    compute::reduce(
        &mut output,
        Sum,
        input.shape(),
        (input, &layer.weights),
        |[o], [c], (x, w)| x.at([c]) * w.at([o, c]).cast::<f32>(),
    )?;
    compute::update(&mut output, &layer.bias, |sum, o, bias| sum + bias.at(o))?;
    Ok(output)
}
