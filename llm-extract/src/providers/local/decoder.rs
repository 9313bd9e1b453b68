//! Chooses a reply's tokens among those that the grammar allows, in as few passes as it can.

use llguidance::Matcher;

use super::draft;
use super::network::{Network, Result};
use super::sampler::Sampler;
use super::vocabulary::Vocabulary;
use crate::protocol::{Finish, Usage};

/// Bounds the memory for attention, and the wait before a cancellation is noticed.
const PASS_TOKENS: usize = 128;

/// Whoever waits for the reply.
pub(super) trait Listener {
    fn is_gone(&self) -> bool;
    fn hear(&self, text: &str);
}

/// Ways to save work that leave the choice of each token as it is.
#[derive(Clone, Copy, Debug)]
pub(super) struct SpeedUps {
    /// Tokens that the grammar forces are read together.
    pub forced: bool,
    /// A guess at the next tokens is checked in the same pass.
    pub drafts: bool,
    /// What a prompt shares with the last conversation is not read again.
    pub reuse: bool,
}

impl SpeedUps {
    pub const ALL: Self = Self { forced: true, drafts: true, reuse: true };
}

pub(super) struct Decoder<'a> {
    pub vocabulary: &'a Vocabulary,
    pub ends: Vec<u32>,
    pub grammar: Option<Matcher>,
    pub sampler: Sampler,
    pub cap: usize,
    pub speed_ups: SpeedUps,
    pub listener: &'a dyn Listener,
    pub usage: Usage,
    /// The prompt, and the reply so far.
    pub tokens: Vec<u32>,
    /// A further source of drafts.
    pub quoted: Vec<u32>,
    pub text: String,
    /// The reply's bytes that are not in `text` yet.
    pub unsent: Vec<u8>,
}

impl Decoder<'_> {
    pub fn run(&mut self, network: &mut dyn Network) -> Result<Finish> {
        // The last token is always read, since its logits were not kept.
        let reusable = self.tokens.len().saturating_sub(1) * usize::from(self.speed_ups.reuse);
        let pairs = network.tokens().iter().zip(&self.tokens[..reusable]);
        let reused = pairs.take_while(|(old, new)| old == new).count();
        network.rewind(reused);
        self.usage.cache_read_tokens = reused as u64;
        loop {
            let finish = self.step(network)?;
            self.send();
            if let Some(finish) = finish {
                return Ok(finish);
            }
        }
    }

    /// One pass, which gives at least one token.
    fn step(&mut self, network: &mut dyn Network) -> Result<Option<Finish>> {
        while let Some(token) = self.forced() {
            if let Some(finish) = self.accept(token)? {
                return Ok(Some(finish));
            }
        }
        let unread = &self.tokens[network.tokens().len()..];
        let mut draft = match self.speed_ups.drafts {
            true => draft::guess(&self.tokens, &self.quoted, unread.len()),
            false => &[],
        };
        if let Some(grammar) = self.grammar.as_mut().filter(|_| !draft.is_empty()) {
            draft = &draft[..grammar.validate_tokens(draft)?];
        }
        let (early, late) =
            unread.split_at(unread.len().saturating_sub(1) / PASS_TOKENS * PASS_TOKENS);
        let mut read = |tokens: &[u32], outputs: usize| match self.listener.is_gone() {
            true => Err("cancelled".into()),
            false => network.read(tokens, outputs),
        };
        early.chunks(PASS_TOKENS).try_for_each(|tokens| read(tokens, 0).map(drop))?;
        let outputs = read(&[late, draft].concat(), 1 + draft.len())?;

        let (mut guesses, mut finish) = (Vec::from(draft).into_iter(), None);
        for logits in outputs {
            let token = self.choose(logits)?;
            finish = self.accept(token)?;
            if finish.is_some() || guesses.next() != Some(token) {
                break;
            }
        }
        network.rewind(self.tokens.len() - 1);
        Ok(finish)
    }

    /// The only token that the grammar's mask would allow.
    fn forced(&mut self) -> Option<u32> {
        let grammar = self.grammar.as_mut().filter(|_| self.speed_ups.forced)?;
        grammar.compute_ff_tokens().first().copied()
    }

    fn choose(&mut self, mut logits: Vec<f32>) -> Result<u32> {
        if let Some(grammar) = &mut self.grammar {
            grammar.compute_mask()?.iter_unset_entries(|token| {
                if let Some(logit) = logits.get_mut(token) {
                    *logit = f32::NEG_INFINITY;
                }
            });
        }
        self.sampler.pick(&logits)
    }

    /// Adds a token to the reply, and says if that is the end.
    fn accept(&mut self, token: u32) -> Result<Option<Finish>> {
        let is_full = |usage: &Usage| usage.output_tokens >= self.cap as u64;
        if is_full(&self.usage) {
            return Ok(Some(Finish::Length));
        }
        self.tokens.push(token);
        if self.ends.contains(&token) {
            return Ok(Some(Finish::Stop));
        }
        self.usage.output_tokens += 1;
        self.unsent.extend(self.vocabulary.bytes(token));
        if let Some(grammar) = &mut self.grammar {
            grammar.consume_token(token)?;
            if grammar.is_stopped() {
                return Ok(Some(Finish::Stop));
            }
        }
        Ok(is_full(&self.usage).then_some(Finish::Length))
    }

    /// Holds back the first bytes of a character whose last are yet to come.
    fn send(&mut self) {
        let tail = self.unsent.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        let whole: Vec<u8> = self.unsent.drain(..self.unsent.len() - tail).collect();
        if !whole.is_empty() {
            let piece = String::from_utf8_lossy(&whole);
            self.listener.hear(&piece);
            self.text += &piece;
        }
    }
}
