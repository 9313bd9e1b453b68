//! OpenAI's Chat Completions, which most other servers speak too.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Body, Draft, Ending, Fault, Format, PDF, Question, TOOL_DESCRIPTION};
use super::{base64, check, count, decode};
use crate::protocol::{Finish, Message, Mode, ModelErrorKind, Part, Role, Usage};

/// The format, with the ways in which servers differ.
pub(crate) struct OpenAi {
    cap_field: &'static str,
    /// llama.cpp reads `tool_choice` only as a string.
    forces_tool_by_name: bool,
    /// OpenRouter would otherwise route to an upstream that ignores the schema.
    requires_parameters: bool,
}

impl OpenAi {
    pub const HOSTED: Self = Self { cap_field: "max_completion_tokens", ..Self::COMPATIBLE };
    pub const COMPATIBLE: Self =
        Self { cap_field: "max_tokens", forces_tool_by_name: true, requires_parameters: false };
    pub const LLAMA_CPP: Self = Self { forces_tool_by_name: false, ..Self::COMPATIBLE };
    pub const OPENROUTER: Self = Self { requires_parameters: true, ..Self::COMPATIBLE };
}

impl Format for OpenAi {
    fn body(&self, question: &Question<'_>) -> Body {
        let request = question.request;
        let system = question.system().map(|text| json!({"role": "system", "content": text}));
        let messages = system.into_iter().chain(request.messages.iter().map(message));

        let mut fields = json!({"model": question.model});
        fields["messages"] = messages.collect();
        fields[self.cap_field] = request.max_output_tokens.into();
        if let Some(temperature) = question.temperature {
            fields["temperature"] = temperature.into();
        }
        if question.stream {
            fields["stream"] = true.into();
            fields["stream_options"] = json!({"include_usage": true});
        }
        if self.requires_parameters {
            fields["provider"] = json!({"require_parameters": true});
        }

        let name = question.schema_name();
        let schema_path: &[&str] = match request.mode {
            Mode::Native => {
                fields["response_format"] = json!({
                    "type": "json_schema",
                    "json_schema": {"name": name, "strict": true, "schema": null},
                });
                &["response_format", "json_schema", "schema"]
            }
            Mode::Tool => {
                fields["tools"] = json!([{"type": "function", "function": {
                    "name": name, "description": TOOL_DESCRIPTION, "strict": true, "parameters": null,
                }}]);
                fields["tool_choice"] = match self.forces_tool_by_name {
                    true => json!({"type": "function", "function": {"name": name}}),
                    false => json!("required"),
                };
                &["tools", "0", "function", "parameters"]
            }
            Mode::Json => {
                fields["response_format"] = json!({"type": "json_object"});
                &[]
            }
            Mode::Prompt => &[],
        };
        Body { fields, schema_path }
    }

    fn read_body(&self, body: &[u8], mode: Mode, draft: &mut Draft) -> Result<(), Fault> {
        let completion: Completion<'_> = decode(body)?;
        let has_choice = completion.choices.as_ref().is_some_and(|choices| !choices.is_empty());
        read(completion, mode, draft)?;
        if has_choice { Ok(()) } else { Err(Fault::passing("the response has no choices")) }
    }

    fn read_event(&self, data: &str, mode: Mode, draft: &mut Draft) -> Result<(), Fault> {
        read(decode(data.as_bytes())?, mode, draft)
    }
}

fn message(message: &Message) -> Value {
    let role = if message.role == Role::User { "user" } else { "assistant" };
    // Not every server takes a list of parts, so text alone goes as a string.
    let content: Value = match message.parts.iter().all(|part| matches!(part, Part::Text(_))) {
        true => message.text().into(),
        false => message.parts.iter().map(part).collect(),
    };
    json!({"role": role, "content": content})
}

fn part(part: &Part) -> Value {
    let url = |media_type: &str, data| format!("data:{media_type};base64,{}", base64(data));
    match part {
        Part::Text(text) => json!({"type": "text", "text": text}),
        Part::Image { media_type, data } => {
            json!({"type": "image_url", "image_url": {"url": url(media_type, data)}})
        }
        Part::Pdf(data) => {
            json!({"type": "file", "file": {"filename": "document.pdf", "file_data": url(PDF, data)}})
        }
    }
}

/// A whole response, or one chunk of a stream.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Completion<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Value,
    error: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Choice<'a> {
    index: Option<usize>,
    #[serde(borrow)]
    message: Option<Content<'a>>,
    delta: Option<Content<'a>>,
    finish_reason: Option<String>,
    error: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Content<'a> {
    content: Value,
    refusal: Option<String>,
    #[serde(borrow)]
    tool_calls: Option<Vec<ToolCall<'a>>>,
    function_call: Option<Function<'a>>,
}

#[derive(Deserialize)]
struct ToolCall<'a> {
    index: Option<usize>,
    #[serde(borrow)]
    function: Option<Function<'a>>,
}

#[derive(Deserialize)]
struct Function<'a> {
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

fn read(completion: Completion<'_>, mode: Mode, draft: &mut Draft) -> Result<(), Fault> {
    if completion.usage.is_object() {
        draft.usage = usage(&completion.usage);
    }
    let mut choices = completion.choices.into_iter().flatten();
    if let Some(choice) = choices.find(|choice| choice.index.unwrap_or(0) == 0) {
        if let Some(content) = choice.delta.or(choice.message) {
            read_content(content, draft);
        }
        if let Some(reason) = choice.finish_reason.filter(|reason| !reason.is_empty()) {
            draft.ending = Some(ending(&reason));
        }
        check(&choice.error, mode)?;
    }
    check(&completion.error, mode)
}

fn read_content(content: Content<'_>, draft: &mut Draft) {
    match &content.content {
        Value::String(text) => draft.text += text,
        Value::Array(parts) => {
            let texts = parts.iter().filter(|part| part["type"] == "text");
            draft.text.extend(texts.filter_map(|part| part["text"].as_str()));
        }
        _ => {}
    }
    draft.refusal.extend(content.refusal);

    let legacy = content.function_call.map(|f| ToolCall { index: None, function: Some(f) });
    for (position, call) in content.tool_calls.into_iter().flatten().chain(legacy).enumerate() {
        if let Some(raw) = call.function.and_then(|function| function.arguments) {
            // The format says a string of JSON. Some servers send the object itself.
            let text = serde_json::from_str::<String>(raw.get());
            *draft.arguments(call.index.unwrap_or(position)) +=
                text.as_deref().unwrap_or(raw.get());
        }
    }
}

fn ending(reason: &str) -> Ending {
    match reason {
        "stop" | "tool_calls" | "function_call" => Ending::Finished(Finish::Stop),
        "length" => Ending::Finished(Finish::Length),
        "content_filter" => Ending::Finished(Finish::Refused),
        "error" | "abort" | "aborted" | "insufficient_system_resource" => Ending::Failed(
            ModelErrorKind::Unavailable,
            format!("the server gave up on the reply, with the reason `{reason}`"),
        ),
        _ => Ending::unknown(reason),
    }
}

fn usage(usage: &Value) -> Usage {
    let input = &usage["prompt_tokens_details"];
    Usage {
        input_tokens: count(&usage["prompt_tokens"]),
        output_tokens: count(&usage["completion_tokens"]),
        cache_read_tokens: count(&input["cached_tokens"]),
        cache_write_tokens: count(&input["cache_write_tokens"]),
        reasoning_tokens: count(&usage["completion_tokens_details"]["reasoning_tokens"]),
    }
}
