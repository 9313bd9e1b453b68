//! Anthropic's Messages API.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Body, Draft, Ending, Fault, Format, PDF, Question, TOOL_DESCRIPTION};
use super::{base64, check, decode, filled_parts, mark_end, role};
use crate::protocol::{Effort, Finish, Message, Mode, Part, Usage};

pub(crate) enum Anthropic {
    Direct,
    /// At Vertex AI, where the model is in the URL and the API's version is in the body.
    Vertex,
}

impl Format for Anthropic {
    fn body(&self, question: &Question<'_>) -> Body {
        let request = question.request;
        let mut body = Body::new(json!({"max_tokens": request.max_output_tokens}));
        match self {
            Self::Direct => body.fields["model"] = question.model.into(),
            Self::Vertex => body.fields["anthropic_version"] = "vertex-2023-10-16".into(),
        }
        body.set(&["system"], question.system());
        let mut messages: Vec<_> = request.messages.iter().map(message).collect();
        if let Some(stable) = question.cache_mark() {
            let content = match messages[..stable].iter_mut().flatten().last() {
                Some(last) => Some(&mut last["content"]),
                None => body.fields.get_mut("system"),
            };
            if let Some(content) = content {
                mark_end(content, "text", "cache_control", json!({"type": "ephemeral"}));
            }
        }
        body.fields["messages"] = messages.into_iter().flatten().collect();
        body.set(&["temperature"], question.temperature);
        body.set(&["stream"], question.stream.then_some(true));
        match question.effort() {
            Some(Effort::None) => body.fields["thinking"] = json!({"type": "disabled"}),
            effort => body.set(&["output_config", "effort"], effort.map(Effort::code)),
        }

        match request.mode {
            Mode::Native => {
                body.fields["output_config"]["format"] = json!({"type": "json_schema"});
                body.set_schema(&["output_config", "format", "schema"]);
            }
            Mode::Tool => {
                let name = question.schema_name();
                body.fields["tools"] =
                    json!([{"name": name, "description": TOOL_DESCRIPTION, "strict": true}]);
                body.set_schema(&["tools", "0", "input_schema"]);
                // Current models refuse a forced tool.
                body.fields["tool_choice"] =
                    json!({"type": "auto", "disable_parallel_tool_use": true});
            }
            Mode::Json | Mode::Prompt => {}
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
        if response.content.is_none() && response.stop_reason.is_none() {
            return Err(Fault::wrong_format());
        }
        for block in response.content.into_iter().flatten() {
            match block.r#type.as_str() {
                "text" => draft.push_block(&block.text.unwrap_or_default()),
                "tool_use" => draft.push_call(&block.name, block.input.map_or("", RawValue::get)),
                _ => {}
            }
        }
        draft.name(&response.id, &response.model);
        read_usage(&response.usage, &mut draft.usage);
        read_stop(response.stop_reason.as_deref(), &response.stop_details, draft);
        Ok(())
    }

    fn read_event(
        &self,
        event: &[u8],
        question: &Question<'_>,
        draft: &mut Draft,
    ) -> Result<(), Fault> {
        let event: Value = decode(event)?;
        check(&event["error"], question.mode())?;
        let index = event["index"].as_u64().unwrap_or(0) as usize;
        let (block, delta) = (&event["content_block"], &event["delta"]);
        match event["type"].as_str().unwrap_or_default() {
            "message_start" => {
                let message = &event["message"];
                draft.name(&message["id"], &message["model"]);
                read_usage(&message["usage"], &mut draft.usage);
            }
            "content_block_start" if block["type"] == "text" => {
                draft.push_block(block["text"].as_str().unwrap_or_default());
            }
            "content_block_start" if block["type"] == "tool_use" => {
                draft.call(index).set_name(&block["name"]);
            }
            "content_block_delta" if delta["type"] == "text_delta" => {
                draft.text.extend(delta["text"].as_str());
            }
            // Server-side tools stream their input too. No call is open for them, so it is ignored.
            "content_block_delta" if delta["type"] == "input_json_delta" => {
                if let Some(arguments) = draft.open_call(index) {
                    arguments.extend(delta["partial_json"].as_str());
                }
            }
            "content_block_stop" => draft.close_call(index),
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
    let content: Value = match filled_parts(message).collect::<Vec<_>>()[..] {
        [] => return None,
        [Part::Text(text)] => text.as_str().into(),
        ref parts => parts.iter().copied().map(block).collect(),
    };
    Some(json!({"role": role(message), "content": content}))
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
    id: Value,
    model: Value,
    stop_reason: Option<String>,
    stop_details: Value,
    usage: Value,
    error: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block<'a> {
    r#type: String,
    name: Value,
    text: Option<String>,
    /// Kept as text: a `Value` would round its numbers and hide a repeated key.
    #[serde(borrow)]
    input: Option<&'a RawValue>,
}

fn read_stop(reason: Option<&str>, details: &Value, draft: &mut Draft) {
    draft.ending = Ending::of(reason).or(draft.ending.take());
    if let Some(Ending::Finished(Finish::Refused)) = draft.ending {
        draft.refusal.extend(details["explanation"].as_str());
    }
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
