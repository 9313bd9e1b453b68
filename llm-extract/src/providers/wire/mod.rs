//! The wire formats: how a request is written and a response is read, with no I/O.

mod anthropic;
mod body;
mod draft;
mod fault;
mod gemini;
mod openai;

use serde::Deserialize;
use serde_json::Value;

pub(super) use anthropic::Anthropic;
use body::Body;
pub(super) use draft::Draft;
use draft::Ending;
pub(super) use fault::{Fault, seconds};
pub(super) use gemini::Gemini;
pub(super) use openai::OpenAi;

use crate::protocol::base64::encode as base64;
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
    fn body(&self, question: &Question<'_>) -> Body;

    /// Reads a whole response that came with a 200.
    fn read_body(&self, body: &[u8], mode: Mode, draft: &mut Draft) -> Result<(), Fault>;

    /// Reads the data of one event of a stream.
    fn read_event(&self, data: &str, mode: Mode, draft: &mut Draft) -> Result<(), Fault>;
}

/// A turn's parts without blank text, which Anthropic refuses.
fn filled_parts(message: &Message) -> impl Iterator<Item = &Part> {
    message.parts.iter().filter(|part| !matches!(part, Part::Text(text) if text.trim().is_empty()))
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
