//! What each preset says of its model, and what it sends so that no input is lost.

use std::time::Duration;

use llm_extract::providers::Provider::*;
use llm_extract::{Mode, Model};
use serde_json::json;

use crate::support::server::{Response, Server};
use crate::support::wire::{Said, Wire, builder, wants_stream};
use crate::{ANSWER, DOCUMENT, Order, answering, every_way, extract, extractor, summary};

#[tokio::test]
async fn a_model_says_how_much_it_can_read_and_whether_it_can_see() {
    let (server, yes, no) = (answering(Wire::OpenAi), Some(true), Some(false));
    for (provider, model, chars, images, pdfs) in [
        (OpenAi, "gpt-6-luna", 200_000, yes, yes),
        (OpenAi, "llama3.2", 6_000, None, None),
        (Anthropic, "claude", 350_000, yes, yes),
        (Vertex, "gemini", 2_000_000, yes, yes),
        (Bedrock, "eu.anthropic.claude", 350_000, yes, no),
        (Bedrock, "meta.llama", 48_000, None, no),
        (OpenRouter, "anthropic/claude", 350_000, yes, yes),
        (OpenRouter, "someone/small", 12_000, None, yes),
        (DeepSeek, "deepseek-pro", 200_000, no, no),
        (Ollama, "x", 12_000, None, no),
    ] {
        let info = builder(provider, model, &server).build().unwrap().info();
        let found = (info.max_input_chars, info.sees_images, info.sees_pdfs);
        assert_eq!(found, (chars, images, pdfs), "{provider}/{model}");
    }
    let model = builder(Vllm, "x", &server).max_input_chars(99).takes_images(true);
    let info = model.build().unwrap().info();
    assert_eq!((info.max_input_chars, info.sees_images), (99, yes));
}

#[tokio::test]
async fn openrouter_is_told_not_to_shorten_the_prompt() {
    let server = answering(Wire::OpenAi);
    extract(&extractor(builder(OpenRouter, "x", &server)), false).await.unwrap();
    let plugins = json!([{"id": "context-compression", "enabled": false}]);
    assert_eq!(server.received()[0].json()["plugins"], plugins);
}

#[tokio::test]
async fn a_provider_that_would_keep_the_document_is_told_not_to() {
    for (provider, model, place, value) in [
        (OpenAi, "gpt-6-luna", "/store", Some(json!(false))),
        (OpenAi, "llama3.2", "/store", None),
        (OpenRouter, "a/b", "/provider/data_collection", Some(json!("deny"))),
        (OpenRouter, "a/b:free", "/provider/data_collection", None),
    ] {
        let server = answering(Wire::OpenAi);
        extract(&extractor(builder(provider, model, &server)), false).await.unwrap();
        assert_eq!(server.received()[0].json().pointer(place), value.as_ref(), "{model}");
    }
}

#[tokio::test]
async fn ollamas_context_stays_at_the_largest_size_that_has_worked() {
    let server = Server::start(|request, _| match request.json()["options"]["num_ctx"].as_u64() {
        Some(..100_000) => Wire::Ollama.reply(&Said::text(ANSWER), false),
        _ => Response::json(400, json!({"error": "model requires more system memory"})),
    });
    let extractor = extractor(Wire::Ollama.builder(&server));
    for cap in [100, 10_000, 100, 100_000, 100] {
        _ = extractor.extract::<Order>(DOCUMENT).max_output_tokens(cap).await;
    }
    let sizes = server.received().into_iter().map(|it| it.json()["options"]["num_ctx"].clone());
    assert_eq!(sizes.collect::<Vec<_>>(), [4096, 16_384, 16_384, 131_072, 16_384]);
}

#[tokio::test]
async fn the_output_cap_is_booked_where_the_provider_counts_it() {
    // The server never answers, so each request keeps what it booked.
    for (provider, sent) in [(Bedrock, 1), (Anthropic, 2)] {
        let server = Server::script([Response::nothing(crate::support::server::End::Hang)]);
        let extractor = extractor(builder(provider, "x", &server))
            .max_output_tokens(1_000_000)
            .tokens_per_minute(1_000_000);
        let both = async { tokio::join!(extract(&extractor, false), extract(&extractor, false)) };
        let enough = async {
            while server.count() < sent {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        };
        tokio::select! {
            _ = both => panic!("the server answered"),
            waited = tokio::time::timeout(Duration::from_secs(30), enough) => waited.unwrap(),
        }
        assert_eq!(server.count(), sent, "{provider}");
    }
}

#[tokio::test]
async fn a_call_of_a_tool_that_was_not_offered_is_not_the_answer() {
    for (wire, stream) in every_way() {
        let server = Server::start(move |request, _| {
            wire.reply(&Said::text("").calling(ANSWER), wants_stream(request))
        });
        let model = wire.builder(&server).build().unwrap();
        let extractor = llm_extract::Extractor::new(model.clone()).mode(Mode::Tool);
        assert_eq!(summary(&extract(&extractor, stream).await), ("ok", 1, 1));

        let schema = json!({"name": "Refund", "schema": {"type": "object"}});
        let mut request = crate::probabilities::request(Mode::Tool);
        request["schema"] = schema;
        let request = serde_json::from_str(&request.to_string()).unwrap();
        let reply = crate::probabilities::ask(&model, &request, stream).await;
        let call: serde_json::Value = serde_json::from_str(&reply.text).unwrap();
        assert_eq!((&call["name"], &call["arguments"]["quantity"]), (&json!("Order"), &json!(2)));
    }
}
