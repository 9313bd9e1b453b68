//! A real `llama-server` at `LLAMACPP_BASE_URL`. Its model should be 1.7B or larger.

use llm_extract::{Event, Extractor, LlmOutput, Mode, providers};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize, LlmOutput)]
struct Person {
    name: String,
    age: u8,
}

#[tokio::test]
#[ignore = "needs a llama-server at LLAMACPP_BASE_URL"]
async fn a_real_server_answers_in_each_mode_and_its_errors_are_understood() {
    let extractor = Extractor::new(providers::from_env("llamacpp/any").unwrap())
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

    assert_eq!(call().max_output_tokens(3).await.unwrap_err().code(), "truncated");
    let too_long = extractor.extract::<Person>(&"Mia is 31. ".repeat(50_000)).await.unwrap_err();
    assert_eq!((too_long.code(), too_long.ledger().requests()), ("invalid_request", 1));
}
