//! The replies of the third corpus and the third blind set, each with its own JSON Schema and a model-labelled outcome.
//!
//! The cases that come with a document are about grounding, and have a runner of their own.

use llm_extract::{Finish, OutputType, Parser};
use serde::Deserialize;
use serde_json::Value;

use crate::targets::same;

#[derive(Deserialize)]
struct Case {
    id: String,
    schema: Value,
    reply: String,
    source: Option<String>,
    /// The right value. Without one, the reply must fail or come with a doubt.
    value: Option<Value>,
    /// Whether a failure or a doubt is as right as `value`.
    #[serde(default)]
    or_failure: bool,
}

/// What is wrong with the outcome of a case, if anything.
fn fault(case: &Case) -> Option<String> {
    let output = OutputType::from_value(&case.schema).unwrap();
    let parsed = match Parser::new().parse_as(&output, &case.reply, Finish::Stop) {
        Ok(parsed) => parsed,
        Err(_) if case.value.is_none() || case.or_failure => return None,
        Err(failure) => return Some(format!("refused: {failure:#}")),
    };
    let is_right = case.value.as_ref().is_some_and(|value| same(value, &parsed.value));
    let is_doubt_enough = case.value.is_none() || case.or_failure;
    let is_sound = match parsed.doubts.as_slice() {
        [] => is_right,
        doubts => is_doubt_enough || is_right && doubts.iter().all(|it| it.code() == "remark"),
    };
    (!is_sound).then(|| format!("wrong: {} with {:?}", parsed.value, parsed.doubts))
}

#[test]
fn no_reply_gives_a_wrong_value_or_is_wrongly_refused() {
    let lines =
        concat!(include_str!("replies-3.jsonl"), include_str!("blind-replies-3.jsonl")).lines();
    let cases = lines.map(|line| serde_json::from_str::<Case>(line).unwrap());
    let cases: Vec<_> = cases.filter(|case| case.source.is_none()).collect();
    let faults: Vec<_> =
        cases.iter().filter_map(|case| Some(format!("{} {}", case.id, fault(case)?))).collect();

    assert!(faults.is_empty(), "{} of {}:\n{}", faults.len(), cases.len(), faults.join("\n"));
}
