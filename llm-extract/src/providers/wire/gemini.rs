//! Google's Gemini API: `generateContent`.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Body, Draft, Ending, Fault, Format, PDF, Question, TOOL_DESCRIPTION};
use super::{base64, check, count, decode, filled_parts};
use crate::protocol::{Finish, Message, Mode, Part, Role, Usage};

pub(crate) struct Gemini;

impl Format for Gemini {
    fn body(&self, question: &Question<'_>) -> Body {
        let request = question.request;
        let mut config = json!({"maxOutputTokens": request.max_output_tokens});
        if let Some(temperature) = question.temperature {
            config["temperature"] = temperature.into();
        }
        let mut fields = json!({});
        fields["contents"] = request.messages.iter().filter_map(content).collect();
        if let Some(system) = question.system() {
            fields["systemInstruction"] = json!({"parts": [{"text": system}]});
        }

        if matches!(request.mode, Mode::Native | Mode::Json) {
            config["responseMimeType"] = "application/json".into();
        }
        let schema_path: &[&str] = match request.mode {
            Mode::Native => {
                config["responseJsonSchema"] = Value::Null;
                &["generationConfig", "responseJsonSchema"]
            }
            Mode::Tool => {
                let name = question.schema_name();
                fields["tools"] = json!([{"functionDeclarations": [
                    {"name": name, "description": TOOL_DESCRIPTION, "parametersJsonSchema": null},
                ]}]);
                fields["toolConfig"] = json!({"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": [name]}});
                &["tools", "0", "functionDeclarations", "0", "parametersJsonSchema"]
            }
            Mode::Json | Mode::Prompt => &[],
        };
        fields["generationConfig"] = config;
        Body { fields, schema_path }
    }

    fn read_body(&self, body: &[u8], mode: Mode, draft: &mut Draft) -> Result<(), Fault> {
        let response: Response<'_> = decode(body)?;
        let has_candidate = response.candidates.as_ref().is_some_and(|list| !list.is_empty());
        read(response, mode, draft)?;
        match has_candidate || draft.ending.is_some() {
            true => Ok(()),
            false => Err(Fault::passing("the response has no candidates")),
        }
    }

    fn read_event(&self, data: &str, mode: Mode, draft: &mut Draft) -> Result<(), Fault> {
        read(decode(data.as_bytes())?, mode, draft)
    }
}

fn content(message: &Message) -> Option<Value> {
    let role = if message.role == Role::User { "user" } else { "model" };
    let parts: Vec<_> = filled_parts(message).map(part).collect();
    (!parts.is_empty()).then(|| json!({"role": role, "parts": parts}))
}

fn part(part: &Part) -> Value {
    let (media_type, data) = match part {
        Part::Text(text) => return json!({"text": text}),
        Part::Image { media_type, data } => (media_type.as_str(), data),
        Part::Pdf(data) => (PDF, data),
    };
    json!({"inlineData": {"mimeType": media_type, "data": base64(data)}})
}

/// A whole response, or one event of a stream, which holds only the new parts.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response<'a> {
    #[serde(borrow)]
    candidates: Option<Vec<Candidate<'a>>>,
    prompt_feedback: Value,
    usage_metadata: Value,
    response_id: Option<String>,
    error: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Candidate<'a> {
    index: Option<usize>,
    #[serde(borrow)]
    content: Option<Content<'a>>,
    finish_reason: Option<String>,
    finish_message: Option<String>,
}

#[derive(Deserialize)]
struct Content<'a> {
    #[serde(borrow)]
    parts: Option<Vec<ReplyPart<'a>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReplyPart<'a> {
    text: Option<String>,
    thought: Option<bool>,
    #[serde(borrow)]
    function_call: Option<FunctionCall<'a>>,
}

#[derive(Deserialize)]
struct FunctionCall<'a> {
    /// Kept as text: a `Value` would round its numbers and hide a repeated key.
    #[serde(borrow)]
    args: Option<&'a RawValue>,
}

fn read(response: Response<'_>, mode: Mode, draft: &mut Draft) -> Result<(), Fault> {
    check(&response.error, mode)?;
    draft.request_id = response.response_id.or(draft.request_id.take());
    if response.usage_metadata.is_object() {
        draft.usage = usage(&response.usage_metadata);
    }
    if let Some(reason) = response.prompt_feedback["blockReason"].as_str() {
        draft.refusal = format!("the prompt was blocked: {reason}");
        draft.ending = Some(Ending::Finished(Finish::Refused));
    }

    let mut candidates = response.candidates.into_iter().flatten();
    let Some(candidate) = candidates.find(|c| c.index.unwrap_or(0) == 0) else { return Ok(()) };
    let parts = candidate.content.and_then(|content| content.parts).into_iter().flatten();
    for part in parts.filter(|part| part.thought != Some(true)) {
        draft.text.extend(part.text);
        if let Some(call) = part.function_call {
            draft.push_call(call.args.map_or("{}", RawValue::get));
        }
    }
    if let Some(reason) = candidate.finish_reason.filter(|reason| !reason.is_empty()) {
        let mut ending = ending(&reason);
        match (&mut ending, candidate.finish_message) {
            (Ending::Finished(Finish::Refused), detail) => draft.refusal = detail.unwrap_or(reason),
            (Ending::Failed(_, message), Some(detail)) => *message += &format!(": {detail}"),
            _ => {}
        }
        draft.ending = Some(ending);
    }
    Ok(())
}

fn ending(reason: &str) -> Ending {
    const FILTERED: &[&str] = &[
        "SAFETY",
        "RECITATION",
        "LANGUAGE",
        "BLOCKLIST",
        "PROHIBITED_CONTENT",
        "SPII",
        "ESCALATION",
        "MODEL_ARMOR",
        "PUP_LIMITED_DISABLED",
        "IMAGE_SAFETY",
        "IMAGE_PROHIBITED_CONTENT",
        "IMAGE_RECITATION",
    ];
    match reason {
        "STOP" => Ending::Finished(Finish::Stop),
        "MAX_TOKENS" | "CONTINUATION" => Ending::Finished(Finish::Length),
        "MALFORMED_FUNCTION_CALL" | "MALFORMED_RESPONSE" | "UNEXPECTED_TOOL_CALL" => {
            Ending::Malformed
        }
        _ if FILTERED.contains(&reason) => Ending::Finished(Finish::Refused),
        _ => Ending::unknown(reason),
    }
}

fn usage(usage: &Value) -> Usage {
    let thoughts = count(&usage["thoughtsTokenCount"]);
    Usage {
        input_tokens: count(&usage["promptTokenCount"]),
        output_tokens: count(&usage["candidatesTokenCount"]).saturating_add(thoughts),
        cache_read_tokens: count(&usage["cachedContentTokenCount"]),
        cache_write_tokens: 0,
        reasoning_tokens: thoughts,
    }
}
