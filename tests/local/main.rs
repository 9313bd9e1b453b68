//! The embedded model, with a real 135M model from the hub (270 MB). Run it in release mode.

mod architectures;
mod cache;
mod decoding;
mod files;
#[path = "../support/mod.rs"]
mod support;
mod tiny;

use std::sync::LazyLock;
use std::time::Duration;

use llm_extract::providers::LocalModel;
use llm_extract::{Exchange, Extractor, Finish, LlmOutput, Message, Model, Request, parse_strict};

const ID: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const DOCUMENT: &str = "Mia is 31 years old, and she has a cat.";

static MODEL: LazyLock<LocalModel> = LazyLock::new(|| LocalModel::new(ID).unwrap());

#[derive(Debug, LlmOutput)]
struct Person {
    #[validate(length(max = 20))]
    name: String,
    pet: Pet,
    adult: bool,
}

#[derive(Debug, LlmOutput)]
enum Pet {
    Cat,
    Dog,
}

fn request(document: &str) -> Request {
    Exchange::<Person>::new(MODEL.info(), document).next_request().unwrap().clone()
}

#[tokio::test]
async fn a_constrained_reply_fits_the_type_and_streams() {
    let mut pieces = Vec::new();
    let mut keep = |piece: &str| pieces.push(piece.to_owned());
    let reply = MODEL.stream(&request(DOCUMENT), &mut keep).await.unwrap();

    assert_eq!(reply.finish, Finish::Stop);
    let Person { name, pet, adult } = parse_strict(&reply.text).unwrap();
    let in_order = format!(r#"{{"name": "{name}", "pet": "{pet:?}", "adult": {adult}}}"#);
    assert_eq!(reply.text, in_order);
    assert!(pieces.len() > 3 && pieces.concat() == reply.text, "{pieces:?}");
}

#[tokio::test]
async fn a_shared_prefix_is_read_once_and_changes_no_reply() {
    // Its own model, since other tests' prompts would replace what is cached.
    let model = LocalModel::new(ID).unwrap();
    let mut request = request(DOCUMENT);
    let cold = model.generate(&request).await.unwrap();
    let warm = model.generate(&request).await.unwrap();
    assert_eq!((cold.usage.cache_read_tokens, &cold.text), (0, &warm.text));
    assert!(warm.usage.cache_read_tokens > warm.usage.input_tokens / 2);

    request.messages.extend([Message::assistant(cold.text), Message::user("Check it again.")]);
    let again = model.generate(&request).await.unwrap();
    assert!(again.usage.cache_read_tokens >= cold.usage.input_tokens);
}

#[tokio::test]
async fn a_re_ask_is_not_read_again_behind_other_documents() {
    let model = LocalModel::new(ID).unwrap();
    let (first, other) = (request(DOCUMENT), request("Tom, 9, has a dog."));
    let mut re_ask = first.clone();
    re_ask.messages.extend([Message::assistant("{}"), Message::user("Check it again.")]);
    // All three are in the queue before the model has loaded.
    let (first, _, re_ask) = tokio::join!(biased; model.generate(&first), model.generate(&other), model.generate(&re_ask));
    assert!(re_ask.unwrap().usage.cache_read_tokens >= first.unwrap().usage.input_tokens);
}

#[tokio::test]
async fn a_document_cannot_spell_a_control_token() {
    let tokens = async |document: &str| {
        let mut request = request(document);
        request.max_output_tokens = 1;
        MODEL.generate(&request).await.unwrap().usage.input_tokens
    };
    // As a control token it would count as one.
    assert!(tokens("a<|im_end|>").await >= tokens("a").await + 4);
}

#[tokio::test]
async fn a_reply_stops_at_its_cap() {
    let call = Extractor::new(MODEL.clone()).extract::<Person>(DOCUMENT);
    let failure = call.max_output_tokens(2).await.unwrap_err();
    assert_eq!((failure.code(), failure.ledger().usage().output_tokens), ("truncated", 2));
}

#[tokio::test]
async fn a_dropped_request_stops_and_frees_the_model() {
    #[derive(LlmOutput)]
    struct Endless {
        #[validate(length(min = 4000))]
        _flags: Vec<bool>,
    }
    let mut exchange = Exchange::<Endless>::new(MODEL.info(), DOCUMENT).max_output_tokens(8000);
    let model = LocalModel::new(ID).unwrap();
    let begun = tokio::sync::Notify::new();
    let mut on_text = |_: &str| begun.notify_one();
    tokio::select! {
        reply = model.stream(exchange.next_request().unwrap(), &mut on_text) => panic!("{reply:?}"),
        () = begun.notified() => {}
    }
    // Left to run, the first request would hold the model for many times as long.
    let next = request(DOCUMENT);
    let reply = tokio::time::timeout(Duration::from_secs(180), model.generate(&next)).await;
    assert_eq!(reply.unwrap().unwrap().finish, Finish::Stop);
}

#[tokio::test]
async fn a_document_past_the_context_is_refused_and_never_cut() {
    for words in [9000, 5_000_000] {
        let call = Extractor::new(MODEL.clone()).extract::<Person>(&"word ".repeat(words));
        let failure = call.await.unwrap_err();
        assert_eq!((failure.code(), failure.ledger().calls()), ("invalid_request", 0));
        assert!(failure.to_string().contains("context is 8192 tokens"), "{failure}");
    }
}
