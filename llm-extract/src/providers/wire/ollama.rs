//! Ollama's own `/api/chat`. Its OpenAI-compatible API cuts a long prompt silently, whatever is sent.

use std::sync::atomic::Ordering::Relaxed;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Body, Draft, Ending, Fault, Format, Framing, Question, TOOL_DESCRIPTION};
use super::{base64, check, count, decode, logprobs, role, tokens};
use crate::protocol::{Effort, Message, Mode, Part, Usage};

const MIN_CONTEXT: u64 = 4096;

pub(crate) struct Ollama;

impl Format for Ollama {
    fn body(&self, question: &Question<'_>) -> Body {
        let request = question.request;
        let cap = request.max_output_tokens;
        let mut body = Body::new(json!({
            "model": question.model,
            "stream": question.stream,
            // These make a full context an error or a cut-off reply, in place of dropped input.
            "truncate": false,
            "shift": false,
            "options": {"num_predict": cap, "num_ctx": context_size(question)},
        }));
        let system = question.system().map(|text| json!({"role": "system", "content": text}));
        body.fields["messages"] =
            system.into_iter().chain(request.messages.iter().map(message)).collect();
        body.set(&["options", "temperature"], question.temperature);
        body.set(&["options", "seed"], question.seed());
        let think = |effort| if effort == Effort::None { json!(false) } else { json!(effort) };
        body.set(&["think"], question.effort().map(think));
        // With tools, Ollama streams from llama.cpp, which then refuses log-probabilities.
        if request.mode != Mode::Tool && question.asks_for_logprobs() {
            body.fields["logprobs"] = true.into();
            body.fields["top_logprobs"] = 1.into();
        }

        match request.mode {
            Mode::Native => body.set_schema(&["format"]),
            Mode::Tool => {
                let function =
                    json!({"name": question.schema_name(), "description": TOOL_DESCRIPTION});
                body.fields["tools"] = json!([{"type": "function", "function": function}]);
                body.set_schema(&["tools", "0", "function", "parameters"]);
            }
            Mode::Json => body.fields["format"] = "json".into(),
            Mode::Prompt => {}
        }
        body
    }

    fn read_body(
        &self,
        body: &[u8],
        question: &Question<'_>,
        draft: &mut Draft,
    ) -> Result<(), Fault> {
        let response: Response<'_> = decode(body)?;
        check(&response.error, question.mode())?;
        let message = response.message.ok_or_else(Fault::wrong_format)?;
        draft.logprobs.extend(logprobs::read(&response.logprobs));
        draft.text.extend(message.content);
        draft.reasoning.extend(message.thinking);
        for call in message.tool_calls.into_iter().flatten() {
            let arguments = call.function.arguments.map_or("{}", RawValue::get);
            draft.push_call(&call.function.name, arguments);
        }
        draft.model = response.model;
        if response.done {
            // A size is kept only once it has worked, since the server may lack the memory for it.
            question.learned.context.fetch_max(context_size(question), Relaxed);
            draft.closed = true;
            draft.ending = Ending::of(response.done_reason.as_deref());
            draft.usage = Usage {
                cache_read_tokens: count(&response.prompt_eval_cached_count),
                ..Usage::new(count(&response.prompt_eval_count), count(&response.eval_count))
            };
        }
        Ok(())
    }

    fn read_event(
        &self,
        event: &[u8],
        question: &Question<'_>,
        draft: &mut Draft,
    ) -> Result<(), Fault> {
        self.read_body(event, question, draft)
    }

    fn framing(&self) -> Framing {
        Framing::Lines
    }

    fn carries_pdfs(&self) -> bool {
        false
    }
}

/// The context size to ask for. Ollama reloads the model whenever the size changes, so we use
/// powers of two and never go down. Ollama itself lowers a size that is over the model's limit.
fn context_size(question: &Question<'_>) -> u64 {
    let request = question.request;
    let needed = tokens::generous(request) + u64::from(request.max_output_tokens);
    needed.next_power_of_two().max(MIN_CONTEXT).max(question.learned.context.load(Relaxed))
}

fn message(message: &Message) -> Value {
    let images = message.parts.iter().filter_map(|part| match part {
        Part::Image { data, .. } => Some(base64(data)),
        _ => None,
    });
    match images.collect::<Vec<_>>() {
        images if images.is_empty() => json!({"role": role(message), "content": message.text()}),
        images => json!({"role": role(message), "content": message.text(), "images": images}),
    }
}

/// A whole response, or one line of a stream, which holds only what is new.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Response<'a> {
    model: Option<String>,
    #[serde(borrow)]
    message: Option<Content<'a>>,
    logprobs: Value,
    done: bool,
    done_reason: Option<String>,
    prompt_eval_count: Value,
    prompt_eval_cached_count: Value,
    eval_count: Value,
    error: Value,
}

#[derive(Deserialize)]
struct Content<'a> {
    content: Option<String>,
    thinking: Option<String>,
    #[serde(borrow)]
    tool_calls: Option<Vec<ToolCall<'a>>>,
}

#[derive(Deserialize)]
struct ToolCall<'a> {
    #[serde(borrow)]
    function: Function<'a>,
}

#[derive(Deserialize)]
struct Function<'a> {
    #[serde(default)]
    name: Value,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}
