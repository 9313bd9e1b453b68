//! Lists and streams end to end, in each provider's format on a loopback server.

use llm_extract::{Event, Extractor, ListEvent};
use serde_json::json;

use crate::fixtures::*;
use crate::support::server::{Received, Response, Server};
use crate::support::wire::{Said, Stop, Wire, wants_stream};

/// Lists the facts in the whole request, its context included, and stops mid-item after five.
fn five_facts(wire: Wire, request: &Received) -> Response {
    let after_phrase = request.body.split("Its code is ").skip(1);
    let facts: Vec<_> = after_phrase.map(|rest| json!({"code": rest.split(' ').next()})).collect();
    let text = json!({"value": facts}).to_string();
    let said = match text.match_indices("code").nth(5) {
        Some((sixth, _)) => Said::text(&text[..sixth]).stop(Stop::CutOff),
        None => Said::text(&text),
    };
    wire.reply(&said, wants_stream(request))
}

#[tokio::test]
async fn cut_off_replies_give_the_whole_list_whether_streamed_or_not() {
    for wire in Wire::ALL {
        let server = Server::start(move |request, _| five_facts(wire, request));
        let extractor = Extractor::new(wire.builder(&server).build().unwrap());
        let list = extractor.extract_list::<Fact>(&paragraphs(64)).await.unwrap();
        assert_eq!(codes(&list.value), numbered(64), "{wire:?}");
        assert_eq!((list.ledger.requests(), list.repairs.len()), (server.count(), 0));

        let mut events = extractor.extract_list::<Fact>(&paragraphs(12)).stream();
        let mut screen = Vec::new();
        while let Some(event) = events.next().await {
            match event {
                ListEvent::Item(fact) => screen.push(fact),
                ListEvent::Reset { keep } => screen.truncate(keep),
                _ => {}
            }
        }
        assert_eq!(codes(&screen), numbered(12), "{wire:?}");
    }
}

#[tokio::test]
async fn a_stream_that_just_ends_is_a_provider_failure_even_if_its_text_parses() {
    for wire in Wire::ALL {
        let events = wire.events(&Said::text(GOOD).stop(Stop::Other("LAST"))).into_iter();
        let unfinished: Vec<_> = events.take_while(|event| !event.contains("LAST")).collect();
        let server = Server::script([wire.stream(&unfinished)]);
        let extractor = Extractor::new(wire.builder(&server).build().unwrap());
        let mut events = extractor.extract::<Order>(TEXT).stream();
        let mut ends = Vec::new();
        while let Some(event) = events.next().await {
            if let Event::Done(result) = event {
                ends.push(summary(&result));
            }
        }
        assert_eq!(ends, [("provider", 1)], "{wire:?}");
    }
}
