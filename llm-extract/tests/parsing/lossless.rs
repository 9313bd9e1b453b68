//! Nothing in a reply's JSON is dropped, rounded or taken for data in silence. Each case is read
//! into a derived type, and into the same type loaded from its JSON Schema.

use std::collections::BTreeMap;

use llm_extract::{Dialect, Failure, Finish, LlmOutput, OutputType, Parsed, Parser, schema};
use serde::Serialize;
use serde_json::{Value, json};

use crate::targets::Card;

#[derive(LlmOutput, Serialize)]
struct Bill {
    number: String,
    due_date: Option<String>,
    #[serde(default)]
    lines: Vec<String>,
}

/// `plain`, `remark`, or the code of the first issue.
fn verdict<T>(result: Result<Parsed<T>, Failure>) -> String {
    match result {
        Ok(parsed) => parsed.doubts.first().map_or("plain", |doubt| doubt.code()).to_owned(),
        Err(failure) => failure.issues()[0].code.clone(),
    }
}

#[track_caller]
fn check_with<T: LlmOutput>(parser: &Parser, expected: &str, replies: &[&str]) {
    let loaded = OutputType::from_json(&schema::<T>(Dialect::JsonSchema).unwrap().to_string());
    let loaded = loaded.unwrap();
    for reply in replies {
        assert_eq!(verdict(parser.parse::<T>(reply, Finish::Stop)), expected, "derived: {reply}");
        let verdict = verdict(parser.parse_as(&loaded, reply, Finish::Stop));
        assert_eq!(verdict, expected, "loaded: {reply}");
    }
}

#[track_caller]
fn check<T: LlmOutput>(expected: &str, replies: &[&str]) {
    check_with::<T>(&Parser::new(), expected, replies);
}

#[test]
fn an_unknown_key_beside_an_absent_field_is_an_issue() {
    let misnamed = [
        r#"{"number": "7", "due": "2024-04-19", "line_items": ["a"]}"#,
        r#"{"number": "7", "deadline": "2024-04-19"}"#,
        r#"{"number": "7", "due": 19, "pages": 2}"#,
    ];
    check::<Bill>("unknown_key", &misnamed);
    let extra = [
        r#"{"number": "7", "due_date": null, "lines": [], "due": "soon"}"#,
        r#"{"number": "7", "pages": 2}"#,
    ];
    check::<Bill>("remark", &extra);
    check::<Bill>("plain", &[r#"{"number": "7", "due": null, "line_items": []}"#]);
    let note =
        r#"{"number": "7", "due_date": null, "lines": ["a"], "note": "39 more are omitted"}"#;
    check::<Bill>("shortened", &[note]);
}

#[test]
fn that_holds_beside_a_tag_and_in_a_flattened_struct() {
    #[derive(LlmOutput, Serialize)]
    #[serde(tag = "type")]
    enum Command {
        Delete { older_than_days: Option<u32> },
        List { folder: Option<String> },
    }
    #[derive(LlmOutput, Serialize)]
    struct Filed {
        #[serde(flatten)]
        bill: Bill,
    }
    check::<Command>("unknown_key", &[r#"{"type": "Delete", "older_than": 90}"#]);
    check::<Command>("remark", &[r#"{"type": "Delete", "older_than_days": 9, "why": "old"}"#]);
    check::<Filed>("unknown_key", &[r#"{"number": "7", "due": "2024-04-19"}"#]);
}

#[test]
fn a_remark_on_a_key_is_at_its_object_and_quotes_it() {
    let reply = r#"[{"front": "a", "back": "b"}, {"front": "c", "back": "d", "hint": "e"}]"#;
    let doubts = Parser::new().parse::<Vec<Card>>(reply, Finish::Stop).unwrap().doubts;
    assert_eq!((doubts.len(), doubts[0].path()), (1, "[1]"));
    assert!(doubts[0].message().contains(r#""hint": "e""#), "{}", doubts[0]);
}

#[test]
fn a_placeholder_is_an_issue_unless_the_document_has_it() {
    for text in
        ["...", "…", "string", "Number", "<invoice number>", "<UNKNOWN>", "[number]", "a\0b"]
    {
        let reply = json!({"number": text}).to_string();
        check::<Bill>("placeholder", &[&reply, &format!("```json\n{reply}\n```")]);
        check_with::<Bill>(&Parser::new().source(format!("No. {text}")), "plain", &[&reply]);
        check_with::<Bill>(&Parser::new().source("No. 7"), "placeholder", &[&reply]);
    }
    for item in [
        "...",
        "... (38 weitere)",
        "… and so on",
        "etc.",
        "and 38 more",
        "(remaining rows omitted)",
    ] {
        check::<Vec<String>>("placeholder", &[&json!(["a", item]).to_string()]);
    }
    for text in ["[REDACTED]", "<div>", "...and then he left", "../notes", "Number 7", "strings"] {
        check::<Bill>("plain", &[&json!({"number": text}).to_string()]);
    }
    check::<Vec<String>>("plain", &[r#"["a", "a"]"#]);
    check::<BTreeMap<String, String>>("plain", &[r#"{"hotel": "hotel"}"#]);
    check::<Value>("plain", &[r#"{"name": "name", "kind": "string"}"#]);
}

#[test]
fn a_long_number_keeps_every_digit_or_fails() {
    check::<Vec<f64>>("plain", &["[0.30000000000000004, 1e300, 9007199254740992]"]);
    for long in ["9400111899223197428491", "12345678901234567.89"] {
        let (parser, list) = (Parser::new(), format!("[{long}]"));
        let floats = parser.parse::<Vec<f64>>(&list, Finish::Stop);
        assert_eq!(floats.unwrap_err().issues()[0].code, "precision");

        // A `Value` can hold every digit only with serde_json's `arbitrary_precision`.
        let exact = serde_json::from_str::<Value>(long).ok().filter(|it| format!("[{it}]") == list);
        let any = parser.parse::<Vec<Value>>(&list, Finish::Stop);
        assert_eq!(any.ok().and_then(|mut it| it.value.pop()), exact);
        let read = |schema| {
            let output = OutputType::from_value(&schema).unwrap();
            parser.parse_as(&output, long, Finish::Stop).map(|it| it.value).ok()
        };
        assert_eq!(read(json!({"type": "number"})), exact);
        assert_eq!(read(json!({"type": ["number", "string"]})), exact.or(Some(json!(long))));
    }
}

#[test]
fn a_list_of_keys_and_values_is_a_map_whatever_the_parser_was_told() {
    type Map = BTreeMap<String, String>;
    let (reply, map) = (r#"[{"key": "colour", "value": "red"}]"#, json!({"colour": "red"}));
    let parsed = Parser::new().parse::<Map>(reply, Finish::Stop).unwrap();
    assert_eq!((json!(parsed.value), parsed.repairs[0].kind.code()), (map.clone(), "entries"));
    let loaded = json!({"type": "object", "additionalProperties": {"type": "string"}});
    let loaded = OutputType::from_value(&loaded).unwrap();
    assert_eq!(Parser::new().parse_as(&loaded, reply, Finish::Stop).unwrap().value, map);

    let parser = schema::<Map>(Dialect::OpenAi).unwrap().parser();
    let parsed = parser.parse::<Map>(&format!(r#"{{"value": {reply}}}"#), Finish::Stop).unwrap();
    assert_eq!((json!(parsed.value), parsed.repairs.len()), (map, 0));
}

#[test]
fn only_the_types_own_name_or_the_key_that_is_asked_for_is_a_plain_wrapper() {
    check::<Vec<String>>("plain", &[r#"{"value": ["a"]}"#]);
    check::<Vec<String>>("remark", &[r#"{"exclusions": ["a"]}"#, r#"{"übrige": ["a"]}"#]);
    check::<Vec<String>>("type", &[r#"{"errors": ["a"]}"#]);
    check::<Bill>("remark", &[r#"{"previous": {"number": "7"}}"#]);
    let own = |reply| verdict(Parser::new().parse::<Vec<Card>>(reply, Finish::Stop));
    assert_eq!(own(r#"{"cards": [{"front": "a", "back": "b"}]}"#), "plain");
}

#[test]
fn a_call_that_is_not_named_after_the_type_is_a_remark() {
    check::<Bill>("remark", &[r#"{"name": "delete_all", "arguments": {"number": "7"}}"#]);
}

#[test]
fn thousands_of_keys_may_each_need_the_spelling_repair() {
    let keys = |name: &str, value: Value| -> Value {
        (0..5000).map(|index| (format!("{name}{index}x"), value.clone())).collect()
    };
    let schema =
        json!({"type": "object", "properties": keys("line_no", json!({"type": "integer"}))});
    let output = OutputType::from_value(&schema).unwrap();
    let parsed =
        Parser::new().parse_as(&output, &keys("LineNo", json!(1)).to_string(), Finish::Stop);
    assert_eq!(parsed.unwrap().value, keys("line_no", json!(1)));
}
