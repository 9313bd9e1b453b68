//! Amazon Bedrock's Converse API.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::{Body, Draft, Ending, Fault, Format, Framing, Question, TOOL_DESCRIPTION};
use super::{base64, check, count, decode, filled_parts, role};
use crate::protocol::{Effort, Mode, Part, Usage};

pub(crate) struct Converse;

impl Format for Converse {
    fn body(&self, question: &Question<'_>) -> Body {
        let request = question.request;
        let mut body =
            Body::new(json!({"inferenceConfig": {"maxTokens": request.max_output_tokens}}));
        let stable = question.cache_mark();
        body.fields["messages"] = messages(question, stable);
        let system = question.system().map(|text| {
            [json!({"text": text})]
                .into_iter()
                .chain(cache_point(stable == Some(0)))
                .collect::<Value>()
        });
        body.set(&["system"], system);
        body.set(&["inferenceConfig", "temperature"], question.temperature);
        match question.effort() {
            Some(Effort::None) => {
                body.set(&["additionalModelRequestFields", "thinking", "type"], Some("disabled"));
            }
            effort => body.set(&["outputConfig", "effort"], effort.map(Effort::code)),
        }

        let name = question.schema_name();
        match request.mode {
            Mode::Native => {
                // Here the schema is a string of JSON.
                let schema = request.schema.as_ref().map(ToString::to_string);
                body.fields["outputConfig"]["textFormat"] = json!({
                    "type": "json_schema",
                    "structure": {"jsonSchema": {"name": name, "schema": schema}},
                });
            }
            // Current Claude models refuse a forced tool, and most others cannot be forced.
            Mode::Tool => {
                let tool = json!({"name": name, "description": TOOL_DESCRIPTION, "strict": true});
                body.fields["toolConfig"] = json!({"tools": [{"toolSpec": tool}]});
                body.set_schema(&["toolConfig", "tools", "0", "toolSpec", "inputSchema", "json"]);
            }
            Mode::Json | Mode::Prompt => {}
        }
        body
    }

    fn read_body(&self, body: &[u8], _: &Question<'_>, draft: &mut Draft) -> Result<(), Fault> {
        let response: Response<'_> = decode(body)?;
        let message = response.output.and_then(|output| output.message);
        if message.is_none() && response.stop_reason.is_none() {
            return Err(Fault::wrong_format());
        }
        for block in message.into_iter().flat_map(|message| message.content) {
            if let Some(text) = block.text {
                draft.push_block(&text);
            }
            if let Some(call) = block.tool_use {
                draft.push_call(&call.name, call.input.map_or("{}", RawValue::get));
            }
        }
        draft.usage = usage(&response.usage);
        draft.ending = Ending::of(response.stop_reason.as_deref());
        Ok(())
    }

    fn read_event(
        &self,
        event: &[u8],
        question: &Question<'_>,
        draft: &mut Draft,
    ) -> Result<(), Fault> {
        for (name, event) in decode::<Map<String, Value>>(event)? {
            let index = count(&event["contentBlockIndex"]) as usize;
            match name.as_str() {
                "contentBlockStart" if event["start"]["toolUse"].is_object() => {
                    draft.call(index).set_name(&event["start"]["toolUse"]["name"]);
                }
                "contentBlockDelta" => {
                    if let Some(text) = event["delta"]["text"].as_str() {
                        draft.push_to_block(index, text);
                    }
                    if let Some(piece) = event["delta"]["toolUse"]["input"].as_str() {
                        draft.call(index).arguments += piece;
                    }
                }
                "contentBlockStop" => draft.close_call(index),
                "messageStop" => draft.ending = Ending::of(event["stopReason"].as_str()),
                "metadata" => draft.usage = usage(&event["usage"]),
                _ if name.ends_with("Exception") || name.ends_with("Error") => {
                    check(&json!({"type": name, "message": event["message"]}), question.mode())?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn framing(&self) -> Framing {
        Framing::Aws
    }
}

fn cache_point(is_wanted: bool) -> Option<Value> {
    is_wanted.then(|| json!({"cachePoint": {"type": "default"}}))
}

/// The roles must alternate, so turns of one role are joined.
fn messages(question: &Question<'_>, stable: Option<usize>) -> Value {
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    let mut documents = 0;
    for (index, message) in question.request.messages.iter().enumerate() {
        let blocks = filled_parts(message).map(|part| block(part, &mut documents));
        for block in blocks.chain(cache_point(stable == Some(index + 1))) {
            match turns.last_mut() {
                Some((last, content)) if *last == role(message) => content.push(block),
                _ => turns.push((role(message), vec![block])),
            }
        }
    }
    turns.into_iter().map(|(role, content)| json!({"role": role, "content": content})).collect()
}

fn block(part: &Part, documents: &mut usize) -> Value {
    match part {
        Part::Text(text) => json!({"text": text}),
        Part::Image { media_type, data } => {
            let format = media_type.trim_start_matches("image/");
            json!({"image": {"format": format, "source": {"bytes": base64(data)}}})
        }
        Part::Pdf(data) => {
            // Two documents may not share a name.
            *documents += 1;
            let name = format!("document {documents}");
            json!({"document": {"format": "pdf", "name": name, "source": {"bytes": base64(data)}}})
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response<'a> {
    #[serde(borrow)]
    output: Option<Output<'a>>,
    stop_reason: Option<String>,
    usage: Value,
}

#[derive(Deserialize)]
struct Output<'a> {
    #[serde(borrow)]
    message: Option<Content<'a>>,
}

#[derive(Deserialize)]
struct Content<'a> {
    #[serde(borrow, default)]
    content: Vec<Block<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Block<'a> {
    text: Option<String>,
    #[serde(borrow)]
    tool_use: Option<ToolUse<'a>>,
}

#[derive(Deserialize)]
struct ToolUse<'a> {
    #[serde(default)]
    name: Value,
    /// Kept as text: a `Value` would round its numbers and hide a repeated key.
    #[serde(borrow)]
    input: Option<&'a RawValue>,
}

/// `inputTokens` leaves out what was read from a cache or written to one.
fn usage(usage: &Value) -> Usage {
    let read = count(&usage["cacheReadInputTokens"]);
    let written = count(&usage["cacheWriteInputTokens"]);
    let input = count(&usage["inputTokens"]).saturating_add(read).saturating_add(written);
    Usage {
        cache_read_tokens: read,
        cache_write_tokens: written,
        ..Usage::new(input, count(&usage["outputTokens"]))
    }
}
