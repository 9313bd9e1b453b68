//! Partial values and items, while a reply arrives.

use std::collections::BTreeMap;

use llm_extract::{Dialect, LlmOutput, Parser, StreamParser};
use serde_json::{Value, json};

use crate::targets::{Card, Deck, Invoice, Snippet, Ticket};

/// The partial after `text`, which must not depend on how the text was cut.
fn partial<T: LlmOutput>(text: &str) -> Value {
    let (mut whole, mut pieces) = (StreamParser::<T>::new(), StreamParser::<T>::new());
    whole.push(text);
    text.split_inclusive(|_| true).for_each(|piece| pieces.push(piece));
    assert_eq!(json!(whole.partial()), json!(pieces.partial()), "{text}");
    json!(whole.partial())
}

#[test]
fn a_partial_holds_all_that_has_arrived() {
    let text = r#"Sure: {"invoiceId": "A-é\n1", "currency": "eur", "amountCents": 1250, "lines": [{"description": "Ink", "quantity": 2, "unitCents": 625}, {"description": "Paper"}]}"#;
    let head = |lines| json!({"invoiceId": "A-é\n1", "currency": "EUR", "amountCents": 1250, "lines": lines});
    let ink = json!({"description": "Ink", "quantity": 2, "unitCents": 625});
    let cases = [
        ("{\"invoi", Value::Null),
        ("A-é\\", json!({"invoiceId": "A-é"})),
        ("\"eu", json!({"invoiceId": "A-é\n1"})),
        ("125", json!({"invoiceId": "A-é\n1", "currency": "EUR"})),
        ("[", head(json!([]))),
        ("\"In", head(json!([{"description": "In"}]))),
        ("\"Pap", head(json!([ink, {"description": "Pap"}]))),
    ];
    for (until, expected) in cases {
        let end = text.find(until).unwrap() + until.len();
        assert_eq!(partial::<Invoice>(&text[..end]), expected, "{until}");
    }
}

#[test]
fn a_type_without_partial_appears_when_whole() {
    assert_eq!(partial::<Ticket>(r#"{"label": "other", "confidence": 1"#), Value::Null);
    assert_eq!(partial::<Ticket>(r#"{"label": "other", "confidence": 1}"#)["label"], "other");
    let text = r#"{"cards": [{"front": "a", "back": "b"}, {"front": "c", "back": "d""#;
    assert_eq!(partial::<Deck>(text), json!({"cards": [{"front": "a", "back": "b"}]}));
}

#[test]
fn maps_flattened_fields_and_recursive_types_grow() {
    #[derive(LlmOutput)]
    struct Place {
        #[expect(dead_code)]
        city: String,
    }
    #[derive(LlmOutput)]
    #[llm(partial)]
    struct Tree<T> {
        notes: BTreeMap<String, T>,
        child: Option<Box<Tree<T>>>,
        #[serde(flatten)]
        place: Option<Place>,
    }
    let text =
        r#"{"child": {"notes": {}, "child": null, "city": "Oslo"}, "notes": {"a": "x", "b": "y"#;
    let expected = json!({"child": {"notes": {}, "child": null, "city": "Oslo"}, "notes": {"a": "x", "b": "y"}});
    assert_eq!(partial::<Tree<String>>(text), expected);
}

#[test]
fn a_discarded_draft_is_announced() {
    let mut stream = StreamParser::<Snippet>::new();
    stream.push(r#"{"language": "c"} no wait"#);
    assert_eq!((json!(stream.partial()), stream.resets()), (json!({"language": "c"}), 0));
    stream.push(r#"</think>{"code": "x"#);
    assert_eq!((json!(stream.partial()), stream.resets()), (json!({"code": "x"}), 1));
    assert_eq!(partial::<Snippet>(r#"<think>{"language": "c"}"#), Value::Null);
}

#[test]
fn items_are_given_out_as_they_close_and_stop_at_an_invalid_one() {
    let card = |front: &str| Card { front: front.into(), back: "b".into() };
    for (parser, lead) in
        [(Parser::new(), "See [1]: ["), (Parser::new().dialect(Dialect::OpenAi), r#"{"value": ["#)]
    {
        let mut stream = parser.stream::<Vec<Card>>();
        stream.push(lead);
        stream.push(r#"{"front": "1", "back": "b""#);
        assert_eq!(stream.next_item(), None);
        stream.push("}");
        assert_eq!((stream.next_item(), stream.next_item()), (Some(card("1")), None));
        stream
            .push(r#", {"front": "2", "back": "b"}, {"front": "3"}, {"front": "4", "back": "b"}"#);
        assert_eq!([(); 3].map(|()| stream.next_item()), [Some(card("2")), None, None]);
        assert_eq!(stream.resets(), 0);
    }
}

#[test]
fn a_mention_after_the_answer_does_not_replace_it() {
    let (answer, template) = (r#"{"code": "x"}"#, r#"{"code": "..."}"#);
    for text in [format!("{answer} as {template}, not {{}}"), format!("As {template}: {answer}")] {
        assert_eq!(partial::<Snippet>(&text), json!({"code": "x"}), "{text}");
    }
}

#[test]
fn a_flat_list_is_not_taken_for_a_list_of_lists() {
    let mut stream = StreamParser::<Vec<Vec<f64>>>::new();
    stream.push("[59.9, 10.7]");
    assert_eq!(stream.next_item(), None);
    assert_eq!(stream.finish(llm_extract::Finish::Stop).unwrap_err().code(), "mismatch");
}
