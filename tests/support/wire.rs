//! Responses in each provider's own format, whole or as a stream.

use std::time::Duration;

use llm_extract::providers::{HttpModel, HttpModelBuilder, Provider};
use serde_json::{Value, json};

use super::server::{Received, Response, Server};

pub const KEY: &str = "sk-not-a-real-key";
/// What every generated reply reports.
pub const INPUT_TOKENS: u64 = 30;
pub const OUTPUT_TOKENS: u64 = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wire {
    OpenAi,
    Anthropic,
    Gemini,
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

const THOUGHT: &str = r#"Perhaps {"item": "a draft", "quantity": 9, "price": 9}"#;

pub fn wants_stream(request: &Received) -> bool {
    request.path.ends_with("alt=sse") || request.json()["stream"] == true
}

impl Wire {
    pub const ALL: [Self; 3] = [Self::OpenAi, Self::Anthropic, Self::Gemini];

    /// A model at `server` that hardly waits between retries.
    pub fn builder(self, server: &Server) -> HttpModelBuilder {
        let (provider, path) = match self {
            Self::OpenAi => (Provider::OpenAi, "/v1"),
            Self::Anthropic => (Provider::Anthropic, ""),
            Self::Gemini => (Provider::Gemini, ""),
        };
        let builder = HttpModel::builder(provider, "x").base_url(format!("{}{path}", server.url));
        builder.api_key(KEY).retry_delay(Duration::from_millis(1))
    }

    pub fn reply(self, said: &Said, stream: bool) -> Response {
        match stream {
            true => Response::events(self.events(said).concat()),
            false => Response::json(200, splice_calls(self.whole(said), said)),
        }
    }

    /// An error's body. `kind` is OpenAI's and Anthropic's `type`, and Gemini's `status`.
    pub fn error(self, status: u16, kind: &str, message: &str) -> Value {
        match self {
            Self::OpenAi => json!({"error": {"message": message, "type": kind, "code": null}}),
            Self::Anthropic => {
                json!({"type": "error", "error": {"type": kind, "message": message}})
            }
            Self::Gemini => json!({"error": {"code": status, "message": message, "status": kind}}),
        }
    }

    pub fn event(self, data: &Value) -> String {
        match self {
            Self::OpenAi => format!("data: {data}\n\n"),
            Self::Anthropic => {
                format!("event: {}\ndata: {data}\n\n", data["type"].as_str().unwrap())
            }
            Self::Gemini => format!("data: {data}\r\n\r\n"),
        }
    }

    fn reason(self, said: &Said) -> Option<&'static str> {
        let names = match said.stop {
            Stop::Normal if said.calls.is_empty() => ["stop", "end_turn", "STOP"],
            Stop::Normal => ["tool_calls", "tool_use", "STOP"],
            Stop::CutOff => ["length", "max_tokens", "MAX_TOKENS"],
            Stop::Filtered => ["content_filter", "refusal", "SAFETY"],
            Stop::Other(reason) => [reason; 3],
            Stop::Missing => return None,
        };
        Some(names[self as usize])
    }

    /// 30 input tokens, 10 of them from a cache; and 12 output tokens, 4 of them reasoning.
    fn usage(self) -> Value {
        match self {
            Self::OpenAi => json!({
                "prompt_tokens": 30, "prompt_tokens_details": {"cached_tokens": 10},
                "completion_tokens": 12, "completion_tokens_details": {"reasoning_tokens": 4},
            }),
            Self::Anthropic => json!({
                "input_tokens": 20, "cache_read_input_tokens": 10,
                "output_tokens": 12, "output_tokens_details": {"thinking_tokens": 4},
            }),
            Self::Gemini => json!({
                "promptTokenCount": 30, "cachedContentTokenCount": 10,
                "candidatesTokenCount": 8, "thoughtsTokenCount": 4,
            }),
        }
    }

    fn whole(self, said: &Said) -> Value {
        let (reason, usage) = (self.reason(said), self.usage());
        let slots = (0..said.calls.len()).map(slot);
        match self {
            Self::OpenAi => {
                let call = |arguments| json!({"type": "function", "function": {"name": "f", "arguments": arguments}});
                let calls: Vec<_> = said.calls.iter().map(call).collect();
                let message = json!({"content": said.text, "refusal": null, "reasoning_content": THOUGHT, "tool_calls": calls});
                json!({"choices": [{"index": 0, "message": message, "finish_reason": reason}], "usage": usage})
            }
            Self::Anthropic => {
                let mut content = vec![
                    json!({"type": "thinking", "thinking": THOUGHT, "signature": "s"}),
                    json!({"type": "text", "text": said.text}),
                ];
                content.extend(slots.map(|s| json!({"type": "tool_use", "name": "f", "input": s})));
                json!({"type": "message", "content": content, "stop_reason": reason, "usage": usage})
            }
            Self::Gemini => {
                let mut parts =
                    vec![json!({"text": THOUGHT, "thought": true}), json!({"text": said.text})];
                parts.extend(slots.map(|s| json!({"functionCall": {"name": "f", "args": s}})));
                let candidate = json!({"content": {"parts": parts}, "finishReason": reason});
                json!({"candidates": [candidate], "usageMetadata": usage})
            }
        }
    }

    /// Each event of the stream, with its framing.
    pub fn events(self, said: &Said) -> Vec<String> {
        let data = match self {
            Self::OpenAi => self.openai_events(said),
            Self::Anthropic => self.anthropic_events(said),
            Self::Gemini => self.gemini_events(said),
        };
        let mut events = vec![": keep-alive\n\n".to_owned()];
        events.extend(data.iter().map(|data| splice_calls(self.event(data), said)));
        events.extend((self == Self::OpenAi).then(|| "data: [DONE]\n\n".to_owned()));
        events
    }

    fn openai_events(self, said: &Said) -> Vec<Value> {
        let chunk =
            |delta| json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]});
        let mut events = vec![chunk(json!({"content": null, "reasoning_content": THOUGHT}))];
        events.extend(pieces(&said.text).map(|piece| chunk(json!({"content": piece}))));
        for (index, call) in said.calls.iter().enumerate() {
            let call_piece = |piece| json!([{"index": index, "function": {"arguments": piece}}]);
            events.extend(pieces(call).map(|p| chunk(json!({"tool_calls": call_piece(p)}))));
        }
        let finish = json!({"index": 0, "delta": {}, "finish_reason": self.reason(said)});
        events
            .extend([json!({"choices": [finish]}), json!({"choices": [], "usage": self.usage()})]);
        events
    }

    fn anthropic_events(self, said: &Said) -> Vec<Value> {
        let usage = json!({"input_tokens": 20, "cache_read_input_tokens": 10, "output_tokens": 1});
        let mut events = vec![
            json!({"type": "message_start", "message": {"content": [], "usage": usage}}),
            json!({"type": "ping"}),
        ];
        let mut blocks = vec![
            (json!({"type": "thinking"}), "thinking_delta", "thinking", THOUGHT),
            (json!({"type": "text", "text": ""}), "text_delta", "text", said.text.as_str()),
        ];
        blocks.extend(said.calls.iter().map(|call| {
            let block = json!({"type": "tool_use", "name": "f", "input": {}});
            (block, "input_json_delta", "partial_json", call.as_str())
        }));
        for (index, (block, kind, field, text)) in blocks.into_iter().enumerate() {
            events.push(
                json!({"type": "content_block_start", "index": index, "content_block": block}),
            );
            events.extend(pieces(text).map(|piece| {
                let delta = json!({"type": kind, field: piece});
                json!({"type": "content_block_delta", "index": index, "delta": delta})
            }));
            events.push(json!({"type": "content_block_stop", "index": index}));
        }
        let usage = json!({"output_tokens": 12, "output_tokens_details": {"thinking_tokens": 4}});
        let delta = json!({"stop_reason": self.reason(said)});
        events.push(json!({"type": "message_delta", "delta": delta, "usage": usage}));
        events.push(json!({"type": "message_stop"}));
        events
    }

    fn gemini_events(self, said: &Said) -> Vec<Value> {
        let chunk = |part| json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]});
        let mut events = vec![chunk(json!({"text": THOUGHT, "thought": true}))];
        events.extend(pieces(&said.text).map(|piece| chunk(json!({"text": piece}))));
        let call = |index| chunk(json!({"functionCall": {"name": "f", "args": slot(index)}}));
        events.extend((0..said.calls.len()).map(call));
        let finish = json!({"finishReason": self.reason(said)});
        events.push(json!({"candidates": [finish], "usageMetadata": self.usage()}));
        events
    }
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(' ')
}

/// Stands for a call's arguments, whose numbers a `Value` would round.
fn slot(index: usize) -> Value {
    format!("<call {index}>").into()
}

fn splice_calls(json: impl ToString, said: &Said) -> String {
    let calls = said.calls.iter().enumerate();
    calls.fold(json.to_string(), |json, (index, call)| json.replace(&slot(index).to_string(), call))
}
