//! The wire formats: how a request is written and a response is read, with no I/O.

mod anthropic;
mod body;
mod chat;
mod converse;
mod draft;
mod ending;
mod extra;
mod fault;
mod framing;
mod gemini;
mod logprobs;
mod ollama;
mod question;
mod reading;
mod responses;
mod signs;
mod surrogates;
mod tokens;

use serde::Deserialize;
use serde_json::Value;

pub(super) use anthropic::Anthropic;
use body::Body;
pub(super) use chat::{Chat, is_openai_model};
pub(super) use converse::Converse;
use draft::Draft;
use ending::Ending;
pub(super) use extra::{Extra, Extras};
pub(super) use fault::{Cut, ErrorBody, Fault, seconds};
use framing::Framing;
pub(super) use gemini::Gemini;
pub(super) use ollama::Ollama;
pub(super) use question::{Learned, Question};
pub(super) use reading::ResponseReader;
pub(super) use responses::Responses;

use crate::protocol::base64::encode as base64;
use crate::protocol::{Message, Mode, Part, Role};

const PDF: &str = "application/pdf";
const TOOL_DESCRIPTION: &str = "Takes your answer. Always answer by calling this tool, once.";

pub(super) trait Format: Send + Sync {
    fn body(&self, question: &Question<'_>) -> Body;

    /// Reads a whole response that came with a 200.
    fn read_body(
        &self,
        body: &[u8],
        question: &Question<'_>,
        draft: &mut Draft,
    ) -> Result<(), Fault>;

    /// Reads the JSON of one event of a stream.
    fn read_event(
        &self,
        event: &[u8],
        question: &Question<'_>,
        draft: &mut Draft,
    ) -> Result<(), Fault>;

    fn framing(&self) -> Framing {
        Framing::ServerSentEvents
    }

    /// Whether the format has a place for a PDF, whatever the model can read.
    fn carries_pdfs(&self) -> bool {
        true
    }
}

fn role(message: &Message) -> &'static str {
    if message.role == Role::User { "user" } else { "assistant" }
}

/// A turn's parts without blank text, which Anthropic refuses.
fn filled_parts(message: &Message) -> impl Iterator<Item = &Part> {
    message.parts.iter().filter(|part| !matches!(part, Part::Text(text) if text.trim().is_empty()))
}

fn data_url(media_type: &str, data: &[u8]) -> String {
    format!("data:{media_type};base64,{}", base64(data))
}

/// Adds `mark` under `name` to the last block of `content`. A string becomes one block of `kind`.
fn mark_end(content: &mut Value, kind: &str, name: &str, mark: Value) {
    if content.is_string() {
        *content = serde_json::json!([{"type": kind, "text": content.take()}]);
    }
    if let Some(block) = content.as_array_mut().and_then(|blocks| blocks.last_mut()) {
        block[name] = mark;
    }
}

fn decode<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T, Fault> {
    serde_json::from_slice(json).map_err(|error| Fault::unreadable(json, &error))
}

/// Fails if there is an `error`, which a response may hold in spite of its 200.
fn check(error: &Value, mode: Mode) -> Result<(), Fault> {
    if error.is_null() { Ok(()) } else { Err(Fault::from_error(error, mode)) }
}

fn count(number: &Value) -> u64 {
    number.as_u64().unwrap_or(0)
}
