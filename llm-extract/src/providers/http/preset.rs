//! The settings that can differ between providers, and their usual values.

use reqwest::Url;

use super::credentials::{Ambient, Auth};
use super::endpoint::{self, Endpoint};
use crate::dialect::Dialect;
use crate::protocol::{Mode, ModelError, ModelInfo};
use crate::providers::wire::{Chat, Format, Question};

/// The safe input size when `openai` is pointed at an unknown server. That may be Ollama, whose
/// OpenAI-compatible API silently cuts a prompt to its default context of 4,096 tokens.
pub(super) const UNKNOWN_SERVER_CHARS: usize = 6_000;

/// Everything that is particular to a provider. Of several variables, the first that is set wins.
#[derive(Clone, Copy)]
pub(super) struct Preset {
    pub name: &'static str,
    pub format: &'static dyn Format,
    /// For `openai`: the format to use if the base URL leads to another server.
    pub unknown_server_format: Option<&'static dyn Format>,

    pub default_url: Option<&'static str>,
    pub url_variable: &'static str,
    pub region_variables: &'static [&'static str],
    pub project_variables: &'static [&'static str],
    pub base_url: fn(&Endpoint) -> Result<Url, ModelError>,
    pub route: fn(Url, &Question<'_>) -> Url,

    /// How to send a key that the program supplied with `api_key`.
    pub auth: Auth,
    pub key_variables: &'static [(&'static str, Auth)],
    /// The cloud whose default credentials are used when there is no key.
    pub ambient: Option<Ambient>,
    pub headers: &'static [(&'static str, &'static str)],
    /// Optional variables, and the headers that they fill.
    pub header_variables: &'static [(&'static str, &'static str)],
    /// An optional variable with a `Name: value` header on each line.
    pub header_list_variable: Option<&'static str>,

    /// A self-hosted server needs no key. It is sent a temperature of 0, since its default is too
    /// high for extraction.
    pub self_hosted: bool,
    /// Whether the server may be one that cuts a long prompt without saying so.
    pub may_drop_input: bool,
    pub dialect: Dialect,
    pub modes: &'static [Mode],
    pub sees_schema: bool,
    pub max_output_tokens: u32,
    /// A size that fits the smallest context among the provider's current models. It assumes two
    /// characters to a token, as in tables of figures.
    pub max_input_chars: usize,
    pub reserves_output_cap: bool,
    /// Whether a model's name is one that the user gave to a deployment.
    pub names_deployments: bool,

    pub sees_images: Option<bool>,
    pub sees_pdfs: Option<bool>,
    pub takes_image_type: fn(&str) -> bool,
    pub max_image_bytes: Option<usize>,
    pub max_pdf_bytes: Option<usize>,
}

pub(super) const HOSTED: Preset = Preset {
    name: "",
    format: &Chat::Compatible,
    unknown_server_format: None,
    default_url: None,
    url_variable: "",
    region_variables: &[],
    project_variables: &[],
    base_url: Endpoint::url,
    route: endpoint::chat,
    auth: Auth::Bearer,
    key_variables: &[],
    ambient: None,
    headers: &[],
    header_variables: &[],
    header_list_variable: None,
    self_hosted: false,
    may_drop_input: true,
    dialect: Dialect::OpenAi,
    modes: &[Mode::Native, Mode::Tool, Mode::Json, Mode::Prompt],
    sees_schema: true,
    max_output_tokens: 16_384,
    max_input_chars: 200_000,
    reserves_output_cap: false,
    names_deployments: false,
    sees_images: Some(true),
    sees_pdfs: Some(true),
    takes_image_type: is_image_type,
    max_image_bytes: None,
    max_pdf_bytes: None,
};

pub(super) const SELF_HOSTED: Preset = Preset {
    self_hosted: true,
    dialect: Dialect::LlamaCpp,
    sees_schema: false,
    max_input_chars: ModelInfo::UNKNOWN_CONTEXT_CHARS,
    sees_images: None,
    sees_pdfs: Some(false),
    ..HOSTED
};

/// What Claude can do, wherever it is served.
pub(super) const CLAUDE: Preset = Preset {
    may_drop_input: false,
    dialect: Dialect::Anthropic,
    modes: &[Mode::Native, Mode::Tool, Mode::Prompt],
    max_input_chars: 350_000,
    // The limit is 10 MB of base64.
    max_image_bytes: Some(7_500_000),
    takes_image_type: |media_type| {
        matches!(media_type, "image/jpeg" | "image/png" | "image/gif" | "image/webp")
    },
    ..HOSTED
};

/// The media type is written into a data URL, so it must not contain a delimiter such as `;` or
/// `,`.
fn is_image_type(media_type: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.');
    media_type.strip_prefix("image/").is_some_and(|s| !s.is_empty() && s.chars().all(is_plain))
}
