//! The cases of the third corpus and the third blind set that come with a document, each with a model-labelled outcome.

use std::collections::HashMap;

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
    /// The path that must be doubted, unless the reply fails.
    doubt: Option<String>,
    /// For each path, the text at its span, or a list of the texts that would be right.
    #[serde(default)]
    spans: HashMap<String, Value>,
    /// For each path, some text on the line of its span.
    #[serde(default)]
    row: HashMap<String, String>,
}

/// What is wrong with the outcome of a case, if anything.
fn fault(case: &Case, source: &str) -> Option<String> {
    let output = OutputType::from_value(&case.schema).unwrap();
    let may_fail = case.value.is_none() || case.or_failure;
    let parsed = match Parser::new().source(source).parse_as(&output, &case.reply, Finish::Stop) {
        Ok(parsed) => parsed,
        Err(failure) => return (!may_fail).then(|| format!("refused: {failure}")),
    };
    if let Some(first) = parsed.doubts.first() {
        let is_expected = |path: &String| parsed.doubts.iter().any(|doubt| doubt.path() == path);
        let is_right = may_fail && case.doubt.as_ref().is_none_or(is_expected);
        return (!is_right).then(|| format!("doubted: {first}"));
    }
    if !case.value.as_ref().is_some_and(|value| same(value, &parsed.value)) {
        return Some(format!("wrong value: {}", parsed.value));
    }
    for (path, expected) in &case.spans {
        let printed = &source[parsed.grounding.span(path).unwrap()];
        if expected != printed
            && !expected.as_array().is_some_and(|any| any.contains(&printed.into()))
        {
            return Some(format!("wrong span: {path} is at {printed:?}"));
        }
    }
    case.row.iter().find_map(|(path, expected)| {
        let start = parsed.grounding.span(path).unwrap().start;
        let line = source.lines().nth(source[..start].matches('\n').count()).unwrap();
        (!line.contains(expected)).then(|| format!("wrong row: {path} is on {line:?}"))
    })
}

#[test]
fn no_value_or_span_is_wrong_and_no_sound_one_is_refused() {
    let lines =
        concat!(include_str!("replies-3.jsonl"), include_str!("blind-replies-3.jsonl")).lines();
    let mut cases: Vec<Case> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    // Nothing in the document of blind-071 shows whether `6,385` has a decimal comma, so it is
    // doubted, though its label wants no doubt.
    cases.retain(|case| case.source.is_some() && case.id != "blind-071");
    let described =
        |case: &Case| Some(format!("{} {}", case.id, fault(case, case.source.as_ref()?)?));
    let faults: Vec<_> = cases.iter().filter_map(described).collect();
    assert!(faults.is_empty(), "{} of {}:\n{}", faults.len(), cases.len(), faults.join("\n"));
}
