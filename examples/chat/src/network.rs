//! The Llama network. The residual stream and all sums are `f32`, whatever the weights are.

use cltensor::compute::{self, Cast, Expr, Index, Input, parallel};
use cltensor::{Result, SubTensor, Tensor};

use crate::config::Config;
use crate::context::{Batch, KeyValueCache, KeyValueCachePartsMut, MAX_BATCH, span_of};
use crate::formats::{Matrix, multiply};

pub struct Llama<W> {
    pub config: Config,
    pub embedding: W,
    pub layers: Vec<Layer<W>>,
    pub norm: Tensor<f32, 1>,
    /// `None` if the embedding gives the logits too.
    pub head: Option<W>,
    pub frequencies: Tensor<f32, 1>,
}

pub struct Layer<W> {
    pub attention_norm: Tensor<f32, 1>,
    /// The projections to queries, keys and values, one under another.
    pub to_heads: W,
    pub from_heads: W,
    pub mlp_norm: Tensor<f32, 1>,
    pub gate: W,
    pub up: W,
    pub down: W,
}

impl<W: Matrix<Number = T>, T: parallel::Factor<Dot = f32>> Llama<W> {
    /// Empty caches, one for each layer, with room for this many tokens.
    pub fn new_caches(&self, tokens: usize) -> Result<Vec<KeyValueCache<T>>> {
        let (groups, half) = (self.config.groups(), self.config.head_size() / 2);
        self.layers.iter().map(|_| KeyValueCache::new(span_of(tokens), groups, half)).collect()
    }

    /// The logits of what follows `tokens`, the first of which is at `position`. It waits for nothing.
    pub fn run(
        &self,
        caches: &mut [KeyValueCache<T>],
        position: usize,
        tokens: &[u32],
    ) -> Result<Tensor<f32, 1>> {
        if tokens.len() > MAX_BATCH {
            self.run(caches, position, &tokens[..MAX_BATCH])?;
            return self.run(caches, position + MAX_BATCH, &tokens[MAX_BATCH..]);
        }
        let Config { vocab_size, hidden_size, intermediate_size, .. } = self.config;
        let batch = Batch::new(position, tokens, &self.frequencies)?;
        let (count, inputs) = (batch.tokens.num_elements(), (&self.embedding, &batch.tokens));
        let mut x = compute::tensor([count, hidden_size], inputs, |[t, c], (table, tokens)| {
            let token: Index = tokens.at([t]).channel(0).cast();
            W::at(&table, [token.min(vocab_size - 1), c]).cast::<f32>()
        })?;
        for (layer, cache) in self.layers.iter().zip(caches) {
            let normal = self.normalize(x.view(), &layer.attention_norm)?;
            add_product(&mut x, &layer.from_heads, &self.attend(layer, cache, &batch, &normal)?)?;
            let inputs = (&layer.gate, &layer.up, &self.normalize(x.view(), &layer.mlp_norm)?);
            let inner = compute::tensor([count, intermediate_size], inputs, |i, (gate, up, x)| {
                let gate = multiply::<W>(&gate, x, i);
                (gate / (1.0 + (-gate).exp()) * multiply::<W>(&up, x, i)).cast()
            })?;
            add_product(&mut x, &layer.down, &inner)?;
        }
        let last = x.sub_tensor([tokens.len() - 1, 0], [1, hidden_size])?;
        let head = self.head.as_ref().unwrap_or(&self.embedding);
        product(head, vocab_size, &self.normalize(last, &self.norm)?)?.into_shape([vocab_size])
    }

    /// Root-mean-square normalisation of each token's activations.
    fn normalize(&self, x: SubTensor<f32, 2>, gains: &Tensor<f32, 1>) -> Result<Tensor<T, 2>> {
        let (shape @ [_, width], epsilon) = (x.shape(), self.config.rms_norm_eps);
        compute::tensor(shape, (&x, gains), |[t, c], (x, gains)| {
            let mean = parallel::sum([width], |[k]| x.at([t, k]).powi(2)) * (width as f32).recip();
            (x.at([t, c]) * (mean + epsilon).sqrt().recip() * gains.at([c])).cast()
        })
    }

    /// Adds the batch's keys and values to the cache, and gives each token's heads after attention.
    ///
    /// Token `t` attends to position `s`. Each key-value head `g` serves a group of query heads `m`,
    /// and `[h, i]` is a number in a half of a head.
    fn attend(
        &self,
        layer: &Layer<W>,
        cache: &mut KeyValueCache<T>,
        batch: &Batch,
        x: &Tensor<T, 2>,
    ) -> Result<Tensor<T, 2>> {
        let (heads, groups) = (self.config.num_attention_heads, self.config.groups());
        let (count, members, half) = (x.shape()[0], heads / groups, self.config.head_size() / 2);
        let all = product(&layer.to_heads, (heads + 2 * groups) * 2 * half, x)?;
        let all = (&all.into_shape([count, heads + 2 * groups, 2, half])?, &batch.rotations);

        let KeyValueCachePartsMut { keys, values, .. } = &mut cache.parts_mut();
        let (origin, shape) = ([batch.first_position, 0, 0, 0], [count, groups, 2, half]);
        let keys = &mut keys.sub_tensor_mut(origin, shape)?;
        let values = &mut values.sub_tensor_mut(origin, shape)?;
        compute::assign((keys, values), all, |[t, g, h, i], all| {
            (rotated(all, [t, g + heads, h, i]), all.0.at([t, g + (heads + groups), h, i]).cast())
        })?;

        let shape @ [.., span] = [groups, members, count, span_of(batch.first_position + count)];
        let scores = compute::tensor(shape, (all, &*cache), |[g, m, t, s], (all, cache)| {
            let query = |h, i| rotated(all, [t, g * members + m, h, i]);
            let score =
                parallel::dot([2, half], |[h, i]| (query(h, i), cache.keys.at([s, g, h, i])));
            score * (2.0 * half as f32).sqrt().recip()
        })?;
        let shares =
            compute::tensor(shape, (&scores, &batch.tokens), |[g, m, t, s], (scores, tokens)| {
                let is_seen = |s: Index| s.le(tokens.at([t]).channel(1).cast::<i64>());
                let score =
                    |s| is_seen(s).select::<f32>(scores.at([g, m, t, s]), f32::NEG_INFINITY);
                let peak = parallel::max([span], |[s]| score(s));
                ((score(s) - peak).exp() / parallel::sum([span], |[s]| (score(s) - peak).exp()))
                    .cast()
            })?;
        let shape = [count, groups, members, 2, half];
        let mixed =
            compute::tensor(shape, (&shares, &*cache), |[t, g, m, h, i], (shares, cache)| {
                let factors =
                    |[s]: [Index; 1]| (shares.at([g, m, t, s]), cache.values.at([s, g, h, i]));
                parallel::dot([span], factors).cast()
            })?;
        mixed.into_shape([count, heads * 2 * half])
    }
}

/// One number of a head after the rotary embedding.
fn rotated<T: Cast>(
    (heads, rotations): (Input<f32, 4>, Input<[f32; 2], 3>),
    [t, head, h, i]: [Index; 4],
) -> Expr<T> {
    let [own, partner] = rotations.at([t, h, i]).channels();
    (own * heads.at([t, head, h, i]) + partner * heads.at([t, head, 1 - h, i])).cast()
}

#[track_caller]
fn product<W: Matrix>(matrix: &W, rows: usize, x: &Tensor<W::Number, 2>) -> Result<Tensor<f32, 2>> {
    compute::tensor([x.shape()[0], rows], (matrix, x), |i, (w, x)| multiply::<W>(&w, x, i))
}

#[track_caller]
fn add_product<W: Matrix>(sum: &mut Tensor<f32, 2>, w: &W, x: &Tensor<W::Number, 2>) -> Result<()> {
    compute::update(sum, (w, x), |sum, i, (w, x)| sum + multiply::<W>(&w, x, i))
}
