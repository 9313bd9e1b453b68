//! What a foreign type's schema says is checked, and an example must read back.

#![expect(dead_code, reason = "most values are only read")]

use std::collections::BTreeMap;

use llm_extract::{Dialect, Exchange, Finish, Foreign, LlmOutput, ModelInfo, Parser};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::stated::{assert_changes, issues};

#[derive(Deserialize, JsonSchema)]
struct Stars(#[schemars(range(max = 5))] u8);

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "kind")]
enum Contact {
    #[serde(alias = "Email")]
    Mail {
        #[schemars(email, required)]
        address: Option<String>,
    },
    Phone {
        #[schemars(regex(pattern = "^[0-9]+$"))]
        number: String,
    },
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Theirs {
    #[serde(alias = "title")]
    name: String,
    #[schemars(extend("format" = "date"))]
    day: Option<String>,
    #[schemars(extend("enum" = ["S", "M"]))]
    size: Option<String>,
    #[schemars(extend("uniqueItems" = true, "maxItems" = 3))]
    #[serde(default)]
    parts: Vec<Theirs>,
}

#[test]
fn a_foreign_types_limits_are_checked() {
    #[derive(LlmOutput)]
    struct Ours {
        stars: Stars,
        by_name: Option<Foreign<BTreeMap<String, (Stars, bool)>>>,
        contact: Option<Contact>,
        theirs: Option<Theirs>,
        #[serde(default, deserialize_with = "u8::deserialize")]
        #[llm(wire = Stars)]
        wired: u8,
        weekday: Option<chrono::Weekday>,
    }
    let part = json!({"name": "a"});
    assert_changes::<Ours>(
        &json!({"stars": 5}),
        &[
            ("stars", json!(9), "stars range"),
            ("wired", json!(9), "wired range"),
            ("by_name", json!({"a": [6, true]}), "by_name.a[0] range"),
            ("contact", json!({"kind": "Phone", "number": "1a"}), "contact.number regex"),
            ("contact", json!({"kind": "Mail", "address": "a"}), "contact.address email"),
            ("contact", json!({"kind": "Mail", "address": null}), "contact.address required"),
            ("contact", json!({"kind": "Mail"}), "contact.address missing"),
            ("theirs", json!({"name": "a", "day": "2023-02-29"}), "theirs.day format"),
            ("theirs", json!({"name": "a", "day": "2024-02-29", "size": "S"}), ""),
            ("theirs", json!({"name": "a", "size": "XL"}), "theirs.size variant"),
            ("theirs", json!({"name": "a", "parts": [part, part]}), "theirs.parts unique"),
            (
                "theirs",
                json!({"name": "a", "parts": [{"name": "b", "x": 1}]}),
                "theirs.parts[0].x unknown_key",
            ),
            // The type's own code knows these spellings, though its schema does not.
            ("theirs", json!({"title": "a"}), ""),
            ("contact", json!({"kind": "Email", "address": "a@b.org"}), ""),
            ("weekday", json!("Monday"), ""),
        ],
    );
}

#[test]
fn they_are_checked_at_the_root_when_flattened_and_in_a_dialects_shape() {
    #[derive(Deserialize, JsonSchema)]
    struct Scores {
        by_name: BTreeMap<String, Stars>,
    }
    #[derive(LlmOutput)]
    struct Ours {
        #[serde(flatten)]
        scores: Scores,
    }
    assert_eq!(issues::<Vec<Foreign<Stars>>>(&json!([5, 6])), ["[1] range"]);
    assert_eq!(issues::<Ours>(&json!({"by_name": {"a": 6}})), ["by_name.a range"]);
    let (parser, reply) =
        (Parser::new().dialect(Dialect::OpenAi), r#"{"by_name": [{"key": "a", "value": 6}]}"#);
    let failure = parser.parse::<Ours>(reply, Finish::Stop).err().unwrap();
    assert_eq!(failure.issues()[0].to_string(), "by_name.a: expected at most 5, found 6");
}

/// The message of the failure, if the exchange makes no request.
fn refusal<T: LlmOutput>() -> Option<String> {
    let mut exchange = Exchange::<T>::new(ModelInfo::new("acme", "small"), "A text.");
    if exchange.next_request().is_some() {
        return None;
    }
    let failure = exchange.finish().err().unwrap();
    assert_eq!((failure.code(), failure.ledger().calls()), ("invalid_request", 0));
    Some(failure.to_string())
}

#[test]
fn an_example_that_does_not_read_back_costs_no_call() {
    #[derive(Serialize, LlmOutput)]
    enum Priority {
        #[serde(rename(deserialize = "p1"))]
        Urgent,
        Low,
    }
    #[derive(Serialize, LlmOutput)]
    #[llm(example = Lenient::Urgent)]
    enum Lenient {
        #[serde(rename(deserialize = "p1"))]
        Urgent,
        #[serde(other)]
        Other,
    }
    #[derive(LlmOutput)]
    struct Ticket {
        #[llm(example = Priority::Low, example = Priority::Urgent)]
        priority: Priority,
    }
    #[derive(LlmOutput)]
    enum Event {
        Ended,
        Began(u8, #[llm(example = "5 May")] chrono::NaiveDate),
    }
    #[derive(LlmOutput)]
    struct Ruled {
        #[llm(example = 9)]
        #[schemars(range(max = 5))]
        stars: u8,
    }
    let message = refusal::<Vec<Ticket>>().unwrap();
    assert!(
        message
            .contains(r#""Urgent" in `Ticket` does not read back: priority: expected one of "p1""#),
        "{message}"
    );
    assert!(refusal::<Lenient>().is_some());
    assert!(refusal::<Event>().is_some());
    assert!(refusal::<Ruled>().is_some());
}

#[test]
fn an_example_that_reads_back_is_sent() {
    #[derive(Serialize, LlmOutput)]
    #[llm(example = Tree { name: "a".into(), again: "a".into(), tags: vec![], children: vec![] })]
    struct Tree {
        #[llm(grounded, example = "oak")]
        #[validate(length(min = 1), must_match(other = "again"))]
        name: String,
        again: String,
        #[llm(example = "an item")]
        tags: Vec<String>,
        children: Vec<Tree>,
    }
    assert_eq!(refusal::<Tree>(), None);
}
