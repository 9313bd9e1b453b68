//! Describes a model and the modes that it supports.

use serde::{Deserialize, Serialize};

use crate::dialect::Dialect;

/// How the answer's shape is imposed on the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// The schema is the provider's output constraint.
    Native,
    /// The schema is the parameter list of one strict tool.
    Tool,
    /// The provider guarantees JSON, and the prompt describes its shape.
    Json,
    /// Only the prompt describes the answer.
    Prompt,
}

impl Mode {
    /// The stable name, for logs and metrics.
    pub const fn code(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Tool => "tool",
            Self::Json => "json",
            Self::Prompt => "prompt",
        }
    }

    pub(crate) const fn has_schema(self) -> bool {
        matches!(self, Self::Native | Self::Tool)
    }
}

/// A model's name, and the modes, inputs and limits that it supports.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelInfo {
    /// The provider, as in `provider/model`.
    pub provider: String,
    /// The model, as in `provider/model`.
    pub name: String,
    /// The subset of JSON Schema that the provider takes.
    pub dialect: Dialect,
    /// The modes that the provider has, the default first.
    pub modes: Vec<Mode>,
    /// Whether the provider shows the schema to the model. If not, the prompt describes it too.
    pub sees_schema: bool,
    /// The output token cap when the user sets none.
    pub default_max_output_tokens: u32,
    /// The host and port of the model's server, for traces.
    pub server: Option<(String, u16)>,
    /// The most characters of a document that one request can safely hold. Lists and long values
    /// cut a longer text into chunks.
    pub max_input_chars: usize,
    /// Whether the model can see pictures. `None` if only its server knows.
    pub sees_images: Option<bool>,
    /// Whether the model can see the pages of a PDF file. `None` if only its server knows.
    pub sees_pdfs: Option<bool>,
    /// The size of the largest image file that the provider takes, if it has a known limit.
    pub max_image_bytes: Option<usize>,
    /// A digest of the model's own settings that can change its replies, such as extra fields in
    /// the request's body. A reply that was stored under another digest is not reused.
    pub settings_digest: Option<String>,
    /// Whether the provider counts a request's output cap against its rate limit.
    #[cfg_attr(not(feature = "runtime"), allow(dead_code, reason = "only extractors limit rates"))]
    pub(crate) reserves_output_cap: bool,
}

impl ModelInfo {
    /// With the instructions and a reply, this much text fits a context of 8,192 tokens.
    pub(crate) const UNKNOWN_CONTEXT_CHARS: usize = 12_000;

    /// Describes a model that supports only prompt mode. Set the fields to say what else it
    /// supports.
    pub fn new(provider: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            provider: provider.into(),
            name: name.into(),
            dialect: Dialect::JsonSchema,
            modes: vec![Mode::Prompt],
            sees_schema: false,
            // Hidden reasoning counts against the cap.
            default_max_output_tokens: 16_384,
            server: None,
            max_input_chars: Self::UNKNOWN_CONTEXT_CHARS,
            sees_images: None,
            sees_pdfs: None,
            max_image_bytes: None,
            settings_digest: None,
            reserves_output_cap: false,
        }
    }
}
