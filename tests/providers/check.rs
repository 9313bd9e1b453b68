//! `ModelCheck`, against servers that enforce a schema, ignore it, or refuse it.

use std::sync::{Arc, Mutex};

use llm_extract::providers::Provider::{self, *};
use llm_extract::providers::from_fn;
use llm_extract::{Finish, Mode, ModelCheck, ModelInfo, ModelReport, Reply, Request, Usage};

use crate::support::server::{Received, Response, Server};
use crate::support::wire::{KEY, PROVIDERS, Said, Wire, builder, wants_stream};

/// What a model says that is held to the request's schema, and can see its files.
fn constrained(request: &Received) -> &'static str {
    let replies = [
        ("hue", r#"{"hue": "green"}"#),
        ("tamarind", r#"{"word": "Tamarind"}"#),
        (
            "fragile",
            r#"{"box": {"contents": [{"contents": [], "size": 1}], "size": 2}, "fragile": null}"#,
        ),
        ("flags", r#"{"age": 9, "code": "ABC", "day": "2024-05-06", "flags": ["red"]}"#),
        ("greeting", r#"{"greeting": "hello"}"#),
        ("What number", "4,817"),
    ];
    let reply = replies.into_iter().find(|(word, _)| request.body.contains(word));
    reply.map_or("1 2 3 4", |(_, reply)| reply)
}

fn reply(wire: Wire, request: &Received, text: &str) -> Response {
    wire.reply(&Said::text(text), wants_stream(request))
}

async fn check(provider: Provider, server: &Server) -> ModelReport {
    let model = builder(provider, "gpt-6", server).max_retries(0);
    let check = ModelCheck::new(model.build().unwrap());
    let announced = check.calls();
    let report = check.await.unwrap();
    assert!(server.count() == report.calls && report.calls <= announced && announced <= 10);
    report
}

fn differences(report: &ModelReport) -> Vec<&str> {
    report.findings.iter().filter(|it| it.differs()).map(|it| it.feature).collect()
}

fn works(report: &ModelReport, feature: &str) -> Option<bool> {
    report.findings.iter().find(|it| it.feature == feature).unwrap().works
}

#[tokio::test]
async fn a_server_that_does_all_it_should_is_as_expected() {
    for (provider, wire) in PROVIDERS {
        let server = Server::start(move |request, _| reply(wire, request, constrained(request)));
        let report = check(provider, &server).await;
        assert!(report.is_as_expected(), "{report}");
        let found = ["streams", "token probabilities"].map(|feature| works(&report, feature));
        assert_eq!(found, [Some(true), Some(false)], "{report}");
        assert_eq!(works(&report, "native mode"), (provider != DeepSeek).then_some(true));
    }
}

#[tokio::test]
async fn a_server_that_ignores_the_schema_and_the_files_is_found_out() {
    let server = Server::start(|request, _| reply(Wire::OpenAi, request, "Hello to you!"));
    let report = check(OpenAi, &server).await;
    let expected = ["JSON mode", "native mode", "tool mode", "images", "scanned PDFs"];
    assert_eq!(differences(&report), expected);
    assert_eq!((works(&report, "patterns"), report.calls), (None, 7));
    assert!(report.to_string().contains("differs from its preset in: JSON mode, native mode"));
}

#[tokio::test]
async fn each_keyword_that_is_not_enforced_is_named() {
    let server = Server::start(|request, _| {
        let text = constrained(request).replace("\"age\": 9", "\"age\": 99").replace("ABC", "a1");
        reply(Wire::OpenAi, request, &text.replace("\"size\": 1", "\"size\": \"1 m\""))
    });
    let report = check(LlamaCpp, &server).await;
    assert_eq!(differences(&report), ["recursive types", "number bounds", "patterns"]);
}

#[tokio::test]
async fn a_refusal_is_quoted_without_the_key_and_features_are_tried_in_the_mode_that_works() {
    let wire = Wire::Anthropic;
    let server = Server::start(move |request, _| match request.body.contains("output_config") {
        true => Response::json(400, wire.error(400, "invalid", &format!("Invalid schema, {KEY}"))),
        false => reply(wire, request, constrained(request)),
    });
    let report = check(Anthropic, &server).await;
    assert_eq!(
        (differences(&report), works(&report, "patterns")),
        (vec!["native mode"], Some(true))
    );
    let shown = format!("{report} {report:?}");
    assert!(shown.contains("Invalid schema, [hidden]") && !shown.contains(KEY), "{shown}");
}

#[tokio::test]
async fn an_overload_leaves_a_feature_unknown_and_a_bad_key_ends_the_check() {
    let server = Server::start(|request, _| match request.body.contains("flags") {
        true => Response::json(503, ""),
        false => reply(Wire::OpenAi, request, constrained(request)),
    });
    let report = check(Vllm, &server).await;
    assert!(differences(&report).is_empty() && !report.is_as_expected(), "{report}");

    let server = Server::script([Response::json(401, "")]);
    let failure =
        ModelCheck::new(builder(OpenAi, "x", &server).build().unwrap()).await.unwrap_err();
    assert_eq!((failure.code(), server.count()), ("provider", 1));
}

#[tokio::test]
async fn a_model_that_may_repeat_itself_gets_only_the_room_that_its_other_replies_needed() {
    for (tokens, expected) in [(20, 400), (300, 1200), (900, 2048), (0, 2048)] {
        let caps = Arc::new(Mutex::new(Vec::new()));
        let seen = caps.clone();
        let model = from_fn(move |request: Request| {
            let is_nested = request.messages[0].text().contains("fragile");
            seen.lock().unwrap().extend(is_nested.then_some(request.max_output_tokens));
            let reply = Reply::new(r#"{"hue": "red"}"#, Finish::Stop);
            async move { Ok(reply.with_usage(Usage::new(10, tokens))) }
        });
        let mut info = ModelInfo::new("test", "small");
        info.modes = vec![Mode::Native];
        ModelCheck::new(model.with_info(info)).await.unwrap();
        assert_eq!(*caps.lock().unwrap(), [expected], "{tokens} tokens");
    }
}
