//! Where the prompt's unchanging part is marked for the provider's cache, and when.

use llm_extract::providers::Provider::{self, *};
use llm_extract::{Extractor, Prices};
use serde_json::{Value, json};

use crate::support::server::{Response, Server};
use crate::support::wire::{Said, Wire, builder};
use crate::{ANSWER, DOCUMENT, Order, answering, extractor};

const MARKS: [&str; 3] = ["cache_control", "cachePoint", "prompt_cache_breakpoint"];

/// The JSON pointer of each cache mark.
fn marks(value: &Value, path: &str) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Object(fields) => fields.iter().map(|(key, it)| (key.clone(), it)).collect(),
        Value::Array(items) => (0..).map(|index| format!("{index}")).zip(items).collect(),
        _ => Vec::new(),
    };
    let within = |(key, child): (String, _)| match MARKS.contains(&key.as_str()) {
        true => vec![format!("{path}/{key}")],
        false => marks(child, &format!("{path}/{key}")),
    };
    children.into_iter().flat_map(within).collect()
}

fn saying(provider: Provider, model: &str, text: &str) -> (Server, Extractor) {
    let server = Server::script([Wire::of(provider).reply(&Said::text(text), false)]);
    let extractor = extractor(builder(provider, model, &server));
    (server, extractor)
}

#[tokio::test]
async fn the_mark_follows_the_instructions_and_examples_and_precedes_the_document() {
    for (provider, model, plain, with_example) in [
        (Anthropic, "x", "/system/0/cache_control", "/messages/1/content/0/cache_control"),
        (VertexAnthropic, "x", "/system/0/cache_control", "/messages/1/content/0/cache_control"),
        (Bedrock, "x", "/system/1/cachePoint", "/messages/1/content/1/cachePoint"),
        (
            OpenRouter,
            "anthropic/x",
            "/messages/0/content/0/cache_control",
            "/messages/2/content/0/cache_control",
        ),
        (
            OpenAi,
            "gpt-6-luna",
            "/messages/0/content/0/prompt_cache_breakpoint",
            "/messages/2/content/0/prompt_cache_breakpoint",
        ),
        (
            OpenAiResponses,
            "gpt-5.6",
            "/input/0/content/0/prompt_cache_breakpoint",
            "/input/1/content/0/prompt_cache_breakpoint",
        ),
        (OpenAi, "gpt-5.4-mini", "", ""),
        (Gemini, "x", "", ""),
    ] {
        let (server, extractor) = saying(provider, model, r#"{"value": 2}"#);
        let call = || extractor.extract::<u8>("Two");
        call().await.unwrap();
        call().cache_prompt(true).await.unwrap();
        call().cache_prompt(true).example("One", &1).await.unwrap();
        let found: Vec<_> =
            server.received().iter().map(|it| marks(&it.json(), "").concat()).collect();
        assert_eq!(found, ["", plain, with_example], "{provider} {model}");
    }
}

#[tokio::test]
async fn a_single_call_turns_off_openais_own_write_of_the_whole_prompt() {
    for (provider, model, is_explicit) in [
        (OpenAi, "gpt-6-luna", true),
        (OpenAi, "gpt-5.4-mini", false),
        (OpenAi, "x", false),
        (OpenRouter, "openai/gpt-5.6-sol", true),
        (OpenRouter, "openai/gpt-oss-20b", false),
        (Azure, "invoices", true),
        (AzureResponses, "invoices", true),
        (Azure, "gpt-4o", false),
        (Azure, "gpt-35-turbo", false),
    ] {
        let mode = if is_explicit { json!("explicit") } else { Value::Null };
        let (server, extractor) = saying(provider, model, ANSWER);
        extractor.extract::<Order>(DOCUMENT).await.unwrap();
        assert_eq!(server.received()[0].json()["prompt_cache_options"]["mode"], mode, "{model}");
    }
}

#[tokio::test]
async fn lists_and_batches_mark_one_unchanging_prefix_unless_told_not_to() {
    for (is_wanted, is_list) in [(true, true), (true, false), (false, true), (false, false)] {
        let (server, extractor) = saying(Anthropic, "x", r#"{"value": [2]}"#);
        let extractor = extractor.instructions("Count.").example("One", &vec![1u8]);
        let extractor = if is_wanted { extractor } else { extractor.cache_prompt(false) };
        let texts = ["Two apples.", "Two pears."];
        if is_list {
            extractor.extract_list_from_units::<u8>(texts).chunk_chars(12).await.unwrap();
        } else {
            let mut results = extractor.batch::<Vec<u8>>(texts.into_iter().enumerate()).stream();
            while results.next().await.is_some() {}
        }
        let [first, second] = [0, 1].map(|index| {
            let mut body = server.received()[index].json();
            body["messages"].as_array_mut().unwrap().pop();
            body
        });
        assert_eq!((&first, marks(&first, "").len()), (&second, is_wanted.into()));
    }
}

#[tokio::test]
async fn reads_and_writes_have_their_prices() {
    let usage = json!({"inputTokens": 1, "cacheReadInputTokens": 10, "cacheWriteInputTokens": 100, "outputTokens": 0});
    let output = json!({"message": {"content": [{"text": ANSWER}]}});
    let body = json!({"output": output, "stopReason": "end_turn", "usage": usage});
    let prices = Prices::per_million(1e6, 0.0).cache_read(2e6).cache_write(3e6);
    for (wire, server, cost) in [
        (Wire::Converse, Server::script([Response::json(200, body)]), 321.0),
        (Wire::Responses, answering(Wire::Responses), 40.0),
    ] {
        let found =
            extractor(wire.builder(&server)).prices(prices).extract::<Order>(DOCUMENT).await;
        assert_eq!(found.unwrap().ledger.cost(), Some(cost));
    }
}
