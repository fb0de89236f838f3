//! The ways to store a matrix of weights. Each is a kind, and a method that reads one weight.

use cltensor::compute::parallel::{self, Factor};
use cltensor::compute::{self, Expr, Index, Input, InputKind};
use cltensor::{Element, Result, Tensor, cl_object, f16};

/// How many neighbours in a row share a scale.
const BLOCK: usize = 32;

/// A matrix of weights in some format.
pub trait Matrix: InputKind + Sized {
    /// The type that weights are read as. Activations and the key-value cache have it too.
    type Number: Factor<Dot = f32>;

    fn encode(weights: &Tensor<f32, 2>) -> Result<Self>;

    /// The weight at a row and a column.
    fn at(matrix: &Self::Input, index: [Index; 2]) -> Expr<Self::Number>;
}

/// One row of a matrix times the `depth` activations of one token.
///
/// This is the network's only product with weights, for every format and device. The library makes
/// tiles of it for a prompt, and shares out the rows for a single token.
pub fn multiply<W: Matrix>(
    matrix: &W::Input,
    row: Index,
    depth: usize,
    activation: impl Fn(Index) -> Expr<W::Number>,
) -> Expr<f32> {
    parallel::dot([depth], |[k]| (W::at(matrix, [row, k]), activation(k)))
}

cl_object! {
    /// Plain floats.
    pub struct Dense<T: Element>(rows: usize, columns: usize) {
        parts: { weights: { element: T, size: [rows, columns] } },
        input: DenseInput,
    }

    /// Weights of 8 bits, with a scale for each block.
    pub struct Q8(rows: usize, columns: usize) {
        parts: {
            levels: { element: i8, size: [rows, columns] },
            scales: { element: f16, size: [rows, columns / BLOCK] },
        },
        require: columns % BLOCK == 0,
        input: Q8Input,
    }

    /// Weights of 4 bits, eight to a word, with a scale for each block.
    pub struct Q4(rows: usize, columns: usize) {
        parts: {
            nibbles: { element: u32, size: [rows, columns / 8] },
            scales: { element: f16, size: [rows, columns / BLOCK] },
        },
        require: columns % BLOCK == 0,
        input: Q4Input,
    }
}

impl<T: Factor<Dot = f32>> Matrix for Dense<T> {
    type Number = T;

    fn encode(weights: &Tensor<f32, 2>) -> Result<Self> {
        let [rows, columns] = weights.shape();
        let mut matrix = Self::new(rows, columns)?;
        compute::assign(&mut matrix.weights_mut(), weights, |index, weights| {
            weights.at(index).cast()
        })?;
        Ok(matrix)
    }

    fn at(matrix: &DenseInput<T>, index: [Index; 2]) -> Expr<T> {
        matrix.weights.at(index)
    }
}

impl Matrix for Q8 {
    type Number = f32;

    /// A block's greatest magnitude becomes level ±127.
    fn encode(weights: &Tensor<f32, 2>) -> Result<Self> {
        let [rows, columns] = weights.shape();
        let mut matrix = Self::new(rows, columns)?;
        let Q8PartsMut { mut levels, mut scales, .. } = matrix.parts_mut();
        compute::assign(&mut scales, weights, |block, weights| {
            (peak(weights, block) * (1.0 / 127.0)).cast()
        })?;
        compute::assign(&mut levels, (weights, &scales), |index, inputs| {
            level(inputs, index).cast()
        })?;
        Ok(matrix)
    }

    fn at(matrix: &Q8Input, [y, x]: [Index; 2]) -> Expr<f32> {
        matrix.levels.at([y, x]).cast::<f32>() * matrix.scales.at([y, x / BLOCK]).cast::<f32>()
    }
}

impl Matrix for Q4 {
    type Number = f32;

    /// A block's weight of greatest magnitude becomes level −8, so the levels −8 to 7 are all of use.
    fn encode(weights: &Tensor<f32, 2>) -> Result<Self> {
        let [rows, columns] = weights.shape();
        let mut matrix = Self::new(rows, columns)?;
        let Q4PartsMut { mut nibbles, mut scales, .. } = matrix.parts_mut();
        compute::assign(&mut scales, weights, |block, weights| {
            (peak(weights, block) * -0.125).cast()
        })?;
        compute::assign(&mut nibbles, (weights, &scales), |[y, word], inputs| {
            let nibble =
                |k: i64| (level(inputs, [y, 8 * word + k]).clamp(-8.0, 7.0) + 8.0).cast::<u32>();
            (0..8).map(|k| nibble(k) << (4 * k)).sum()
        })?;
        Ok(matrix)
    }

    fn at(matrix: &Q4Input, [y, x]: [Index; 2]) -> Expr<f32> {
        let nibble = (matrix.nibbles.at([y, x / 8]) >> (x % 8 * 4)) & 15;
        (nibble.cast::<f32>() - 8.0) * matrix.scales.at([y, x / BLOCK]).cast::<f32>()
    }
}

/// The weight of greatest magnitude in a block, with its sign.
fn peak(weights: Input<f32, 2>, [y, block]: [Index; 2]) -> Expr<f32> {
    let weight = |[k]: [Index; 1]| weights.at([y, block * BLOCK + k]);
    weight(parallel::arg_max([BLOCK], |k| weight(k).abs()))
}

/// The whole number of its block's scales that is nearest to a weight.
fn level((weights, scales): (Input<f32, 2>, Input<f16, 2>), [y, x]: [Index; 2]) -> Expr<f32> {
    let scale = scales.at([y, x / BLOCK]).cast::<f32>();
    scale.eq(0.0).select(0.0, (weights.at([y, x]) / scale).round_ties_even())
}
