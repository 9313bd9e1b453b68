//! Ollama's context, on a loopback server and on a real one.

use std::sync::atomic::{AtomicBool, Ordering};

use llm_extract::providers::{HttpModel, HttpModelBuilder, Provider};
use llm_extract::{FailureKind, LlmOutput};
use serde::Serialize;
use serde_json::json;

use crate::support::wire::Wire;
use crate::{Order, answering, extractor};

#[tokio::test]
async fn the_context_fits_the_prompt_and_the_cap_with_or_without_v1() {
    for (path, digits, context) in [("", 1, 4096), ("/v1", 5000, 8192), ("/v1/", 40_000, 65_536)] {
        let server = answering(Wire::Ollama);
        let builder = Wire::Ollama.builder(&server).base_url(format!("{}{path}", server.url));
        let call = extractor(builder).extract::<Order>(&"7".repeat(digits));
        call.max_output_tokens(1000).await.unwrap();
        let request = &server.received()[0];
        assert_eq!(
            (&*request.path, &request.json()["options"]["num_ctx"]),
            ("/api/chat", &json!(context))
        );
    }
}

#[derive(Debug, PartialEq, Serialize, LlmOutput)]
struct Place {
    /// The city that the document names.
    city: String,
}

fn real(provider: Provider, path: &str) -> HttpModelBuilder {
    let [host, model] =
        ["OLLAMA_HOST", "OLLAMA_MODEL"].map(|name| std::env::var(name).expect(name));
    HttpModel::builder(provider, model).base_url(format!("{host}{path}")).api_key("")
}

fn filler(lines: usize) -> String {
    "It was a day like any other.\n".repeat(lines)
}

#[tokio::test]
#[ignore = "needs an Ollama server with a default context of 1,024 tokens"]
async fn a_real_server_never_loses_the_start_of_a_document() {
    let document = format!("The city is Oslo.\n{}", filler(300));
    let ask = |builder| extractor(builder).max_output_tokens(32).extract::<Place>(&document);

    // The first answer is sent back, so the second shows what a repair turn can still see.
    let is_first = AtomicBool::new(true);
    let again = async |_: &Place| match is_first.swap(false, Ordering::Relaxed) {
        true => Err("copy the city's name from the document"),
        false => Ok(()),
    };
    let found = ask(real(Provider::Ollama, "")).verify(again).await.unwrap();
    println!("{:#}", found.ledger);
    assert_eq!((found.value.city.as_str(), found.ledger.calls()), ("Oslo", 2));
    assert!(found.ledger.attempts().iter().all(|attempt| attempt.usage.input_tokens > 2100));

    let small = real(Provider::Ollama, "/v1").body_field("options", json!({"num_ctx": 1024}));
    for (builder, calls) in [(small, 0), (real(Provider::OpenAi, "/v1"), 1)] {
        let failure = ask(builder).await.unwrap_err();
        println!("{failure}");
        assert_eq!((failure.code(), failure.ledger().calls()), ("invalid_request", calls));
    }
}

#[tokio::test]
#[ignore = "needs an Ollama server"]
async fn a_real_server_makes_a_list_split_where_its_context_is_full() {
    let cities = ["Oslo", "Lima", "Cairo"];
    // A small model may miss a line, or invent a name. So each city fills a whole chunk, and only
    // the true names are compared.
    let text = cities.map(|city| format!("The city is {city}.\n{}", filler(9)).repeat(8)).concat();
    let builder = real(Provider::Ollama, "").body_field("options", json!({"num_ctx": 1024}));
    let list = extractor(builder).extract_list::<Place>(&text).unique_by(|it| it.city.clone());
    let list = list.already_used(0).example("The city is Rome.", &[Place { city: "Rome".into() }]);
    let list = list.max_output_tokens(128).await.unwrap();
    println!("{:#}", list.ledger);
    let names = list.value.iter().map(|place| &place.city);
    assert_eq!(names.filter(|city| text.contains(*city)).collect::<Vec<_>>(), cities);
    let causes: Vec<_> = list.ledger.splits().iter().map(|split| split.cause).collect();
    assert!(causes.contains(&FailureKind::InvalidRequest), "{causes:?}");
}
