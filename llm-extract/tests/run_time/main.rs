//! Types that are known only at run time: JSON Schemas, and a field's allowed values.

mod allowed;
mod loading;
mod parity;
mod reading;
mod suite;
#[path = "../parsing/targets.rs"]
#[allow(dead_code, reason = "the parsing tests share this file")]
mod targets;
mod writers;

use llm_extract::{Failure, Finish, OutputType, Parsed, Parser};
use serde_json::Value;

fn load(schema: &str) -> OutputType {
    OutputType::from_json(schema).unwrap_or_else(|error| panic!("{schema}: {error}"))
}

/// The value, or the path and code of each issue.
fn outcome(result: Result<Parsed<Value>, Failure>) -> Value {
    result.map(|parsed| parsed.value).unwrap_or_else(|failure| {
        let issues = failure.issues().iter().map(|issue| format!("!{} {}", issue.path, issue.code));
        issues.collect::<Vec<_>>().join(" ").into()
    })
}

/// Each case is a reply, and either its value as JSON or its issues as `!path code`.
#[track_caller]
fn assert_outcomes(parser: &Parser, schema: &str, cases: &[(&str, &str)]) {
    let ty = load(schema);
    for (reply, expected) in cases {
        let expected = serde_json::from_str(expected).unwrap_or_else(|_| Value::from(*expected));
        assert_eq!(
            outcome(parser.parse_as(&ty, reply, Finish::Stop)),
            expected,
            "{reply} as {schema}"
        );
    }
}
