//! Less common forms of serde's and the validator crate's attributes, and flattened fields.

#![expect(dead_code, reason = "most values are only read")]

use std::collections::{BTreeMap, LinkedList};
use std::str::FromStr;
use std::sync::OnceLock;

use llm_extract::{LlmOutput, Parser, parse_strict};
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::json;

use crate::stated::{assert_changes, issues, json_schema};

#[test]
fn the_validator_crates_other_rules_and_spellings() {
    static CODE: OnceLock<Regex> = OnceLock::new();
    CODE.get_or_init(|| Regex::new("^a").unwrap());
    type Queue = LinkedList<u8>;
    #[derive(LlmOutput)]
    #[validate(crate = "validator", nest_all_fields = false)]
    struct Form {
        #[validate(regex(path = CODE), skip = false)]
        code: String,
        #[validate(skip = true, range(max = 1))]
        free: u8,
        #[validate(length(max = 1))]
        queue: Option<Queue>,
        #[validate(ip)]
        any: Option<String>,
        #[validate(ip(v6 = true, code = "six"))]
        six: Option<String>,
        #[validate(credit_card)]
        card: Option<String>,
        #[validate(non_control_character)]
        line: Option<String>,
    }
    assert_changes::<Form>(
        &json!({"code": "a", "free": 2, "queue": [1], "any": "::1", "card": "4111111111111111"}),
        &[
            ("code", json!("b"), "code regex"),
            ("queue", json!([1, 2]), "queue length"),
            ("any", json!("10.0.0.256"), "any ip"),
            ("six", json!("10.0.0.1"), "six six"),
            ("card", json!("378282246310005"), ""),
            ("card", json!("4111111111111112"), "card credit_card"),
            ("line", json!("a\nb"), "line non_control_character"),
        ],
    );
}

#[test]
fn serdes_bound_and_expecting() {
    fn parsed<'de, D: Deserializer<'de>, T: FromStr>(json: D) -> Result<T, D::Error> {
        String::deserialize(json)?.parse().map_err(|_| serde::de::Error::custom("bad"))
    }
    #[derive(Deserialize, LlmOutput)]
    #[serde(expecting = "a page", bound = "T: Deserialize<'de>")]
    struct Page<T> {
        items: Vec<T>,
    }
    #[derive(Deserialize, LlmOutput)]
    struct Quoted<T, U> {
        #[serde(deserialize_with = "parsed", bound(deserialize = "T: FromStr"))]
        #[llm(wire = String)]
        value: T,
        #[serde(bound = "U: Deserialize<'de>")]
        other: U,
    }
    #[derive(LlmOutput)]
    struct OnlyOurs(u8);
    assert_eq!(parse_strict::<Page<OnlyOurs>>(r#"{"items": [1]}"#).unwrap().items[0].0, 1);
    assert_eq!(parse_strict::<Quoted<u8, u8>>(r#"{"value": "7", "other": 1}"#).unwrap().value, 7);
}

#[test]
fn a_generic_type_of_ones_own_may_be_called_range() {
    #[derive(LlmOutput)]
    struct Range<T>(T, T);
    #[derive(LlmOutput)]
    #[llm(partial)]
    struct Stay<T> {
        nights: Option<Range<T>>,
    }
    assert_eq!(parse_strict::<Stay<u8>>(r#"{"nights": [1, 2]}"#).unwrap().nights.unwrap().1, 2);
}

#[test]
fn a_flattened_map_gets_what_is_left_however_it_is_written_and_wherever_it_stands() {
    type Extra = BTreeMap<String, u8>;
    #[derive(Deserialize, JsonSchema)]
    struct Theirs {
        size: u8,
    }
    #[derive(Deserialize, JsonSchema)]
    struct TheirMap(Extra);
    #[derive(LlmOutput)]
    struct Open {
        count: u8,
        #[serde(flatten)]
        rest: Extra,
    }
    #[derive(LlmOutput)]
    #[llm(partial)]
    struct Aliased {
        #[serde(flatten)]
        extra: Extra,
        #[serde(flatten)]
        theirs: Theirs,
    }
    #[derive(LlmOutput)]
    struct Nested {
        #[serde(flatten)]
        map: TheirMap,
        #[serde(flatten)]
        open: Open,
        #[serde(flatten)]
        theirs: Theirs,
    }
    let reply = r#"{"size": 1, "count": 2, "more": 3}"#;
    let aliased = parse_strict::<Aliased>(reply).unwrap();
    assert_eq!((aliased.theirs.size, aliased.extra.len()), (1, 2));
    let nested = parse_strict::<Nested>(reply).unwrap();
    assert_eq!((nested.theirs.size, nested.open.count, nested.open.rest.len()), (1, 2, 1));
    let mut stream = Parser::new().stream::<Aliased>();
    stream.push(reply);
    assert_eq!(stream.partial().unwrap().extra.as_ref().unwrap().len(), 2);
}

#[test]
fn a_required_flattened_option_is_required_in_the_schema_and_its_issues_name_keys() {
    #[derive(LlmOutput)]
    struct Line {
        quantity: u8,
        note: Option<String>,
    }
    #[derive(LlmOutput)]
    enum Payment {
        Card(u8),
        Cash(u8),
    }
    #[derive(LlmOutput)]
    struct Filed<T> {
        id: u8,
        #[serde(flatten)]
        #[validate(required)]
        part: Option<T>,
    }
    assert_eq!(json_schema::<Filed<Line>>()["required"], json!(["id", "quantity"]));
    assert_eq!(issues::<Filed<Line>>(&json!({"id": 1})), ["quantity required"]);
    let failure = parse_strict::<Filed<Payment>>(r#"{"id": 1}"#).err().unwrap();
    assert_eq!(failure.issues()[0].expected, r#"at least one of the keys "Card", "Cash""#);
}
