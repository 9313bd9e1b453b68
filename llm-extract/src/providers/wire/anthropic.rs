//! Anthropic's Messages API.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Body, Draft, Ending, Fault, Format, PDF, Question, TOOL_DESCRIPTION};
use super::{base64, check, decode, filled_parts};
use crate::protocol::{Finish, Message, Mode, Part, Role, Usage};

pub(crate) struct Anthropic;

impl Format for Anthropic {
    fn body(&self, question: &Question<'_>) -> Body {
        let request = question.request;
        let mut fields = json!({"model": question.model, "max_tokens": request.max_output_tokens});
        fields["messages"] = request.messages.iter().filter_map(message).collect();
        if let Some(system) = question.system() {
            fields["system"] = system.into();
        }
        if let Some(temperature) = question.temperature {
            fields["temperature"] = temperature.into();
        }
        if question.stream {
            fields["stream"] = true.into();
        }

        let schema_path: &[&str] = match request.mode {
            Mode::Native => {
                fields["output_config"] =
                    json!({"format": {"type": "json_schema", "schema": null}});
                &["output_config", "format", "schema"]
            }
            Mode::Tool => {
                fields["tools"] = json!([{
                    "name": question.schema_name(),
                    "description": TOOL_DESCRIPTION,
                    "strict": true,
                    "input_schema": null,
                }]);
                // Current models refuse a forced tool.
                fields["tool_choice"] = json!({"type": "auto", "disable_parallel_tool_use": true});
                &["tools", "0", "input_schema"]
            }
            Mode::Json | Mode::Prompt => &[],
        };
        Body { fields, schema_path }
    }

    fn read_body(&self, body: &[u8], mode: Mode, draft: &mut Draft) -> Result<(), Fault> {
        let response: Response<'_> = decode(body)?;
        check(&response.error, mode)?;
        if response.content.is_none() && response.stop_reason.is_none() {
            return Err(Fault::foreign());
        }
        for block in response.content.into_iter().flatten() {
            match block.r#type.as_str() {
                "text" => draft.push_block(&block.text.unwrap_or_default()),
                "tool_use" => draft.push_call(block.input.map_or("", RawValue::get)),
                _ => {}
            }
        }
        read_usage(&response.usage, &mut draft.usage);
        read_stop(response.stop_reason.as_deref(), &response.stop_details, draft);
        Ok(())
    }

    fn read_event(&self, data: &str, mode: Mode, draft: &mut Draft) -> Result<(), Fault> {
        let event: Value = decode(data.as_bytes())?;
        check(&event["error"], mode)?;
        let index = event["index"].as_u64().unwrap_or(0) as usize;
        let (block, delta) = (&event["content_block"], &event["delta"]);
        match event["type"].as_str().unwrap_or_default() {
            "message_start" => read_usage(&event["message"]["usage"], &mut draft.usage),
            "content_block_start" if block["type"] == "text" => {
                draft.push_block(block["text"].as_str().unwrap_or_default());
            }
            "content_block_start" if block["type"] == "tool_use" => _ = draft.arguments(index),
            "content_block_delta" if delta["type"] == "text_delta" => {
                draft.text.extend(delta["text"].as_str());
            }
            // A server's own tools stream their input too, and have no open call.
            "content_block_delta" if delta["type"] == "input_json_delta" => {
                if let Some(arguments) = draft.open_call(index) {
                    arguments.extend(delta["partial_json"].as_str());
                }
            }
            // A call with no arguments streams no text.
            "content_block_stop" => {
                if let Some(arguments) = draft.open_call(index).filter(|text| text.is_empty()) {
                    *arguments += "{}";
                }
            }
            "message_delta" => {
                read_usage(&event["usage"], &mut draft.usage);
                read_stop(delta["stop_reason"].as_str(), &delta["stop_details"], draft);
            }
            "message_stop" => draft.closed = true,
            _ => {}
        }
        Ok(())
    }
}

fn message(message: &Message) -> Option<Value> {
    let role = if message.role == Role::User { "user" } else { "assistant" };
    let content: Value = match filled_parts(message).collect::<Vec<_>>()[..] {
        [] => return None,
        [Part::Text(text)] => text.as_str().into(),
        ref parts => parts.iter().copied().map(block).collect(),
    };
    Some(json!({"role": role, "content": content}))
}

fn block(part: &Part) -> Value {
    let source = |media_type: &str, data| json!({"type": "base64", "media_type": media_type, "data": base64(data)});
    match part {
        Part::Text(text) => json!({"type": "text", "text": text}),
        Part::Image { media_type, data } => {
            json!({"type": "image", "source": source(media_type, data)})
        }
        Part::Pdf(data) => json!({"type": "document", "source": source(PDF, data)}),
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response<'a> {
    #[serde(borrow)]
    content: Option<Vec<Block<'a>>>,
    stop_reason: Option<String>,
    stop_details: Value,
    usage: Value,
    error: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block<'a> {
    r#type: String,
    text: Option<String>,
    /// Kept as text: a `Value` would round its numbers and hide a repeated key.
    #[serde(borrow)]
    input: Option<&'a RawValue>,
}

fn read_stop(reason: Option<&str>, details: &Value, draft: &mut Draft) {
    let Some(reason) = reason.filter(|reason| !reason.is_empty()) else { return };
    draft.ending = Some(match reason {
        "end_turn" | "tool_use" => Ending::Finished(Finish::Stop),
        "max_tokens" | "model_context_window_exceeded" => Ending::Finished(Finish::Length),
        "refusal" => {
            draft.refusal.extend(details["explanation"].as_str());
            Ending::Finished(Finish::Refused)
        }
        "schema_enforcement_failed" => Ending::Malformed,
        _ => Ending::unknown(reason),
    });
}

/// A stream's counts are cumulative, so each one that is present replaces the last.
fn read_usage(counts: &Value, usage: &mut Usage) {
    let cached = |usage: &Usage| usage.cache_read_tokens.saturating_add(usage.cache_write_tokens);
    let mut uncached = usage.input_tokens.saturating_sub(cached(usage));
    for (count, total) in [
        (&counts["input_tokens"], &mut uncached),
        (&counts["output_tokens"], &mut usage.output_tokens),
        (&counts["cache_read_input_tokens"], &mut usage.cache_read_tokens),
        (&counts["cache_creation_input_tokens"], &mut usage.cache_write_tokens),
        (&counts["output_tokens_details"]["thinking_tokens"], &mut usage.reasoning_tokens),
    ] {
        *total = count.as_u64().unwrap_or(*total);
    }
    usage.input_tokens = uncached.saturating_add(cached(usage));
}
