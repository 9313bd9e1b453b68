//! Streams that are cut, that stall, or that repeat or split what they say.

use std::time::Duration;

use llm_extract::Mode;
use serde_json::json;

use crate::replies::ask;
use crate::support::server::{End, Response, Server};
use crate::support::wire::{Said, Stop, Wire};
use crate::{extract, extractor, summary};

#[tokio::test]
async fn a_stream_cut_at_any_byte_gives_its_value_only_after_its_stop_reason() {
    let said = Said::text(r#"{"item":"crème brûlée","quantity":2,"price":4.50}"#);
    for wire in Wire::ALL {
        let marked = wire.events(&said.clone().stop(Stop::Other("LAST")));
        let stop = marked.iter().position(|event| event.contains("LAST")).unwrap();
        let events = wire.events(&said);
        let with_stop = wire.stream(&events[..=stop]).body;
        // A text event is whole without the line breaks that follow it.
        let enough =
            if wire == Wire::Converse { &with_stop } else { with_stop.trim_ascii_end() }.len();

        let whole = Response { chunk_bytes: usize::MAX, ..wire.stream(&events) };
        let length = whole.body.len();
        let server = Server::start(move |_, cut| {
            let end = if cut % 2 == 0 { End::Complete } else { End::Drop };
            Response { body: whole.body[..cut].to_vec(), end, ..whole.clone() }
        });
        let extractor = extractor(wire.builder(&server).max_retries(0));
        for cut in 0..=length {
            let result = extract(&extractor, true).await;
            let expected = if cut < enough { "provider" } else { "ok" };
            assert_eq!(summary(&result).0, expected, "{wire:?} at {cut}: {result:?}");
        }
    }
}

#[tokio::test]
async fn a_damaged_frame_of_bedrocks_is_never_read() {
    let mut response = Wire::Converse.reply(&Said::text("1234"), true);
    let at = response.body.windows(4).position(|bytes| bytes == b"1234").unwrap();
    response.body[at] = b'9';
    let (reply, pieces) = ask(Wire::Converse, Mode::Prompt, true, response).await;
    assert!(reply.unwrap_err().message.contains("damaged") && pieces.is_empty());
}

#[tokio::test]
async fn a_last_event_that_repeats_the_message_adds_nothing() {
    let piece = |text| json!({"choices": [{"delta": {"content": text}}]}).to_string();
    for (repeated, text) in [("12", Some("12")), ("123", Some("123")), ("7", None)] {
        let last =
            json!({"choices": [{"message": {"content": repeated}, "finish_reason": "stop"}]});
        let response = Wire::OpenAi.stream(&[piece("1"), piece("2"), last.to_string()]);
        let (reply, pieces) = ask(Wire::OpenAi, Mode::Prompt, true, response).await;
        assert_eq!(reply.ok().map(|reply| reply.text).as_deref(), text);
        assert_eq!(pieces.concat(), text.unwrap_or("12"));
    }
}

#[tokio::test]
async fn a_surrogate_pair_that_is_split_over_two_events_is_joined() {
    for wire in [Wire::OpenAi, Wire::Anthropic, Wire::Gemini, Wire::Ollama] {
        let mut response = wire.reply(&Said::text("aHIGH LOWb"), true);
        let body = String::from_utf8(response.body).unwrap();
        response.body = body.replace("HIGH ", r"\ud83d").replace("LOW", r"\uDE00").into();
        let (reply, pieces) = ask(wire, Mode::Prompt, true, response).await;
        assert_eq!((reply.unwrap().text, pieces), ("a😀b".into(), vec!["a".into(), "😀b".into()]));
    }
}

// The clock stands still while the blocking task waits, and moves only when it is told to.
#[tokio::test(start_paused = true)]
async fn a_silent_stream_ends_long_before_the_time_out() {
    let (release, held) = std::sync::mpsc::channel::<()>();
    tokio::task::spawn_blocking(move || held.recv());
    let server = Server::script([Response { end: End::Hang, ..Response::events(": hello\n\n") }]);
    let builder = Wire::OpenAi.builder(&server).idle_timeout(Duration::from_secs(5));
    let extractor = extractor(builder.max_retries(0));
    let clock = async {
        server.hanging().await;
        for _ in 0..100 {
            tokio::time::advance(Duration::from_secs(1)).await;
        }
    };
    let (result, ()) = tokio::join!(extract(&extractor, true), clock);
    drop(release);
    let failure = result.unwrap_err();
    assert!(failure.to_string().contains("silent for 5s"), "{failure}");
}
