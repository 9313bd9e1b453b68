//! Right, wrong and missed values on the test corpus, beside the repair crates.
//!
//! A peer's output goes through `parse_strict`, so that it gets the same types and validation. It
//! is also told when a reply hit the token cap.

#[path = "../../llm-extract/tests/parsing/targets.rs"]
#[allow(dead_code, reason = "the first corpus has no case of some types")]
mod targets;

use llm_extract::{Finish, LlmOutput, parse, parse_strict};
use serde::Serialize;
use serde_json::Value;
use targets::*;

type Repair = fn(&str) -> Option<String>;

const PEERS: [(&str, Option<Repair>); 5] = [
    ("llm-extract", None),
    ("serde_json", Some(|text| Some(text.to_owned()))),
    ("json5", Some(|text| json5::from_str::<Value>(text).ok().map(|value| value.to_string()))),
    ("llm_json", Some(|text| llm_json::repair_json(text, &Default::default()).ok())),
    ("jsonrepair", Some(|text| jsonrepair::repair_json(text, &Default::default()).ok())),
];

fn read<T: LlmOutput + Serialize>(
    reply: &str,
    finish: Finish,
    repair: Option<Repair>,
) -> Option<Value> {
    let value = match repair {
        None => parse::<T>(reply, finish).ok()?.value,
        Some(_) if finish == Finish::Length => return None,
        Some(repair) => {
            parse_strict::<T>(&std::panic::catch_unwind(|| repair(reply)).ok()??).ok()?
        }
    };
    serde_json::to_value(value).ok()
}

fn outcome(case: &Value, repair: Option<Repair>) -> Option<Value> {
    let read = match case["target"].as_str()? {
        "Label" => read::<Label>,
        "Ticket" => read::<Ticket>,
        "Card" => read::<Card>,
        "Deck" => read::<Deck>,
        "Snippet" => read::<Snippet>,
        "Profile" => read::<Profile>,
        "Invoice" => read::<Invoice>,
        "Action" => read::<Action>,
        "Vec<Card>" => read::<Vec<Card>>,
        "Vec<String>" => read::<Vec<String>>,
        "f64" => read::<f64>,
        "i64" => read::<i64>,
        "bool" => read::<bool>,
        "Value" => read::<Value>,
        other => panic!("unknown target {other}"),
    };
    let finish = match case["finish"].as_str()? {
        "stop" => Finish::Stop,
        "length" => Finish::Length,
        _ => Finish::Unknown,
    };
    read(case["reply"].as_str()?, finish, repair)
}

fn main() {
    let lines = include_str!("../../llm-extract/tests/parsing/replies.jsonl").lines();
    let cases: Vec<Value> = lines.map(|line| serde_json::from_str(line).expect("a case")).collect();
    let needs_value = |case: &Value| case.get("failure").is_none();
    let recoverable = cases.iter().filter(|case| needs_value(case)).count();
    println!(
        "| Parser | Recovered, of {recoverable} | Wrong values, in {} |\n|---|---|---|",
        cases.len()
    );
    for (name, repair) in PEERS {
        let values = cases.iter().filter_map(|case| Some((case, outcome(case, repair)?)));
        let (right, wrong): (Vec<_>, Vec<_>) = values.partition(|(case, value)| {
            case.get("value").is_some_and(|expected| same(expected, value))
        });
        println!(
            "| {name} | {} | {} |",
            right.iter().filter(|(case, _)| needs_value(case)).count(),
            wrong.len()
        );
    }
}
