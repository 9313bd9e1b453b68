//! Google's `generateContent`, at the Gemini API and at Vertex AI.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Body, Draft, Ending, Fault, Format, PDF, Question, TOOL_DESCRIPTION};
use super::{base64, check, count, decode, filled_parts, logprobs};
use crate::protocol::{Effort, Finish, Message, Mode, Part, Role, Usage};

const CONFIG: &str = "generationConfig";

pub(crate) struct Gemini;

impl Format for Gemini {
    fn body(&self, question: &Question<'_>) -> Body {
        let request = question.request;
        let mut body = Body::new(json!({CONFIG: {"maxOutputTokens": request.max_output_tokens}}));
        body.fields["contents"] = request.messages.iter().filter_map(content).collect();
        body.set(
            &["systemInstruction", "parts"],
            question.system().map(|text| json!([{"text": text}])),
        );
        body.set(&[CONFIG, "temperature"], question.temperature);
        body.set(&[CONFIG, "seed"], question.seed());
        let thinking = question.effort().map(|effort| match effort {
            Effort::None => json!({"thinkingBudget": 0}),
            _ => json!({"thinkingLevel": effort.code().to_uppercase()}),
        });
        body.set(&[CONFIG, "thinkingConfig"], thinking);
        // Gemini refuses log-probabilities in a stream.
        if !question.stream && request.mode != Mode::Tool && question.asks_for_logprobs() {
            body.fields[CONFIG]["responseLogprobs"] = true.into();
        }

        let is_json = matches!(request.mode, Mode::Native | Mode::Json);
        body.set(&[CONFIG, "responseMimeType"], is_json.then_some("application/json"));
        match request.mode {
            Mode::Native => body.set_schema(&[CONFIG, "responseJsonSchema"]),
            Mode::Tool => {
                let name = question.schema_name();
                let function = json!({"name": name, "description": TOOL_DESCRIPTION});
                body.fields["tools"] = json!([{"functionDeclarations": [function]}]);
                body.set_schema(&[
                    "tools",
                    "0",
                    "functionDeclarations",
                    "0",
                    "parametersJsonSchema",
                ]);
                body.fields["toolConfig"]["functionCallingConfig"] =
                    json!({"mode": "ANY", "allowedFunctionNames": [name]});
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
        let has_candidate = response.candidates.as_ref().is_some_and(|list| !list.is_empty());
        read(response, question.mode(), draft)?;
        match has_candidate || draft.ending.is_some() {
            true => Ok(()),
            false => Err(Fault::transient("the response has no candidates")),
        }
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
    response_id: Value,
    model_version: Value,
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
    #[serde(default)]
    logprobs_result: Value,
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
    #[serde(default)]
    name: Value,
    /// Kept as text: a `Value` would round its numbers and hide a repeated key.
    #[serde(borrow)]
    args: Option<&'a RawValue>,
}

fn read(response: Response<'_>, mode: Mode, draft: &mut Draft) -> Result<(), Fault> {
    check(&response.error, mode)?;
    draft.name(&response.response_id, &response.model_version);
    if response.usage_metadata.is_object() {
        draft.usage = usage(&response.usage_metadata);
    }
    if let Some(reason) = response.prompt_feedback["blockReason"].as_str() {
        draft.refusal = format!("the prompt was blocked: {reason}");
        draft.ending = Some(Ending::Finished(Finish::Refused));
    }

    let mut candidates = response.candidates.into_iter().flatten();
    let Some(candidate) = candidates.find(|c| c.index.unwrap_or(0) == 0) else { return Ok(()) };
    draft.logprobs.extend(logprobs::read(&candidate.logprobs_result["chosenCandidates"]));
    let parts = candidate.content.and_then(|content| content.parts).into_iter().flatten();
    for part in parts.filter(|part| part.thought != Some(true)) {
        draft.text.extend(part.text);
        if let Some(call) = part.function_call {
            draft.push_call(&call.name, call.args.map_or("{}", RawValue::get));
        }
    }
    if let Some(mut ending) = Ending::of(candidate.finish_reason.as_deref()) {
        match (&mut ending, candidate.finish_message) {
            (Ending::Finished(Finish::Refused), detail) => {
                draft.refusal = detail.or(candidate.finish_reason).unwrap_or_default()
            }
            (Ending::Failed(_, message), Some(detail)) => *message += &format!(": {detail}"),
            _ => {}
        }
        draft.ending = Some(ending);
    }
    Ok(())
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
