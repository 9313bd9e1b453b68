//! What is read from a response: the answer, the stop reason and the usage.

use llm_extract::{Exchange, Extractor, Finish, Mode, Model, ModelError, Reply};
use serde_json::json;

use crate::support::server::{End, Response, Server};
use crate::support::wire::{Said, Stop, Wire};
use crate::{ANSWER, DOCUMENT, Order, every_way, extract, extractor, summary};

/// The reply to one request, and the pieces in which it came.
pub async fn ask(
    wire: Wire,
    mode: Mode,
    stream: bool,
    response: Response,
) -> (Result<Reply, ModelError>, Vec<String>) {
    let server = Server::script([response]);
    let model = wire.builder(&server).build().unwrap();
    let mut exchange = Exchange::<Order>::new(model.info(), DOCUMENT).mode(mode);
    let request = exchange.next_request().unwrap();
    let mut pieces = Vec::new();
    let reply = match stream {
        true => model.stream(request, &mut |piece| pieces.push(piece.to_owned())).await,
        false => model.generate(request).await,
    };
    (reply, pieces)
}

#[tokio::test]
async fn the_answer_is_the_text_or_every_call_and_never_the_reasoning() {
    let exact = r#"{"price": 0.10000000000000000001, "price": 1}"#;
    let cases = [
        (Mode::Native, Said::text(ANSWER), ANSWER),
        (Mode::Tool, Said::text("Let me see.").calling(ANSWER), ANSWER),
        (Mode::Tool, Said::text(ANSWER), ANSWER),
        (Mode::Tool, Said::text("").calling(exact), exact),
        (Mode::Tool, Said::text("").calling("{}").calling(r#"{"a": 1}"#), "{}\n{\"a\": 1}"),
    ];
    for (wire, stream) in every_way() {
        for (mode, said, text) in &cases {
            let (reply, pieces) = ask(wire, *mode, stream, wire.reply(said, stream)).await;
            let reply = reply.unwrap();
            assert_eq!((reply.text.as_str(), reply.finish), (*text, Finish::Stop), "{wire:?}");
            assert_eq!(pieces.concat(), if stream { text } else { "" }, "{wire:?}");
        }
    }
}

#[tokio::test]
async fn usage_means_the_same_for_every_provider() {
    for (wire, stream) in every_way() {
        let response = wire.reply(&Said::text(ANSWER), stream);
        let usage = ask(wire, Mode::Native, stream, response).await.0.unwrap().usage;
        assert_eq!((usage.input_tokens, usage.cache_read_tokens), (30, 10), "{wire:?}");
        let reasoning = if matches!(wire, Wire::Converse | Wire::Ollama) { 0 } else { 4 };
        assert_eq!((usage.output_tokens, usage.reasoning_tokens), (12, reasoning), "{wire:?}");
    }
}

#[tokio::test]
async fn each_stop_reason_has_its_meaning() {
    let other = Stop::Other;
    for (wire, stop, finish) in [
        (Wire::OpenAi, Stop::Missing, Some(Finish::Unknown)),
        (Wire::OpenAi, other(""), Some(Finish::Unknown)),
        (Wire::OpenAi, other("error"), None),
        (Wire::OpenAi, other("repetition"), None),
        (Wire::Anthropic, Stop::Missing, Some(Finish::Unknown)),
        (Wire::Anthropic, other("model_context_window_exceeded"), Some(Finish::Length)),
        (Wire::Anthropic, other("pause_turn"), None),
        (Wire::Anthropic, other("stop_sequence"), Some(Finish::Stop)),
        (Wire::Gemini, Stop::Missing, Some(Finish::Unknown)),
        (Wire::Gemini, other("CONTINUATION"), Some(Finish::Length)),
        (Wire::Gemini, other("RECITATION"), Some(Finish::Refused)),
        (Wire::Gemini, other("OTHER"), None),
        (Wire::OpenAi, other("eos"), Some(Finish::Stop)),
        (Wire::OpenAi, other("eos_token"), Some(Finish::Stop)),
        (Wire::OpenAi, other("end_turn"), Some(Finish::Stop)),
        (Wire::OpenAi, other("STOP"), Some(Finish::Stop)),
        (Wire::OpenAi, other("max_tokens"), Some(Finish::Length)),
        (Wire::OpenAi, other("model_length"), Some(Finish::Length)),
        (Wire::OpenAi, other("bored"), Some(Finish::Unknown)),
        (Wire::Responses, other("in_progress"), None),
        (Wire::Responses, other("cancelled"), None),
        (Wire::Converse, other("guardrail_intervened"), Some(Finish::Refused)),
        (Wire::Converse, other("model_context_window_exceeded"), Some(Finish::Length)),
    ] {
        let response = wire.reply(&Said::text(ANSWER).stop(stop), false);
        let (reply, _) = ask(wire, Mode::Native, false, response).await;
        assert_eq!(reply.ok().map(|reply| reply.finish), finish, "{wire:?} {stop:?}");
    }
}

#[tokio::test]
async fn a_refusal_gives_its_reason() {
    let message = json!({"content": null, "refusal": "I won't"});
    for (wire, body, reason) in [
        (
            Wire::OpenAi,
            json!({"choices": [{"message": message, "finish_reason": "stop"}]}),
            "I won't",
        ),
        (
            Wire::Anthropic,
            json!({"content": [], "stop_reason": "refusal", "stop_details": {"explanation": "No"}}),
            "No",
        ),
        (
            Wire::Gemini,
            json!({"promptFeedback": {"blockReason": "JAILBREAK"}}),
            "the prompt was blocked: JAILBREAK",
        ),
    ] {
        let reply = ask(wire, Mode::Native, false, Response::json(200, body)).await.0.unwrap();
        assert_eq!((reply.finish, reply.text.as_str()), (Finish::Refused, reason));
    }
}

#[tokio::test]
async fn a_stream_gives_its_text_before_it_ends() {
    for wire in Wire::ALL {
        let response = wire.reply(&Said::text("one two three"), true);
        assert_eq!(ask(wire, Mode::Native, true, response).await.1, ["one ", "two ", "three"]);
    }
}

#[tokio::test]
async fn a_server_that_ignores_the_wish_to_stream_gives_one_piece() {
    for wire in Wire::ALL {
        let response = wire.reply(&Said::text(ANSWER), false);
        assert_eq!(ask(wire, Mode::Native, true, response).await.1, [ANSWER]);
    }
}

#[tokio::test]
async fn a_stream_that_stops_after_its_text_is_a_counted_call_and_no_answer() {
    for wire in Wire::ALL {
        let events = wire.events(&Said::text(ANSWER));
        let last_text = events.iter().position(|event| event.contains("4.50}")).unwrap();
        let begun = wire.stream(&events[..=last_text]);
        let mut cases = vec![
            (begun.clone(), "the stream ended"),
            (Response { end: End::Drop, ..begun.clone() }, "broke"),
            (wire.stream(&[&events[..=last_text], &[wire.overloaded()]].concat()), "Overloaded"),
        ];
        if wire == Wire::Gemini {
            let bare = format!("{:#}\n", wire.error(503, "UNAVAILABLE", "Overloaded"));
            cases.push((
                Response { body: [&begun.body, bare.as_bytes()].concat(), ..begun },
                "Overloaded",
            ));
        }
        for (response, words) in cases {
            let server = Server::script([response]);
            let extractor = Extractor::new(wire.builder(&server).build().unwrap());
            let result = extract(&extractor, true).await;
            assert_eq!(summary(&result), ("provider", 1, 1), "{wire:?} {words}");
            assert!(result.as_ref().unwrap_err().to_string().contains(words), "{result:?}");
        }
    }
}

#[tokio::test]
async fn an_empty_success_is_retried_and_counts_as_a_call_that_may_be_billed() {
    for (wire, stream) in every_way() {
        let empty = if stream { wire.stream(&[]) } else { Response::json(200, "") };
        let server = Server::script([empty, wire.reply(&Said::text(ANSWER), stream)]);
        let extractor = Extractor::new(wire.builder(&server).build().unwrap());
        assert_eq!(summary(&extract(&extractor, stream).await), ("ok", 2, 2), "{wire:?}");
    }
}

#[tokio::test]
async fn a_response_over_the_cap_is_not_read_to_its_end() {
    for (wire, stream) in every_way() {
        let huge = wire.reply(&Said::text(&"x".repeat(5000)), stream);
        let server = Server::script([Response { end: End::Hang, ..huge }]);
        let model = wire.builder(&server).max_response_bytes(2000).build().unwrap();
        let failure = extract(&Extractor::new(model), stream).await.unwrap_err();
        assert!(failure.to_string().contains("cap of 2000 bytes"), "{failure}");
        assert_eq!(server.count(), 1);
    }
}

#[tokio::test]
async fn text_blocks_continue_json_and_do_not_join_bare_answers() {
    for (blocks, text) in [(["1", "2"], "1\n2"), (["{\"a\": \"x", "y\"}"], "{\"a\": \"xy\"}")] {
        let content = blocks.map(|text| json!({"type": "text", "text": text}));
        let response = Response::json(200, json!({"content": content, "stop_reason": "end_turn"}));
        assert_eq!(ask(Wire::Anthropic, Mode::Native, false, response).await.0.unwrap().text, text);
    }
}

#[tokio::test]
async fn a_reply_names_its_response_and_its_model() {
    for (wire, stream) in every_way().filter(|(wire, _)| *wire != Wire::Converse) {
        let response = wire.reply(&Said::text(ANSWER), stream);
        let reply = ask(wire, Mode::Native, stream, response).await.0.unwrap();
        let id = (wire != Wire::Ollama).then_some("id-1");
        assert_eq!((reply.response_id.as_deref(), reply.model.as_deref()), (id, Some("x-2026")));
    }
}

#[tokio::test]
async fn reasoning_is_the_answer_only_if_a_constraint_made_it_one_json_value() {
    let prose = format!("I would say {ANSWER}");
    for (mode, field, reasoning, text) in [
        (Mode::Native, "reasoning_content", ANSWER, ANSWER),
        (Mode::Json, "reasoning", ANSWER, ANSWER),
        (Mode::Prompt, "reasoning", ANSWER, ""),
        (Mode::Native, "reasoning", &prose, ""),
        (Mode::Native, "reasoning", "{'item': 'a draft'}", ""),
    ] {
        let choice = json!({"message": {"content": "", field: reasoning}, "finish_reason": "stop"});
        let response = Response::json(200, json!({"choices": [choice]}));
        assert_eq!(ask(Wire::OpenAi, mode, false, response).await.0.unwrap().text, text);
    }
}

#[tokio::test]
async fn reasoning_that_is_only_in_the_total_is_counted() {
    let usage = json!({"prompt_tokens": 30, "completion_tokens": 8, "total_tokens": 138});
    let body = json!({"choices": [{"message": {"content": ANSWER}}], "usage": usage});
    let reply = ask(Wire::OpenAi, Mode::Native, false, Response::json(200, body)).await.0.unwrap();
    assert_eq!((reply.usage.output_tokens, reply.usage.reasoning_tokens), (108, 100));
}

#[tokio::test]
async fn a_response_gives_its_final_answer_or_its_refusal_and_no_commentary() {
    let message = |phase, part| json!({"type": "message", "phase": phase, "content": [part]});
    let text = |text| json!({"type": "output_text", "text": text});
    let remark = message("commentary", text("{}"));
    for (last, finish, said) in [
        (text(ANSWER), Finish::Stop, ANSWER),
        (json!({"type": "refusal", "refusal": "No"}), Finish::Refused, "No"),
    ] {
        let body =
            json!({"status": "completed", "output": [remark, message("final_answer", last)]});
        let reply =
            ask(Wire::Responses, Mode::Native, false, Response::json(200, body)).await.0.unwrap();
        assert_eq!((reply.finish, reply.text.as_str()), (finish, said));
    }
}

#[tokio::test]
async fn with_an_unknown_stop_reason_only_a_closed_value_passes() {
    for (text, code) in [
        ("[12]", None),
        ("```json\n[12,]\n```", None),
        ("[12", Some("truncated")),
        ("12", Some("provider")),
        ("[1]\n[2]", Some("provider")),
    ] {
        let said = Said::text(text).stop(Stop::Other("bored"));
        let server = Server::script([Wire::OpenAi.reply(&said, false)]);
        let call = extractor(Wire::OpenAi.builder(&server)).extract::<Vec<u32>>("1234 bolts");
        assert_eq!(call.mode(Mode::Prompt).await.err().map(|it| it.code()), code, "{text}");
    }
}

#[tokio::test]
async fn an_error_that_reports_a_generation_is_a_counted_call() {
    let quoted = json!({"code": "tool_use_failed", "failed_generation": ANSWER.replace('}', ",}")});
    let capped =
        "Could not finish the message because max_tokens or model output limit was reached";
    for (status, error, expected) in [
        (400, quoted, ("ok", 1, 1)),
        (400, json!({"message": capped}), ("truncated", 1, 1)),
        (500, json!({"message": "Failed to parse tool call arguments as JSON"}), ("syntax", 2, 2)),
    ] {
        let server = Server::script([Response::json(status, json!({"error": error}))]);
        assert_eq!(
            summary(&extract(&extractor(Wire::OpenAi.builder(&server)), false).await),
            expected
        );
    }
}

#[tokio::test]
async fn a_body_that_cannot_be_decoded_names_its_cause() {
    let json = |body: &[u8]| Response { body: body.into(), ..Response::json(200, "") };
    let content =
        |text: &[u8]| [br#"{"choices": [{"message": {"content": ""#, text, br#""}}]}"#].concat();
    let event = |text: &[u8]| Response {
        body: [b"data: ", &content(text)[..], b"\n\n"].concat(),
        ..Response::events("")
    };
    for (response, stream, words) in [
        (json(b"\x1f\x8b\x08\0").header("content-encoding", "gzip"), false, "compressed with gzip"),
        (json(b"\x1f\x8b\x08\0"), false, "compressed with gzip"),
        (Response::events("").header("content-encoding", "br"), true, "compressed with br"),
        (json(&content(b"cr\xe8me")), false, "not valid UTF-8"),
        (event(b"cr\xe8me"), true, "not valid UTF-8"),
        (json(&content(br"\ud83d")), false, "half of a surrogate pair"),
        (event(br"\ud83d"), true, "half of a surrogate pair"),
        (event(br"\ude00"), true, "half of a surrogate pair"),
    ] {
        let error = ask(Wire::OpenAi, Mode::Native, stream, response).await.0.unwrap_err();
        assert!(error.message.contains(words), "{words}: {error}");
    }
}
