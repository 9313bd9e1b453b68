//! Reads a chat completion, whole or in chunks.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::protocol::{Mode, Usage};
use crate::providers::wire::{Draft, Ending, Fault, check, count, logprobs};

/// A whole response, or one chunk of a stream.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Completion<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    id: Value,
    model: Value,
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
    logprobs: Value,
    error: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Content<'a> {
    content: Value,
    refusal: Option<String>,
    reasoning_content: Value,
    reasoning: Value,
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
    #[serde(default)]
    name: Value,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

impl Completion<'_> {
    pub fn has_choice(&self) -> bool {
        self.choices.as_ref().is_some_and(|choices| !choices.is_empty())
    }
}

pub(super) fn read(completion: Completion<'_>, mode: Mode, draft: &mut Draft) -> Result<(), Fault> {
    draft.name(&completion.id, &completion.model);
    if completion.usage.is_object() {
        draft.usage = usage(&completion.usage);
    }
    let mut choices = completion.choices.into_iter().flatten();
    if let Some(choice) = choices.find(|choice| choice.index.unwrap_or(0) == 0) {
        draft.logprobs.extend(logprobs::read(&choice.logprobs["content"]));
        if let Some(delta) = choice.delta {
            read_content(delta, draft);
        }
        if let Some(message) = choice.message {
            let mut whole = Draft::default();
            read_content(message, &mut whole);
            if draft.reasoning.is_empty() {
                draft.reasoning = std::mem::take(&mut whole.reasoning);
            }
            draft.confirm(whole, mode)?;
        }
        draft.ending = Ending::of(choice.finish_reason.as_deref()).or(draft.ending.take());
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
    draft.reasoning.extend(content.reasoning_content.as_str().or(content.reasoning.as_str()));

    let legacy = content.function_call.map(|f| ToolCall { index: None, function: Some(f) });
    for (position, call) in content.tool_calls.into_iter().flatten().chain(legacy).enumerate() {
        let Some(function) = call.function else { continue };
        if function.name.is_null() && function.arguments.is_none() {
            continue;
        }
        let call = draft.call(call.index.unwrap_or(position));
        call.set_name(&function.name);
        if let Some(raw) = function.arguments {
            // The format says a string of JSON. Some servers send the object itself.
            let text = serde_json::from_str::<String>(raw.get());
            call.arguments += text.as_deref().unwrap_or(raw.get());
        }
    }
}

fn usage(usage: &Value) -> Usage {
    let details = &usage["prompt_tokens_details"];
    let cached = [
        &details["cached_tokens"],
        &usage["prompt_cache_hit_tokens"],
        &usage["cache_read_input_tokens"],
    ];
    let read = cached.into_iter().map(count).max().unwrap_or(0);
    let written =
        count(&details["cache_write_tokens"]).max(count(&usage["cache_creation_input_tokens"]));
    // Some gateways leave cached tokens out of `prompt_tokens`.
    let (prompt, cached) = (count(&usage["prompt_tokens"]), read.saturating_add(written));
    let input = if cached > prompt { prompt.saturating_add(cached) } else { prompt };
    // Gemini's endpoint for this format counts reasoning only in the total.
    let completion = count(&usage["completion_tokens"]);
    let total = if input > 0 { count(&usage["total_tokens"]) } else { 0 };
    let unlisted = total.saturating_sub(input).saturating_sub(completion);
    Usage {
        input_tokens: input,
        output_tokens: completion + unlisted,
        cache_read_tokens: read,
        cache_write_tokens: written,
        reasoning_tokens: count(&usage["completion_tokens_details"]["reasoning_tokens"])
            .max(unlisted),
    }
}
