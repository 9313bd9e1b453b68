//! Reasoning effort and the seed: where each provider takes them, and what happens if it does not.

use std::cell::RefCell;
use std::io;
use std::sync::Once;

use llm_extract::Effort;
use llm_extract::providers::Provider::*;
use serde_json::json;
use tracing_subscriber::fmt::format::FmtSpan;

use crate::support::server::{Response, Server};
use crate::support::wire::{Said, Wire, builder};
use crate::{ANSWER, answering, extract, extractor, summary};

thread_local!(static LOG: RefCell<Option<Vec<u8>>> = const { RefCell::new(None) });

struct Log;

impl Log {
    /// Starts to keep this thread's log. The subscriber is global, since scoped ones race.
    fn start() {
        static SUBSCRIBE: Once = Once::new();
        SUBSCRIBE.call_once(|| {
            tracing_subscriber::fmt().with_span_events(FmtSpan::CLOSE).with_writer(|| Log).init();
        });
        LOG.set(Some(Vec::new()));
    }

    fn count(words: &str) -> usize {
        LOG.with_borrow(|log| String::from_utf8_lossy(log.as_ref().unwrap()).matches(words).count())
    }
}

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        LOG.with_borrow_mut(|log| log.as_mut().map_or(Ok(bytes.len()), |log| log.write(bytes)))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn each_provider_has_its_place_for_the_effort_and_the_seed() {
    use Effort::{Low, None};
    for (provider, effort, place, value) in [
        (OpenAi, Low, "/reasoning_effort", json!("low")),
        (OpenAi, Low, "/seed", json!(7)),
        (OpenAiResponses, None, "/reasoning/effort", json!("none")),
        (Anthropic, Low, "/output_config/effort", json!("low")),
        (Anthropic, None, "/thinking/type", json!("disabled")),
        (Bedrock, Low, "/outputConfig/effort", json!("low")),
        (Bedrock, None, "/additionalModelRequestFields/thinking/type", json!("disabled")),
        (Gemini, Low, "/generationConfig/thinkingConfig/thinkingLevel", json!("LOW")),
        (Vertex, None, "/generationConfig/thinkingConfig/thinkingBudget", json!(0)),
        (Gemini, Low, "/generationConfig/seed", json!(7)),
        (OpenRouter, Low, "/reasoning/effort", json!("low")),
        (DeepSeek, None, "/thinking/type", json!("disabled")),
        (Ollama, None, "/think", json!(false)),
        (Ollama, Low, "/options/seed", json!(7)),
        (LlamaCpp, None, "/chat_template_kwargs/enable_thinking", json!(false)),
        (Vllm, Low, "/reasoning_effort", json!("low")),
    ] {
        let server = answering(Wire::of(provider));
        let extractor = extractor(builder(provider, "x", &server)).reasoning_effort(effort).seed(7);
        extract(&extractor, false).await.unwrap();
        assert_eq!(server.received()[0].json().pointer(place), Some(&value), "{provider}");
    }
}

#[tokio::test]
async fn a_provider_with_no_seed_says_so_once() {
    for wire in [Wire::Anthropic, Wire::Responses, Wire::Converse] {
        Log::start();
        let server = answering(wire);
        let extractor = extractor(wire.builder(&server)).seed(7);
        for _ in 0..2 {
            assert_eq!(summary(&extract(&extractor, false).await), ("ok", 1, 1));
        }
        assert_eq!(Log::count("does not take a seed"), 1);
        assert!(!server.received()[0].body.contains("seed"));
    }
}

/// Refuses each request that has `field`, with `message`.
fn refusing(wire: Wire, field: &'static str, message: &'static str) -> Server {
    Server::start(move |request, _| match request.body.contains(field) {
        true => Response::json(400, wire.error(400, "invalid_request_error", message)),
        false => wire.reply(&Said::text(ANSWER), false),
    })
}

#[tokio::test]
async fn what_a_model_refuses_is_left_out_from_then_on_with_one_warning() {
    for (wire, field, message) in [
        (Wire::OpenAi, "reasoning_effort", "Unsupported parameter: 'reasoning_effort'"),
        (Wire::OpenAi, "max_tokens", "Unsupported parameter: 'max_tokens'"),
        (Wire::Ollama, "think", r#""x" does not support thinking"#),
        (Wire::Converse, "cachePoint", "your request did not allow prompt caching"),
    ] {
        Log::start();
        let server = refusing(wire, field, message);
        let extractor =
            extractor(wire.builder(&server)).reasoning_effort(Effort::Low).cache_prompt(true);
        for requests in [2, 1] {
            assert_eq!(summary(&extract(&extractor, false).await), ("ok", 1, requests), "{field}");
        }
        assert_eq!(Log::count("does not take"), 1);
    }
}

#[tokio::test]
async fn an_error_that_only_has_the_same_word_does_not_cost_the_setting() {
    let server = refusing(Wire::OpenAi, "json_schema", "Invalid schema at properties.reasoning");
    let extractor = extractor(Wire::OpenAi.builder(&server)).reasoning_effort(Effort::Low);
    assert_eq!(summary(&extract(&extractor, false).await), ("ok", 1, 3));
    assert_eq!(server.received()[2].json()["reasoning_effort"], "low");
}

#[tokio::test]
async fn a_span_names_the_server_the_response_and_its_model() {
    Log::start();
    let server = answering(Wire::Responses);
    extract(&extractor(Wire::Responses.builder(&server)), false).await.unwrap();
    for field in [
        r#"gen_ai.provider.name="openai""#,
        r#"gen_ai.response.id="id-1""#,
        r#"gen_ai.response.model="x-2026""#,
        r#"server.address="127.0.0.1""#,
        &format!("server.port={}", server.url.rsplit(':').next().unwrap()),
    ] {
        assert!(Log::count(field) > 0, "{field}");
    }
}
