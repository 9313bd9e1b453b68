//! A real `llama-server` at `LLAMACPP_BASE_URL`. SmolLM2-360M is model enough.

use llm_extract::providers::{HttpModel, Provider};
use llm_extract::{Event, LlmOutput, Mode};
use serde::Serialize;

use crate::extractor;

#[derive(Clone, Debug, PartialEq, Serialize, LlmOutput)]
struct Person {
    name: String,
    age: u8,
}

#[tokio::test]
#[ignore = "needs a llama-server at LLAMACPP_BASE_URL"]
async fn a_real_server_answers_chat_completions() {
    answers_in_each_mode_and_its_errors_are_understood(Provider::LlamaCpp).await;
}

// There, llama.cpp ignores the schema, and calls a reply that it cut off `completed`.
#[tokio::test]
#[ignore = "needs a llama-server at LLAMACPP_BASE_URL"]
async fn a_real_server_answers_responses() {
    answers_in_each_mode_and_its_errors_are_understood(Provider::OpenAiResponses).await;
}

async fn answers_in_each_mode_and_its_errors_are_understood(provider: Provider) {
    let url = std::env::var("LLAMACPP_BASE_URL").expect("LLAMACPP_BASE_URL");
    let extractor = extractor(HttpModel::builder(provider, "any").base_url(url).api_key(""))
        .temperature(0.0)
        .example("Omar turned 52.", &Person { name: "Omar".into(), age: 52 })
        .max_output_tokens(64)
        .step_down(false);
    let call = || extractor.extract::<Person>("Mia is 31 years old.");
    let mia = Person { name: "Mia".into(), age: 31 };

    for mode in [Mode::Native, Mode::Json, Mode::Prompt] {
        let found = call().mode(mode).await.unwrap();
        assert_eq!(found.value, mia, "{mode:?}");
        assert!(found.ledger.usage().output_tokens > 0);

        let mut events = call().mode(mode).stream();
        let streamed = loop {
            if let Event::Done(result) = events.next().await.unwrap() {
                break result.unwrap();
            }
        };
        assert_eq!(streamed.value, mia, "{mode:?}");
        assert!(streamed.ledger.usage().output_tokens > 0);
    }

    let long_name = "Wilhelmina Josephine von Hohenzollern-Sigmaringen is 31 years old.";
    let capped = extractor.extract::<Person>(long_name).max_output_tokens(16);
    assert_eq!(capped.await.unwrap_err().code(), "truncated");
    let too_long = extractor.extract::<Person>(&"Mia is 31. ".repeat(50_000)).await.unwrap_err();
    assert_eq!((too_long.code(), too_long.ledger().requests()), ("invalid_request", 1));
}
