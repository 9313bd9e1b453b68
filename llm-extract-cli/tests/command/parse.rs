//! `parse` and `schema`.

use serde_json::json;

use crate::support::Desk;

pub const ORDER: &str = r#"{"type": "object", "required": ["quantity", "item"], "properties": {
    "quantity": {"type": "integer", "minimum": 1},
    "item": {"type": "string", "x-grounded": "soft"}}}"#;

#[test]
fn a_reply_gives_a_value_or_a_named_failure() {
    let (clean, messy) =
        (r#"{"item": "bolt", "quantity": 2}"#, "So: {item: 'bolt', quantity: '2'}");
    for (reply, flags, code) in [
        (messy, "", None),
        (clean, " --strict", None),
        (messy, " --strict", Some("syntax")),
        (r#"{"item": "bolt", "quantity": "2"}"#, " --strict", Some("mismatch")),
        (r#"{"item": "bolt", "quantity": 0}"#, "", Some("mismatch")),
        (clean, " --finish length", Some("truncated")),
        (clean, " --strict --finish length", Some("truncated")),
        (r#"{"item": "bolt", "quantity": 2"#, " --finish unknown", Some("truncated")),
    ] {
        let ran = Desk::new()
            .write("s", ORDER)
            .write("stdin", reply)
            .run(&format!("parse --schema s{flags}"));
        let line = &ran.lines()[0];
        assert_eq!(
            (line["error"]["code"].as_str(), ran.status),
            (code, code.is_some().into()),
            "{reply}"
        );
        assert_eq!(
            line.get("value"),
            code.is_none().then_some(&json!({"item": "bolt", "quantity": 2}))
        );
    }
}

#[test]
fn a_source_gives_spans_and_doubts() {
    let desk = Desk::new();
    desk.write("s", ORDER).write("r", r#"{"item": "bolt", "quantity": 2}"#);
    let ran = desk.write("t", "\u{feff}Order\r\n2 bolt").run("parse --schema s --source t r");
    let expected = r#"{"id":"r","value":{"item":"bolt","quantity":2},"spans":{"item":[8,12]},"pages":{"item":1},"confidence":{},"doubts":[],"repairs":[],"calls":0}"#;
    assert_eq!(ran.lines(), [expected.parse::<serde_json::Value>().unwrap()]);
    let ran = desk.write("t", "2 nuts").run("parse --schema s --source t r");
    assert_eq!((ran.status, &ran.lines()[0]["doubts"][0]["code"]), (0, &json!("not_in_text")));
}

#[test]
fn a_schema_keeps_its_order_and_one_that_cannot_be_taken_is_a_wrong_call() {
    let desk = Desk::new();
    let sent = desk.write("s", ORDER).run("schema s --dialect openai").out;
    assert!(sent.contains(r#""additionalProperties": false"#), "{sent}");
    assert!(sent.find("quantity") < sent.find("item"), "{sent}");

    let recursive = r##"{"type": "object", "properties": {"next": {"$ref": "#"}}}"##;
    for (schema, call, words) in [
        (recursive, "schema s --dialect anthropic", "recursive"),
        (r#"{"$ref": "https://example.invalid/a.json"}"#, "parse --schema s", "$ref"),
        ("{", "schema s", "JSON"),
        (ORDER, "schema absent", "absent: it cannot be read"),
    ] {
        let ran = desk.write("s", schema).run(call);
        assert!(ran.status == 2 && ran.out.is_empty() && ran.err.contains(words), "{}", ran.err);
    }
}
