//! The tables of the manual's page on parsing are true.

use llm_extract::{Finish, LlmOutput, parse};
use serde::Serialize;

#[derive(LlmOutput, Serialize)]
struct Item {
    item_id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    count: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
}

/// The rows of the table under `heading`, as cells without their code marks.
fn rows(heading: &str) -> Vec<Vec<String>> {
    let (_, section) = include_str!("../../../docs/parsing.md").split_once(heading).unwrap();
    let table = section
        .lines()
        .skip_while(|line| !line.starts_with('|'))
        .take_while(|line| line.starts_with('|'));
    let cell = |cell: &str| {
        cell.trim()
            .trim_matches('`')
            .trim()
            .replace("¦", "|")
            .replace('⏎', "\n")
            .replace('⍽', "\u{a0}")
    };
    table.skip(2).map(|row| row.split('|').skip(1).map(cell).collect()).collect()
}

#[test]
fn each_repair_does_what_its_row_says() {
    fn read<T: LlmOutput + Serialize>(reply: &str) -> (Vec<&'static str>, serde_json::Value) {
        let parsed =
            parse::<T>(reply, Finish::Stop).unwrap_or_else(|failure| panic!("{reply}: {failure}"));
        (
            parsed.repairs.iter().map(|repair| repair.kind.code()).collect(),
            serde_json::json!(parsed.value),
        )
    }
    let rows = [rows("## Repairs"), rows("## Coercions")].concat();
    for row in &rows {
        let (kinds, value) = match row[0].as_str() {
            "bare_answer" => read::<u32>(&row[1]),
            "date_form" if !row[1].contains(':') => read::<chrono::NaiveDate>(&row[1]),
            "date_form" => read::<chrono::NaiveDateTime>(&row[1]),
            "entries" => read::<std::collections::BTreeMap<String, u32>>(&row[1]),
            "sequence" => read::<Vec<Item>>(&row[1]),
            _ => read::<Item>(&row[1]),
        };
        assert!(kinds.contains(&row[0].as_str()), "{row:?} logged {kinds:?}");
        assert_eq!(value, serde_json::from_str::<serde_json::Value>(&row[2]).unwrap(), "{row:?}");
    }
    assert!(rows.len() > 30);
}

#[test]
fn each_refusal_has_the_code_in_its_row() {
    let rows = rows("## What is refused");
    for row in &rows {
        let code = parse::<Item>(&row[0], Finish::Stop).err().map(|failure| failure.code());
        assert_eq!(code, Some(row[1].as_str()), "{row:?}");
    }
    assert!(rows.len() > 15);
}

#[test]
fn each_bare_answer_has_the_outcome_in_its_row() {
    let rows = rows("## Bare answers");
    for row in &rows {
        let outcome = match parse::<i64>(&row[0], Finish::Stop) {
            Ok(parsed) if parsed.doubts.is_empty() => parsed.value.to_string(),
            Ok(parsed) => parsed.doubts[0].code().to_owned(),
            Err(failure) => failure.code().to_owned(),
        };
        assert_eq!(outcome, row[1], "{row:?}");
    }
    assert!(rows.len() > 5);
}

#[test]
fn each_reply_with_other_words_or_keys_has_the_outcome_in_its_row() {
    for heading in ["## Prose", "## Keys and placeholders"] {
        let rows = rows(heading);
        for row in &rows {
            let outcome = match parse::<Item>(&row[0], Finish::Stop) {
                Ok(parsed) => parsed.doubts.first().map_or("no doubt", |doubt| doubt.code()),
                Err(failure) => failure.code(),
            };
            assert_eq!(outcome, row[1], "{row:?}");
        }
        assert!(rows.len() > 5);
    }
}
