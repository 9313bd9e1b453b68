//! A request together with the model's settings: all that a format needs to write the body.

use std::sync::atomic::AtomicU64;

use serde_json::Value;

use super::{Extra, Extras, Format};
use crate::protocol::{Effort, Mode, ModelError, Request};

/// What we have learnt about a model from earlier requests. All calls to the model share it.
#[derive(Default)]
pub(crate) struct Learned {
    /// The extras that the model is known not to take.
    pub(super) refused: Extras,
    /// The largest context, in tokens, that Ollama has loaded the model with.
    pub(super) context: AtomicU64,
}

pub(crate) struct Question<'a> {
    pub format: &'static dyn Format,
    pub request: &'a Request,
    pub model: &'a str,
    pub temperature: Option<f64>,
    pub stream: bool,
    /// Whether a reply fails if its count of input tokens shows that input was dropped.
    pub checks_input: bool,
    /// Whether `model` names an Azure deployment, which need not say what model it runs.
    pub is_deployment: bool,
    pub learned: &'a Learned,
    /// The extras that this call leaves out, since an error seemed to refuse them.
    pub withheld: Vec<Extra>,
    /// The extras that the format put into the body.
    pub sent: Extras,
}

impl Question<'_> {
    /// The request's body, with the user's own fields merged in.
    pub fn write(&self, fields: &[(String, Value)]) -> Result<Vec<u8>, ModelError> {
        let mut body = self.format.body(self);
        fields.iter().for_each(|(name, value)| body.merge(name, value));
        let effort = self.request.reasoning_effort.map(Extra::Effort);
        let wanted = effort.into_iter().chain(self.request.seed.map(|_| Extra::Seed));
        let has_no_place =
            |extra: &Extra| !self.sent.contains(*extra) && !self.withheld.contains(extra);
        wanted.filter(has_no_place).for_each(|extra| self.leave_out(extra));
        body.into_bytes(self.request.schema.as_ref())
    }

    /// Remembers that the model does not take `extra`, and logs a warning the first time.
    pub fn leave_out(&self, extra: Extra) {
        if self.learned.refused.insert(extra) {
            tracing::warn!(model = self.model, "the model does not take {extra}, so none is sent");
        }
    }

    pub(super) fn mode(&self) -> Mode {
        self.request.mode
    }

    pub(super) fn schema_name(&self) -> &str {
        self.request.schema.as_ref().map_or("answer", |schema| schema.name())
    }

    pub(super) fn system(&self) -> Option<&str> {
        Some(self.request.system.as_str()).filter(|system| !system.trim().is_empty())
    }

    /// Whether `extra` may go into the body. If so, it is noted as sent.
    pub(super) fn sends(&self, extra: Extra) -> bool {
        let is_allowed = !self.learned.refused.contains(extra) && !self.withheld.contains(&extra);
        if is_allowed {
            self.sent.insert(extra);
        }
        is_allowed
    }

    pub(super) fn effort(&self) -> Option<Effort> {
        self.request.reasoning_effort.filter(|effort| self.sends(Extra::Effort(*effort)))
    }

    pub(super) fn seed(&self) -> Option<u32> {
        self.request.seed.filter(|_| self.sends(Extra::Seed))
    }

    pub(super) fn asks_for_logprobs(&self) -> bool {
        self.request.token_probabilities && self.sends(Extra::Logprobs)
    }

    /// After how many messages a cache mark goes, if one is wanted. 0 marks the system prompt.
    pub(super) fn cache_mark(&self) -> Option<usize> {
        let stable = self.request.cached_messages?.min(self.request.messages.len());
        let has_stable_part = stable > 0 || self.system().is_some();
        (has_stable_part && self.sends(Extra::Cache)).then_some(stable)
    }

    /// Whether to tell OpenAI to cache only the marked part of the prompt. From GPT-5.6 on, it
    /// otherwise charges for caching each whole prompt. Earlier models cache for free, and refuse
    /// this option.
    pub(super) fn sends_explicit_caching(&self) -> bool {
        let model = self.model.strip_prefix("openai/").unwrap_or(self.model);
        let may_charge = match gpt_version(model) {
            // Azure spells GPT-3.5 as `gpt-35`.
            Some(version) => ((5, 6)..(35, 0)).contains(&version),
            None => self.is_deployment,
        };
        may_charge && self.sends(Extra::Cache)
    }
}

/// `(5, 6)` for `gpt-5.6-sol`, and `(4, 0)` for `gpt-4o`.
fn gpt_version(model: &str) -> Option<(u32, u32)> {
    let version = model.strip_prefix("gpt-")?.split(|c: char| !c.is_ascii_digit() && c != '.');
    let mut numbers = version.take(1).flat_map(|it| it.split('.')).map(|it| it.parse().ok());
    Some((numbers.next()??, numbers.next().flatten().unwrap_or(0)))
}
