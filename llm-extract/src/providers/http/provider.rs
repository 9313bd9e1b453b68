//! The providers, and how each differs from the others.

use std::fmt;
use std::str::FromStr;

use super::endpoint;
use crate::dialect::Dialect;
use crate::protocol::{Mode, ModelError, ModelErrorKind};
use crate::providers::wire::{Anthropic, Format, Gemini, OpenAi, Question};

/// A service that [`HttpModel`](super::HttpModel) can call. It parses from its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Provider {
    /// `openai`: Chat Completions, at OpenAI or at any server that speaks it.
    OpenAi,
    /// `anthropic`: the Messages API.
    Anthropic,
    /// `gemini`: Google's Gemini API.
    Gemini,
    /// `azure`: Azure OpenAI. The model's name is the deployment's.
    Azure,
    /// `openrouter`: OpenRouter, routed only to upstreams that take the request's parameters.
    OpenRouter,
    /// `deepseek`: DeepSeek, which has JSON mode and no schemas.
    DeepSeek,
    /// `ollama`: an Ollama server.
    Ollama,
    /// `llamacpp`: llama.cpp's `llama-server`.
    LlamaCpp,
    /// `vllm`: a vLLM server.
    Vllm,
}

/// How a key is sent.
#[derive(Clone, Copy)]
pub(super) enum Auth {
    Bearer,
    Header(&'static str),
}

/// Everything that is particular to a provider.
#[derive(Clone, Copy)]
pub(super) struct Preset {
    pub name: &'static str,
    pub format: &'static dyn Format,
    pub route: fn(reqwest::Url, &Question<'_>) -> reqwest::Url,
    pub default_url: Option<&'static str>,
    pub url_variable: &'static str,
    /// Turns the variable's value into a base URL.
    pub complete_url: fn(&str) -> String,
    /// The first that is set wins.
    pub key_variables: &'static [(&'static str, Auth)],
    /// Optional variables, and the headers that they fill.
    pub header_variables: &'static [(&'static str, &'static str)],
    pub headers: &'static [(&'static str, &'static str)],
    /// Such a server needs no key, and its default temperature is too high for extraction.
    pub self_hosted: bool,
    pub dialect: Dialect,
    pub modes: &'static [Mode],
    pub sees_schema: bool,
    pub max_output_tokens: u32,
    pub takes_image: fn(&str) -> bool,
    pub takes_pdf: bool,
}

const OPENAI: Preset = Preset {
    name: "openai",
    format: &OpenAi::HOSTED,
    route: endpoint::chat,
    default_url: Some("https://api.openai.com/v1"),
    url_variable: "OPENAI_BASE_URL",
    complete_url: str::to_owned,
    key_variables: &[("OPENAI_API_KEY", Auth::Bearer)],
    header_variables: &[],
    headers: &[],
    self_hosted: false,
    dialect: Dialect::OpenAi,
    modes: &[Mode::Native, Mode::Tool, Mode::Json, Mode::Prompt],
    sees_schema: true,
    max_output_tokens: 16_384,
    takes_image: is_image_type,
    takes_pdf: true,
};

const SELF_HOSTED: Preset = Preset {
    format: &OpenAi::COMPATIBLE,
    self_hosted: true,
    dialect: Dialect::LlamaCpp,
    sees_schema: false,
    takes_pdf: false,
    ..OPENAI
};

impl Provider {
    const ALL: [Self; 9] = [
        Self::OpenAi,
        Self::Anthropic,
        Self::Gemini,
        Self::Azure,
        Self::OpenRouter,
        Self::DeepSeek,
        Self::Ollama,
        Self::LlamaCpp,
        Self::Vllm,
    ];

    pub(super) fn preset(self) -> Preset {
        match self {
            Self::OpenAi => Preset {
                header_variables: &[
                    ("OPENAI_ORG_ID", "openai-organization"),
                    ("OPENAI_PROJECT_ID", "openai-project"),
                ],
                ..OPENAI
            },
            Self::Anthropic => Preset {
                name: "anthropic",
                format: &Anthropic,
                route: endpoint::messages,
                default_url: Some("https://api.anthropic.com"),
                url_variable: "ANTHROPIC_BASE_URL",
                key_variables: &[
                    ("ANTHROPIC_API_KEY", Auth::Header("x-api-key")),
                    ("ANTHROPIC_AUTH_TOKEN", Auth::Bearer),
                ],
                // The later version refuses a temperature, even for models that take one.
                headers: &[("anthropic-version", "2023-06-01")],
                dialect: Dialect::Anthropic,
                modes: &[Mode::Native, Mode::Tool, Mode::Prompt],
                takes_image: |media_type| {
                    matches!(media_type, "image/jpeg" | "image/png" | "image/gif" | "image/webp")
                },
                ..OPENAI
            },
            Self::Gemini => Preset {
                name: "gemini",
                format: &Gemini,
                route: endpoint::gemini,
                default_url: Some("https://generativelanguage.googleapis.com"),
                url_variable: "GOOGLE_GEMINI_BASE_URL",
                key_variables: &[
                    ("GOOGLE_API_KEY", Auth::Header("x-goog-api-key")),
                    ("GEMINI_API_KEY", Auth::Header("x-goog-api-key")),
                ],
                dialect: Dialect::Gemini,
                ..OPENAI
            },
            Self::Azure => Preset {
                name: "azure",
                default_url: None,
                url_variable: "AZURE_OPENAI_ENDPOINT",
                complete_url: azure_url,
                key_variables: &[("AZURE_OPENAI_API_KEY", Auth::Header("api-key"))],
                ..OPENAI
            },
            Self::OpenRouter => Preset {
                name: "openrouter",
                format: &OpenAi::OPENROUTER,
                default_url: Some("https://openrouter.ai/api/v1"),
                url_variable: "OPENROUTER_BASE_URL",
                key_variables: &[("OPENROUTER_API_KEY", Auth::Bearer)],
                sees_schema: false,
                ..OPENAI
            },
            Self::DeepSeek => Preset {
                name: "deepseek",
                format: &OpenAi::COMPATIBLE,
                default_url: Some("https://api.deepseek.com"),
                url_variable: "DEEPSEEK_BASE_URL",
                key_variables: &[("DEEPSEEK_API_KEY", Auth::Bearer)],
                modes: &[Mode::Json, Mode::Prompt],
                sees_schema: false,
                takes_image: |_| false,
                takes_pdf: false,
                ..OPENAI
            },
            Self::Ollama => Preset {
                name: "ollama",
                default_url: Some("http://localhost:11434/v1"),
                url_variable: "OLLAMA_HOST",
                complete_url: ollama_url,
                key_variables: &[("OLLAMA_API_KEY", Auth::Bearer)],
                ..SELF_HOSTED
            },
            Self::LlamaCpp => Preset {
                name: "llamacpp",
                format: &OpenAi::LLAMA_CPP,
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
}

/// The type enters a data URL, so it may hold nothing that ends its place there.
fn is_image_type(media_type: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.');
    media_type.strip_prefix("image/").is_some_and(|s| !s.is_empty() && s.chars().all(is_plain))
}

fn azure_url(endpoint: &str) -> String {
    match endpoint.contains("/openai/") {
        true => endpoint.to_owned(),
        false => format!("{}/openai/v1", endpoint.trim_end_matches('/')),
    }
}

/// `OLLAMA_HOST` is the server's root, and may lack the scheme, or both scheme and port.
fn ollama_url(host: &str) -> String {
    let host = host.trim_end_matches('/').trim_end_matches("/v1");
    let has_port = host.rsplit_once(':').is_some_and(|(_, port)| !port.ends_with(']'));
    match (host.contains("://"), has_port) {
        (true, _) => format!("{host}/v1"),
        (false, true) => format!("http://{host}/v1"),
        (false, false) => format!("http://{host}:11434/v1"),
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.preset().name)
    }
}

impl FromStr for Provider {
    type Err = ModelError;

    fn from_str(name: &str) -> Result<Self, ModelError> {
        let found = Self::ALL.into_iter().find(|p| p.preset().name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            let known = Self::ALL.map(|provider| provider.preset().name).join(", ");
            let message = format!("unknown provider `{name}`: use one of {known}, or local");
            ModelError::new(ModelErrorKind::Config, message)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_variable_becomes_a_base_url() {
        for (host, url) in [
            ("box", "http://box:11434/v1"),
            ("box:1", "http://box:1/v1"),
            ("[::1]", "http://[::1]:11434/v1"),
            ("https://box/", "https://box/v1"),
            ("http://box:1/v1/", "http://box:1/v1"),
        ] {
            assert_eq!(ollama_url(host), url);
        }
        assert_eq!(azure_url("https://a.example/"), "https://a.example/openai/v1");
        assert_eq!(azure_url("https://a.example/openai/v1"), "https://a.example/openai/v1");
    }
}
