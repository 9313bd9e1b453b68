//! Picks a token from the network's logits.

use rand::SeedableRng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::rngs::StdRng;

use crate::network::Result;

pub(crate) struct Sampler {
    temperature: Option<f64>,
    random: StdRng,
}

impl Sampler {
    pub fn new(temperature: Option<f64>, seed: Option<u32>) -> Self {
        let random = StdRng::seed_from_u64(seed.map_or_else(rand::random, u64::from));
        Self { temperature: temperature.filter(|it| *it > 0.0), random }
    }

    pub fn pick(&mut self, logits: &[f32]) -> Result<u32> {
        // Search in reverse, so that the lowest token id wins a tie.
        let best = logits.iter().enumerate().rev().max_by(|a, b| a.1.total_cmp(b.1));
        let best = best.filter(|(_, top)| top.is_finite() && !logits.iter().any(|it| it.is_nan()));
        let (best, top) = best.ok_or("its output is not a number: the weights may be damaged")?;
        let Some(temperature) = self.temperature else { return Ok(best as u32) };
        let weights = logits.iter().map(|logit| (f64::from(logit - top) / temperature).exp());
        Ok(WeightedIndex::new(weights)?.sample(&mut self.random) as u32)
    }
}

/// The logarithm of the softmax of `logits` at `token`.
pub(crate) fn logprob(logits: &[f32], token: u32) -> f64 {
    let top = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let total: f64 = logits.iter().map(|logit| f64::from(logit - top).exp()).sum();
    f64::from(logits[token as usize] - top) - total.ln()
}
