//! Replies, damaged and sound, each with its model-labelled outcome.
//!
//! A case has a `value` that `parse` must give, a list of `failure` codes that it must give one
//! of, or both if either is right. Where a failure is right, a value with a `remark` will do, and
//! the snapshot pins which cases those are.

use llm_extract::{Failure, Finish, LlmOutput, Parsed, Parser, StreamParser, parse, parse_strict};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::targets::*;

#[derive(Deserialize)]
struct Case {
    id: String,
    target: String,
    finish: String,
    reply: String,
    #[serde(default, deserialize_with = "present")]
    value: Option<Value>,
    #[serde(default)]
    failure: Vec<String>,
}

/// Tells a `value` of null from none.
fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

trait Check {
    /// What there is to say of the case, if anything.
    fn run<T: LlmOutput + Serialize>(case: &Case, finish: Finish) -> Option<String>;
}

fn run_all<C: Check>() {
    let wrong: Vec<_> = findings::<C>()
        .map(|(case, wrong)| format!("{} {:?}\n    {wrong}", case.id, case.reply))
        .collect();
    assert!(wrong.is_empty(), "{} cases:\n{}", wrong.len(), wrong.join("\n"));
}

fn findings<C: Check>() -> impl Iterator<Item = (Case, String)> {
    let files = [
        include_str!("replies.jsonl"),
        include_str!("more_replies.jsonl"),
        include_str!("replies-2.jsonl"),
        include_str!("blind-replies-1.jsonl"),
        include_str!("blind-replies-2.jsonl"),
    ];
    let lines = files.into_iter().flat_map(str::lines);
    let run = |line| {
        let case: Case = serde_json::from_str(line).unwrap();
        let finish = match case.finish.as_str() {
            "stop" => Finish::Stop,
            "length" => Finish::Length,
            _ => Finish::Unknown,
        };
        let run = match case.target.as_str() {
            "Label" => C::run::<Label>,
            "Ticket" => C::run::<Ticket>,
            "Card" => C::run::<Card>,
            "Deck" => C::run::<Deck>,
            "Snippet" => C::run::<Snippet>,
            "Profile" => C::run::<Profile>,
            "Invoice" => C::run::<Invoice>,
            "Action" => C::run::<Action>,
            "Vec<Card>" => C::run::<Vec<Card>>,
            "Vec<Profile>" => C::run::<Vec<Profile>>,
            "Vec<String>" => C::run::<Vec<String>>,
            "Vec<i64>" => C::run::<Vec<i64>>,
            "String" => C::run::<String>,
            "f64" => C::run::<f64>,
            "i64" => C::run::<i64>,
            "bool" => C::run::<bool>,
            "Value" => C::run::<Value>,
            "Date" => C::run::<chrono::NaiveDate>,
            "LocalTime" => C::run::<chrono::NaiveDateTime>,
            "Instant" => C::run::<chrono::DateTime<chrono::Utc>>,
            "Bill" => C::run::<Bill>,
            "Grade" => C::run::<Grade>,
            "Shelf" => C::run::<Shelf>,
            other => panic!("unknown target {other}"),
        };
        run(&case, finish).map(|finding| (case, finding))
    };
    lines.filter_map(run)
}

fn json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap()
}

#[test]
fn parse_gives_the_labelled_outcome() {
    struct Outcome;
    impl Check for Outcome {
        fn run<T: LlmOutput + Serialize>(case: &Case, finish: Finish) -> Option<String> {
            match parse::<T>(&case.reply, finish) {
                Ok(parsed)
                    if case.value.as_ref().is_some_and(|v| same(v, &json(&parsed.value))) =>
                {
                    let outside =
                        parsed.repairs.iter().find(|r| case.reply.get(r.span.clone()).is_none());
                    outside.map(|repair| format!("a span outside the reply: {repair}"))
                }
                Ok(parsed) if !case.failure.is_empty() && !parsed.doubts.is_empty() => None,
                Ok(parsed) => Some(format!("WRONG VALUE {}", json(&parsed.value))),
                Err(failure) if case.failure.iter().any(|code| code == failure.code()) => {
                    (!failure.report().contains(failure.code())).then(|| failure.report())
                }
                Err(failure) => Some(format!("{failure:#}")),
            }
        }
    }
    run_all::<Outcome>();
}

/// Run with `UPDATE_SNAPSHOTS=1` after a change that is meant, and read the diff.
#[test]
fn each_whole_outcome_is_as_in_the_snapshot() {
    struct Described;
    impl Check for Described {
        fn run<T: LlmOutput + Serialize>(case: &Case, finish: Finish) -> Option<String> {
            Some(match parse::<T>(&case.reply, finish) {
                Ok(parsed) => {
                    let repairs: Vec<_> = parsed.repairs.iter().map(ToString::to_string).collect();
                    let doubts: String = parsed.doubts.iter().map(|it| format!(" {it}")).collect();
                    format!("{} [{}]{doubts}", canonical(&json(&parsed.value)), repairs.join(", "))
                }
                Err(failure) => {
                    let issues = failure.issues().iter();
                    let issues: Vec<_> =
                        issues.map(|i| format!("{} at {:?}", i.code, i.span)).collect();
                    format!("{failure:#} [{}]", issues.join(", "))
                }
            })
        }
    }
    let lines: Vec<_> =
        findings::<Described>().map(|(case, outcome)| format!("{} {outcome}", case.id)).collect();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/parsing/outcomes.txt");
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(path, lines.join("\n") + "\n").unwrap();
    }
    let snapshot = std::fs::read_to_string(path).unwrap();
    lines.iter().zip(snapshot.lines()).for_each(|(now, then)| assert_eq!(now, then));
    assert_eq!(lines.len(), snapshot.lines().count());
}

/// JSON that is the same whichever features of serde_json are on.
fn canonical(value: &Value) -> String {
    match value {
        Value::Number(number) if !number.is_i64() && !number.is_u64() => {
            number.as_f64().map_or(number.to_string(), |float| (float + 0.0).to_string())
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(canonical).collect::<Vec<_>>().join(","))
        }
        Value::Object(entries) => {
            let mut entries: Vec<_> = entries
                .iter()
                .map(|(key, value)| format!("{key:?}:{}", canonical(value)))
                .collect();
            entries.sort();
            format!("{{{}}}", entries.join(","))
        }
        other => other.to_string(),
    }
}

#[test]
fn strict_succeeds_only_where_nothing_needs_mending() {
    struct Strict;
    impl Check for Strict {
        fn run<T: LlmOutput + Serialize>(case: &Case, _: Finish) -> Option<String> {
            let strict = parse_strict::<T>(&case.reply).map(|value| json(&value)).ok();
            let parsed = Parser::new().coerce(false).parse::<T>(&case.reply, Finish::Stop);
            // These are valid JSON of the right shape, which is all that a strict parse asks for.
            let codes = ["placeholder", "unknown_key", "precision", "shortened"];
            let mut issues = parsed.as_ref().err().into_iter().flat_map(Failure::issues);
            if issues.any(|issue| codes.contains(&issue.code.as_str())) {
                return None;
            }
            let clean = parsed.ok().filter(|parsed| {
                parsed.repairs.iter().all(|r| {
                    r.kind.code() == "unknown_key"
                        || case.target == "Value" && r.kind.code() == "repeated_key"
                })
            });
            let clean = clean.map(|parsed| json(&parsed.value));
            (strict != clean).then(|| format!("strict gave {strict:?}, and parse {clean:?}"))
        }
    }
    run_all::<Strict>();
}

pub fn outcome<T: Serialize>(result: Result<Parsed<T>, Failure>) -> String {
    match result {
        Ok(parsed) => format!("{} {:?} {:?}", json(&parsed.value), parsed.repairs, parsed.doubts),
        Err(failure) => format!("{failure:?} {}", failure.raw()),
    }
}

#[test]
fn a_stream_finishes_as_parse_does_however_it_is_cut() {
    struct Streamed;
    impl Check for Streamed {
        fn run<T: LlmOutput + Serialize>(case: &Case, finish: Finish) -> Option<String> {
            let (text, mut random) = (&case.reply, fastrand::Rng::with_seed(7));
            let whole = outcome(parse::<T>(text, finish));
            let bounds: Vec<_> = text.char_indices().map(|(at, _)| at).collect();
            let mut cuts: Vec<Vec<usize>> = bounds.iter().map(|&at| vec![at]).collect();
            cuts.extend(
                (0..8).map(|_| bounds.iter().copied().filter(|_| random.u8(..4) == 0).collect()),
            );
            cuts.push(bounds);
            cuts.into_iter().find_map(|cuts| {
                let (mut stream, mut from) = (StreamParser::<T>::new(), 0);
                for to in cuts.iter().copied().chain([text.len()]) {
                    stream.push(&text[from..to]);
                    from = to;
                }
                let streamed = outcome(stream.finish(finish));
                (streamed != whole).then(|| format!("cut at {cuts:?}: {streamed}, and not {whole}"))
            })
        }
    }
    run_all::<Streamed>();
}
