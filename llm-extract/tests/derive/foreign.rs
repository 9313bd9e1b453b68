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
    #[validate(nest_all_fields)]
    struct Ours {
        #[validate(skip)]
        day: Option<chrono::NaiveDate>,
        theirs: Theirs,
    }
    let (schema, parser) =
        (json!(schema::<Ours>(Dialect::OpenAi).unwrap()), Parser::new().dialect(Dialect::OpenAi));
    for (pairs, len) in
        [(json!(null), 0), (json!([{"key": "a", "value": {"item1": 1, "item2": true}}]), 1)]
    {
        let reply = json!({"day": null, "theirs": {"size": 1, "pairs": pairs}});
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
    let pair = |n| json!({"key": "a", "value": {"item1": n, "item2": true}});
    let twice = json!({"theirs": {"size": 1, "pairs": [pair(1), pair(2)]}}).to_string();
    assert_eq!(parser.parse::<Ours>(&twice, Finish::Stop).unwrap_err().code(), "ambiguous");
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
    struct Tree {
        #[validate(range(max = 5))]
        size: u8,
        children: Vec<Tree>,
    }
    let schema = schemars::schema_for!(Vec<SchemaOf<Tree>>).to_value();
    let tree = |size| json!([{"size": 1, "children": [{"size": size, "children": []}]}]);
    assert!(jsonschema::is_valid(&schema, &tree(5)) && !jsonschema::is_valid(&schema, &tree(6)));
}

fn paths<T: LlmOutput>(text: &str) -> Vec<String> {
    let failure = parse_strict::<T>(text).err();
    failure.iter().flat_map(|it| it.issues()).map(|issue| issue.path.clone()).collect()
}

#[derive(Debug, Deserialize, JsonSchema, LlmOutput, Validate)]
#[llm(rule = |line: &Line| match line.count {
    9 => Err(llm_extract::Rejection::new("nine", "")),
    _ => Ok(()),
})]
struct Line {
    #[validate(range(min = 1))]
    count: u8,
}

#[test]
fn a_date_in_an_alias_or_a_type_argument_leaves_the_checks_around_it_on() {
    type ByDay = BTreeMap<chrono::NaiveDate, Line>;
    #[derive(Deserialize, JsonSchema, LlmOutput)]
    struct Page<T> {
        #[validate(length(min = 1))]
        items: Vec<T>,
    }
    #[derive(LlmOutput)]
    struct Order {
        lines: ByDay,
        page: Page<uuid::Uuid>,
    }
    let text = r#"{"lines": {"2026-01-02": {"count": 0}}, "page": {"items": []}}"#;
    assert_eq!(paths::<Order>(text), ["lines.2026-01-02.count", "page.items"]);
    let noon = parse_strict::<chrono::DateTime<chrono::Utc>>(r#""2026-01-02T12:00:00Z""#);
    assert_eq!(noon.unwrap().timestamp(), 1_767_355_200);
}

#[test]
fn a_derived_type_behind_a_function_is_checked() {
    fn or_empty<'de, D: serde::Deserializer<'de>>(json: D) -> Result<Vec<Line>, D::Error> {
        Option::deserialize(json).map(Option::unwrap_or_default)
    }
    #[derive(Debug, LlmOutput)]
    struct Order {
        #[serde(default, deserialize_with = "or_empty")]
        #[llm(wire = Option<Vec<Line>>)]
        wired: Vec<Line>,
        #[serde(default, deserialize_with = "or_empty")]
        #[validate(nested)]
        nested: Vec<Line>,
    }
    let text = r#"{"wired": [{"count": 0}], "nested": [{"count": 1}, {"count": 0}]}"#;
    assert_eq!(paths::<Order>(text), ["wired[0].count", "nested[1].count"]);
    let order = |text| parse_strict::<Order>(text).map(|it| (it.wired.len(), it.nested.len()));
    assert_eq!(order(r#"{"wired": [{"count": 9}]}"#).unwrap_err().code(), "rejected");
    assert_eq!(order(r#"{"wired": [{"count": 1}], "nested": null}"#).unwrap(), (1, 0));
    // serde reads a struct from a list too, where the checks could not follow.
    assert_eq!(order(r#"{"wired": [[0, 0]]}"#).unwrap_err().code(), "mismatch");

    #[derive(Deserialize, serde::Serialize, LlmOutput, Validate)]
    struct Tree {
        #[validate(range(min = 1))]
        size: u8,
        #[serde(default, deserialize_with = "Vec::deserialize")]
        #[llm(wire = Vec<Tree>)]
        #[validate(nested)]
        kids: Vec<Tree>,
    }
    let text = r#"{"size": 1, "kids": [{"size": 0, "kids": [{"size": 0}]}]}"#;
    assert_eq!(paths::<Tree>(text), ["kids[0].size", "kids[0].kids[0].size"]);
}

#[test]
fn nested_reaches_foreign_and_converted_values() {
    #[derive(LlmOutput)]
    #[validate(nest_all_fields)]
    struct Ours {
        map: BTreeMap<String, Theirs>,
        boxed: Box<Theirs>,
        wrapped: Foreign<Theirs>,
    }
    let text = r#"{"map": {"a": {"size": 10}}, "boxed": {"size": 10}, "wrapped": {"size": 10}}"#;
    assert_eq!(paths::<Ours>(text), ["map[0].size", "boxed.size", "wrapped.size"]);
    let failure = parse_strict::<Ours>(text).err().unwrap();
    assert_eq!(failure.issues()[1].message.as_deref(), Some("range, max 9.0"));

    #[derive(LlmOutput)]
    #[serde(from = "u8")]
    struct Made {
        #[validate(nested)]
        line: Line,
    }
    impl From<u8> for Made {
        fn from(count: u8) -> Self {
            Self { line: Line { count } }
        }
    }
    assert_eq!((paths::<Made>("0"), paths::<Made>("1")), (vec!["count".to_owned()], vec![]));
}

#[test]
fn a_foreign_type_keeps_its_tags_its_flattened_keys_and_its_aliases() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Card {
        #[serde(alias = "last")]
        digits: Option<u16>,
    }
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    #[serde(tag = "method")]
    enum Payment {
        Card(Card),
        Cash,
    }
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    #[serde(tag = "speed")]
    enum Post {
        Slow,
        Fast { hours: u8 },
    }
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Terms {
        #[serde(flatten)]
        payment: Payment,
        #[serde(flatten)]
        post: Post,
    }
    #[derive(Debug, PartialEq, Deserialize, LlmOutput)]
    struct Order {
        terms: Terms,
        #[serde(flatten)]
        card: Card,
    }
    let terms = json!({"method": "Card", "digits": 7, "speed": "Fast", "hours": 2});
    let openai = json!(schema::<Order>(Dialect::OpenAi).unwrap());
    assert!(jsonschema::is_valid(&openai, &json!({"terms": terms, "digits": 1})), "{openai}");
    assert!(!jsonschema::is_valid(&openai, &json!({"terms": {"digits": 7}, "digits": 1})));

    let text = format!(r#"{{"terms": {terms}, "last": 2, "id": 12345678901234567890123}}"#);
    let order = parse_strict::<Order>(&text).unwrap();
    assert_eq!((order.card.digits, order), (Some(2), serde_json::from_str(&text).unwrap()));
}
