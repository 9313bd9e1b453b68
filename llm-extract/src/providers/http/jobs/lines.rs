//! Wraps a request in each provider's format for a line of a batch job, and unwraps the response.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::protocol::{Mode, ModelError, Reply, Request};
use crate::providers::Lines;
use crate::providers::http::Shared;
use crate::providers::http::transport::Progress;
use crate::providers::wire::{ErrorBody, Extra, Fault, ResponseReader};
use crate::sync::lock;

#[derive(Clone, Copy)]
pub(super) enum Envelope {
    /// OpenAI's format. The string is the `url` field of each line.
    OpenAi(&'static str),
    Anthropic,
    Gemini,
}

pub(super) struct JobLines {
    model: Arc<Shared>,
    envelope: Envelope,
    /// The optional request fields that earlier results seem to have refused. Later jobs leave them
    /// out.
    withheld: Mutex<Vec<Extra>>,
}

/// A line of results, in any provider's layout.
#[derive(Deserialize)]
struct Line<'a> {
    #[serde(alias = "key")]
    custom_id: Option<String>,
    /// Holds Gemini's `key` when the results came inline.
    #[serde(default)]
    metadata: Value,
    #[serde(borrow)]
    response: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<AnthropicResult<'a>>,
    #[serde(default, alias = "status")]
    error: Value,
}

impl Line<'_> {
    fn id(&self) -> Option<&str> {
        self.custom_id.as_deref().or(self.metadata["key"].as_str())
    }
}

/// The id of the request that this answers, if it is a whole line of results.
pub(super) fn id_of(line: &[u8]) -> Option<String> {
    serde_json::from_slice::<Line<'_>>(line).ok()?.id().map(str::to_owned)
}

#[derive(Deserialize)]
struct AnthropicResult<'a> {
    #[serde(rename = "type")]
    kind: String,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    #[serde(default)]
    error: Value,
}

#[derive(Deserialize)]
struct OpenAiResponse<'a> {
    status_code: Option<u16>,
    request_id: Option<String>,
    #[serde(borrow)]
    body: Option<&'a RawValue>,
}

/// A line of results, converted to the HTTP response that a live call would have got.
struct Response<'a> {
    status: u16,
    request_id: Option<String>,
    body: Cow<'a, str>,
}

impl<'a> Response<'a> {
    fn of(line: Line<'a>, envelope: Envelope) -> Option<Self> {
        let success =
            |body: &'a RawValue| Self { status: 200, request_id: None, body: body.get().into() };
        match (envelope, line.result, line.response) {
            (Envelope::Anthropic, Some(result), _) => Some(match result.message {
                Some(message) if result.kind == "succeeded" => success(message),
                _ if result.kind == "errored" => Self::of_error(&result.error, None),
                _ => Self::of_error(
                    &json!({"type": result.kind, "message": format!("the request is {}", result.kind)}),
                    None,
                ),
            }),
            (Envelope::Gemini, _, Some(response)) => Some(success(response)),
            (Envelope::OpenAi(_), _, Some(response)) => {
                let OpenAiResponse { status_code, request_id, body } =
                    serde_json::from_str(response.get()).ok()?;
                let Some(body) = body else {
                    return Some(Self { request_id, ..Self::of_error(&line.error, status_code) });
                };
                // OGX writes the body as a string of JSON.
                let body = serde_json::from_str::<String>(body.get())
                    .map_or(body.get().into(), Cow::Owned);
                Some(Self { status: status_code.unwrap_or(200), request_id, body })
            }
            _ => (!line.error.is_null()).then(|| Self::of_error(&line.error, None)),
        }
    }

    /// Makes an error response. If there is no error status, one is inferred from the error's type
    /// or code.
    fn of_error(error: &Value, status: Option<u16>) -> Self {
        let error = error.get("error").unwrap_or(error);
        let names = [&error["type"], &error["code"]].map(|name| name.as_str().unwrap_or_default());
        let is =
            |kinds: &[&str]| names.iter().any(|name| kinds.iter().any(|kind| name.contains(kind)));
        let status =
            status.filter(|status| *status >= 400).unwrap_or(match error["code"].as_u64() {
                Some(code @ 400..600) => code as u16,
                // Google's codes: cancelled, unknown, deadline, exhausted, aborted, internal, unavailable.
                Some(1 | 2 | 4 | 8 | 10 | 13 | 14) => 503,
                _ if is(&[
                    "expired",
                    "cancel",
                    "server_error",
                    "api_error",
                    "overloaded",
                    "timeout",
                    "rate_limit",
                ]) =>
                {
                    503
                }
                _ if is(&["authentication"]) => 401,
                _ if is(&["billing"]) => 402,
                _ if is(&["not_found"]) => 404,
                _ if is(&["request_too_large"]) => 413,
                _ => 400,
            });
        Self { status, request_id: None, body: json!({"error": error}).to_string().into() }
    }
}

impl JobLines {
    pub fn new(model: Arc<Shared>, envelope: Envelope) -> Self {
        Self { model, envelope, withheld: Mutex::default() }
    }

    fn answer(&self, line: Option<Line<'_>>, request: &Request) -> Result<Reply, ModelError> {
        let mut progress = Progress { requests: 1, ..Progress::default() };
        let Some(response) = line.and_then(|line| Response::of(line, self.envelope)) else {
            return Err(self
                .model
                .transport
                .error(Fault::transient("the job's line has no response"), progress));
        };
        let question = self.model.question(request, false, Vec::new());
        let mut reading = ResponseReader::new(&question);
        let outcome = match response.status {
            200..300 => reading.read_body(response.body.as_bytes()),
            status => {
                Err(ErrorBody::from_body(status, response.body.as_bytes()).into_fault(request.mode))
            }
        };
        let mut fault = match reading.finish(outcome) {
            Ok(mut reply) => {
                reply.request_id = response.request_id.or_else(|| reply.response_id.clone());
                return Ok(reply);
            }
            Err(fault) => fault,
        };
        // Rebuild the request's body to find out which optional fields it had.
        if let Some(extra) = question.write(&[]).ok().and_then(|_| question.sent.refused_by(&fault))
        {
            let mut withheld = lock(&self.withheld);
            if !withheld.contains(&extra) {
                tracing::warn!("a batch job has refused {extra}, so the next is sent none");
                withheld.push(extra);
            }
            fault = Fault::transient(fault.message);
        }
        (progress.status, progress.request_id) = (Some(response.status), response.request_id);
        Err(self.model.transport.error(fault, progress))
    }
}

/// Gemini's batches are reported to mishandle `responseJsonSchema`, and to give nulls or shifted
/// values that fit it. The same requests work without it, so they are sent in JSON mode.
fn with_schema_in_prompt(request: &Request) -> Cow<'_, Request> {
    let Some(schema) = request.schema.as_ref().filter(|_| request.mode == Mode::Native) else {
        return Cow::Borrowed(request);
    };
    let system =
        format!("{}\n\nAnswer with JSON that fits this JSON Schema:\n{schema}", request.system);
    Cow::Owned(Request { system, mode: Mode::Json, schema: None, ..request.clone() })
}

impl Lines for JobLines {
    fn write(&self, id: &str, request: &Request) -> Result<Vec<u8>, ModelError> {
        self.model.check_input(request)?;
        let withheld = lock(&self.withheld).clone();
        let request = match self.envelope {
            Envelope::Gemini => with_schema_in_prompt(request),
            _ => Cow::Borrowed(request),
        };
        let body = self.model.question(&request, false, withheld).write(&self.model.body_fields)?;
        let id = Value::from(id);
        let opening = match self.envelope {
            Envelope::OpenAi(url) => {
                format!(r#"{{"custom_id":{id},"method":"POST","url":"{url}","body":"#)
            }
            Envelope::Anthropic => format!(r#"{{"custom_id":{id},"params":"#),
            Envelope::Gemini => format!(r#"{{"key":{id},"request":"#),
        };
        Ok([opening.as_bytes(), &body, b"}"].concat())
    }

    fn peek(&self, line: &str) -> Option<(String, Result<Reply, ModelError>)> {
        let line: Line<'_> = serde_json::from_str(line).ok()?;
        Some((line.id()?.to_owned(), self.answer(Some(line), &Request::blank(Mode::Prompt))))
    }

    fn read(&self, line: &str, request: &Request) -> Result<Reply, ModelError> {
        self.answer(serde_json::from_str(line).ok(), request)
    }

    fn hide(&self, line: String) -> String {
        self.model.transport.secrets.hide(line)
    }
}
