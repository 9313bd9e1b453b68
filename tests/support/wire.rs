//! Responses in each provider's own format, whole or as a stream.

use std::time::Duration;

use llm_extract::providers::{HttpModel, HttpModelBuilder, Provider};
use serde_json::{Value, json};

use super::formats::{self, slot};
use super::server::{Received, Response, Server};

pub const KEY: &str = "sk-not-a-real-key";
/// What every generated reply reports.
pub const INPUT_TOKENS: u64 = 30;
pub const OUTPUT_TOKENS: u64 = 12;

/// Every provider, with the format that it speaks.
pub const PROVIDERS: [(Provider, Wire); 14] = [
    (Provider::OpenAi, Wire::OpenAi),
    (Provider::Anthropic, Wire::Anthropic),
    (Provider::Gemini, Wire::Gemini),
    (Provider::OpenAiResponses, Wire::Responses),
    (Provider::Bedrock, Wire::Converse),
    (Provider::Ollama, Wire::Ollama),
    (Provider::Azure, Wire::OpenAi),
    (Provider::AzureResponses, Wire::Responses),
    (Provider::Vertex, Wire::Gemini),
    (Provider::VertexAnthropic, Wire::Anthropic),
    (Provider::OpenRouter, Wire::OpenAi),
    (Provider::DeepSeek, Wire::OpenAi),
    (Provider::LlamaCpp, Wire::OpenAi),
    (Provider::Vllm, Wire::OpenAi),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wire {
    OpenAi,
    Anthropic,
    Gemini,
    Responses,
    Converse,
    Ollama,
}

#[derive(Clone, Copy, Debug)]
pub enum Stop {
    Normal,
    CutOff,
    Filtered,
    Missing,
    Other(&'static str),
}

/// A generation, in no provider's format. Some reasoning always comes before it.
#[derive(Clone, Debug)]
pub struct Said {
    pub text: String,
    /// The arguments of each tool call, as JSON.
    pub calls: Vec<String>,
    pub stop: Stop,
}

impl Said {
    pub fn text(text: &str) -> Self {
        Self { text: text.to_owned(), calls: Vec::new(), stop: Stop::Normal }
    }

    pub fn calling(mut self, arguments: &str) -> Self {
        self.calls.push(arguments.to_owned());
        self
    }

    pub fn stop(self, stop: Stop) -> Self {
        Self { stop, ..self }
    }
}

pub fn wants_stream(request: &Received) -> bool {
    let by_path = ["alt=sse", "converse-stream"].iter().any(|end| request.path.ends_with(end));
    by_path || request.json()["stream"] == true
}

/// A model at `server` that hardly waits between retries.
pub fn builder(provider: Provider, model: &str, server: &Server) -> HttpModelBuilder {
    let builder = HttpModel::builder(provider, model).base_url(&server.url).api_key(KEY);
    builder.project("p").region("r").retry_delay(Duration::from_millis(1))
}

impl Wire {
    pub const ALL: [Self; 6] = [
        Self::OpenAi,
        Self::Anthropic,
        Self::Gemini,
        Self::Responses,
        Self::Converse,
        Self::Ollama,
    ];

    pub fn of(provider: Provider) -> Self {
        PROVIDERS.iter().find(|(other, _)| *other == provider).unwrap().1
    }

    /// A model at `server`, of the provider whose format this is.
    pub fn builder(self, server: &Server) -> HttpModelBuilder {
        let path = if matches!(self, Self::OpenAi | Self::Responses) { "/v1" } else { "" };
        builder(PROVIDERS[self as usize].0, "x", server).base_url(format!("{}{path}", server.url))
    }

    pub fn reply(self, said: &Said, stream: bool) -> Response {
        match stream {
            true => self.stream(&self.events(said)),
            false => Response::json(200, splice_calls(&formats::whole(self, said), said)),
        }
    }

    /// An error's body. `kind` is OpenAI's and Anthropic's `type`, and Gemini's `status`.
    pub fn error(self, status: u16, kind: &str, message: &str) -> Value {
        match self {
            Self::OpenAi | Self::Responses => {
                json!({"error": {"message": message, "type": kind, "code": null}})
            }
            Self::Anthropic => {
                json!({"type": "error", "error": {"type": kind, "message": message}})
            }
            Self::Gemini => json!({"error": {"code": status, "message": message, "status": kind}}),
            Self::Converse => json!({"message": message}),
            Self::Ollama => json!({"error": message}),
        }
    }

    /// The event by which a stream says that the server is overloaded.
    pub fn overloaded(self) -> String {
        let message = "Overloaded";
        let event = match self {
            Self::Responses => json!({"type": "error", "code": "server_error", "message": message}),
            Self::Converse => json!({"serviceUnavailableException": {"message": message}}),
            Self::OpenAi => self.error(503, "server_error", message),
            _ => self.error(503, "overloaded_error", message),
        };
        event.to_string()
    }

    /// The data of each event of the stream. Converse's are `{"<type>": <payload>}`.
    pub fn events(self, said: &Said) -> Vec<String> {
        let events = formats::events(self, said);
        let events = events.iter().map(|event| splice_calls(event, said));
        events.chain((self == Self::OpenAi).then(|| "[DONE]".to_owned())).collect()
    }

    /// A stream of these events, in the format's framing.
    pub fn stream(self, events: &[String]) -> Response {
        let mut response = match self {
            Self::Converse => Response::new(200, "application/vnd.amazon.eventstream", ""),
            Self::Ollama => Response::new(200, "application/x-ndjson", ""),
            Self::Gemini => Response::events(""),
            _ => Response::events(": keep-alive\n\n"),
        };
        response.body.extend(events.iter().flat_map(|data| self.frame(data)));
        Response { chunk_bytes: 47, ..response }
    }

    fn frame(self, data: &str) -> Vec<u8> {
        let json: Value = serde_json::from_str(data).unwrap_or_default();
        match self {
            Self::OpenAi => format!("data: {data}\n\n").into(),
            Self::Gemini => format!("data: {data}\r\n\r\n").into(),
            Self::Anthropic | Self::Responses => {
                format!("event: {}\ndata: {data}\n\n", json["type"].as_str().unwrap()).into()
            }
            Self::Ollama => format!("{data}\n").into(),
            Self::Converse => {
                let (name, payload) = json.as_object().unwrap().iter().next().unwrap();
                aws_frame(name, &payload.to_string())
            }
        }
    }
}

fn aws_frame(name: &str, payload: &str) -> Vec<u8> {
    let kind = if name.ends_with("Exception") { "exception" } else { "event" };
    let mut headers = Vec::new();
    for (name, value) in [
        (":message-type", kind),
        (":content-type", "application/json"),
        (&format!(":{kind}-type"), name),
    ] {
        headers.push(name.len() as u8);
        headers.extend(name.bytes().chain([7, 0, value.len() as u8]).chain(value.bytes()));
    }
    let lengths = [16 + headers.len() + payload.len(), headers.len()];
    let prelude = with_crc(lengths.map(|length| (length as u32).to_be_bytes()).concat());
    with_crc([prelude, headers, payload.into()].concat())
}

fn with_crc(mut bytes: Vec<u8>) -> Vec<u8> {
    let mut crc = u32::MAX;
    for bit in bytes.iter().flat_map(|byte| (0..8).map(move |place| byte >> place & 1)) {
        crc = if crc & 1 == u32::from(bit) { crc >> 1 } else { crc >> 1 ^ 0xedb8_8320 };
    }
    bytes.extend((!crc).to_be_bytes());
    bytes
}

fn splice_calls(json: &Value, said: &Said) -> String {
    let calls = said.calls.iter().enumerate();
    calls.fold(json.to_string(), |json, (index, call)| json.replace(&slot(index).to_string(), call))
}
