//! `parse` and `parse_strict` against `serde_json`, and every span against the reply.

#![no_main]

mod types;

use llm_extract::{Dialect, Finish, LlmOutput, Parser, RepairKind, parse, parse_strict};
use serde_json::Value;
use types::{Label, Record};

fn against_serde_json(text: &str) {
    match (serde_json::from_str::<Value>(text), parse_strict::<Value>(text)) {
        (Ok(expected), Ok(value)) => {
            let parsed = match parse::<Value>(text, Finish::Stop) {
                Ok(parsed) => parsed,
                // serde_json rounds a long number, and so does the strict parser.
                Err(failure) => return assert_eq!(failure.issues()[0].code, "precision"),
            };
            assert_eq!((&value, &parsed.value), (&expected, &expected));
            assert!(parsed.repairs.iter().all(|repair| repair.kind == RepairKind::RepeatedKey));
        }
        (Ok(_), Err(failure)) => {
            assert!(failure.code() == "ambiguous" || failure.issues()[0].code == "markup")
        }
        // serde_json's limit is one level short of ours.
        (Err(error), Ok(_)) => assert!(error.to_string().contains("recursion limit")),
        (Err(_), Err(_)) => {}
    }
}

fn spans_fit<T: LlmOutput>(parser: &Parser, text: &str, finish: Finish) {
    match parser.parse::<T>(text, finish) {
        Ok(parsed) => assert!(parsed.repairs.iter().all(|it| text.get(it.span.clone()).is_some())),
        Err(failure) => {
            assert!(failure.issues().iter().all(|it| text.get(it.span.clone()).is_some()));
            drop((failure.report(), failure.repair_prompt()));
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = str::from_utf8(bytes) else { return };
    against_serde_json(text);
    let parser = Parser::new();
    spans_fit::<Value>(&parser.clone().call_name("f"), text, Finish::Stop);
    spans_fit::<Record>(&parser.clone().source(text), text, Finish::Stop);
    spans_fit::<Vec<Record>>(&parser.clone().dialect(Dialect::OpenAi), text, Finish::Stop);
    spans_fit::<Label>(&parser, text, Finish::Unknown);
    spans_fit::<Record>(&parser.clone().source("Ada, 36"), text, Finish::Stop);
    spans_fit::<f64>(&parser, text, Finish::Stop);
    drop(parser.salvage::<String>(text));
});
