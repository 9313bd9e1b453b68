//! Spans, events and counters. None carries a document, a reply or an error's message, which may
//! quote either, unless the user opts in to content.

use std::sync::Arc;

use metrics::{Label, SharedString, counter};
use serde_json::{Value, json};
use tracing::field::Empty;
use tracing::{Span, info_span};

use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::ledger::{Attempt, Outcome, Split, StepDown};
use crate::protocol::{Finish, Mode, ModelInfo, Part, Reply, Request, Role};
use crate::report::FailureKind;
use crate::schema::Described;

/// Reports on one extraction.
pub(crate) struct Telemetry {
    type_name: SharedString,
    caller: SharedString,
    record_content: bool,
    span: Span,
}

impl Telemetry {
    pub fn start(described: &Described, caller: &Arc<str>, record_content: bool) -> Self {
        let type_name = described.name();
        let span = info_span!(
            "extract",
            "llm_extract.type" = type_name,
            llm_extract.caller = &**caller,
            llm_extract.calls = Empty,
            llm_extract.repairs = Empty,
            llm_extract.doubts = Empty,
            "error.type" = Empty,
            otel.status_code = Empty,
        );
        let caller = caller.clone().into();
        let type_name = Arc::<str>::from(type_name).into();
        Self { type_name, caller, record_content, span }
    }

    /// Starts the span for one request, following OpenTelemetry's GenAI client conventions.
    pub fn request(&self, info: &ModelInfo, request: &Request, streamed: bool) -> Span {
        let (provider, operation) = match info.provider.as_str() {
            "gemini" => ("gcp.gemini", "generate_content"),
            "vertex" => ("gcp.vertex_ai", "generate_content"),
            "vertex-anthropic" => ("gcp.vertex_ai", "chat"),
            "azure" | "azure-responses" => ("azure.ai.openai", "chat"),
            "openai-responses" => ("openai", "chat"),
            "bedrock" => ("aws.bedrock", "chat"),
            other => (other, "chat"),
        };
        let span = info_span!(
            parent: &self.span,
            "gen_ai",
            otel.name = format!("{operation} {}", info.name),
            otel.kind = "client",
            otel.status_code = Empty,
            gen_ai.operation.name = operation,
            gen_ai.provider.name = provider,
            gen_ai.request.model = info.name,
            gen_ai.request.max_tokens = i64::from(request.max_output_tokens),
            gen_ai.request.temperature = request.temperature,
            gen_ai.request.seed = request.seed.map(i64::from),
            gen_ai.request.stream = streamed.then_some(true),
            "gen_ai.output.type" = (request.mode != Mode::Prompt).then_some("json"),
            server.address = info.server.as_ref().map(|(host, _)| host.as_str()),
            server.port = info.server.as_ref().map(|(_, port)| i64::from(*port)),
            gen_ai.response.id = Empty,
            gen_ai.response.model = Empty,
            gen_ai.response.finish_reasons = Empty,
            gen_ai.usage.input_tokens = Empty,
            gen_ai.usage.output_tokens = Empty,
            gen_ai.usage.cache_read.input_tokens = Empty,
            gen_ai.usage.cache_write.input_tokens = Empty,
            gen_ai.usage.reasoning.output_tokens = Empty,
            gen_ai.system_instructions = Empty,
            gen_ai.input.messages = Empty,
            gen_ai.output.messages = Empty,
            "error.type" = Empty,
            llm_extract.mode = request.mode.code(),
            llm_extract.outcome = Empty,
            llm_extract.requests = Empty,
            llm_extract.request_id = Empty,
        );
        if self.record_content {
            let system = json!([text_part(&request.system)]);
            span.record("gen_ai.system_instructions", system.to_string());
            span.record("gen_ai.input.messages", input_messages(request).to_string());
        }
        span
    }

    pub fn reply(&self, span: &Span, reply: &Reply) {
        let reason = match reply.finish {
            Finish::Stop => "stop",
            Finish::Length => "length",
            Finish::Refused => "content_filter",
            Finish::Unknown => "unknown",
        };
        span.record("gen_ai.response.id", reply.response_id.as_deref());
        span.record("gen_ai.response.model", reply.model.as_deref());
        // A `tracing` field cannot be an array.
        span.record("gen_ai.response.finish_reasons", format_args!("[{reason:?}]"));
        if self.record_content {
            let parts = [text_part(&reply.text)];
            let messages = json!([{"role": "assistant", "parts": parts, "finish_reason": reason}]);
            span.record("gen_ai.output.messages", messages.to_string());
        }
    }

    pub fn attempt(&self, span: &Span, attempt: &Attempt, is_reask: bool) {
        let (usage, outcome) = (attempt.usage, attempt.outcome.code());
        span.record("llm_extract.outcome", outcome);
        span.record("llm_extract.requests", i64::from(attempt.requests));
        span.record("llm_extract.request_id", attempt.request_id.as_deref());
        if attempt.outcome != Outcome::Value {
            record_error(span, outcome);
        }
        let model = ("model", attempt.model.as_str());
        self.count("llm_extract_requests_total", &[model], attempt.requests.into());
        if attempt.lost > 0 {
            self.count(
                "llm_extract_calls_total",
                &[model, ("outcome", "lost")],
                attempt.lost.into(),
            );
        }
        if !attempt.generated {
            return;
        }
        self.count("llm_extract_calls_total", &[model, ("outcome", outcome)], 1);
        self.count("llm_extract_reasks_total", &[model], is_reask.into());
        for (kind, field, tokens) in [
            ("input", "gen_ai.usage.input_tokens", usage.input_tokens),
            ("output", "gen_ai.usage.output_tokens", usage.output_tokens),
        ] {
            span.record(field, signed(tokens));
            self.count("llm_extract_tokens_total", &[model, ("kind", kind)], tokens);
        }
        span.record("gen_ai.usage.cache_read.input_tokens", signed(usage.cache_read_tokens));
        span.record("gen_ai.usage.cache_write.input_tokens", signed(usage.cache_write_tokens));
        span.record("gen_ai.usage.reasoning.output_tokens", signed(usage.reasoning_tokens));
    }

    pub fn step_down(&self, step: &StepDown) {
        let (model, from, to) = (step.model.as_str(), step.from.code(), step.to.code());
        tracing::info!(parent: &self.span, model, from, to, "stepped down to a weaker mode");
        self.count("llm_extract_step_downs_total", &[("model", model)], 1);
    }

    pub fn fallback(&self, after: FailureKind) {
        tracing::warn!(parent: &self.span, code = after.code(), "trying the fallback model");
        self.count("llm_extract_fallbacks_total", &[("code", after.code())], 1);
    }

    pub fn split(&self, Split { chunk, at, cause }: &Split) {
        let (start, end, code) = (chunk.start, chunk.end, cause.code());
        tracing::info!(parent: &self.span, start, end, at, code, "split a chunk in two");
        self.count("llm_extract_splits_total", &[("code", code)], 1);
    }

    pub fn finish<T>(&self, result: &Result<Extracted<T>, Failure>) {
        self.count("llm_extract_extractions_total", &[], 1);
        let ledger = match result {
            Ok(Extracted { repairs, doubts, ledger, .. }) => {
                self.span.record("llm_extract.repairs", signed(repairs.len()));
                self.count("llm_extract_repaired_total", &[], (!repairs.is_empty()).into());
                for repair in repairs {
                    self.count("llm_extract_repairs_total", &[("kind", repair.kind.code())], 1);
                }
                self.span.record("llm_extract.doubts", signed(doubts.len()));
                self.count("llm_extract_doubted_total", &[], (!doubts.is_empty()).into());
                for doubt in doubts {
                    self.count("llm_extract_doubts_total", &[("code", doubt.code())], 1);
                }
                ledger
            }
            Err(failure) => {
                record_error(&self.span, failure.code());
                self.count("llm_extract_failures_total", &[("code", failure.code())], 1);
                failure.ledger()
            }
        };
        self.span.record("llm_extract.calls", signed(ledger.calls()));
    }

    fn count(&self, name: &'static str, more: &[(&'static str, &str)], amount: u64) {
        let mut labels = vec![
            Label::new("type", self.type_name.clone()),
            Label::new("caller", self.caller.clone()),
        ];
        labels.extend(more.iter().map(|&(key, value)| Label::new(key, value.to_owned())));
        counter!(name, labels).increment(amount);
    }
}

/// OpenTelemetry's integers are signed, and bridges export unsigned ones as text.
fn signed(count: impl TryInto<i64>) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}

fn record_error(span: &Span, code: &str) {
    span.record("error.type", code);
    span.record("otel.status_code", "error");
}

fn text_part(text: &str) -> Value {
    json!({"type": "text", "content": text})
}

/// The text of each turn. Images and PDFs are left out.
fn input_messages(request: &Request) -> Value {
    let messages = request.messages.iter().map(|message| {
        let role = if message.role == Role::User { "user" } else { "assistant" };
        let parts = message.parts.iter().filter_map(|part| match part {
            Part::Text(text) => Some(text_part(text)),
            _ => None,
        });
        json!({"role": role, "parts": parts.collect::<Value>()})
    });
    messages.collect()
}
