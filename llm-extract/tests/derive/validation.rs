//! `#[validate(...)]` agrees with the validator crate's own derive.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use llm_extract::{LlmOutput, instructions, parse_strict};
use regex::Regex;
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::{Value, json};
use validator::{Validate, ValidationError, ValidationErrors, ValidationErrorsKind};

static CODE: LazyLock<Regex> = LazyLock::new(|| Regex::new("^[A-Z]{2}$").unwrap());
const MOST: u32 = 10;

fn even(number: u32) -> Result<(), ValidationError> {
    if number.is_multiple_of(2) { Ok(()) } else { Err(ValidationError::new("odd")) }
}

fn lower(text: &str) -> Result<(), ValidationError> {
    if text == text.to_lowercase() { Ok(()) } else { Err(ValidationError::new("upper")) }
}

fn in_order(form: &Form) -> Result<(), ValidationError> {
    if form.count <= form.limit { Ok(()) } else { Err(ValidationError::new("order")) }
}

#[derive(Debug, Deserialize, LlmOutput, Validate, schemars::JsonSchema)]
struct Child {
    #[validate(length(equal = 2))]
    pair: Vec<u8>,
}

#[derive(Debug, Deserialize, LlmOutput, Validate)]
#[validate(schema(function = "in_order", skip_on_field_errors = false))]
struct Form {
    #[validate(length(min = 1, max = 3), custom(function = lower))]
    name: Option<String>,
    #[validate(range(min = 1, max = MOST), custom(function = "even"))]
    count: u32,
    limit: u32,
    #[validate(range(exclusive_min = 0.0, exclusive_max = 0.1, code = "share"))]
    share: f32,
    #[validate(email)]
    mail: String,
    #[validate(url, contains(pattern = "https"), does_not_contain(pattern = ".."))]
    site: String,
    #[validate(regex(path = *CODE))]
    code: String,
    #[validate(must_match(other = "code"))]
    again: String,
    #[validate(required)]
    needed: Option<u8>,
    #[validate(nested)]
    children: Vec<Child>,
}

fn theirs(errors: &ValidationErrors, prefix: &str, found: &mut BTreeSet<(String, String)>) {
    for (name, kind) in errors.errors() {
        let path = format!("{prefix}{}", name.trim_start_matches("__all__"));
        match kind {
            ValidationErrorsKind::Field(all) => {
                found.extend(all.iter().map(|e| (path.clone(), e.code.to_string())))
            }
            ValidationErrorsKind::List(items) => {
                items.iter().for_each(|(i, e)| theirs(e, &format!("{path}[{i}]."), found))
            }
            ValidationErrorsKind::Struct(inner) => theirs(inner, &format!("{path}."), found),
        }
    }
}

#[test]
fn random_forms_break_the_same_rules() {
    let choices = json!({
        "name": ["éèê", null, "", "abcd", "Ab"], "count": [2, 10, 0, 3, 12], "limit": [20, 1],
        "share": [0.05, 0, 0.1], "mail": ["a@example.com", "a@"],
        "site": ["https://example.com", "http://example.com", "https", "https://example.com/../"],
        "code": ["AB", "ABC"], "again": ["AB", "CD"], "needed": [0, null],
        "children": [[{"pair": [1, 2]}], [{"pair": [1, 2]}, {"pair": [1]}]],
    });
    let (mut random, mut valid) = (fastrand::Rng::with_seed(5), 0);
    for _ in 0..600 {
        let mut pick = |all: &Value| {
            all[if random.u8(..4) > 0 { 0 } else { random.usize(..all.as_array().unwrap().len()) }]
                .clone()
        };
        let text = choices
            .as_object()
            .unwrap()
            .iter()
            .map(|(key, all)| (key, pick(all)))
            .collect::<Value>()
            .to_string();
        let mut expected = BTreeSet::new();
        if let Err(errors) = serde_json::from_str::<Form>(&text).unwrap().validate() {
            theirs(&errors, "", &mut expected);
        }
        let issues = parse_strict::<Form>(&text).err().map(|failure| failure.issues().to_vec());
        let ours: BTreeSet<_> =
            issues.into_iter().flatten().map(|issue| (issue.path, issue.code)).collect();
        assert_eq!(ours, expected, "{text}");
        valid += usize::from(ours.is_empty());
    }
    assert!((50..550).contains(&valid), "{valid}");
}

#[test]
fn every_rule_reaches_the_notation() {
    let notation = instructions::<Form>();
    let rules = [
        "at least 1 character; at most 3 characters",
        "at least 1; at most 10",
        "more than 0; less than 0.1",
        "an email address",
        "a URL",
        "contains \"https\"",
        "does not contain \"..\"",
        "^[A-Z]{2}$",
        "the same as \"code\"",
        "\"needed\": integer,",
        "at least 2 items; at most 2 items",
    ];
    rules.iter().for_each(|rule| assert!(notation.contains(rule), "{rule} in {notation}"));
}

#[test]
fn rules_beyond_the_validator_crates() {
    #[derive(Debug, LlmOutput)]
    struct Extra {
        #[validate(regex(pattern = r"^\d+$"))]
        digits: String,
        #[validate(range(min = 0.01, max = 5_000_000_000, message = "not a price"))]
        price: Decimal,
        #[validate(custom(function = |n: &i8| if *n < 0 { Err("negative") } else { Ok(()) }))]
        sign: i8,
        child: Child,
    }
    assert!(
        parse_strict::<Extra>(
            r#"{"digits": "1", "price": 0.01, "sign": 0, "child": {"pair": [1, 2]}}"#
        )
        .is_ok()
    );
    let failure = parse_strict::<Extra>(
        r#"{"digits": "x", "price": 0.00999999999999999999, "sign": -1, "child": {"pair": []}}"#,
    )
    .unwrap_err();
    let expected = [
        r#"digits: expected a match for the regex ^\d+$, found "x""#,
        "price: expected at least 0.01, found 0.00999999999999999999 (not a price)",
        "sign: expected a valid value, found -1 (negative)",
        "child.pair: expected at least 2 items, found []",
    ];
    assert_eq!(failure.issues().iter().map(ToString::to_string).collect::<Vec<_>>(), expected);
}

#[test]
fn a_derived_value_from_a_default_is_validated() {
    #[derive(Debug, Default, LlmOutput)]
    #[validate(schema(function = |it: &Pack| if it.count < 2 { Err("too few") } else { Ok(()) }))]
    struct Pack {
        #[validate(range(min = 1))]
        count: u8,
    }
    fn spares() -> Vec<Pack> {
        vec![Pack { count: 5 }, Pack { count: 1 }]
    }
    #[derive(Debug, LlmOutput)]
    struct Parcel {
        #[serde(default)]
        pack: Pack,
        #[serde(default = "spares")]
        spares: Vec<Pack>,
    }
    let issues = super::stated::issues::<Parcel>(&json!({}));
    assert_eq!(issues, ["pack.count range", "pack custom", "spares[1] custom"]);
    let parcel = parse_strict::<Parcel>(r#"{"pack": {"count": 2}, "spares": []}"#).unwrap();
    assert_eq!((parcel.pack.count, parcel.spares.len()), (2, 0));
}

#[test]
fn a_regex_that_is_not_set_is_an_invalid_request_until_it_is() {
    use llm_extract::{Exchange, ModelInfo};
    static LATE: std::sync::OnceLock<Regex> = std::sync::OnceLock::new();
    #[derive(Debug, LlmOutput)]
    struct Code(#[validate(regex(path = LATE))] String);

    assert_eq!(parse_strict::<Code>("\"a\"").unwrap_err().code(), "invalid_request");
    let mut exchange = Exchange::<Code>::new(ModelInfo::new("test", "test"), "text");
    assert!(exchange.next_request().is_none());
    assert_eq!(exchange.finish().unwrap_err().code(), "invalid_request");

    LATE.set(Regex::new("^a$").unwrap()).unwrap();
    assert_eq!(parse_strict::<Code>("\"a\"").unwrap().0, "a");
    assert_eq!(parse_strict::<Code>("\"b\"").unwrap_err().code(), "mismatch");
    assert!(instructions::<Code>().contains("^a$"));
}
