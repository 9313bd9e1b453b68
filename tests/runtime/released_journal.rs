//! A journal of version 1, with types of many kinds. It holds a digest of each type's schema, so a
//! change to a schema's text must not cost its users a call.

use std::collections::BTreeMap;

use llm_extract::providers::Scripted;
use llm_extract::{Extractor, LlmOutput};
use rust_decimal::Decimal;
use serde::Serialize;
use serde_json::{Value, json};

const JOURNAL: &str = include_str!("journal-v1-types.jsonl");
const TEXT: &str = "Bill A-7 for 2 bolts at 1.50 each.";

/// A supplier's bill.
#[derive(Serialize, LlmOutput)]
#[serde(rename_all = "camelCase")]
struct Bill {
    /// As printed.
    #[llm(grounded, example = "B-1")]
    #[validate(length(min = 1, max = 20), contains(pattern = "-"))]
    bill_number: String,
    #[validate(length(max = 50))]
    lines: Vec<Line>,
    state: State,
    #[serde(default)]
    labels: BTreeMap<String, (u8, bool)>,
    #[validate(email)]
    contact: Option<String>,
}

#[derive(Serialize, LlmOutput)]
struct Line {
    #[llm(grounded)]
    #[validate(range(min = 1))]
    quantity: u32,
    #[llm(grounded)]
    price: Decimal,
}

#[derive(Serialize, LlmOutput)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum State {
    /// Not yet paid.
    Open,
    Paid {
        cents: u64,
    },
}

#[derive(Serialize, LlmOutput)]
struct Section {
    title: String,
    sections: Vec<Section>,
}

/// Has attributes of another crate's derive.
#[derive(Serialize, LlmOutput, schemars::JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Review {
    #[schemars(description = "From one to five.", range(min = 1, max = 5))]
    stars: u8,
    #[schemars(length(max = 80), regex(pattern = "^[A-Z]"))]
    title: String,
    #[schemars(required)]
    author: Option<String>,
    #[schemars(skip)]
    internal: Option<u8>,
    host: std::net::Ipv4Addr,
}

#[derive(Serialize, LlmOutput)]
struct Filed {
    #[serde(flatten)]
    #[validate(required)]
    line: Option<Line>,
}

fn resumes<T: LlmOutput + Serialize>(id: &str, value: Value) -> llm_extract::Extracted<T> {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("journal.jsonl");
    std::fs::write(&path, JOURNAL).unwrap();
    let extractor = Extractor::new(Scripted::default());
    let mut feed = extractor.batch::<T>([(id, TEXT)]).resume(&path).unwrap();
    let done = feed.blocking_next().unwrap().unwrap().unwrap();
    assert!(done.resumed, "{id} was asked for again");
    let extracted = done.result.unwrap();
    assert_eq!(json!(extracted.value), value);
    extracted
}

#[test]
fn every_type_resumes_whole_with_no_call() {
    let line = json!({"quantity": 2, "price": "1.50"});
    let bill = json!({
        "billNumber": "A-7", "lines": [line], "state": {"kind": "paid", "cents": 300},
        "labels": {"a": [1, true]}, "contact": null,
    });
    assert_eq!(resumes::<Bill>("bill", bill).grounding.span("lines[0].price"), Some(24..28));
    resumes::<Vec<Line>>("lines", json!([line]));
    resumes::<Filed>("filed", line);
    resumes::<State>("state", json!({"kind": "open"}));
    resumes::<Section>(
        "section",
        json!({"title": "a", "sections": [{"title": "b", "sections": []}]}),
    );
    resumes::<Review>(
        "review",
        json!({"stars": 4, "title": "Good", "author": "a", "internal": null, "host": "127.0.0.1"}),
    );
    resumes::<Value>("any", json!({"a": [1, null]}));
}
