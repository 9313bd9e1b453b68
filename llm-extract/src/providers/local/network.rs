//! Runs the neural network, and keeps its key-value cache where the next prompt may share it.

use std::path::PathBuf;

use candle_core::{Device, Result, Tensor, bail};
use candle_transformers::models::llama::{Cache, Config, Llama};

use super::{unusable, weights};
use crate::protocol::ModelError;

/// Bounds the memory for attention, and the wait before a cancellation is noticed.
const BATCH_TOKENS: usize = 256;

/// The network's state after some tokens. A clone shares the tensors.
#[derive(Clone)]
pub(super) struct State {
    tokens: Vec<u32>,
    cache: Cache,
}

pub(super) struct Network {
    llama: Llama,
    empty: State,
    /// candle's cache cannot be cut back, so states are kept whole, the shortest first: before
    /// the document, for the next document; and after the prompt, for a re-ask.
    saved: Vec<State>,
}

impl Network {
    pub fn load(paths: &[PathBuf], config: &Config) -> std::result::Result<Self, ModelError> {
        let llama = weights::load(paths, config)?;
        let cache = Cache::new(true, weights::PRECISION, config, &Device::Cpu)
            .map_err(|error| unusable("config.json", error))?;
        Ok(Self { llama, empty: State { tokens: Vec::new(), cache }, saved: Vec::new() })
    }

    /// Reads a prompt whose first `shared` tokens are likely to start the next one too. Gives the
    /// state, the next token's logits, and how many tokens needed no reading.
    pub fn read_prompt(
        &mut self,
        prompt: &[u32],
        shared: usize,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<(State, Vec<f32>, usize)> {
        self.saved.retain(|s| s.tokens.len() < prompt.len() && prompt.starts_with(&s.tokens));
        let mut state = self.saved.last().unwrap_or(&self.empty).clone();
        let reused = state.tokens.len();
        self.saved.truncate(1);

        if reused == 0 && (1..prompt.len()).contains(&shared) {
            self.read(&mut state, &prompt[..shared], cancelled)?;
            self.saved.push(state.clone());
        }
        let rest = &prompt[state.tokens.len()..];
        let logits = self.read(&mut state, rest, cancelled)?;
        self.saved.push(state.clone());
        Ok((state, logits, reused))
    }

    /// Reads further tokens, and gives the logits of the one to follow.
    pub fn read(
        &self,
        state: &mut State,
        tokens: &[u32],
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Vec<f32>> {
        let mut logits = Vec::new();
        for batch in tokens.chunks(BATCH_TOKENS) {
            if cancelled() {
                bail!("cancelled");
            }
            let input = Tensor::new(batch, &Device::Cpu)?.unsqueeze(0)?;
            let output = self.llama.forward(&input, state.tokens.len(), &mut state.cache)?;
            logits = output.squeeze(0)?.to_vec1()?;
            state.tokens.extend(batch);
        }
        Ok(logits)
    }
}
