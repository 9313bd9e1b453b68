//! OpenAI's Responses API.

use serde_json::{Value, json};

use super::{Body, Draft, Ending, Extra, Fault, Format, PDF, Question, TOOL_DESCRIPTION};
use super::{check, count, data_url, decode, logprobs, mark_end, role};
use crate::protocol::{Finish, Message, Mode, Part, Role, Usage};

/// The API refuses a lower cap.
const MIN_CAP: u32 = 16;

pub(crate) struct Responses;

impl Format for Responses {
    fn body(&self, question: &Question<'_>) -> Body {
        let request = question.request;
        let mut body = Body::new(json!({
            "model": question.model,
            "max_output_tokens": request.max_output_tokens.max(MIN_CAP),
            "store": false,
            "truncation": "disabled",
        }));
        let mut input: Vec<_> = request.messages.iter().map(message).collect();
        let is_explicit = question.sends_explicit_caching();
        body.set(&["prompt_cache_options", "mode"], is_explicit.then_some("explicit"));
        let mut stable = if is_explicit { question.cache_mark() } else { None };
        // `instructions` takes no cache mark, and JSON mode looks for the word JSON only in `input`.
        match question.system() {
            Some(system) if stable.is_some() || request.mode == Mode::Json => {
                input.insert(0, json!({"type": "message", "role": "system", "content": system}));
                stable = stable.map(|count| count + 1);
            }
            system => body.set(&["instructions"], system),
        }
        // A model's own turn takes no mark either, so the last example's answer is not cached.
        let stable = &mut input[..stable.unwrap_or(0)];
        if let Some(last) = stable.iter_mut().rfind(|turn| turn["role"] != "assistant") {
            let mark = json!({"mode": "explicit"});
            mark_end(&mut last["content"], "input_text", "prompt_cache_breakpoint", mark);
        }
        body.fields["input"] = input.into();
        body.set(&["temperature"], question.temperature);
        body.set(&["reasoning", "effort"], question.effort().map(|effort| effort.code()));
        body.set(&["stream"], question.stream.then_some(true));
        if request.mode != Mode::Tool && question.asks_for_logprobs() {
            body.fields["include"] = json!(["message.output_text.logprobs"]);
        }

        let name = question.schema_name();
        match request.mode {
            Mode::Native => {
                body.fields["text"] =
                    json!({"format": {"type": "json_schema", "name": name, "strict": true}});
                body.set_schema(&["text", "format", "schema"]);
            }
            Mode::Tool => {
                body.fields["tools"] = json!([
                    {"type": "function", "name": name, "description": TOOL_DESCRIPTION, "strict": true},
                ]);
                body.fields["tool_choice"] = json!({"type": "function", "name": name});
                body.set(&["parallel_tool_calls"], question.sends(Extra::OneCall).then_some(false));
                body.set_schema(&["tools", "0", "parameters"]);
            }
            Mode::Json => body.fields["text"] = json!({"format": {"type": "json_object"}}),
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
        read(&decode(body)?, question, draft)
    }

    fn read_event(
        &self,
        event: &[u8],
        question: &Question<'_>,
        draft: &mut Draft,
    ) -> Result<(), Fault> {
        let event: Value = decode(event)?;
        check(&event["error"], question.mode())?;
        let delta = event["delta"].as_str().unwrap_or_default();
        match event["type"].as_str().unwrap_or_default() {
            "response.output_item.added" => {
                draft.is_in_commentary = is_commentary(&event["item"]);
                if event["item"]["type"] == "function_call" {
                    draft.push_call(&event["item"]["name"], "");
                }
            }
            _ if draft.is_in_commentary && event["delta"].is_string() => {}
            "response.content_part.added" if !draft.is_in_commentary => draft.push_block(""),
            "response.output_text.delta" => {
                draft.text += delta;
                draft.logprobs.extend(logprobs::read(&event["logprobs"]));
            }
            "response.refusal.delta" => draft.refusal += delta,
            "response.function_call_arguments.delta" => *draft.last_call() += delta,
            "response.completed" | "response.incomplete" | "response.failed" => {
                draft.closed = true;
                read(&event["response"], question, draft)?;
            }
            "error" => check(&event, question.mode())?,
            _ => {}
        }
        Ok(())
    }
}

/// We ask the server to store nothing, so a model's earlier turn is sent back as plain text with no
/// ids.
fn message(message: &Message) -> Value {
    let is_text = message.parts.iter().all(|part| matches!(part, Part::Text(_)));
    let content: Value = match is_text || message.role == Role::Assistant {
        true => message.text().into(),
        false => message.parts.iter().map(part).collect(),
    };
    json!({"type": "message", "role": role(message), "content": content})
}

fn part(part: &Part) -> Value {
    match part {
        Part::Text(text) => json!({"type": "input_text", "text": text}),
        Part::Image { media_type, data } => {
            json!({"type": "input_image", "image_url": data_url(media_type, data), "detail": "auto"})
        }
        Part::Pdf(data) => {
            json!({"type": "input_file", "filename": "document.pdf", "file_data": data_url(PDF, data)})
        }
    }
}

/// A message whose phase is not `final_answer` is commentary, and no part of the answer.
fn is_commentary(item: &Value) -> bool {
    item["phase"].as_str().is_some_and(|phase| phase != "final_answer")
}

/// Reads a whole response, which the last event of a stream also holds.
fn read(response: &Value, question: &Question<'_>, draft: &mut Draft) -> Result<(), Fault> {
    let list = |value| Value::as_array(value).into_iter().flatten();
    let mut whole = Draft::default();
    for item in list(&response["output"]).filter(|item| !is_commentary(item)) {
        if item["type"] == "function_call" {
            whole.push_call(&item["name"], item["arguments"].as_str().unwrap_or_default());
        }
        for part in list(&item["content"]).filter(|_| item["type"] == "message") {
            whole.refusal.extend(part["refusal"].as_str());
            if part["type"] == "output_text" {
                whole.push_block(part["text"].as_str().unwrap_or_default());
                whole.logprobs.extend(logprobs::read(&part["logprobs"]));
            }
        }
    }
    // Prefer these to the streamed log-probabilities, whose tokens come without their bytes.
    if !whole.logprobs.is_empty() {
        draft.logprobs = std::mem::take(&mut whole.logprobs);
    }
    draft.usage = usage(&response["usage"]);
    draft.name(&response["id"], &response["model"]);
    draft.confirm(whole, question.mode())?;
    check(&response["error"], question.mode())?;
    if response["output"].is_null() && response["status"].is_null() {
        return Err(Fault::wrong_format());
    }

    let cap = question.request.max_output_tokens.max(MIN_CAP);
    draft.ending =
        match (response["status"].as_str(), response["incomplete_details"]["reason"].as_str()) {
            // llama.cpp reports `completed` even for a reply that it cut off.
            (Some("completed"), _) if draft.usage.output_tokens >= cap.into() => {
                Some(Ending::Finished(Finish::Length))
            }
            (_, Some(reason @ ("max_output_tokens" | "content_filter"))) => {
                Ending::of(Some(reason))
            }
            (_, Some(reason)) => Some(Ending::unfinished(reason)),
            (status, None) => Ending::of(status),
        };
    Ok(())
}

fn usage(usage: &Value) -> Usage {
    let input = &usage["input_tokens_details"];
    Usage {
        input_tokens: count(&usage["input_tokens"]),
        output_tokens: count(&usage["output_tokens"]),
        cache_read_tokens: count(&input["cached_tokens"]),
        cache_write_tokens: count(&input["cache_write_tokens"]),
        reasoning_tokens: count(&usage["output_tokens_details"]["reasoning_tokens"]),
    }
}
