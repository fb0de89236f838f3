//! Choosing the next token on the device, so that only the token comes back to the host.

use anyhow::{Result, ensure};
use cltensor::Tensor;
use cltensor::compute::{self, Index, Sum, parallel};
use fastrand::Rng;

#[derive(clap::Args)]
pub struct Sampling {
    /// How much chance decides. 0 always takes the likeliest token
    #[arg(long, value_name = "T", default_value_t = 0.7, allow_negative_numbers = true)]
    temperature: f32,
    /// Draw among only the K likeliest tokens. 0 allows all
    #[arg(long, value_name = "K", default_value_t = 40)]
    top_k: usize,
    /// Of those, draw among only the likeliest that have this share of their probability together
    #[arg(long, value_name = "P", default_value_t = 0.9, allow_negative_numbers = true)]
    top_p: f32,
    /// Makes the draws repeatable
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Sampling {
    pub fn check(&self) -> Result<()> {
        let Self { temperature, top_p, .. } = *self;
        ensure!(
            temperature >= 0.0 && temperature.is_finite(),
            "--temperature is {temperature}, but must be 0 or more"
        );
        ensure!(
            top_p > 0.0 && top_p <= 1.0,
            "--top-p is {top_p}, but must be above 0 and at most 1"
        );
        Ok(())
    }

    pub fn new_random(&self) -> Rng {
        self.seed.map_or_else(Rng::new, Rng::with_seed)
    }

    /// Draws a token, and waits for it.
    pub fn draw(&self, logits: &Tensor<f32, 1>, random: &mut Rng) -> cltensor::Result<u32> {
        if self.temperature == 0.0 {
            return Ok(compute::arg_max(logits)?.map_or(0, |[token]| token as u32));
        }
        let vocabulary = logits.num_elements();
        let count = if self.top_k == 0 { vocabulary } else { self.top_k.min(vocabulary) };
        let mut order = Tensor::new([count])?;
        compute::sort(&mut order, vocabulary, logits, |token, logits| -logits.at(token))?;

        let mut totals = Tensor::new([count])?;
        compute::scan(&mut totals, Sum, 0, (logits, &order), |[rank], (logits, order)| {
            let logit =
                |rank| logits.at([order.at([rank]).cast::<i64>().min(logits.extent(0) - 1)]);
            ((logit(rank) - logit(0.into())) / self.temperature).exp()
        })?;
        let chance = random.f32();
        let token = compute::tensor([1], (&totals, &order), |_, (totals, order)| {
            let last = totals.extent(0) - 1;
            let first_to_reach = |total| -> Index {
                parallel::min([count], |[rank]| totals.at([rank]).ge(total).select(rank, last))
                    .clamp(0, last)
            };
            let last_kept = first_to_reach(self.top_p * totals.at([last]));
            order.at([first_to_reach(chance * totals.at([last_kept]))])
        })?;
        Ok(token.to_vec()?[0])
    }
}
