//! The settings that an exchange, an extractor and a single call have in common.

use super::Example;
use super::allowance::Allowance;
use crate::failure::Kept;
use crate::parser::Parser;
use crate::protocol::{Effort, Mode, ModelInfo};

#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub system: Option<String>,
    pub instructions: Vec<String>,
    pub examples: Vec<Example>,
    pub max_output_tokens: Option<u32>,
    /// The advice to add to a `truncated` failure, where the input cannot be split.
    pub cap_advice: Option<&'static str>,
    pub temperature: Option<f64>,
    pub reasoning_effort: Option<Effort>,
    pub seed: Option<u32>,
    /// `None` uses the default for the kind of call.
    pub cache_prompt: Option<bool>,
    pub token_probabilities: bool,
    pub mode: Option<Mode>,
    pub forbid_step_down: bool,
    pub allowance: Allowance,
    pub parser: Parser,
    /// `None` uses the parser's setting.
    pub keep_doubts: Option<bool>,
    /// `None` uses the parser's setting.
    pub locale: Option<String>,
    /// Whether the caller is promised every item of each list. A remark may then mean that items
    /// were left out, so it causes a re-ask.
    pub promises_whole_lists: bool,
}

impl Settings {
    pub fn kept_doubts(&self) -> Kept {
        match self.keep_doubts.unwrap_or(self.parser.keeps_doubts) {
            true => Kept::All,
            false if self.promises_whole_lists => Kept::AskedFor,
            false => Kept::Expected,
        }
    }

    /// The parser for replies.
    pub fn parser(&self) -> Parser {
        self.locale.iter().fold(self.parser.clone(), |parser, locale| parser.locale(locale))
    }

    /// The parser for a value that was stored or merged. The limit on size is for one reply, and
    /// such a value may combine many replies.
    #[cfg(feature = "runtime")]
    pub fn stored_parser(&self) -> Parser {
        self.parser().for_stored_json().max_bytes(usize::MAX)
    }

    /// The output token cap in force.
    pub fn cap(&self, info: &ModelInfo) -> u32 {
        self.max_output_tokens.unwrap_or(info.default_max_output_tokens)
    }
}

/// Writes the setters into an `impl` block that has `fn settings(&mut self) -> &mut Settings`.
macro_rules! setters {
    () => {
        /// Replaces the opening of the system prompt, which by default asks for extraction and
        /// says that the document is data.
        pub fn system(mut self, prompt: impl Into<String>) -> Self {
            self.settings().system = Some(prompt.into());
            self
        }

        /// Adds instructions to the system prompt, after any given before.
        pub fn instructions(mut self, text: impl Into<String>) -> Self {
            self.settings().instructions.push(text.into());
            self
        }

        /// Caps each reply's tokens, hidden reasoning included. The default is the model's own.
        pub fn max_output_tokens(mut self, cap: u32) -> Self {
            self.settings().max_output_tokens = Some(cap);
            self
        }

        /// Sets the temperature. By default a hosted model is sent none, and a local one 0.
        pub fn temperature(mut self, temperature: f64) -> Self {
            self.settings().temperature = Some(temperature);
            self
        }

        /// Sets how hard the model reasons. The default is the model's own. An HTTP model that
        /// does not take this level is asked without it, and logs one warning.
        pub fn reasoning_effort(mut self, effort: $crate::protocol::Effort) -> Self {
            self.settings().reasoning_effort = Some(effort);
            self
        }

        /// Sets the seed for sampling. Hosted models repeat themselves only roughly. An HTTP
        /// model that takes no seed is asked without it, and logs one warning.
        pub fn seed(mut self, seed: u32) -> Self {
            self.settings().seed = Some(seed);
            self
        }

        /// Whether the provider is asked to cache the instructions, the schema and the examples.
        /// A write to the cache costs extra, so by default only lists and batches ask.
        pub fn cache_prompt(mut self, cache: bool) -> Self {
            self.settings().cache_prompt = Some(cache);
            self
        }

        /// Sets how the answer's shape is imposed. The default is the first of the model's modes.
        pub fn mode(mut self, mode: $crate::protocol::Mode) -> Self {
            self.settings().mode = Some(mode);
            self
        }

        /// Whether to fall back to a weaker mode when the chosen one cannot be used. On by default.
        /// If it is off, such a request fails as `invalid_request`.
        pub fn step_down(mut self, allowed: bool) -> Self {
            self.settings().forbid_step_down = !allowed;
            self
        }

        /// Sets how many times the model may be asked again after one kind of failure, within
        /// [`total_allowance`](Self::total_allowance).
        ///
        /// The default is 1 for `no_value`, `syntax`, `ambiguous` and `mismatch`, where the model
        /// is told what was wrong. It is 0 for `truncated`, `refused` and `too_large`, where the
        /// same request is sent again. The other kinds never get a further call, whatever is set.
        pub fn allowance(mut self, kind: $crate::report::FailureKind, further_calls: u32) -> Self {
            self.settings().allowance.set(kind, further_calls);
            self
        }

        /// Sets how many times the model may be asked again in total, over all kinds of failure.
        /// The default is 2.
        pub fn total_allowance(mut self, further_calls: u32) -> Self {
            self.settings().allowance.total = further_calls;
            self
        }

        /// Whether to return the value together with its doubts, whatever they are. By default, a
        /// doubt that the program did not ask for, such as `two_readings` or `not_covered`, makes
        /// the result a `doubted` failure.
        pub fn keep_doubts(mut self, keep: bool) -> Self {
            self.settings().keep_doubts = Some(keep);
            self
        }

        /// Says how the documents write dates and decimals, as a language tag such as `en-GB` or
        /// `de-DE`. It decides how to read `03/04/2024` or `1.250` when the document itself does
        /// not show that. The model is told the locale too.
        pub fn locale(mut self, tag: impl Into<String>) -> Self {
            self.settings().locale = Some(tag.into());
            self
        }

        /// Reads replies with this parser's limits. Its dialect is ignored, since each request sets
        /// its own.
        pub fn parser(mut self, parser: $crate::parser::Parser) -> Self {
            self.settings().parser = parser;
            self
        }
    };
}
pub(crate) use setters;
