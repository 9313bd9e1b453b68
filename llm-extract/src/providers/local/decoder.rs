//! Chooses a reply's tokens, one after another, among those that the grammar allows.

use std::error::Error;

use candle_core::{Device, Tensor};
use candle_transformers::generation::LogitsProcessor;
use llguidance::Matcher;

use super::network::Network;
use super::template::Prompt;
use super::vocabulary::Vocabulary;
use crate::protocol::{Finish, Usage};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Whoever waits for the reply.
pub(super) trait Listener {
    fn is_gone(&self) -> bool;
    fn hear(&self, text: &str);
}

pub(super) struct Decoder<'a> {
    pub vocabulary: &'a Vocabulary,
    pub ends: Vec<u32>,
    pub grammar: Option<Matcher>,
    pub sampler: LogitsProcessor,
    pub cap: usize,
    pub listener: &'a dyn Listener,
    pub text: String,
    /// The first bytes of a character whose last are yet to come.
    pub unfinished: Vec<u8>,
    pub usage: Usage,
}

impl Decoder<'_> {
    pub fn run(&mut self, network: &mut Network, prompt: &Prompt) -> Result<Finish> {
        let listener = self.listener;
        let cancelled = || listener.is_gone();
        let (mut state, mut logits, reused) =
            network.read_prompt(&prompt.tokens, prompt.shared, &cancelled)?;
        self.usage.cache_read_tokens = reused as u64;
        while self.usage.output_tokens < self.cap as u64 {
            let token = self.choose(logits)?;
            if self.ends.contains(&token) {
                return Ok(Finish::Stop);
            }
            self.write(token);
            if self.grammar.as_ref().is_some_and(Matcher::is_stopped) {
                return Ok(Finish::Stop);
            }
            // Tokens that the grammar forces go singly too: a batch of 3 costs as much as 7.
            logits = network.read(&mut state, &[token], &cancelled)?;
        }
        Ok(Finish::Length)
    }

    fn choose(&mut self, mut logits: Vec<f32>) -> Result<u32> {
        if let Some(grammar) = &mut self.grammar {
            grammar.compute_mask()?.iter_unset_entries(|token| {
                if let Some(logit) = logits.get_mut(token) {
                    *logit = f32::NEG_INFINITY;
                }
            });
        }
        let token = self.sampler.sample(&Tensor::new(logits, &Device::Cpu)?)?;
        if let Some(grammar) = &mut self.grammar {
            grammar.consume_token(token)?;
        }
        Ok(token)
    }

    fn write(&mut self, token: u32) {
        self.usage.output_tokens += 1;
        self.unfinished.extend(self.vocabulary.bytes(token));
        let is_unfinished =
            str::from_utf8(&self.unfinished).is_err_and(|e| e.error_len().is_none());
        if !is_unfinished && !self.unfinished.is_empty() {
            let piece = String::from_utf8_lossy(&self.unfinished);
            self.listener.hear(&piece);
            self.text += &piece;
            self.unfinished.clear();
        }
    }
}
