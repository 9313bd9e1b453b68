//! Sorts what went wrong with one request by what can be done about it.

use std::time::Duration;

use serde_json::Value;

use crate::protocol::{Mode, ModelErrorKind, Usage};

/// In `type`, `code` or Anthropic's `error_code`: a 429 that no wait will mend.
const NO_CREDIT: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_not_active",
    "billing_hard_limit_reached",
    "organization_usage_limit_exceeded",
    "_spend_limit_exceeded",
    "enforced_spend_limit_reached",
];

const INPUT_TOO_LONG: &[&str] = &[
    "context_length_exceeded",
    "prompt is too long",
    "exceeds the maximum number of tokens",
    "maximum context length",
    "exceeds the available context size",
    "exceed context limit",
];

/// What servers say, in lower case, when they refuse a schema or a mode.
const SCHEMA_REFUSED: &[&str] = &[
    // OpenAI, Azure and DeepSeek
    "response_format",
    "invalid schema",
    "json_schema",
    "tool_choice",
    // Anthropic
    "schema is too complex",
    "compiled grammar is too large",
    "too many optional parameters",
    "too many parameters with union types",
    "too many strict tools",
    "output_config.format",
    "tools.0.custom",
    // Gemini. The last is all that it says of some schemas.
    "too many states for serving",
    "maximum allowed nesting depth",
    "ref loops are only supported",
    "request contains an invalid argument",
    // vLLM
    "features not supported by xgrammar",
    "failed to transform json schema into a grammar",
    // OpenRouter
    "no endpoints found that can handle the requested parameters",
];

/// What llama.cpp says, also with a 500. The last follows a grammar that it dropped silently.
const GRAMMAR_FAILED: &[&str] =
    &["json schema conversion failed", "unable to generate parser", "failed to parse input"];

/// The types of an error inside a 200 that stand for a 429 or a 5xx.
const PASSING: &[&str] =
    &["server_error", "api_error", "overloaded_error", "timeout_error", "rate_limit"];

/// What went wrong with one request.
pub(crate) struct Fault {
    pub kind: ModelErrorKind,
    pub message: String,
    /// Whether the same request may succeed later.
    pub retry: bool,
    /// How long the server asks us to wait.
    pub wait: Option<Duration>,
    pub request_id: Option<String>,
    pub generated: Option<Usage>,
}

impl Fault {
    pub fn lasting(kind: ModelErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { kind, message, retry: false, wait: None, request_id: None, generated: None }
    }

    pub fn passing(message: impl Into<String>) -> Self {
        Self { retry: true, ..Self::lasting(ModelErrorKind::Unavailable, message) }
    }

    /// A generation is a call, which only the exchange may repeat, since it keeps the budget.
    pub fn after_generating(self, usage: Usage) -> Self {
        Self { retry: false, generated: Some(usage), ..self }
    }

    /// A body that came with a 200 and is not in the provider's format.
    pub fn unreadable(error: &serde_json::Error) -> Self {
        // The error's own text may quote the reply.
        match error.is_eof() {
            true => Self::passing("the response ended early"),
            false => Self::foreign(),
        }
    }

    pub fn foreign() -> Self {
        let message = "the response is not in this provider's format: check the base URL";
        Self::lasting(ModelErrorKind::Api, message)
    }

    /// The body of a response that is no success. `fallback` stands in for a missing message.
    pub fn from_body(
        status: u16,
        retry: Option<bool>,
        body: &[u8],
        fallback: String,
        mode: Mode,
    ) -> Self {
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        let json = json.get(0).unwrap_or(&json);
        let error = json.get("error").filter(|error| !error.is_null()).unwrap_or(json);
        let message = message_of(error).unwrap_or(fallback);
        let mut fault = Self::classify(Some(status), retry, message, error, mode);
        fault.request_id = json["request_id"].as_str().map(str::to_owned);
        fault
    }

    /// An `error` object inside a 200.
    pub fn from_error(error: &Value, mode: Mode) -> Self {
        let code = &error["code"];
        let code = code.as_u64().or_else(|| code.as_str()?.parse().ok());
        let status = code.and_then(|code| u16::try_from(code).ok()).filter(|code| *code < 600);
        let message = message_of(error).unwrap_or_else(|| error.to_string());
        Self::classify(status, None, message, error, mode)
    }

    fn classify(
        status: Option<u16>,
        should_retry: Option<bool>,
        mut message: String,
        error: &Value,
        mode: Mode,
    ) -> Self {
        let labels = [&error["type"], &error["code"], &error["details"]["error_code"]];
        let labels = labels.map(|label| label.as_str().unwrap_or_default()).join(" ");
        let param = error["param"].as_str().unwrap_or_default();
        let words = format!("{labels} {param} {message}").to_lowercase();
        let has = |text: &str, fragments: &[&str]| fragments.iter().any(|f| text.contains(f));

        let bad_key =
            status == Some(401) || details(error).any(|d| d["reason"] == "API_KEY_INVALID");
        // A rate limit's message may speak of tokens or schemas, and still means "wait".
        let is_limited = labels.contains("rate_limit");
        let blames_request = !is_limited && matches!(status, None | Some(400 | 404 | 422 | 500));
        // A step down lasts, so a server's own fault must not cause one.
        let blames_schema =
            has(&words, GRAMMAR_FAILED) || status != Some(500) && has(&words, SCHEMA_REFUSED);
        let passing = match status {
            Some(status) => is_limited || matches!(status, 408 | 409 | 429 | 500..),
            None => has(&labels, PASSING),
        };
        let kind = if bad_key {
            message.push_str(" (check the API key)");
            ModelErrorKind::Api
        } else if has(&labels, NO_CREDIT) || is_daily_quota(error) {
            ModelErrorKind::Api
        } else if error["code"] == "content_filter" {
            ModelErrorKind::Filtered
        } else if status == Some(413) || blames_request && has(&words, INPUT_TOO_LONG) {
            ModelErrorKind::InputTooLong
        } else if mode != Mode::Prompt && blames_request && blames_schema {
            ModelErrorKind::SchemaRefused
        } else {
            let kind = if passing { ModelErrorKind::Unavailable } else { ModelErrorKind::Api };
            let wait = details(error).find_map(|detail| {
                seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?.parse().ok()?)
            });
            let retry = should_retry.unwrap_or(passing);
            return Self { retry, wait, ..Self::lasting(kind, message) };
        };
        Self::lasting(kind, message)
    }
}

fn message_of(error: &Value) -> Option<String> {
    let places = [error, &error["message"], &error["detail"]];
    let message = places.into_iter().find_map(Value::as_str)?;
    // OpenRouter's own message only says that the upstream failed.
    Some(match error["metadata"]["raw"].as_str() {
        Some(upstream) => format!("{message}: {upstream}"),
        None => message.to_owned(),
    })
}

/// Gemini's `details`.
fn details(error: &Value) -> impl Iterator<Item = &Value> {
    error["details"].as_array().into_iter().flatten()
}

fn is_daily_quota(error: &Value) -> bool {
    let mut violations = details(error).filter_map(|d| d["violations"].as_array()).flatten();
    violations.any(|v| v["quotaId"].as_str().is_some_and(|id| id.contains("PerDay")))
}

/// A hint that is negative or not a number is no hint.
pub(crate) fn seconds(number: f64) -> Option<Duration> {
    (number >= 0.0).then(|| Duration::try_from_secs_f64(number).unwrap_or(Duration::MAX))
}
