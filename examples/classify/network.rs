//! ResNet-18. Activations are `[channels, height, width]` of `T`, and sums are taken in `f32`.
//!
//! Each layer makes a new tensor and drops its input, and the library's pool does the planning.

use cltensor::compute::parallel::{self, Factor};
use cltensor::compute::{self, Border, Cast, Expr, Index, Input};
use cltensor::{Result, Tensor};

use crate::weights::{Affine, Weights};

pub struct ResNet18<T: Cast> {
    stem: Convolution<T>,
    blocks: Vec<Block<T>>,
    classifier: Affine<T, 2>,
}

impl<T: Factor<Dot = f32>> ResNet18<T> {
    pub fn new(mut weights: Weights) -> anyhow::Result<Self> {
        let mut convolution = |name: String, norm: String, shape, stride| {
            let filter = weights.take_convolution(&name, &norm, shape)?;
            anyhow::Ok(Convolution { filter, stride })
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
            blocks.push(Block { first, second, shortcut });
            from = to;
        }
        let classifier = weights.take_linear("fc", from)?;
        weights.expect_all_taken()?;
        Ok(Self { stem, blocks, classifier })
    }

    /// One logit for each class. It returns without waiting.
    pub fn run(&self, mut x: Tensor<T, 3>) -> Result<Tensor<f32, 1>> {
        x = self.stem.run(&x, relu)?;
        x = max_pool(&x)?;
        for block in &self.blocks {
            x = block.run(x)?;
        }
        linear(&average_pool(&x)?, &self.classifier)
    }
}

struct Block<T: Cast> {
    first: Convolution<T>,
    second: Convolution<T>,
    shortcut: Option<Convolution<T>>,
}

impl<T: Factor<Dot = f32>> Block<T> {
    fn run(&self, mut x: Tensor<T, 3>) -> Result<Tensor<T, 3>> {
        let y = self.first.run(&x, relu)?;
        if let Some(shortcut) = &self.shortcut {
            x = shortcut.run(&x, |sum| sum)?;
        }
        let Affine { weights, bias } = &self.second.filter;
        compute::update(&mut x, (&y, weights, bias), |x, index, inputs| {
            relu(self.second.at(index, inputs) + x.cast::<f32>()).cast()
        })?;
        Ok(x)
    }
}

struct Convolution<T: Cast> {
    /// Its weights are `[outputs, inputs, size, size]`, as PyTorch stores them.
    filter: Affine<T, 4>,
    stride: usize,
}

impl<T: Factor<Dot = f32>> Convolution<T> {
    fn run(
        &self,
        input: &Tensor<T, 3>,
        activation: fn(Expr<f32>) -> Expr<f32>,
    ) -> Result<Tensor<T, 3>> {
        let (Affine { weights, bias }, [_, height, width]) = (&self.filter, input.shape());
        let shape =
            [bias.num_elements(), height.div_ceil(self.stride), width.div_ceil(self.stride)];
        compute::tensor(shape, (input, weights, bias), |index, inputs| {
            activation(self.at(index, inputs)).cast()
        })
    }

    fn at(
        &self,
        [o, y, x]: [Index; 3],
        (input, weights, bias): (Input<T, 3>, Input<T, 4>, Input<f32, 1>),
    ) -> Expr<f32> {
        let (input, [_, inputs, size, _]) =
            (input.border(Border::Constant(T::zeroed())), weights.shape());
        let (top, left) = (y * self.stride - size / 2, x * self.stride - size / 2);
        let factors = |[c, dy, dx]: [Index; 3]| {
            (weights.at([o, c, dy, dx]), input.at([c, top + dy, left + dx]))
        };
        parallel::dot([inputs, size, size], factors) + bias.at([o])
    }
}

fn relu(x: Expr<f32>) -> Expr<f32> {
    x.max(0.0)
}

/// Over 3 by 3, at every other position. Repeating the edge adds no new greatest value.
fn max_pool<T: Cast>(input: &Tensor<T, 3>) -> Result<Tensor<T, 3>> {
    let [channels, height, width] = input.shape();
    compute::tensor([channels, height.div_ceil(2), width.div_ceil(2)], input, |[c, y, x], input| {
        let input = input.border(Border::Replicate);
        parallel::max([3, 3], |[dy, dx]| {
            input.at([c, 2 * y + dy - 1, 2 * x + dx - 1]).cast::<f32>()
        })
        .cast()
    })
}

fn average_pool<T: Cast>(input: &Tensor<T, 3>) -> Result<Tensor<f32, 1>> {
    let [channels, height, width] = input.shape();
    compute::tensor([channels], input, |[c], input| {
        parallel::sum([height, width], |[y, x]| input.at([c, y, x]).cast::<f32>())
            / (height * width) as f32
    })
}

fn linear<T: Cast>(input: &Tensor<f32, 1>, layer: &Affine<T, 2>) -> Result<Tensor<f32, 1>> {
    compute::tensor(
        layer.bias.shape(),
        (input, &layer.weights, &layer.bias),
        |[o], (x, w, bias)| {
            parallel::dot(x.shape(), |[c]| (w.at([o, c]).cast(), x.at([c]))) + bias.at([o])
        },
    )
}
