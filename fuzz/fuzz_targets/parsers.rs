//! Both parsers against `serde_json`, and the stream parser against `parse`.

#![no_main]
#![expect(dead_code, reason = "fields are compared through `Debug`")]

use std::collections::BTreeMap;
use std::fmt::Debug;

use llm_extract::{Dialect, Finish, LlmOutput, Parser, RepairKind, parse, parse_strict};
use serde_json::Value;

#[derive(Debug, LlmOutput)]
#[llm(partial)]
struct Record {
    #[llm(grounded)]
    name: Option<String>,
    #[llm(grounded)]
    age: Option<rust_decimal::Decimal>,
    #[serde(default)]
    cards: Vec<Record>,
    lines: Option<BTreeMap<i8, (Label, Action)>>,
    #[serde(flatten)]
    action: Option<Action>,
}

#[derive(Debug, LlmOutput)]
#[serde(rename_all = "lowercase")]
enum Label {
    Billing,
    Other,
}

#[derive(Debug, LlmOutput)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Action {
    Search {
        query: String,
    },
    Done,
    #[serde(untagged)]
    Steps(Vec<Action>),
}

fn against_serde_json(text: &str) {
    match (serde_json::from_str::<Value>(text), parse_strict::<Value>(text)) {
        (Ok(expected), Ok(value)) => {
            let parsed = parse::<Value>(text, Finish::Stop).unwrap();
            assert_eq!((&value, &parsed.value), (&expected, &expected));
            assert!(parsed.repairs.iter().all(|repair| repair.kind == RepairKind::RepeatedKey));
        }
        (Ok(_), Err(failure)) => assert_eq!(failure.code(), "ambiguous"),
        // serde_json's limit is one level short of ours.
        (Err(error), Ok(_)) => assert!(error.to_string().contains("recursion limit")),
        (Err(_), Err(_)) => {}
    }
}

fn streamed<T: LlmOutput + Debug>(parser: &Parser, text: &str) {
    let whole = parser.parse::<T>(text, Finish::Stop);
    match &whole {
        Ok(parsed) => {
            assert!(parsed.repairs.iter().all(|repair| text.get(repair.span.clone()).is_some()))
        }
        Err(failure) => drop((failure.report(), failure.repair_prompt())),
    }
    let (mut stream, mut rest) = (parser.stream::<T>(), text);
    while !rest.is_empty() {
        let (piece, later) = rest.split_at(rest.ceil_char_boundary(1 + text.len() % 13));
        stream.push(piece);
        rest = later;
    }
    serde_json::to_string(&stream.partial()).ok();
    assert_eq!(format!("{:?}", stream.finish(Finish::Stop)), format!("{whole:?}"));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = str::from_utf8(bytes) else { return };
    against_serde_json(text);
    let parser = Parser::new();
    streamed::<Value>(&parser, text);
    streamed::<Record>(&parser.clone().source(text), text);
    streamed::<Vec<Record>>(&parser.clone().dialect(Dialect::OpenAi), text);
    drop((
        parse::<Label>(text, Finish::Unknown),
        parse::<f64>(text, Finish::Stop),
        parser.salvage::<String>(text),
    ));
});
