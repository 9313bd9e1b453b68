//! A generation as each format writes it. The providers' Python SDKs can read all but Ollama's,
//! which follows a real server.

use serde_json::{Value, json};

use super::wire::{Said, Stop, Wire};

const THOUGHT: &str = r#"Perhaps {"item":"draft","quantity":9,"price":9}"#;
/// The tests that use tool mode all extract an `Order`.
const TOOL: &str = "Order";
const ID: &str = "id-1";
const MODEL: &str = "x-2026";

/// Stands for a call's arguments, whose numbers a `Value` would round.
pub fn slot(index: usize) -> Value {
    format!("<call {index}>").into()
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(' ')
}

/// Ollama has no filter, so its reason for one is a gateway's.
fn reason(wire: Wire, said: &Said) -> Option<&'static str> {
    let names = match said.stop {
        Stop::Normal if said.calls.is_empty() => "stop end_turn STOP completed end_turn stop",
        Stop::Normal => "tool_calls tool_use STOP completed tool_use stop",
        Stop::CutOff => "length max_tokens MAX_TOKENS max_output_tokens max_tokens length",
        Stop::Filtered => "content_filter refusal SAFETY content_filter content_filtered refusal",
        Stop::Other(reason) => return Some(reason),
        Stop::Missing => return None,
    };
    names.split(' ').nth(wire as usize)
}

/// 30 input tokens, 10 of them from a cache; and 12 output tokens, 4 of them reasoning.
fn usage(wire: Wire) -> Value {
    match wire {
        Wire::OpenAi => json!({
            "prompt_tokens": 30, "prompt_tokens_details": {"cached_tokens": 10},
            "completion_tokens": 12, "completion_tokens_details": {"reasoning_tokens": 4},
            "total_tokens": 42,
        }),
        Wire::Anthropic => json!({
            "input_tokens": 20, "cache_read_input_tokens": 10,
            "output_tokens": 12, "output_tokens_details": {"thinking_tokens": 4},
        }),
        Wire::Gemini => json!({
            "promptTokenCount": 30, "cachedContentTokenCount": 10,
            "candidatesTokenCount": 8, "thoughtsTokenCount": 4,
        }),
        Wire::Responses => json!({
            "input_tokens": 30, "input_tokens_details": {"cached_tokens": 10, "cache_write_tokens": 0},
            "output_tokens": 12, "output_tokens_details": {"reasoning_tokens": 4}, "total_tokens": 42,
        }),
        Wire::Converse => json!({
            "inputTokens": 20, "cacheReadInputTokens": 10, "outputTokens": 12, "totalTokens": 42,
        }),
        Wire::Ollama => Value::Null,
    }
}

pub fn whole(wire: Wire, said: &Said) -> Value {
    let (reason, usage) = (reason(wire, said), usage(wire));
    let slots = (0..said.calls.len()).map(slot);
    match wire {
        Wire::OpenAi => {
            let call = |arguments| json!({"id": "c", "type": "function", "function": {"name": TOOL, "arguments": arguments}});
            let calls: Vec<_> = said.calls.iter().map(call).collect();
            let message = json!({"role": "assistant", "content": said.text, "refusal": null, "reasoning_content": THOUGHT, "tool_calls": calls});
            let choice = json!({"index": 0, "message": message, "finish_reason": reason});
            json!({"id": ID, "model": MODEL, "object": "chat.completion", "created": 1, "choices": [choice], "usage": usage})
        }
        Wire::Anthropic => {
            let mut content = vec![
                json!({"type": "thinking", "thinking": THOUGHT, "signature": "s"}),
                json!({"type": "text", "text": said.text}),
            ];
            content.extend(
                slots.map(|s| json!({"type": "tool_use", "id": "c", "name": TOOL, "input": s})),
            );
            json!({"id": ID, "model": MODEL, "type": "message", "role": "assistant", "content": content, "stop_reason": reason, "usage": usage})
        }
        Wire::Gemini => {
            let mut parts =
                vec![json!({"text": THOUGHT, "thought": true}), json!({"text": said.text})];
            parts.extend(slots.map(|s| json!({"functionCall": {"name": TOOL, "args": s}})));
            let candidate = json!({"content": {"parts": parts}, "finishReason": reason});
            json!({"responseId": ID, "modelVersion": MODEL, "candidates": [candidate], "usageMetadata": usage})
        }
        Wire::Responses => {
            let (status, details) = match said.stop {
                Stop::CutOff | Stop::Filtered => (Some("incomplete"), json!({"reason": reason})),
                _ => (reason, Value::Null),
            };
            let thought = json!([{"type": "reasoning_text", "text": THOUGHT}]);
            let text = json!([{"type": "output_text", "text": said.text, "annotations": []}]);
            let mut output = vec![
                json!({"type": "reasoning", "id": "r", "summary": [], "content": thought}),
                json!({"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": text}),
            ];
            let call = |arguments| json!({"type": "function_call", "call_id": "c", "name": TOOL, "arguments": arguments});
            output.extend(said.calls.iter().map(call));
            json!({
                "id": ID, "model": MODEL, "object": "response", "created_at": 1, "status": status,
                "incomplete_details": details, "error": null, "output": output, "usage": usage,
                "parallel_tool_calls": false, "tool_choice": "auto", "tools": [],
            })
        }
        Wire::Converse => {
            let thought = json!({"reasoningContent": {"reasoningText": {"text": THOUGHT}}});
            let mut content = vec![thought, json!({"text": said.text})];
            content.extend(
                slots.map(|s| json!({"toolUse": {"toolUseId": "c", "name": TOOL, "input": s}})),
            );
            let message = json!({"role": "assistant", "content": content});
            json!({"output": {"message": message}, "stopReason": reason, "usage": usage})
        }
        Wire::Ollama => {
            let calls: Vec<_> =
                slots.map(|s| json!({"function": {"name": TOOL, "arguments": s}})).collect();
            let message = json!({"role": "assistant", "content": said.text, "thinking": THOUGHT, "tool_calls": calls});
            json!({
                "model": MODEL, "message": message, "done": true, "done_reason": reason,
                "prompt_eval_count": 30, "prompt_eval_cached_count": 10, "eval_count": 12,
            })
        }
    }
}

pub fn events(wire: Wire, said: &Said) -> Vec<Value> {
    match wire {
        Wire::OpenAi => chat(said),
        Wire::Anthropic => anthropic(said),
        Wire::Gemini => gemini(said),
        Wire::Responses => responses(said),
        Wire::Converse => converse(said),
        Wire::Ollama => ollama(said),
    }
}

fn chat(said: &Said) -> Vec<Value> {
    let chunk = |choices| json!({"id": ID, "model": MODEL, "object": "chat.completion.chunk", "created": 1, "choices": choices});
    let delta = |delta| chunk(json!([{"index": 0, "delta": delta, "finish_reason": null}]));
    let mut events =
        vec![delta(json!({"role": "assistant", "content": null, "reasoning_content": THOUGHT}))];
    events.extend(pieces(&said.text).map(|piece| delta(json!({"content": piece}))));
    for (index, call) in said.calls.iter().enumerate() {
        let call_piece =
            |piece| json!([{"index": index, "function": {"name": TOOL, "arguments": piece}}]);
        events.extend(pieces(call).map(|p| delta(json!({"tool_calls": call_piece(p)}))));
    }
    events.push(chunk(
        json!([{"index": 0, "delta": {}, "finish_reason": reason(Wire::OpenAi, said)}]),
    ));
    let mut last = chunk(json!([]));
    last["usage"] = usage(Wire::OpenAi);
    events.push(last);
    events
}

fn anthropic(said: &Said) -> Vec<Value> {
    let usage = json!({"input_tokens": 20, "cache_read_input_tokens": 10, "output_tokens": 1});
    let message = json!({"id": ID, "model": MODEL, "type": "message", "role": "assistant", "content": [], "usage": usage});
    let mut events =
        vec![json!({"type": "message_start", "message": message}), json!({"type": "ping"})];
    let mut blocks = vec![
        (
            json!({"type": "thinking", "thinking": "", "signature": ""}),
            "thinking_delta",
            "thinking",
            THOUGHT,
        ),
        (json!({"type": "text", "text": ""}), "text_delta", "text", said.text.as_str()),
    ];
    blocks.extend(said.calls.iter().map(|call| {
        let block = json!({"type": "tool_use", "id": "c", "name": TOOL, "input": {}});
        (block, "input_json_delta", "partial_json", call.as_str())
    }));
    for (index, (block, kind, field, text)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.extend(pieces(text).map(|piece| {
            let delta = json!({"type": kind, field: piece});
            json!({"type": "content_block_delta", "index": index, "delta": delta})
        }));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let usage = json!({"output_tokens": 12, "output_tokens_details": {"thinking_tokens": 4}});
    let delta = json!({"stop_reason": reason(Wire::Anthropic, said)});
    events.push(json!({"type": "message_delta", "delta": delta, "usage": usage}));
    events.push(json!({"type": "message_stop"}));
    events
}

fn gemini(said: &Said) -> Vec<Value> {
    let chunk = |part| json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]});
    let mut events = vec![chunk(json!({"text": THOUGHT, "thought": true}))];
    events.extend(pieces(&said.text).map(|piece| chunk(json!({"text": piece}))));
    let call = |index| chunk(json!({"functionCall": {"name": TOOL, "args": slot(index)}}));
    events.extend((0..said.calls.len()).map(call));
    let mut last = whole(Wire::Gemini, said);
    last["candidates"] = json!([{"finishReason": reason(Wire::Gemini, said)}]);
    events.push(last);
    events
}

fn responses(said: &Said) -> Vec<Value> {
    let response = whole(Wire::Responses, said);
    let mut opening = response.clone();
    for (name, value) in [
        ("status", json!("in_progress")),
        ("output", json!([])),
        ("usage", Value::Null),
        ("incomplete_details", Value::Null),
    ] {
        opening[name] = value;
    }
    let mut events = vec![json!({"type": "response.created", "response": opening})];
    for (index, item) in response["output"].as_array().unwrap().iter().enumerate() {
        let event = |kind: &str, name: &str, value: Value| json!({"type": format!("response.{kind}"), "output_index": index, "content_index": 0, "item_id": "m", "logprobs": [], name: value});
        let mut empty = item.clone();
        let (kind, text) = match item["type"].as_str().unwrap() {
            "reasoning" => ("reasoning_text.delta", THOUGHT),
            "message" => ("output_text.delta", said.text.as_str()),
            _ => ("function_call_arguments.delta", item["arguments"].as_str().unwrap()),
        };
        match item["type"] == "function_call" {
            true => empty["arguments"] = json!(""),
            false => empty["content"] = json!([]),
        }
        events.push(event("output_item.added", "item", empty));
        if item["type"] == "message" {
            let part = json!({"type": "output_text", "text": "", "annotations": []});
            events.push(event("content_part.added", "part", part));
        }
        events.extend(pieces(text).map(|piece| event(kind, "delta", piece.into())));
        events.push(event("output_item.done", "item", item.clone()));
    }
    let end = if response["status"] == "incomplete" { "incomplete" } else { "completed" };
    events.push(json!({"type": format!("response.{end}"), "response": response}));
    events.iter_mut().zip(0..).for_each(|(event, number)| event["sequence_number"] = json!(number));
    events
}

fn converse(said: &Said) -> Vec<Value> {
    let delta =
        |index, delta| json!({"contentBlockDelta": {"contentBlockIndex": index, "delta": delta}});
    let stop = |index| json!({"contentBlockStop": {"contentBlockIndex": index}});
    let mut events = vec![json!({"messageStart": {"role": "assistant"}})];
    events.extend([delta(0, json!({"reasoningContent": {"text": THOUGHT}})), stop(0)]);
    events
        .extend(pieces(&said.text).map(|piece| delta(1, json!({"text": piece}))).chain([stop(1)]));
    for (call, index) in said.calls.iter().zip(2..) {
        let start = json!({"toolUse": {"toolUseId": "c", "name": TOOL}});
        events.push(json!({"contentBlockStart": {"contentBlockIndex": index, "start": start}}));
        events.extend(pieces(call).map(|piece| delta(index, json!({"toolUse": {"input": piece}}))));
        events.push(stop(index));
    }
    events.push(json!({"messageStop": {"stopReason": reason(Wire::Converse, said)}}));
    events.push(json!({"metadata": {"usage": usage(Wire::Converse)}}));
    events
}

fn ollama(said: &Said) -> Vec<Value> {
    let line = |message| json!({"model": MODEL, "message": message, "done": false});
    let mut events = vec![line(json!({"content": "", "thinking": THOUGHT}))];
    events.extend(pieces(&said.text).map(|piece| line(json!({"content": piece}))));
    let mut last = whole(Wire::Ollama, said);
    events.push(line(json!({"content": "", "tool_calls": last["message"]["tool_calls"]})));
    last["message"] = json!({"content": ""});
    events.push(last);
    events
}
