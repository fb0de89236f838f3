//! A transformer's key-value cache: an owner, a view of one layer, and a view of that layer's head.

#![forbid(unsafe_code)]

use cltensor::compute::{self, sum_over};
use cltensor::{Result, Tensor, cl_object};

cl_object! {
    /// Room for `capacity` tokens. Each has a row in each head: its key, and then its value.
    pub struct Cache(pub layers: usize, pub heads: usize, pub capacity: usize, pub width: usize) {
        element: f32,
        size: [layers, heads, capacity, 2 * width],
    }

    /// The first `tokens` tokens of one layer.
    pub struct Layer(pub index: usize, pub tokens: usize) {
        element: f32,
        size: [parent.heads(), tokens, 2 * parent.width()],
        parent: Cache,
        origin: [index, 0, 0, 0],
        require: tokens > 0,
    }

    /// Those tokens in one head.
    pub struct Head(pub index: usize) {
        element: f32,
        size: [parent.tokens(), parent.shape()[2]],
        parent: Layer<'_>,
        origin: [index, 0, 0],
    }
}

impl HeadMut<'_> {
    /// Stores the last token's key and value.
    fn set_last(&mut self, key: &[f32], value: &[f32]) -> Result<()> {
        let [tokens, row] = self.shape();
        let mut last = self.view_mut().into_sub_tensor([tokens - 1, 0], [row])?;
        last.copy_from_slice(&[key, value].concat())
    }
}

impl Head<'_> {
    /// The mean of the values, weighted by the softmax of each key's product with `query`.
    fn attend(&self, query: &Tensor<f32, 1>) -> Result<Tensor<f32, 1>> {
        let (tokens, width) = (self.parent().tokens(), self.parent().parent().width());
        let mut weights = compute::tensor([tokens], (self, query), |[token], (head, query)| {
            sum_over(width, |k| head.at([token, k]) * query.at([k])) / (width as f32).sqrt()
        })?;
        let greatest = compute::max(&weights)?.expect("a layer has a token");
        compute::update(&mut weights, (), |score, _, ()| (score - greatest).exp())?;
        let total = compute::sum(&weights)?;
        compute::tensor([width], (self, &weights), |[k], (head, weights)| {
            sum_over(tokens, |token| weights.at([token]) * head.at([token, k + width])) / total
        })
    }
}

fn main() -> Result<()> {
    let mut cache = Cache::new(2, 3, 16, 2)?;
    let tokens = [([1.0, 0.0], [10.0, 0.0]), ([0.0, 1.0], [0.0, 20.0])];
    for (count, (key, value)) in (1..).zip(tokens) {
        let mut layer = LayerMut::new(&mut cache, 1, count)?;
        HeadMut::new(&mut layer, 2)?.set_last(&key, &value)?;
    }

    let head = Head::new(Layer::new(&cache, 1, tokens.len())?, 2)?;
    println!("{head:?}");
    for (query, expected) in [([1.0, 1.0], [5.0, 10.0]), ([0.0, 99.0], [0.0, 20.0])] {
        let answer = head.attend(&Tensor::from_slice([2], &query)?)?.to_vec()?;
        println!("{query:?} gives {answer:.2?}");
        assert!(
            answer.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-4)
        );
    }

    println!("refused: {}", Layer::new(&cache, 1, 17).unwrap_err());
    Ok(())
}
