//! OpenAI's Chat Completions, which most other servers speak too.

mod completion;

use serde_json::{Value, json};

use completion::{Completion, read};

use super::{Body, Draft, Extra, Fault, Format, PDF, Question, TOOL_DESCRIPTION};
use super::{data_url, decode, mark_end, role};
use crate::protocol::{Effort, Message, Mode, Part};

/// The format, with the differences of each kind of server.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Chat {
    /// OpenAI itself, or Azure.
    OpenAi,
    /// An unknown server at `openai`'s base URL. It may be a gateway to OpenAI.
    UnknownServer,
    /// A server with the usual OpenAI-compatible API, such as vLLM.
    Compatible,
    OpenRouter,
    DeepSeek,
    LlamaCpp,
}

impl Format for Chat {
    fn body(&self, question: &Question<'_>) -> Body {
        let request = question.request;
        let mut body = Body::new(json!({"model": question.model}));
        let system = question.system().map(|text| json!({"role": "system", "content": text}));
        body.fields["messages"] =
            system.into_iter().chain(request.messages.iter().map(message)).collect();
        body.set(&["temperature"], question.temperature);
        if question.stream {
            body.fields["stream"] = true.into();
            body.fields["stream_options"] = json!({"include_usage": true});
        }
        if *self == Self::OpenRouter {
            set_routing(question.model, &mut body);
        }
        // OpenAI stores the completions of newer accounts unless it is told not to.
        let is_openai = match self {
            Self::OpenAi => !question.is_deployment,
            Self::UnknownServer => is_openai_model(question.model),
            _ => false,
        };
        body.set(&["store"], (is_openai && question.sends(Extra::NoStore)).then_some(false));
        if *self != Self::DeepSeek {
            body.set(&["seed"], question.seed());
        }
        self.set_cap(question, &mut body);
        self.set_logprobs(question, &mut body);
        self.set_effort(question, &mut body);
        self.set_caching(question, &mut body);
        self.set_mode(question, &mut body);
        body
    }

    fn read_body(
        &self,
        body: &[u8],
        question: &Question<'_>,
        draft: &mut Draft,
    ) -> Result<(), Fault> {
        let completion: Completion<'_> = decode(body)?;
        let has_choice = completion.has_choice();
        read(completion, question.mode(), draft)?;
        if has_choice { Ok(()) } else { Err(Fault::transient("the response has no choices")) }
    }

    fn read_event(
        &self,
        event: &[u8],
        question: &Question<'_>,
        draft: &mut Draft,
    ) -> Result<(), Fault> {
        read(decode(event)?, question.mode(), draft)
    }
}

impl Chat {
    /// OpenAI's newer models refuse `max_tokens`, and Ollama and DeepSeek ignore
    /// `max_completion_tokens`.
    fn set_cap(self, question: &Question<'_>, body: &mut Body) {
        let (newer, older) = match self {
            Self::OpenAi => (true, false),
            Self::UnknownServer => {
                (true, !is_openai_model(question.model) && question.sends(Extra::OlderCap))
            }
            _ => (false, true),
        };
        let cap = question.request.max_output_tokens;
        body.set(&["max_completion_tokens"], newer.then_some(cap));
        body.set(&["max_tokens"], older.then_some(cap));
    }

    fn set_logprobs(self, question: &Question<'_>, body: &mut Body) {
        let covers_tool_calls = match self {
            Self::Compatible => true,
            Self::LlamaCpp => !question.stream,
            _ => false,
        };
        if (question.mode() != Mode::Tool || covers_tool_calls) && question.asks_for_logprobs() {
            body.fields["logprobs"] = true.into();
            // llama.cpp gives 20 alternatives by default, and no probabilities at all for 0.
            body.fields["top_logprobs"] = 1.into();
        }
    }

    fn set_effort(self, question: &Question<'_>, body: &mut Body) {
        let Some(effort) = question.effort() else { return };
        let (path, value): (&[&str], Value) = match (self, effort) {
            (Self::OpenRouter, _) => (&["reasoning", "effort"], json!(effort)),
            (Self::DeepSeek, Effort::None) => (&["thinking", "type"], json!("disabled")),
            (Self::LlamaCpp, Effort::None) => {
                (&["chat_template_kwargs", "enable_thinking"], json!(false))
            }
            (Self::LlamaCpp, _) => (&["chat_template_kwargs", "reasoning_effort"], json!(effort)),
            _ => (&["reasoning_effort"], json!(effort)),
        };
        body.set(path, Some(value));
    }

    fn set_caching(self, question: &Question<'_>, body: &mut Body) {
        let (name, mark) = match self {
            Self::OpenAi | Self::UnknownServer | Self::OpenRouter
                if question.sends_explicit_caching() =>
            {
                body.fields["prompt_cache_options"] = json!({"mode": "explicit"});
                ("prompt_cache_breakpoint", json!({"mode": "explicit"}))
            }
            Self::OpenRouter if question.model.contains("anthropic/") => {
                ("cache_control", json!({"type": "ephemeral"}))
            }
            _ => return,
        };
        if let Some(stable) = question.cache_mark() {
            let last = stable + usize::from(question.system().is_some()) - 1;
            mark_end(&mut body.fields["messages"][last]["content"], "text", name, mark);
        }
    }

    fn set_mode(self, question: &Question<'_>, body: &mut Body) {
        let name = question.schema_name();
        match question.mode() {
            Mode::Native => {
                body.fields["response_format"] =
                    json!({"type": "json_schema", "json_schema": {"name": name, "strict": true}});
                body.set_schema(&["response_format", "json_schema", "schema"]);
            }
            Mode::Tool => {
                let function =
                    json!({"name": name, "description": TOOL_DESCRIPTION, "strict": true});
                body.fields["tools"] = json!([{"type": "function", "function": function}]);
                body.set_schema(&["tools", "0", "function", "parameters"]);
                body.fields["tool_choice"] = match self {
                    // llama.cpp reads `tool_choice` only as a string.
                    Self::LlamaCpp => json!("required"),
                    _ => json!({"type": "function", "function": {"name": name}}),
                };
                // At OpenRouter, each further parameter rules out upstreams.
                let takes_it = !matches!(self, Self::OpenRouter | Self::DeepSeek);
                let one_call = takes_it && question.sends(Extra::OneCall);
                body.set(&["parallel_tool_calls"], one_call.then_some(false));
            }
            Mode::Json => body.fields["response_format"] = json!({"type": "json_object"}),
            Mode::Prompt => {}
        }
    }
}

/// Turns off three of OpenRouter's defaults.
fn set_routing(model: &str, body: &mut Body) {
    // It may route to an upstream that ignores the schema.
    body.set(&["provider", "require_parameters"], Some(true));
    // It may route to one that keeps the document and trains on it. Free models are offered on
    // those terms, so for them the account's own privacy setting decides.
    body.set(&["provider", "data_collection"], (!model.ends_with(":free")).then_some("deny"));
    // It may drop the middle of a prompt that does not fit a small context.
    body.fields["plugins"] = json!([{"id": "context-compression", "enabled": false}]);
}

/// Whether the name is one of OpenAI's hosted models, such as `gpt-6-luna` or `o3`, and not
/// `gpt-oss`, which others serve.
pub(crate) fn is_openai_model(name: &str) -> bool {
    let rest = name.strip_prefix("gpt-").or(name.strip_prefix('o'));
    rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn message(message: &Message) -> Value {
    // Not every server takes a list of parts, so text alone goes as a string.
    let content: Value = match message.parts.iter().all(|part| matches!(part, Part::Text(_))) {
        true => message.text().into(),
        false => message.parts.iter().map(part).collect(),
    };
    json!({"role": role(message), "content": content})
}

fn part(part: &Part) -> Value {
    match part {
        Part::Text(text) => json!({"type": "text", "text": text}),
        Part::Image { media_type, data } => {
            json!({"type": "image_url", "image_url": {"url": data_url(media_type, data)}})
        }
        Part::Pdf(data) => {
            json!({"type": "file", "file": {"filename": "document.pdf", "file_data": data_url(PDF, data)}})
        }
    }
}
