//! The wire formats: how a request is written and a response is read, with no I/O.

mod anthropic;
mod gemini;
mod openai;

use base64::Engine;
use reqwest::Url;
use serde::Deserialize;
use serde_json::Value;

pub(super) use anthropic::Anthropic;
pub(super) use gemini::Gemini;
pub(super) use openai::OpenAi;

use super::body::Body;
use super::draft::Draft;
use super::fault::Fault;
use crate::protocol::{Message, Mode, Part, Request};

const PDF: &str = "application/pdf";
const TOOL_DESCRIPTION: &str = "Takes your answer. Always answer by calling this tool, once.";

/// A request, with what the model's settings add to it.
pub(super) struct Question<'a> {
    pub request: &'a Request,
    pub model: &'a str,
    pub temperature: Option<f64>,
    pub stream: bool,
}

impl Question<'_> {
    fn schema_name(&self) -> &str {
        self.request.schema.as_ref().map_or("answer", |schema| schema.name())
    }

    fn system(&self) -> Option<&str> {
        Some(self.request.system.as_str()).filter(|system| !system.trim().is_empty())
    }
}

pub(super) trait Format: Send + Sync {
    fn url(&self, base: Url, question: &Question<'_>) -> Url;

    fn body(&self, question: &Question<'_>) -> Body;

    /// Reads a whole response that came with a 200.
    fn read_body(&self, body: &[u8], mode: Mode, draft: &mut Draft) -> Result<(), Fault>;

    /// Reads the data of one event of a stream.
    fn read_event(&self, data: &str, mode: Mode, draft: &mut Draft) -> Result<(), Fault>;
}

/// Appends path segments, each percent-encoded.
fn join(mut base: Url, segments: &[&str]) -> Url {
    if let Ok(mut path) = base.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    base
}

/// Appends the API's `version`, unless the base URL ends in one.
fn versioned(base: Url, version: &str) -> Url {
    let last = base.path().trim_end_matches('/').rsplit('/').next();
    if matches!(last, Some("v1" | "v1beta" | "v1alpha")) { base } else { join(base, &[version]) }
}

/// A turn's parts without blank text, which Anthropic refuses.
fn filled_parts(message: &Message) -> impl Iterator<Item = &Part> {
    message.parts.iter().filter(|part| !matches!(part, Part::Text(text) if text.trim().is_empty()))
}

fn base64(data: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(data)
}

fn decode<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T, Fault> {
    serde_json::from_slice(json).map_err(|error| Fault::unreadable(&error))
}

fn check(error: &Value, mode: Mode) -> Result<(), Fault> {
    if error.is_null() { Ok(()) } else { Err(Fault::from_error(error, mode)) }
}

fn count(number: &Value) -> u64 {
    number.as_u64().unwrap_or(0)
}
