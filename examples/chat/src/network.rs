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
            let mixed = self.attend(layer, cache, &batch, &x)?;
            add_product(&mut x, &layer.from_heads, &mixed)?;
            let inputs = (&layer.gate, &layer.up, (&x, &layer.mlp_norm));
            let inner =
                compute::tensor([count, intermediate_size], inputs, |[t, r], (gate, up, x)| {
                    let normal = self.normalized(x, t);
                    let [gate, up] = [gate, up].map(|w| multiply::<W>(&w, r, hidden_size, &normal));
                    (gate / (1.0 + (-gate).exp()) * up).cast()
                })?;
            add_product(&mut x, &layer.down, &inner)?;
        }
        let last = x.sub_tensor([tokens.len() - 1, 0], [1, hidden_size])?;
        let head = self.head.as_ref().unwrap_or(&self.embedding);
        self.project(head, vocab_size, last, &self.norm)?.into_shape([vocab_size])
    }

    /// The activations of token `t` after root-mean-square normalisation, as a function of the column.
    fn normalized(
        &self,
        (x, gains): (Input<f32, 2>, Input<f32, 1>),
        t: Index,
    ) -> impl Fn(Index) -> Expr<T> {
        let Config { hidden_size: width, rms_norm_eps: epsilon, .. } = self.config;
        let mean = parallel::sum([width], |[k]| x.at([t, k]).powi(2)) * (width as f32).recip();
        let scale = (mean + epsilon).sqrt().recip();
        move |k| (x.at([t, k]) * scale * gains.at([k])).cast()
    }

    /// A matrix of `rows` rows times each token's normalised activations.
    #[track_caller]
    fn project(
        &self,
        matrix: &W,
        rows: usize,
        x: SubTensor<f32, 2>,
        gains: &Tensor<f32, 1>,
    ) -> Result<Tensor<f32, 2>> {
        let [count, width] = x.shape();
        compute::tensor([count, rows], (matrix, (&x, gains)), |[t, r], (matrix, x)| {
            multiply::<W>(&matrix, r, width, self.normalized(x, t))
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
        x: &Tensor<f32, 2>,
    ) -> Result<Tensor<T, 2>> {
        let (heads, groups) = (self.config.num_attention_heads, self.config.groups());
        let (count, members, half) = (x.shape()[0], heads / groups, self.config.head_size() / 2);
        let rows = (heads + 2 * groups) * 2 * half;
        let all = self.project(&layer.to_heads, rows, x.view(), &layer.attention_norm)?;
        let all = (&all.into_shape([count, heads + 2 * groups, 2, half])?, &batch.rotations);

        let KeyValueCachePartsMut { keys, values, .. } = &mut cache.parts_mut();
        let (origin, shape) = ([batch.first_position, 0, 0, 0], [count, groups, 2, half]);
        let keys = &mut keys.sub_tensor_mut(origin, shape)?;
        let values = &mut values.sub_tensor_mut(origin, shape)?;
        compute::assign((keys, values), all, |[t, g, h, i], all| {
            (rotated(all, [t, g + heads, h, i]), all.0.at([t, g + (heads + groups), h, i]).cast())
        })?;

        let shape @ [.., span] = [groups, members, count, span_of(batch.first_position + count)];
        let inputs = (all, &*cache, &batch.tokens);
        let scores = compute::tensor(shape, inputs, |[g, m, t, s], (all, cache, tokens)| {
            let query = |h, i| rotated(all, [t, g * members + m, h, i]);
            let score =
                parallel::dot([2, half], |[h, i]| (query(h, i), cache.keys.at([s, g, h, i])));
            let is_seen = s.le(tokens.at([t]).channel(1).cast::<i64>());
            is_seen.select(score * (2.0 * half as f32).sqrt().recip(), f32::NEG_INFINITY)
        })?;
        let shape = [count, groups, members, 2, half];
        let mixed =
            compute::tensor(shape, (&scores, &*cache), |[t, g, m, h, i], (scores, cache)| {
                let score = |s| -> Expr<f32> { scores.at([g, m, t, s]) };
                let peak = parallel::max([span], |[s]| score(s));
                let scale = parallel::sum([span], |[s]| (score(s) - peak).exp()).recip();
                let share = |s| ((score(s) - peak).exp() * scale).cast::<T>();
                parallel::dot([span], |[s]| (share(s), cache.values.at([s, g, h, i]))).cast()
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
fn add_product<W: Matrix>(sum: &mut Tensor<f32, 2>, w: &W, x: &Tensor<W::Number, 2>) -> Result<()> {
    compute::update(sum, (w, x), |sum, [t, r], (w, x)| {
        sum + multiply::<W>(&w, r, x.shape()[1], |k| x.at([t, k]))
    })
}
