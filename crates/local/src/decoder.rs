//! Chooses a reply's tokens among those that the grammar allows, with as few forward passes as it
//! can.

use llguidance::Matcher;

use crate::draft;
use crate::network::{Network, Result};
use crate::request::{Completion, Request};
use crate::sampler::{self, Sampler};
use crate::vocabulary::Vocabulary;

/// The most prompt tokens in one forward pass. It limits the memory for attention, and the wait
/// before a cancellation is noticed.
const PASS_TOKENS: usize = 128;

/// The caller that waits for the reply.
pub(crate) trait Listener {
    fn is_cancelled(&self) -> bool;
    fn on_text(&self, text: &str);
}

/// Why a reply ended.
#[derive(PartialEq)]
enum Finish {
    Stop,
    Length,
}

pub(crate) struct Decoder<'a> {
    pub vocabulary: &'a Vocabulary,
    pub ends: Vec<u32>,
    pub grammar: Option<Matcher>,
    pub sampler: Sampler,
    pub cap: usize,
    pub request: &'a Request,
    pub listener: &'a dyn Listener,
    /// The prompt, and the reply so far.
    pub tokens: Vec<u32>,
    /// The last turn, tokenized as a JSON value would quote it. It is a second source of drafts.
    pub quoted: Vec<u32>,
    pub completion: Completion,
    /// The reply's bytes that are not in its text yet.
    pub unsent: Vec<u8>,
}

impl Decoder<'_> {
    pub fn run(&mut self, network: &mut dyn Network) -> Result<()> {
        // The last token is always read, since its logits were not kept.
        let reusable =
            self.tokens.len().saturating_sub(1) * usize::from(self.request.speed_ups.reuse);
        let pairs = network.tokens().iter().zip(&self.tokens[..reusable]);
        let reused = pairs.take_while(|(old, new)| old == new).count();
        network.rewind(reused);
        self.completion.usage.reused = reused;
        loop {
            let finish = self.step(network)?;
            self.send();
            if let Some(finish) = finish {
                self.completion.is_cut_off = finish == Finish::Length;
                return Ok(());
            }
        }
    }

    /// Runs the network once on the unread tokens, and adds at least one token to the reply.
    fn step(&mut self, network: &mut dyn Network) -> Result<Option<Finish>> {
        while let Some(token) = self.forced() {
            if let Some(finish) = self.accept(token, 0.0)? {
                return Ok(Some(finish));
            }
        }
        let unread = &self.tokens[network.tokens().len()..];
        let mut draft = match self.request.speed_ups.drafts {
            true => draft::guess(&self.tokens, &self.quoted, unread.len()),
            false => &[],
        };
        if let Some(grammar) = self.grammar.as_mut().filter(|_| !draft.is_empty()) {
            draft = &draft[..grammar.validate_tokens(draft)?];
        }
        let (early, late) =
            unread.split_at(unread.len().saturating_sub(1) / PASS_TOKENS * PASS_TOKENS);
        let mut read = |tokens: &[u32], outputs: usize| match self.listener.is_cancelled() {
            true => Err("cancelled".into()),
            false => network.read(tokens, outputs),
        };
        early.chunks(PASS_TOKENS).try_for_each(|tokens| read(tokens, 0).map(drop))?;
        let outputs = read(&[late, draft].concat(), 1 + draft.len())?;

        let (mut guesses, mut finish) = (Vec::from(draft).into_iter(), None);
        for logits in outputs {
            let (token, logprob) = self.choose(logits)?;
            finish = self.accept(token, logprob)?;
            if finish.is_some() || guesses.next() != Some(token) {
                break;
            }
        }
        network.rewind(self.tokens.len() - 1);
        Ok(finish)
    }

    /// The next token, if the grammar allows only one.
    fn forced(&mut self) -> Option<u32> {
        let grammar = self.grammar.as_mut().filter(|_| self.request.speed_ups.forced)?;
        grammar.compute_ff_tokens().first().copied()
    }

    /// The next token, with its log-probability if that was asked for.
    fn choose(&mut self, mut logits: Vec<f32>) -> Result<(u32, f64)> {
        if let Some(grammar) = &mut self.grammar {
            grammar.compute_mask()?.iter_unset_entries(|token| {
                if let Some(logit) = logits.get_mut(token) {
                    *logit = f32::NEG_INFINITY;
                }
            });
        }
        let token = self.sampler.pick(&logits)?;
        Ok((token, if self.request.logprobs { sampler::logprob(&logits, token) } else { 0.0 }))
    }

    /// Adds a token to the reply, and says if that is the end.
    fn accept(&mut self, token: u32, logprob: f64) -> Result<Option<Finish>> {
        if self.completion.usage.output >= self.cap {
            return Ok(Some(Finish::Length));
        }
        self.tokens.push(token);
        if self.ends.contains(&token) {
            return Ok(Some(Finish::Stop));
        }
        self.completion.usage.output += 1;
        if self.request.logprobs {
            self.completion.logprobs.push((self.vocabulary.bytes(token).to_vec(), logprob));
        }
        self.unsent.extend(self.vocabulary.bytes(token));
        if let Some(grammar) = &mut self.grammar {
            grammar.consume_token(token)?;
            if grammar.is_stopped() {
                return Ok(Some(Finish::Stop));
            }
        }
        Ok((self.completion.usage.output >= self.cap).then_some(Finish::Length))
    }

    /// Passes the new text on, except for the first bytes of a character that is not complete yet.
    fn send(&mut self) {
        let tail = self.unsent.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        let whole: Vec<u8> = self.unsent.drain(..self.unsent.len() - tail).collect();
        if !whole.is_empty() {
            let piece = String::from_utf8_lossy(&whole);
            self.listener.on_text(&piece);
            self.completion.text += &piece;
        }
    }
}
