//! Classifies the failure of one request, so that the caller knows whether to retry it.

use std::time::Duration;

use serde_json::Value;

use super::Ending;
use super::signs::{self, Meaning};
use crate::protocol::{Finish, Mode, ModelErrorKind, Usage};

/// What went wrong with one request.
pub(crate) struct Fault {
    pub kind: ModelErrorKind,
    pub message: String,
    /// Whether the same request may succeed later.
    pub retry: bool,
    pub is_bad_key: bool,
    pub cut: Option<Cut>,
    /// How long the server asks us to wait.
    pub wait: Option<Duration>,
    pub request_id: Option<String>,
    pub generated: Option<Box<Usage>>,
    /// Set if the error only reports how a generation ended, such as at the token cap. It holds
    /// that ending, and any text that was generated.
    pub(super) generation: Option<Box<(Ending, String)>>,
}

/// How a request that reached the server ended without its answer.
#[derive(Clone, Copy)]
pub(crate) enum Cut {
    TimedOut,
    Broke,
}

impl Fault {
    pub fn permanent(kind: ModelErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            retry: false,
            is_bad_key: false,
            cut: None,
            wait: None,
            request_id: None,
            generated: None,
            generation: None,
        }
    }

    pub fn transient(message: impl Into<String>) -> Self {
        Self { retry: true, ..Self::permanent(ModelErrorKind::Unavailable, message) }
    }

    pub fn cut(cut: Cut, message: impl Into<String>) -> Self {
        Self { cut: Some(cut), ..Self::transient(message) }
    }

    /// Whether the server objects to something in the request's body.
    pub fn refuses_the_request(&self) -> bool {
        matches!(self.kind, ModelErrorKind::Api | ModelErrorKind::SchemaRefused)
            && !self.is_bad_key
            && self.generated.is_none()
    }

    /// Marks a fault that came after the model generated. The transport does not retry it: each
    /// generation is billed, so only the exchange, which keeps the budget, may ask for another.
    pub fn after_generating(self, usage: Usage) -> Self {
        Self { retry: false, generated: Some(Box::new(usage)), ..self }
    }

    /// A body or an event that came with a 200 and cannot be decoded. The decoder's own text is
    /// left out, since it may quote the reply.
    pub(super) fn unreadable(json: &[u8], error: &serde_json::Error) -> Self {
        let complains_of = |words| error.to_string().contains(words);
        if json.starts_with(&[0x1f, 0x8b]) {
            Self::compressed("gzip")
        } else if error.is_eof() {
            Self::cut(Cut::Broke, "the response ended early")
        } else if str::from_utf8(json).is_err() {
            Self::invalid_response("the response is not valid UTF-8")
        } else if error.is_syntax() && (complains_of("surrogate") || complains_of("end of hex")) {
            Self::half_a_character()
        } else {
            Self::wrong_format()
        }
    }

    pub fn compressed(encoding: &str) -> Self {
        Self::invalid_response(format!(
            "the response is compressed with {encoding}, which was not asked for: turn off \
             compression in the server or proxy"
        ))
    }

    pub(super) fn half_a_character() -> Self {
        Self::invalid_response("the response has half of a surrogate pair, so a character is lost")
    }

    pub(super) fn wrong_format() -> Self {
        Self::invalid_response("the response is not in this provider's format: check the base URL")
    }

    pub(super) fn invalid_response(message: impl Into<String>) -> Self {
        Self::permanent(ModelErrorKind::Api, message)
    }

    /// The fault for an `error` field inside a 200 response. Its `code` may hold the real HTTP
    /// status.
    pub(super) fn from_error(error: &Value, mode: Mode) -> Self {
        let code = &error["code"];
        let code = code.as_u64().or_else(|| code.as_str()?.parse().ok());
        let status = code.and_then(|code| u16::try_from(code).ok()).filter(|code| *code < 600);
        ErrorBody::new(status, error.clone()).into_fault(mode)
    }
}

/// An error as a provider sends it, in any provider's layout.
pub(crate) struct ErrorBody {
    status: Option<u16>,
    error: Value,
    request_id: Option<String>,
    /// The message to use if the error has none.
    pub fallback: String,
    /// The error's type, if it came in a header and not in the body.
    pub label: Option<String>,
    /// The `x-should-retry` header, which overrides the status.
    pub should_retry: Option<bool>,
}

impl ErrorBody {
    pub(super) fn new(status: Option<u16>, error: Value) -> Self {
        let fallback = error.to_string();
        Self { status, error, request_id: None, fallback, label: None, should_retry: None }
    }

    /// The body of a response whose status is not a success.
    pub fn from_body(status: u16, body: &[u8]) -> Self {
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        // Google may wrap its error in a list.
        let json = json.get(0).unwrap_or(&json);
        let error = json.get("error").filter(|error| !error.is_null()).unwrap_or(json);
        let request_id = json["request_id"].as_str().map(str::to_owned);
        Self { request_id, ..Self::new(Some(status), error.clone()) }
    }

    pub fn into_fault(self, mode: Mode) -> Fault {
        let message = self.message();
        let permanent = |kind, advice| Fault::permanent(kind, format!("{message}{advice}"));
        let generated = |ending, text: &str| Fault {
            generation: Some(Box::new((ending, text.to_owned()))),
            ..permanent(ModelErrorKind::Api, "")
        };
        let fault = match self.meaning() {
            Some(Meaning::BadKey) => {
                Fault { is_bad_key: true, ..permanent(ModelErrorKind::Api, " (check the API key)") }
            }
            Some(Meaning::NoCredit) => permanent(ModelErrorKind::Api, ""),
            Some(Meaning::Filtered) => permanent(ModelErrorKind::Filtered, ""),
            Some(Meaning::TooLong) => permanent(ModelErrorKind::InputTooLong, ""),
            Some(Meaning::CutOff) => generated(Ending::Finished(Finish::Length), ""),
            // Groq quotes what it could not read, which the parser may be able to mend.
            Some(Meaning::BadGeneration) => match self.error["failed_generation"].as_str() {
                Some(text) if text.contains('{') => {
                    generated(Ending::Finished(Finish::Unknown), text)
                }
                _ => generated(Ending::Malformed, ""),
            },
            Some(Meaning::SchemaRefused) if mode != Mode::Prompt => {
                permanent(ModelErrorKind::SchemaRefused, "")
            }
            Some(Meaning::NeedsResponses) => {
                permanent(ModelErrorKind::Api, " (use the provider `openai-responses`)")
            }
            meaning => {
                let transient = meaning == Some(Meaning::Transient);
                let kind =
                    if transient { ModelErrorKind::Unavailable } else { ModelErrorKind::Api };
                let wait = self.details().find_map(|detail| {
                    seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?.parse().ok()?)
                });
                Fault { retry: self.should_retry.unwrap_or(transient), wait, ..permanent(kind, "") }
            }
        };
        Fault { request_id: self.request_id, ..fault }
    }

    pub(super) fn meaning(&self) -> Option<Meaning> {
        signs::meaning(self.status, &self.labels(), &self.words())
    }

    fn message(&self) -> String {
        let error = &self.error;
        let places = [error, &error["message"], &error["Message"], &error["detail"]];
        let message = places.into_iter().find_map(Value::as_str).unwrap_or(&self.fallback);
        // OpenRouter's own message only says that the upstream failed.
        match error["metadata"]["raw"].as_str() {
            Some(upstream) => format!("{message}: {upstream}"),
            None => message.to_owned(),
        }
    }

    /// The error's text in lower case, for matching against the known messages in `signs`.
    /// Backslashes are removed, since a gateway may quote JSON inside JSON.
    pub(super) fn words(&self) -> String {
        let text = |name| self.error[name].as_str().unwrap_or_default();
        // When the token cap was reached, Groq says so in `failed_generation`.
        let note = Some(text("failed_generation")).filter(|note| !note.contains('{'));
        let words = format!("{} {} {}", text("param"), self.message(), note.unwrap_or_default());
        words.replace('\\', "").to_lowercase()
    }

    /// The error's machine-readable fields, such as its type and code, each as `name=value`.
    pub(super) fn labels(&self) -> String {
        let (error, metadata) = (&self.error, &self.error["metadata"]);
        let violations = self.details().filter_map(|d| d["violations"].as_array()).flatten();
        let fields = [(error, "type"), (error, "code"), (&error["details"], "error_code")];
        let fields =
            fields.into_iter().chain([(metadata, "error_type"), (metadata, "limit_source")]);
        let fields = fields.chain(self.details().map(|detail| (detail, "reason")));
        let fields = fields.chain(violations.map(|violation| (violation, "quotaId")));
        let labels = fields.filter_map(|(object, name)| Some((name, object[name].as_str()?)));
        let keys = metadata.as_object().into_iter().flatten().map(|(key, _)| ("metadata", &**key));
        let labels = labels.chain(keys).chain(self.label.as_deref().map(|label| ("type", label)));
        labels.map(|(name, value)| format!("{name}={value} ").to_lowercase()).collect()
    }

    /// Google's `details`.
    fn details(&self) -> impl Iterator<Item = &Value> {
        self.error["details"].as_array().into_iter().flatten()
    }
}

/// A server's wait in seconds, or `None` if it is negative or not a number.
pub(crate) fn seconds(number: f64) -> Option<Duration> {
    (number >= 0.0).then(|| Duration::try_from_secs_f64(number).unwrap_or(Duration::MAX))
}
