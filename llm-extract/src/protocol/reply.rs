//! What a model generated.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::token::{self, Token};

/// Why generation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Finish {
    /// The model ended its turn.
    Stop,
    /// The token cap was reached. The reply is never read, even if it would parse.
    Length,
    /// The model or a filter declined.
    Refused,
    /// No reason is known.
    Unknown,
}

/// What a model generated. To deserialize one, only `text` and `finish` are needed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    /// The text of the answer, or a tool call's arguments, without any separate reasoning. For a
    /// refusal, it is the reason given.
    pub text: String,
    /// Why generation ended.
    pub finish: Finish,
    /// Whether the provider reported this generation as invalid. The request is then sent again,
    /// and the generation is kept out of the history.
    #[serde(default)]
    pub malformed: bool,
    /// The tokens that it took.
    #[serde(default)]
    pub usage: Usage,
    /// How many requests it took, transport retries included.
    #[serde(default = "one_request")]
    pub requests: u32,
    /// The provider's id for the request.
    pub request_id: Option<String>,
    /// The provider's id for the response, which its body gives.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub response_id: Option<String>,
    /// The model that answered, as the provider names it. It may be a version of the one named.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The tokens of `text` in order, with their probabilities. It is empty unless the request
    /// [asked for them](super::Request::token_probabilities) and the model gave them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tokens: Vec<Token>,
}

fn one_request() -> u32 {
    1
}

impl Reply {
    /// A reply that took one request and reports no usage.
    pub fn new(text: impl Into<String>, finish: Finish) -> Self {
        Self {
            text: text.into(),
            finish,
            malformed: false,
            usage: Usage::default(),
            requests: 1,
            request_id: None,
            response_id: None,
            model: None,
            tokens: Vec::new(),
        }
    }

    /// Sets the tokens that the reply took.
    #[must_use]
    pub fn with_usage(mut self, usage: Usage) -> Self {
        self.usage = usage;
        self
    }

    /// Sets [`tokens`](Self::tokens) from each generated token's bytes and log-probability.
    ///
    /// Tokens before and after the text, such as those of reasoning, are left out. If the tokens,
    /// joined together, do not contain the text, none is kept.
    #[must_use]
    pub fn with_tokens(
        mut self,
        generated: impl IntoIterator<Item = (impl AsRef<[u8]>, f64)>,
    ) -> Self {
        self.tokens = token::align(&self.text, generated);
        self
    }

    /// The tokens that overlap these bytes of the text.
    ///
    /// ```
    /// use llm_extract::{Finish, Reply};
    ///
    /// let tokens = [("[", 0.0), ("4", -0.25), ("2]", -0.5)];
    /// let reply = Reply::new("[42]", Finish::Stop).with_tokens(tokens);
    /// let logprob: f32 = reply.tokens_in(1..3).iter().map(|token| token.logprob).sum();
    /// assert_eq!(logprob, -0.75);
    /// ```
    pub fn tokens_in(&self, bytes: Range<usize>) -> &[Token] {
        let first = self.tokens.partition_point(|token| token.range.end <= bytes.start);
        let rest = &self.tokens[first..];
        &rest[..rest.partition_point(|token| token.range.start < bytes.end)]
    }
}

/// Token counts, with one meaning for every provider. What is not reported is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Usage {
    /// All input tokens, cached ones included.
    pub input_tokens: u64,
    /// All output tokens, reasoning included.
    pub output_tokens: u64,
    /// The input tokens that were read from a cache.
    pub cache_read_tokens: u64,
    /// The input tokens that were written to a cache.
    pub cache_write_tokens: u64,
    /// The output tokens that were hidden reasoning.
    pub reasoning_tokens: u64,
}

impl Usage {
    /// Usage with no cache and no reasoning.
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self { input_tokens, output_tokens, ..Self::default() }
    }

    pub(crate) fn plus(self, more: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.saturating_add(more.input_tokens),
            output_tokens: self.output_tokens.saturating_add(more.output_tokens),
            cache_read_tokens: self.cache_read_tokens.saturating_add(more.cache_read_tokens),
            cache_write_tokens: self.cache_write_tokens.saturating_add(more.cache_write_tokens),
            reasoning_tokens: self.reasoning_tokens.saturating_add(more.reasoning_tokens),
        }
    }
}
