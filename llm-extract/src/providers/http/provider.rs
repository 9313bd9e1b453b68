//! The providers, and how each differs from the others.

use std::fmt;
use std::str::FromStr;

use super::credentials::{Ambient, Auth};
use super::preset::{CLAUDE, HOSTED, Preset, SELF_HOSTED};
use super::{config, endpoint};
use crate::dialect::Dialect;
use crate::protocol::{Mode, ModelError, ModelInfo};
use crate::providers::wire::{
    Anthropic, Chat, Converse, Gemini, Ollama, Responses, is_openai_model,
};

/// A service that [`HttpModel`](super::HttpModel) can call. It can be parsed from its name, such as
/// `"openai"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Provider {
    /// `openai`: Chat Completions, at OpenAI or at any server that speaks it.
    OpenAi,
    /// `anthropic`: the Messages API.
    Anthropic,
    /// `gemini`: Google's Gemini API.
    Gemini,
    /// `azure`: Chat Completions at Azure OpenAI. The model's name is the deployment's.
    Azure,
    /// `openrouter`: OpenRouter, routed only to upstreams that take the request's parameters.
    OpenRouter,
    /// `deepseek`: DeepSeek, which has JSON mode and no schemas.
    DeepSeek,
    /// `ollama`: an Ollama server, by its own API.
    Ollama,
    /// `llamacpp`: llama.cpp's `llama-server`.
    LlamaCpp,
    /// `vllm`: a vLLM server.
    Vllm,
    /// `openai-responses`: the Responses API, at OpenAI or at any server that speaks it.
    OpenAiResponses,
    /// `azure-responses`: the Responses API at Azure OpenAI.
    AzureResponses,
    /// `bedrock`: Amazon Bedrock's Converse API.
    Bedrock,
    /// `vertex`: Gemini at Google's Vertex AI.
    Vertex,
    /// `vertex-anthropic`: Claude at Google's Vertex AI.
    VertexAnthropic,
}

const GOOGLE_KEY: Auth = Auth::Header("x-goog-api-key");
pub(super) const GOOGLE_TOKEN: (&str, Auth) = ("CLOUDSDK_AUTH_ACCESS_TOKEN", Auth::Bearer);
const GEMINI_INPUT_CHARS: usize = 2_000_000;

impl Provider {
    const ALL: &[Self] = &[
        Self::OpenAi,
        Self::Anthropic,
        Self::Gemini,
        Self::OpenAiResponses,
        Self::Azure,
        Self::AzureResponses,
        Self::Bedrock,
        Self::Vertex,
        Self::VertexAnthropic,
        Self::OpenRouter,
        Self::DeepSeek,
        Self::Ollama,
        Self::LlamaCpp,
        Self::Vllm,
    ];

    pub(super) fn preset(self, model: &str) -> Preset {
        match self {
            Self::OpenAi => Preset {
                name: "openai",
                format: &Chat::OpenAi,
                unknown_server_format: Some(&Chat::UnknownServer),
                default_url: Some("https://api.openai.com/v1"),
                url_variable: "OPENAI_BASE_URL",
                key_variables: &[("OPENAI_API_KEY", Auth::Bearer)],
                header_variables: &[
                    ("OPENAI_ORG_ID", "openai-organization"),
                    ("OPENAI_PROJECT_ID", "openai-project"),
                ],
                reserves_output_cap: true,
                ..HOSTED
            },
            Self::OpenAiResponses => Preset {
                name: "openai-responses",
                format: &Responses,
                unknown_server_format: Some(&Responses),
                route: endpoint::responses,
                ..Self::OpenAi.preset(model)
            },
            Self::Azure => Preset {
                name: "azure",
                format: &Chat::OpenAi,
                url_variable: "AZURE_OPENAI_ENDPOINT",
                base_url: endpoint::azure_base,
                auth: Auth::Header("api-key"),
                key_variables: &[
                    ("AZURE_OPENAI_API_KEY", Auth::Header("api-key")),
                    ("AZURE_OPENAI_AD_TOKEN", Auth::Bearer),
                ],
                reserves_output_cap: true,
                names_deployments: true,
                sees_pdfs: Some(false),
                ..HOSTED
            },
            Self::AzureResponses => Preset {
                name: "azure-responses",
                format: &Responses,
                route: endpoint::responses,
                sees_pdfs: Some(true),
                ..Self::Azure.preset(model)
            },
            Self::Anthropic => Preset {
                name: "anthropic",
                format: &Anthropic::Direct,
                default_url: Some("https://api.anthropic.com"),
                url_variable: "ANTHROPIC_BASE_URL",
                route: endpoint::messages,
                auth: Auth::Header("x-api-key"),
                key_variables: &[
                    ("ANTHROPIC_API_KEY", Auth::Header("x-api-key")),
                    ("ANTHROPIC_AUTH_TOKEN", Auth::Bearer),
                ],
                // The newer API version refuses a temperature, even for models that take one.
                headers: &[("anthropic-version", "2023-06-01")],
                header_list_variable: Some("ANTHROPIC_CUSTOM_HEADERS"),
                ..CLAUDE
            },
            Self::Gemini => Preset {
                name: "gemini",
                format: &Gemini,
                default_url: Some("https://generativelanguage.googleapis.com"),
                url_variable: "GOOGLE_GEMINI_BASE_URL",
                route: endpoint::gemini,
                auth: GOOGLE_KEY,
                key_variables: &[("GOOGLE_API_KEY", GOOGLE_KEY), ("GEMINI_API_KEY", GOOGLE_KEY)],
                may_drop_input: false,
                dialect: Dialect::Gemini,
                max_input_chars: GEMINI_INPUT_CHARS,
                ..HOSTED
            },
            Self::Bedrock => {
                // An ARN does not say which model it stands for.
                let is_claude = model.contains("anthropic.");
                Preset {
                    name: "bedrock",
                    format: &Converse,
                    url_variable: "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
                    region_variables: &["AWS_REGION", "AWS_DEFAULT_REGION"],
                    base_url: endpoint::bedrock_base,
                    route: endpoint::converse,
                    key_variables: &[("AWS_BEARER_TOKEN_BEDROCK", Auth::Bearer)],
                    ambient: Some(Ambient::Aws),
                    sees_schema: is_claude,
                    // A cap over the model's own limit is an error, and many limits are low.
                    max_output_tokens: if is_claude { CLAUDE.max_output_tokens } else { 4096 },
                    max_input_chars: if is_claude { CLAUDE.max_input_chars } else { 48_000 },
                    reserves_output_cap: true,
                    sees_images: is_claude.then_some(true),
                    // Converse reads only a PDF's text layer, so a scan would seem to be empty.
                    sees_pdfs: Some(false),
                    max_image_bytes: Some(3_750_000),
                    max_pdf_bytes: Some(4_500_000),
                    ..CLAUDE
                }
            }
            Self::Vertex => Preset {
                name: "vertex",
                default_url: None,
                url_variable: "GOOGLE_VERTEX_BASE_URL",
                region_variables: &["GOOGLE_CLOUD_LOCATION"],
                project_variables: &["GOOGLE_CLOUD_PROJECT"],
                base_url: endpoint::vertex_base,
                route: endpoint::vertex_gemini,
                key_variables: &[GOOGLE_TOKEN, ("GOOGLE_API_KEY", GOOGLE_KEY)],
                ambient: Some(Ambient::Google),
                header_variables: &[("GOOGLE_CLOUD_QUOTA_PROJECT", "x-goog-user-project")],
                ..Self::Gemini.preset(model)
            },
            Self::VertexAnthropic => Preset {
                name: "vertex-anthropic",
                format: &Anthropic::Vertex,
                url_variable: "ANTHROPIC_VERTEX_BASE_URL",
                region_variables: &["CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION"],
                project_variables: &["ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT"],
                base_url: endpoint::vertex_base,
                route: endpoint::vertex_claude,
                key_variables: &[GOOGLE_TOKEN],
                ambient: Some(Ambient::Google),
                header_variables: &[("GOOGLE_CLOUD_QUOTA_PROJECT", "x-goog-user-project")],
                header_list_variable: Some("ANTHROPIC_CUSTOM_HEADERS"),
                // The limit is 5 MB of base64.
                max_image_bytes: Some(3_750_000),
                ..CLAUDE
            },
            Self::OpenRouter => Preset {
                name: "openrouter",
                format: &Chat::OpenRouter,
                default_url: Some("https://openrouter.ai/api/v1"),
                url_variable: "OPENROUTER_BASE_URL",
                key_variables: &[("OPENROUTER_API_KEY", Auth::Bearer)],
                sees_schema: false,
                may_drop_input: true,
                modes: HOSTED.modes,
                ..openrouter_upstream(model)
            },
            Self::DeepSeek => Preset {
                name: "deepseek",
                format: &Chat::DeepSeek,
                default_url: Some("https://api.deepseek.com"),
                url_variable: "DEEPSEEK_BASE_URL",
                key_variables: &[("DEEPSEEK_API_KEY", Auth::Bearer)],
                modes: &[Mode::Json, Mode::Prompt],
                sees_schema: false,
                sees_images: Some(model.contains("flash")),
                sees_pdfs: Some(false),
                ..HOSTED
            },
            Self::Ollama => Preset {
                name: "ollama",
                format: &Ollama,
                default_url: Some("http://localhost:11434"),
                url_variable: "OLLAMA_HOST",
                base_url: endpoint::ollama_base,
                route: endpoint::ollama,
                key_variables: &[("OLLAMA_API_KEY", Auth::Bearer)],
                // The server sets memory aside for the prompt and the cap together.
                max_output_tokens: 8192,
                ..SELF_HOSTED
            },
            Self::LlamaCpp => Preset {
                name: "llamacpp",
                format: &Chat::LlamaCpp,
                default_url: Some("http://localhost:8080/v1"),
                url_variable: "LLAMACPP_BASE_URL",
                key_variables: &[("LLAMA_API_KEY", Auth::Bearer)],
                ..SELF_HOSTED
            },
            Self::Vllm => Preset {
                name: "vllm",
                default_url: Some("http://localhost:8000/v1"),
                url_variable: "VLLM_BASE_URL",
                key_variables: &[("VLLM_API_KEY", Auth::Bearer)],
                dialect: Dialect::OpenAi,
                // The prompt and the cap together must fit a context that is often small.
                max_output_tokens: 4096,
                ..SELF_HOSTED
            },
        }
    }

    fn name(self) -> &'static str {
        self.preset("").name
    }
}

/// OpenRouter passes a request on to an upstream, whose schema subset and limits apply.
fn openrouter_upstream(model: &str) -> Preset {
    if model.contains("anthropic/") {
        CLAUDE
    } else if model.contains("google/gemini") {
        Preset { dialect: Dialect::Gemini, max_input_chars: GEMINI_INPUT_CHARS, ..HOSTED }
    } else if model.strip_prefix("openai/").is_some_and(is_openai_model) {
        HOSTED
    } else {
        Preset { max_input_chars: ModelInfo::UNKNOWN_CONTEXT_CHARS, sees_images: None, ..HOSTED }
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Provider {
    type Err = ModelError;

    fn from_str(name: &str) -> Result<Self, ModelError> {
        let mut all = Self::ALL.iter().copied();
        all.find(|provider| provider.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known: Vec<_> = Self::ALL.iter().map(|provider| provider.name()).collect();
            config(format!("unknown provider `{name}`: use one of {}, or local", known.join(", ")))
        })
    }
}
