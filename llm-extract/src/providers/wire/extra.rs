//! Extras: the optional fields of a request, which some models refuse.
//!
//! A list of which model takes what would soon be out of date. So an extra is sent until a model
//! refuses it, and is left out from then on.

use std::fmt;
use std::sync::atomic::{AtomicU16, Ordering};

use super::Fault;
use crate::protocol::Effort;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Extra {
    Logprobs,
    /// Each level is refused separately, since a model that cannot stop reasoning may still reason less.
    Effort(Effort),
    Seed,
    Cache,
    /// `parallel_tool_calls: false`.
    OneCall,
    /// `max_tokens` beside `max_completion_tokens`, for a server that may know only the former.
    OlderCap,
    /// `store: false`, which a gateway in front of OpenAI may not know.
    NoStore,
}

impl Extra {
    /// In the order in which they are matched against an error. A refusal of log-probabilities may
    /// also speak of reasoning, so they come first.
    const ALL: [Self; 10] = [
        Self::Logprobs,
        Self::Seed,
        Self::Cache,
        Self::OneCall,
        Self::OlderCap,
        Self::NoStore,
        Self::Effort(Effort::None),
        Self::Effort(Effort::Low),
        Self::Effort(Effort::Medium),
        Self::Effort(Effort::High),
    ];

    fn bit(self) -> u16 {
        Self::ALL.iter().position(|extra| *extra == self).map_or(0, |index| 1 << index)
    }

    /// Whether an error, in lower case, refuses this extra.
    fn is_named_in(self, error: &str) -> bool {
        let has = |words: &[&str]| words.iter().any(|word| error.contains(word));
        // OpenRouter does not say which parameter it is that no upstream takes.
        let has_no_upstream = has(&["no endpoints found that can handle"]);
        match self {
            Self::Logprobs => has_no_upstream || has(&["logprob"]),
            // This error names the effort, and refuses the tool.
            Self::Effort(_) if has(&["function tools with"]) => false,
            Self::Effort(_) => {
                has_no_upstream || has(&["effort", "reasoning", "think", "outputconfig"])
            }
            Self::Seed => has_no_upstream || has(&["seed"]),
            Self::Cache => has(&["cache", "caching"]),
            Self::OneCall => has(&["parallel_tool_calls"]),
            Self::OlderCap => has(&["max_tokens"]),
            Self::NoStore => error.split(|c: char| !c.is_alphabetic()).any(|word| word == "store"),
        }
    }
}

impl fmt::Display for Extra {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Effort(effort) => write!(f, "the reasoning effort `{}`", effort.code()),
            Self::Logprobs => f.write_str("a request for token probabilities"),
            Self::Seed => f.write_str("a seed"),
            Self::Cache => f.write_str("cache marks"),
            Self::OneCall => f.write_str("`parallel_tool_calls`"),
            Self::OlderCap => f.write_str("`max_tokens`"),
            Self::NoStore => f.write_str("`store`"),
        }
    }
}

/// A set of extras, which calls in flight can share.
#[derive(Default)]
pub(crate) struct Extras(AtomicU16);

impl Extras {
    pub fn contains(&self, extra: Extra) -> bool {
        self.0.load(Ordering::Relaxed) & extra.bit() != 0
    }

    /// Returns whether `extra` is new to the set.
    pub fn insert(&self, extra: Extra) -> bool {
        self.0.fetch_or(extra.bit(), Ordering::Relaxed) & extra.bit() == 0
    }

    /// The extra in this set that `fault` refuses.
    pub fn refused_by(&self, fault: &Fault) -> Option<Extra> {
        if !fault.refuses_the_request() {
            return None;
        }
        let error = fault.message.to_lowercase();
        Extra::ALL.into_iter().find(|extra| self.contains(*extra) && extra.is_named_in(&error))
    }
}
