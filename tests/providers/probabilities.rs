//! Token probabilities: how each format asks for them and gives them, and what a refusal does.

use llm_extract::providers::Provider::{self, *};
use llm_extract::providers::Recorded;
use llm_extract::{Effort, Finish, Mode, Model, Reply, Request};
use serde_json::{Value, json};

use crate::support::server::{Response, Server};
use crate::support::wire::{Said, Wire, builder, wants_stream};
use crate::{ANSWER, answering};

const TEXT: &str = r#"["é"]"#;
const TOKENS: [(&str, f64); 3] = [("[\"", 0.0), ("é", -0.5), ("\"]", -9999.0)];
const EXPECTED: [(&str, f32); 3] = [("[\"", 0.0), ("é", -0.5), ("\"]", -100.0)];

pub fn request(mode: Mode) -> Value {
    let messages = json!([{"role": "user", "parts": [{"text": "Spell it."}]}]);
    json!({"system": "", "messages": messages, "mode": mode, "max_output_tokens": 99})
}

fn asking(mode: Mode) -> Request {
    let mut request: Request = serde_json::from_value(request(mode)).unwrap();
    request.token_probabilities = true;
    request
}

pub async fn ask(model: &impl Model, request: &Request, stream: bool) -> Reply {
    if !stream {
        return model.generate(request).await.unwrap();
    }
    let mut pieces = String::new();
    let reply = model.stream(request, &mut |piece| pieces += piece).await.unwrap();
    assert_eq!(pieces, reply.text);
    reply
}

fn spelled(reply: &Reply) -> Vec<(&str, f32)> {
    reply.tokens.iter().map(|token| (&reply.text[token.range.clone()], token.logprob)).collect()
}

/// The events of a stream with one token in each, or else one whole response.
fn messages(wire: Wire, stream: bool) -> Vec<Value> {
    let groups = TOKENS.chunks(if stream { 1 } else { TOKENS.len() });
    let last = groups.len() - 1;
    let message = |(index, tokens): (usize, &[(&str, f64)])| {
        let text: String = tokens.iter().map(|token| token.0).collect();
        let entry = |&(token, logprob): &(&str, f64)| match wire {
            Wire::Gemini if logprob == 0.0 => json!({"token": token}),
            Wire::Gemini => json!({"token": token, "logProbability": logprob}),
            Wire::Responses if stream => json!({"token": token, "logprob": logprob}),
            _ => json!({"token": "?", "logprob": logprob, "bytes": token.as_bytes()}),
        };
        let entries: Value = tokens.iter().map(entry).collect();
        let stop = (index == last).then_some("stop");
        match wire {
            Wire::OpenAi => json!({"choices": [{
                (if stream { "delta" } else { "message" }): {"content": text},
                "logprobs": {"content": entries}, "finish_reason": stop,
            }]}),
            Wire::Ollama => json!({
                "message": {"content": text}, "logprobs": entries,
                "done": index == last, "done_reason": stop,
            }),
            Wire::Gemini => json!({"candidates": [{
                "content": {"parts": [{"text": text}]}, "finishReason": stop,
                "logprobsResult": {"chosenCandidates": entries},
            }]}),
            _ if stream => {
                json!({"type": "response.output_text.delta", "delta": text, "logprobs": entries})
            }
            _ => json!({"status": "completed", "output": [{
                "type": "message",
                "content": [{"type": "output_text", "text": text, "logprobs": entries}],
            }]}),
        }
    };
    let end = json!({"type": "response.completed", "response": {"status": "completed"}});
    let end = (wire == Wire::Responses && stream).then_some(end);
    groups.enumerate().map(message).chain(end).collect()
}

fn giving(wire: Wire) -> Server {
    Server::start(move |request, _| match wants_stream(request) {
        true => wire.stream(&messages(wire, true).iter().map(Value::to_string).collect::<Vec<_>>()),
        false => Response::json(200, &messages(wire, false)[0]),
    })
}

#[tokio::test]
async fn each_format_gives_the_same_tokens_whole_and_streamed() {
    let include = json!(["message.output_text.logprobs"]);
    for (provider, place, value, streams) in [
        (OpenAi, "/logprobs", json!(true), true),
        (LlamaCpp, "/top_logprobs", json!(1), true),
        (OpenAiResponses, "/include", include, true),
        (Ollama, "/logprobs", json!(true), true),
        (Vertex, "/generationConfig/responseLogprobs", json!(true), false),
    ] {
        for stream in [false, streams] {
            let server = giving(Wire::of(provider));
            let model = builder(provider, "x", &server).build().unwrap();
            let reply = ask(&model, &asking(Mode::Json), stream).await;
            assert_eq!((&*reply.text, spelled(&reply)), (TEXT, EXPECTED.into()), "{provider}");
            assert_eq!(server.received()[0].json().pointer(place), Some(&value), "{provider}");
        }
    }
}

#[tokio::test]
async fn they_are_not_asked_for_where_they_cannot_come() {
    let unasked: Request = serde_json::from_value(request(Mode::Json)).unwrap();
    let cases: [(Provider, _, _); 6] = [
        (OpenAi, unasked, false),
        (OpenAi, asking(Mode::Tool), false),
        (LlamaCpp, asking(Mode::Tool), true),
        (Gemini, asking(Mode::Json), true),
        (Anthropic, asking(Mode::Prompt), false),
        (Bedrock, asking(Mode::Prompt), false),
    ];
    for (provider, request, stream) in cases {
        let server = answering(Wire::of(provider));
        let reply = ask(&builder(provider, "x", &server).build().unwrap(), &request, stream).await;
        assert_eq!((reply.tokens.len(), reply.requests), (0, 1));
        assert!(!server.received()[0].body.to_lowercase().contains("logprob"), "{provider}");
    }
}

#[tokio::test]
async fn a_model_that_refuses_them_is_asked_without_from_then_on_and_keeps_its_other_settings() {
    for (provider, status, message) in [
        (OpenAi, 400, "Unsupported parameter: 'logprobs' is not supported with this model."),
        (OpenAi, 403, "You are not allowed to request logprobs from this model"),
        (OpenAiResponses, 400, "logprobs are not supported with reasoning models."),
        (OpenRouter, 404, "No endpoints found that can handle the requested parameters."),
        (Gemini, 400, "Logprobs is not enabled for this model"),
        (Gemini, 400, "Request contains an invalid argument."),
    ] {
        let wire = Wire::of(provider);
        let server = Server::start(move |request, _| match request.body.contains("ogprobs") {
            true => Response::json(status, wire.error(status, "invalid_request_error", message)),
            false => wire.reply(&Said::text(ANSWER), false),
        });
        let model = builder(provider, "x", &server).build().unwrap();
        let mut request = asking(Mode::Json);
        request.reasoning_effort = Some(Effort::Low);
        for requests in [2, 1] {
            assert_eq!(ask(&model, &request, false).await.requests, requests, "{message}");
        }
        assert!(server.received()[2].body.to_lowercase().contains("\"low\""), "{message}");
    }
}

#[test]
fn tokens_are_placed_in_the_answer_or_not_at_all() {
    type Case = (&'static str, &'static [(&'static [u8], f64)], &'static [(&'static str, f32)]);
    let cases: [Case; 6] = [
        // Reasoning quotes the answer.
        ("7", &[(b"7", -3.0), (b"</think>", 0.0), (b"\n7", -1.0)], &[("7", -1.0)]),
        ("end", &[(b"end", -1.0), (b"<|im_end|>", -2.0)], &[("end", -1.0)]),
        ("é!", &[(b"\xc3", -1.0), (b"\xa9", -2.0), (b"!\n", 0.5)], &[("é", -3.0), ("!", 0.0)]),
        ("ab", &[(b"a", f64::NAN), (b"", -1.0), (b"b", -3.4e38)], &[("a", -100.0), ("b", -100.0)]),
        ("abc", &[(b"a", -1.0), (b"c", -1.0)], &[]),
        ("", &[(b"a", -1.0)], &[]),
    ];
    for (text, generated, expected) in cases {
        let reply = Reply::new(text, Finish::Stop).with_tokens(generated.iter().copied());
        assert_eq!(spelled(&reply), expected, "{text}");
    }
    let reply = Reply::new(TEXT, Finish::Stop).with_tokens(TOKENS);
    assert_eq!([2..4, 1..5, 6..9].map(|bytes| reply.tokens_in(bytes).len()), [1, 3, 0]);
}

#[tokio::test]
async fn a_recording_keeps_them() {
    let (server, folder) = (giving(Wire::OpenAi), tempfile::tempdir().unwrap());
    let model = Recorded::new(builder(Vllm, "x", &server).build().unwrap(), folder.path());
    ask(&model, &asking(Mode::Json), false).await;
    let replaying = Recorded::replay("vllm/x", folder.path()).unwrap();
    assert_eq!(spelled(&ask(&replaying, &asking(Mode::Json), true).await), EXPECTED);
}
