//! Values that have one reading are read, and any other is an issue that says what to write.

use std::fmt::Debug;

use chrono::{DateTime, NaiveDate, NaiveDateTime, Utc};
use llm_extract::{Finish, LlmOutput, parse, parse_strict};
use serde::Serialize;
use serde_json::{Value, json};

use crate::targets::{Bill, Grade, Shelf};

#[track_caller]
fn value<T: LlmOutput + Serialize>(reply: &str) -> Value {
    json!(parse::<T>(reply, Finish::Stop).unwrap_or_else(|e| panic!("{reply}: {e}")).value)
}

/// The first issue of a reply that must be a mismatch.
#[track_caller]
fn issue<T: LlmOutput + Debug>(reply: &str) -> String {
    let failure = parse::<T>(reply, Finish::Stop).expect_err(reply);
    assert_eq!(failure.code(), "mismatch", "{reply}");
    failure.issues()[0].to_string()
}

#[test]
fn a_date_needs_its_whole_year_and_just_the_parts_of_its_type() {
    for (issue, expected) in [
        (issue::<NaiveDate>(r#""05-03-24""#), "a date as YYYY-MM-DD"),
        (issue::<NaiveDate>(r#""05.03.2024""#), "a date as YYYY-MM-DD"),
        (issue::<NaiveDate>(r#""2024-02-30""#), "out of range"),
        (issue::<Option<NaiveDate>>(r#""""#), "YYYY-MM-DD, or null"),
        (issue::<DateTime<Utc>>(r#""24-03-05T10:00:00Z""#), "YYYY-MM-DDTHH:MM:SS"),
        (issue::<DateTime<Utc>>(r#""2024-03-05T10:00:00""#), "with Z or an offset"),
        (issue::<jiff::civil::Date>(r#""2024-03-05T23:30:00""#), "a date as"),
        (issue::<jiff::civil::DateTime>(r#""2024-03-05T10:00:00+09:00""#), "with no offset"),
        (issue::<jiff::civil::DateTime>(r#""2024-03-05""#), "a date and time"),
    ] {
        assert!(issue.contains(expected), "{issue}");
    }
}

#[test]
fn a_space_or_missing_seconds_leave_one_reading() {
    for reply in [r#""2024-03-05 10:00:00""#, r#""2024-03-05T10:00""#, r#""2024-03-05 10:00""#] {
        assert_eq!(value::<NaiveDateTime>(reply), "2024-03-05T10:00:00");
        assert_eq!(value::<jiff::civil::DateTime>(reply), "2024-03-05T10:00:00");
        assert!(parse_strict::<NaiveDateTime>(reply).is_err());
    }
    assert_eq!(value::<DateTime<Utc>>(r#""2024-03-05 10:00+01:00""#), "2024-03-05T09:00:00Z");
}

#[test]
fn a_grouped_number_is_read_only_if_it_has_one_reading() {
    for (text, number) in [
        ("1,234.50", 1234.5),
        ("1.234,50", 1234.5),
        ("1,234,567", 1_234_567.0),
        ("-1.234.567", -1_234_567.0),
        ("48,15", 48.15),
        ("0.125", 0.125),
        ("1234.500", 1234.5),
    ] {
        assert_eq!(value::<f64>(&format!("{text:?}")), number);
    }
    for text in ["1,250", "1.250", "-12.000"] {
        assert!(issue::<f64>(&format!("{text:?}")).contains("no thousands separator"));
    }
    for text in ["1,2345", "12,34.5", "1.234.5", "0,123.4", "1,234.5,6"] {
        issue::<f64>(&format!("{text:?}"));
    }
    assert_eq!(value::<u32>(r#""1.234.567""#), 1_234_567);
    assert!(issue::<u32>("12.000").contains("no thousands separator"));
}

#[test]
fn a_free_form_number_is_the_nearest_float() {
    for text in ["9007199254740993.0", "1e-28"] {
        assert_eq!(value::<Value>(text).as_f64(), text.parse().ok());
    }
}

#[test]
fn an_issue_offers_null_only_where_null_would_do() {
    #[derive(Debug, LlmOutput)]
    #[expect(dead_code, reason = "only the issues are read")]
    struct Form {
        free: Option<u8>,
        #[validate(required)]
        needed: Option<u8>,
    }
    let free = issue::<Form>(r#"{"free": "N/A", "needed": 1}"#);
    assert_eq!(free, r#"free: expected a whole number, or null, found "N/A""#);
    assert!(!issue::<Form>(r#"{"needed": "N/A"}"#).contains("null"));
    assert!(!issue::<Option<Vec<u8>>>(r#"["N/A"]"#).contains("null"));
}

#[test]
fn a_struct_with_nothing_required_is_read_if_nothing_speaks_against_it() {
    #[derive(LlmOutput, Serialize)]
    struct NoArgs {}
    #[derive(Debug, LlmOutput, Serialize)]
    #[serde(tag = "type")]
    struct Note {
        text: Option<String>,
    }
    assert_eq!(value::<NoArgs>(r#"{"reason": "x"}"#), json!({}));
    assert_eq!(value::<Note>(r#"{"type": "Note"}"#), json!({"type": "Note", "text": null}));
    issue::<Note>(r#"{"type": "error"}"#);
}

#[test]
fn a_variant_that_drops_a_key_never_beats_one_that_names_it() {
    #[derive(Debug, LlmOutput, Serialize)]
    #[serde(untagged)]
    enum PaidFirst {
        Paid { id: String, cents: u32 },
        Open { id: String },
    }
    #[derive(Debug, LlmOutput, Serialize)]
    struct Flat {
        #[serde(flatten)]
        bill: Bill,
    }
    fn check<T: LlmOutput + Serialize + Debug>() {
        for cents in [r#""250""#, "250", r#"250, "note": 1"#] {
            let reply = format!(r#"{{"id": "a", "cents": {cents}}}"#);
            assert_eq!(value::<T>(&reply), json!({"id": "a", "cents": 250}));
        }
        assert!(issue::<T>(r#"{"id": "a", "cents": 2.5}"#).starts_with("cents: expected a whole"));
        for reply in [r#"{"id": "a", "note": 1}"#, r#"{"id": "a", "cents": null}"#] {
            assert_eq!(value::<T>(reply), json!({"id": "a"}));
        }
    }
    check::<Bill>();
    check::<PaidFirst>();
    check::<Flat>();
}

#[test]
fn that_holds_at_any_depth_and_the_closest_variant_is_blamed() {
    #[derive(Debug, LlmOutput, Serialize)]
    struct Short {
        x: u8,
    }
    #[derive(Debug, LlmOutput, Serialize)]
    struct Long {
        x: u8,
        y: u8,
    }
    #[derive(Debug, LlmOutput, Serialize)]
    #[serde(untagged)]
    enum Step {
        Say { text: String },
        Todo { tasks: Vec<String> },
        Shorts(Vec<Short>),
        Longs(Vec<Long>),
    }
    assert_eq!(value::<Step>(r#"[{"x": 1, "y": "2"}]"#), json!([{"x": 1, "y": 2}]));
    assert!(issue::<Step>(r#"{"tasks": [{"a": 1}]}"#).starts_with("tasks[0]: expected a string"));
    issue::<Step>(r#"{"text": "a", "tasks": ["b"]}"#);
}

#[test]
fn a_sign_is_part_of_a_label_and_an_accent_may_be_decomposed() {
    for reply in ["A*", r#""-A""#, "A-", "*A", "-A", "Grade: A+"] {
        assert!(parse::<Grade>(reply, Finish::Stop).is_err(), "{reply}");
    }
    for (reply, label) in [("C++.", "C++"), ("The grade is C++.", "C++"), ("*A*", "A"), ("C.", "C")]
    {
        assert_eq!(value::<Grade>(reply), label);
    }
    for reply in [r#""Mo\u0308bel""#, "MO\u{308}BEL", "Shelf: Mo\u{308}bel"] {
        assert_eq!(value::<Shelf>(reply), "Möbel");
    }
    assert_eq!(value::<Shelf>(r#""Mobel""#), "Other");
}

#[test]
fn a_year_that_comes_first_may_have_dots_or_slashes_after_it() {
    for reply in [r#""2024.03.05""#, r#""2024/3/5""#] {
        assert_eq!(value::<NaiveDate>(reply), "2024-03-05");
        assert!(parse_strict::<NaiveDate>(reply).is_err());
    }
    issue::<NaiveDate>(r#""2024.23.11""#);
}
