//! Partial values and list items, as the model writes them.

use futures_util::StreamExt;
use llm_extract::providers::Scripted;
use llm_extract::{Event, Extractor, Finish, ListEvent, LlmOutput, Reply};
use serde_json::{Value, json};

use crate::fixtures::*;

#[derive(Debug, LlmOutput)]
#[llm(partial)]
struct Note {
    title: String,
    #[validate(range(max = 5))]
    stars: u8,
}

const NOTE: &str = r#"{"title": "A fine old book", "stars": 4 }"#;

/// Each distinct title that was shown, `reset`, and the last event.
async fn titles(extractor: Extractor) -> Vec<Value> {
    let events = extractor.extract::<Note>(TEXT).stream().map(|event| match event {
        Event::Partial(note) => serde_json::to_value(note).unwrap()["title"].take(),
        Event::Reset => json!("reset"),
        Event::Done(Ok(note)) => json!([note.value.title, note.value.stars]),
        Event::Done(Err(failure)) => json!([failure.code()]),
        _ => unreachable!(),
    });
    let mut events: Vec<_> = events.collect().await;
    events.retain(|event| !event.is_null());
    events.dedup();
    events
}

#[tokio::test]
async fn a_string_grows_and_the_last_event_is_the_checked_value() {
    let shown = titles(Extractor::new(Scripted::new([NOTE]))).await;
    let whole = "A fine old book";
    assert_eq!(json!(shown), json!(["A ", "A fine ", "A fine old ", whole, [whole, 4]]));
}

#[tokio::test]
async fn a_re_ask_a_draft_and_a_fallback_are_announced() {
    let (bad, good) = (r#"{"title":"x","stars":9}"#, r#"{"title":"y","stars":1}"#);
    let draft = format!(r#"{{"title":"x","stars":2}} </think> {good}"#);
    let first = Extractor::new(Scripted::new([bad])).total_allowance(0);
    for (name, extractor) in [
        ("a re-ask", Extractor::new(Scripted::new([bad, good])).keep_doubts(true)),
        ("a draft", Extractor::new(Scripted::new([draft]))),
        ("a fallback", first.fallback(Scripted::new([good]))),
    ] {
        assert_eq!(json!(titles(extractor).await), json!(["x", "reset", "y", ["y", 1]]), "{name}");
    }
}

#[tokio::test]
async fn a_stream_that_is_cut_off_ends_in_its_failure() {
    let model = Scripted::default().then(Reply::new(NOTE, Finish::Length));
    assert_eq!(titles(Extractor::new(model)).await.last(), Some(&json!(["truncated"])));
}

#[tokio::test]
async fn each_item_is_given_before_the_reply_ends_and_an_invalid_one_is_not() {
    let invalid = r#"{"item": "nut", "quantity": 0}"#;
    let model = Scripted::new([format!("[{GOOD}, {invalid}, "), format!("[{GOOD}]")]);
    let events =
        Extractor::new(model).extract_list::<Order>(TEXT).stream().map(|event| match event {
            ListEvent::Item(order) => order.item,
            ListEvent::Reset { keep } => format!("keep {keep}"),
            ListEvent::Done(result) => format!("{:?}", summary(&result)),
            _ => unreachable!(),
        });
    assert_eq!(events.collect::<Vec<_>>().await, ["bolt", "keep 0", "bolt", "(\"ok\", 2)"]);
}

#[tokio::test]
async fn a_screen_that_follows_the_events_across_splits_ends_with_the_list() {
    let extractor = Extractor::new(model(|request| Ok(list_facts(request, 5))));
    let list = extractor.extract_list::<Fact>(&format!("F40.\n\n{}", paragraphs(64)));
    let mut events = list.unique_by(|fact| fact.code.clone()).stream();
    let (mut screen, mut resets) = (Vec::new(), 0);
    let list = loop {
        match events.next().await.expect("a last event") {
            ListEvent::Item(fact) => screen.push(fact),
            ListEvent::Reset { keep } => {
                screen.truncate(keep);
                resets += 1;
            }
            ListEvent::Done(result) => break result.unwrap(),
            _ => unreachable!(),
        }
    };
    assert_eq!((screen.len(), resets), (64, list.ledger.splits().len()));
    assert_eq!(screen, list.value);
    assert!(events.next().await.is_none());
}

#[tokio::test]
async fn items_are_given_whatever_form_a_chunks_reply_takes() {
    let replies =
        [format!("Here is the JSON: [{GOOD}]"), GOOD.to_owned(), format!("{GOOD}\n{GOOD}")];
    let list = Extractor::new(Scripted::new(replies)).extract_list::<Order>("a\n\nb\n\nc");
    let events = list.chunk_chars(1).stream().map(|event| match event {
        ListEvent::Item(order) => order.item,
        ListEvent::Done(result) => result.unwrap().value.len().to_string(),
        other => format!("{other:?}"),
    });
    assert_eq!(events.collect::<Vec<_>>().await, ["bolt", "bolt", "bolt", "bolt", "4"]);
}

#[tokio::test(start_paused = true)]
async fn the_copies_of_a_long_value_add_up_to_a_fixed_multiple_of_it() {
    let rows = 3_000;
    let model = Scripted::new([format!("[{}]", vec![GOOD; rows].join(", "))]);
    let mut events = Extractor::new(model).extract::<Vec<Order>>(TEXT).stream();
    let mut sizes = Vec::new();
    while let Some(Event::Partial(orders)) = events.next().await {
        sizes.push(orders.len());
    }
    assert_eq!(sizes.last(), Some(&rows));
    assert!(sizes.iter().sum::<usize>() < 50 * rows, "{sizes:?}");
}
