//! Other crates' types, and `Decimal`.

use std::collections::BTreeMap;

use llm_extract::{
    Dialect, Finish, Foreign, LlmOutput, Parser, SchemaOf, parse, parse_strict, schema,
};
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use validator::Validate;

#[test]
fn dates_ids_and_urls_need_no_attribute() {
    #[derive(Debug, LlmOutput)]
    #[llm(partial, check(openai, anthropic, gemini))]
    struct Event {
        day: chrono::NaiveDate,
        others: Vec<Option<jiff::civil::Date>>,
        by_id: BTreeMap<uuid::Uuid, url::Url>,
    }
    let text = r#"{"day": "2026-02-28", "others": [null, "2026-03-01"], "by_id": {"00000000-0000-0000-0000-000000000001": "https://example.com/a"}}"#;
    let event = parse_strict::<Event>(text).unwrap();
    assert_eq!(
        (event.day.to_string(), event.others[1]),
        ("2026-02-28".into(), Some(jiff::civil::date(2026, 3, 1)))
    );
    assert_eq!(event.by_id[&uuid::Uuid::from_u128(1)].path(), "/a");
    let failure =
        parse_strict::<Event>(r#"{"day": "2026-02-30", "others": ["soon"], "by_id": {"x": "y"}}"#)
            .unwrap_err();
    let paths: Vec<_> = failure.issues().iter().map(|issue| issue.path.as_str()).collect();
    assert_eq!(paths, ["day", "others[0]", "by_id.x", "by_id.x"]);
    let openai = json!(schema::<Event>(Dialect::OpenAi).unwrap());
    assert_eq!(openai["properties"]["day"]["format"], "date");
    assert_eq!(
        openai["properties"]["by_id"]["items"]["properties"]["value"],
        json!({"type": "string", "description": "(format uri)"})
    );
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema, Validate)]
struct Theirs {
    #[validate(range(max = 9.0))]
    size: f64,
    #[serde(default)]
    pairs: BTreeMap<String, (u8, bool)>,
}

#[test]
fn a_foreign_struct_is_lowered_read_back_and_validated() {
    #[derive(Debug, LlmOutput)]
    struct Ours {
        #[validate(nested)]
        theirs: Theirs,
    }
    let (schema, parser) =
        (json!(schema::<Ours>(Dialect::OpenAi).unwrap()), Parser::new().dialect(Dialect::OpenAi));
    for (pairs, len) in
        [(json!(null), 0), (json!([{"key": "a", "value": {"item1": 1, "item2": true}}]), 1)]
    {
        let reply = json!({"theirs": {"size": 1, "pairs": pairs}});
        assert!(jsonschema::is_valid(&schema, &reply), "{schema}");
        assert_eq!(
            parser
                .parse::<Ours>(&reply.to_string(), Finish::Stop)
                .unwrap()
                .value
                .theirs
                .pairs
                .len(),
            len
        );
    }
    assert_eq!(
        parse_strict::<Ours>(r#"{"theirs": {"size": 10}}"#).unwrap_err().issues()[0].code,
        "nested"
    );
}

#[test]
fn a_number_that_would_reach_a_foreign_type_rounded_is_refused() {
    assert_eq!(parse_strict::<Foreign<Theirs>>(r#"{"size": 0.10}"#).unwrap().size, 0.1);
    let failure =
        parse_strict::<Foreign<Theirs>>(r#"{"size": 0.12345678901234567891}"#).unwrap_err();
    assert_eq!(failure.issues()[0].code, "precision");
}

#[test]
fn a_decimal_keeps_every_digit_or_is_refused() {
    let cases = [
        ("1.10", Some("1.10")),
        ("\"1.10\"", Some("1.10")),
        ("-12345678901234567.8901234567", Some("-12345678901234567.8901234567")),
        ("79228162514264337593543950335", Some("79228162514264337593543950335")),
        ("1.5e3", Some("1500")),
        ("25e-4", Some("0.0025")),
        ("79228162514264337593543950336", None),
        ("0.12345678901234567890123456789", None),
        ("1e-29", None),
        ("1e99999999999999999999", None),
        ("\"1_000\"", None),
    ];
    for (text, expected) in cases {
        let read = parse::<Decimal>(text, Finish::Stop).ok().map(|parsed| parsed.value.to_string());
        assert_eq!(read.as_deref(), expected, "{text}");
    }
}

#[test]
fn schema_of_serves_schemars() {
    #[derive(LlmOutput)]
    #[expect(dead_code)]
    struct Tree {
        #[validate(range(max = 5))]
        size: u8,
        children: Vec<Tree>,
    }
    let schema = schemars::schema_for!(Vec<SchemaOf<Tree>>).to_value();
    let tree = |size| json!([{"size": 1, "children": [{"size": size, "children": []}]}]);
    assert!(jsonschema::is_valid(&schema, &tree(5)) && !jsonschema::is_valid(&schema, &tree(6)));
}
