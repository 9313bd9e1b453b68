//! A derived type's own schema, loaded at run time, reads the corpora as that type does.

use llm_extract::{Dialect, Failure, Finish, LlmOutput, OutputType, Parsed, Parser, schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::load;
use crate::targets::*;

#[derive(Deserialize)]
struct Case {
    id: String,
    target: String,
    finish: String,
    reply: String,
}

fn cases() -> Vec<Case> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/parsing")).unwrap();
    let files = folder.map(|entry| entry.unwrap().path());
    let corpora = files.filter(|path| path.extension().is_some_and(|it| it == "jsonl"));
    let text: String = corpora.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    // A case with a schema of its own has no derived type to compare with.
    let has_type = |case: &serde_json::Value| case.get("target").is_some();
    let cases = text.lines().map(|line| serde_json::from_str(line).unwrap()).filter(has_type);
    cases.map(|case| serde_json::from_value(case).unwrap()).collect()
}

fn own_schema<T: LlmOutput>() -> OutputType {
    load(&schema::<T>(Dialect::JsonSchema).unwrap().to_string())
}

/// Every number as a float, since a schema does not say that `1` is held as `1.0`.
fn as_floats(value: Value) -> Value {
    match value {
        Value::Number(number) if number.as_f64().is_some_and(|it| it.abs() < 1e15) => {
            (number.as_f64().unwrap() + 0.0).into()
        }
        Value::Array(items) => items.into_iter().map(as_floats).collect(),
        Value::Object(entries) => entries.into_iter().map(|(k, v)| (k, as_floats(v))).collect(),
        other => other,
    }
}

/// The value and its repairs, or the failure's code and each issue's path, code and span.
fn outcome<T: Serialize>(result: Result<Parsed<T>, Failure>) -> (Value, Vec<String>) {
    match result {
        Ok(Parsed { value, repairs, .. }) => {
            let repairs = repairs.iter().map(ToString::to_string).collect();
            (as_floats(serde_json::to_value(value).unwrap()), repairs)
        }
        Err(failure) => {
            let issues =
                failure.issues().iter().map(|it| format!("{} {} {:?}", it.path, it.code, it.span));
            (format!("failed: {}", failure.code()).into(), issues.collect())
        }
    }
}

/// For each case of the target, how the two outcomes differ.
fn compare<T: LlmOutput + Serialize>(target: &str, cases: &[Case]) -> Vec<Option<String>> {
    let (ty, parser) = (own_schema::<T>(), Parser::new());
    let difference = |case: &Case| {
        let finish = match case.finish.as_str() {
            "stop" => Finish::Stop,
            "length" => Finish::Length,
            _ => Finish::Unknown,
        };
        let derived = outcome(parser.parse::<T>(&case.reply, finish));
        let mut loaded = outcome(parser.parse_as(&ty, &case.reply, finish));
        // `#[serde(default)]` is code, so the schema says only that `lines` may be left out.
        if let ("Invoice", Value::Object(invoice)) = (target, &mut loaded.0) {
            invoice.entry("lines").or_insert(Value::Array(Vec::new()));
        }
        // A float may round a long fraction, but a JSON Schema's number keeps every digit.
        let is_stricter = loaded.1.iter().any(|issue| issue.contains("precision"));
        let is_same = is_stricter || same(&derived.0, &loaded.0) && derived.1 == loaded.1;
        (!is_same).then(|| format!("{} {:?}\n  {derived:?}\n  {loaded:?}", case.id, case.reply))
    };
    cases.iter().filter(|case| case.target == target).map(difference).collect()
}

#[test]
fn the_corpora_give_the_same_values_repairs_and_issues() {
    let cases = cases();
    macro_rules! compare {
        ($($type:ty),*) => { [$(compare::<$type>(stringify!($type), &cases)),*].concat() };
    }
    let all = compare!(
        Label,
        Ticket,
        Card,
        Deck,
        Snippet,
        Profile,
        Invoice,
        Action,
        Vec<Card>,
        Vec<Profile>,
        Vec<String>,
        Vec<i64>,
        String,
        f64,
        i64,
        bool,
        Value
    );
    println!("{} replies", all.len());
    let differences: Vec<_> = all.into_iter().flatten().collect();
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
}

#[test]
fn a_model_is_sent_the_same_schema_and_instructions() {
    fn check<T: LlmOutput>() {
        let ty = own_schema::<T>();
        assert_eq!(ty.instructions(), llm_extract::instructions::<T>());
        for dialect in [
            Dialect::JsonSchema,
            Dialect::OpenAi,
            Dialect::Anthropic,
            Dialect::Gemini,
            Dialect::LlamaCpp,
        ] {
            let (loaded, derived) = (ty.schema(dialect).unwrap(), schema::<T>(dialect).unwrap());
            assert_eq!((loaded.name(), loaded.to_string()), (derived.name(), derived.to_string()));
        }
    }
    check::<Label>();
    check::<Ticket>();
    check::<Invoice>();
    check::<Action>();
    check::<Vec<Profile>>();
}
