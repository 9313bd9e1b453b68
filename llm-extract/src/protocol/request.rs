//! One question to a model.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Mode, base64};
use crate::schema::Schema;

/// One question to a model.
///
/// It serializes with files as base64, and its schema as `{"name", "schema"}`. The schema keeps
/// the order of its properties, unless it passes through a `serde_json::Value`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request {
    /// The system prompt.
    pub system: String,
    /// The turns so far. The last is the user's.
    pub messages: Vec<Message>,
    /// How the answer's shape is imposed.
    pub mode: Mode,
    /// The schema, in the model's dialect. Present in [`Mode::Native`] and [`Mode::Tool`].
    #[serde(default, with = "crate::schema::with_name")]
    pub schema: Option<Schema>,
    /// The most tokens that the reply may have, hidden reasoning included.
    pub max_output_tokens: u32,
    /// The temperature, if the user set one.
    pub temperature: Option<f64>,
    /// How hard the model is to reason, if the user said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning_effort: Option<Effort>,
    /// The seed for sampling, if the user set one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u32>,
    /// If set, the provider should cache the start of the prompt: the system prompt and this many
    /// messages.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cached_messages: Option<usize>,
    /// Whether the reply should have its [tokens' probabilities](super::Reply::tokens). A model
    /// that cannot give them answers without.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub token_probabilities: bool,
}

#[cfg(feature = "runtime")]
impl Request {
    /// A request with no prompt and no settings.
    pub(crate) fn blank(mode: Mode) -> Self {
        Self {
            system: String::new(),
            messages: Vec::new(),
            mode,
            schema: None,
            max_output_tokens: 0,
            temperature: None,
            reasoning_effort: None,
            seed: None,
            cached_messages: None,
            token_probabilities: false,
        }
    }
}

/// How hard a model reasons before it answers. Reasoning is billed as output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effort {
    /// No reasoning. Some models do not allow this.
    None,
    /// A little reasoning, which is enough for most extraction.
    Low,
    /// The provider's middle level.
    Medium,
    /// The highest level that every provider has.
    High,
}

impl Effort {
    /// The stable name: `none`, `low`, `medium` or `high`.
    pub const fn code(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

/// Who speaks in a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The user, or this library on the user's behalf.
    User,
    /// The model.
    Assistant,
}

/// One turn of a conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Message {
    /// Who speaks.
    pub role: Role,
    /// What is said, in order.
    pub parts: Vec<Part>,
}

/// A piece of a turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// Plain text.
    Text(String),
    /// An image.
    Image {
        /// Such as `image/png`.
        media_type: String,
        /// The file's bytes.
        #[serde(with = "base64")]
        data: Arc<[u8]>,
    },
    /// A PDF file's bytes.
    Pdf(#[serde(with = "base64")] Arc<[u8]>),
}

impl Message {
    /// A user's turn of plain text.
    pub fn user(text: impl Into<String>) -> Self {
        Self { role: Role::User, parts: vec![Part::Text(text.into())] }
    }

    /// A model's turn of plain text.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self { role: Role::Assistant, parts: vec![Part::Text(text.into())] }
    }

    /// The text parts, with a blank line between them.
    pub fn text(&self) -> String {
        let texts = self.parts.iter().filter_map(|part| match part {
            Part::Text(text) => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n\n")
    }
}
