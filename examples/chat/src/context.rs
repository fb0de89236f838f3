//! The tokens that the network has seen, and those that it is given next.
//!
//! Shapes are rounded up, and what lies past the real tokens is masked. So only a few shapes ever occur,
//! and nearly every call finds its plan and its kernel ready.

use cltensor::{Element, Result, Tensor, cl_object, compute};

/// A prompt is run in batches of at most this many tokens.
pub const MAX_BATCH: usize = 512;

/// A batch of several tokens is padded to a multiple of this many.
const BATCH_STEP: usize = 64;

cl_object! {
    /// One layer's keys and values at every position so far. A head is stored as its two halves, as
    /// the rotary embedding turns each number of one half with its partner in the other.
    pub struct KeyValueCache<T: Element>(positions: usize, groups: usize, half: usize) {
        parts: {
            keys: { element: T, size: [positions, groups, 2, half] },
            values: { element: T, size: [positions, groups, 2, half] },
        },
        input: CacheInput,
    }
}

/// How many positions attention spans, when this many hold tokens.
pub fn span_of(positions: usize) -> usize {
    positions.next_power_of_two().max(2 * BATCH_STEP)
}

/// Some tokens in a row.
pub struct Batch {
    pub first_position: usize,
    /// Each token with its position.
    pub tokens: Tensor<[u32; 2], 1>,
    /// For each token and each number of a head, the factors of that number and of its partner in the
    /// rotary embedding.
    pub rotations: Tensor<[f32; 2], 3>,
}

impl Batch {
    /// `frequencies` has the angle that each pair of a head's numbers turns by at each position.
    pub fn new(
        first_position: usize,
        tokens: &[u32],
        frequencies: &Tensor<f32, 1>,
    ) -> Result<Self> {
        let count = if tokens.len() == 1 { 1 } else { tokens.len().next_multiple_of(BATCH_STEP) };
        let padded =
            (0..count).map(|t| [tokens.get(t).copied().unwrap_or(0), (first_position + t) as u32]);
        let tokens = Tensor::from_vec([count], padded.collect())?;
        let shape = [count, 2, frequencies.num_elements()];
        let rotations = compute::tensor(
            shape,
            (&tokens, frequencies),
            |[t, half, i], (tokens, frequencies)| {
                let angle = tokens.at([t]).channel(1).cast::<f32>() * frequencies.at([i]);
                [angle.cos(), half.eq(0).select(-angle.sin(), angle.sin())].into()
            },
        )?;
        Ok(Self { first_position, tokens, rotations })
    }
}
