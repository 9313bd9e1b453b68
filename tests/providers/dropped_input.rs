//! A server that cuts a long prompt without a word gives itself away by its count of tokens.

use llm_extract::providers::Provider;
use serde_json::{Value, json};

use crate::support::server::{Response, Server};
use crate::support::wire::builder;
use crate::{ANSWER, Order, extractor, summary};

fn reply(text: &str, usage: Value) -> Response {
    let choice = json!({"message": {"content": text}, "finish_reason": "stop"});
    Response::json(200, json!({"choices": [choice], "usage": usage}))
}

#[tokio::test]
async fn far_fewer_tokens_than_words_is_a_failure_and_nothing_else_is() {
    let words = "Nothing else happened on that day. ".repeat(500);
    let (chinese, spaces) =
        ("那天没有发生别的事情。".repeat(500), format!("a{}b", " -".repeat(20_000)));
    let read = |tokens| json!({"prompt_tokens": tokens, "completion_tokens": 9});
    let cached = json!({"prompt_tokens": 40, "prompt_tokens_details": {"cached_tokens": 3500}});
    for (document, usage, code) in [
        (&words, read(1024), "invalid_request"),
        (&chinese, read(1024), "invalid_request"),
        (&words, read(3500), "ok"),
        (&chinese, read(2500), "ok"),
        (&spaces, read(400), "ok"),
        (&words, cached, "ok"),
        (&words, json!({"prompt_tokens": 40, "cache_read_input_tokens": 3500}), "ok"),
        (&words, read(0), "ok"),
        (&words, Value::Null, "ok"),
    ] {
        let server = Server::script([reply(ANSWER, usage.clone())]);
        let builder = builder(Provider::OpenAi, "x", &server);
        let result = extractor(builder.clone()).extract::<Order>(document).await;
        assert_eq!(summary(&result), (code, 1, 1), "{usage}");
        if let Err(failure) = result {
            assert!(failure.to_string().contains("dropped part of the input"), "{failure}");
            let trusting = extractor(builder.checks_input_tokens(false));
            assert_eq!(summary(&trusting.extract::<Order>(document).await).0, "ok");
        }
    }
}

#[tokio::test]
async fn a_list_is_split_where_its_input_was_dropped() {
    let answers = [("[2]", 400), ("[1]", 2000), ("[2]", 2000)];
    let server =
        Server::script(answers.map(|(list, read)| reply(list, json!({"prompt_tokens": read}))));
    let units = [1, 2].map(|number| format!("{number} {}", "and so on ".repeat(300)));
    let extractor = extractor(builder(Provider::Vllm, "x", &server));
    let list = extractor.extract_list_from_units::<u32>(units).await.unwrap();
    assert_eq!((list.value, list.ledger.splits().len()), (vec![1, 2], 1));
}
