//! The released names that are strings, which no compiler checks. Only add to them.

use std::collections::BTreeMap;

use llm_extract::{
    FailureKind, Finish, LlmOutput, Mode, Outcome, Parser, RepairKind, parse_strict,
};

macro_rules! assert_codes {
    ($type:ident: $($variant:ident $code:literal)*) => {
        $(assert_eq!($type::$variant.code(), $code);)*
    };
}

#[test]
fn kinds_keep_their_codes() {
    assert_codes! { FailureKind:
        Truncated "truncated" Refused "refused" NoValue "no_value" Syntax "syntax"
        Ambiguous "ambiguous" Mismatch "mismatch" Rejected "rejected" TooLarge "too_large"
        InvalidRequest "invalid_request" OverBudget "over_budget" Provider "provider"
        Doubted "doubted" CheckError "check_error"
    }
    assert_codes! { Mode: Native "native" Tool "tool" Json "json" Prompt "prompt" }
    assert_codes! { Outcome: Value "ok" Malformed "malformed" SchemaRefused "schema_refused" }
    assert_codes! { RepairKind:
        Prose "prose" Fence "fence" Reasoning "reasoning"
        Envelope "envelope" BareAnswer "bare_answer" Sequence "sequence"
        TrailingComma "trailing_comma" ExtraComma "extra_comma" MissingComma "missing_comma"
        EmptyValue "empty_value" Quotes "quotes" BareKey "bare_key"
        Comment "comment" Constant "constant" FullWidth "full_width"
        Space "space" MarkdownKey "markdown_key" RawControl "raw_control"
        Escape "escape" InnerQuote "inner_quote" Unquoted "unquoted"
        WholeNumber "whole_number" NumberAsText "number_as_text" Spelling "spelling"
        ItemAsList "item_as_list" ListAsItem "list_as_item" Wrapper "wrapper"
        EncodedTwice "encoded_twice" UnknownKey "unknown_key" RepeatedKey "repeated_key"
        DateForm "date_form" Entries "entries"
    }
}

#[derive(Debug, LlmOutput)]
#[allow(dead_code, reason = "only the issues are read")]
enum Colour {
    Red,
}

#[derive(Debug, serde::Deserialize, schemars::JsonSchema, validator::Validate)]
struct Outside {
    #[validate(range(max = 1.0))]
    count: f64,
}

#[derive(Debug, Default, LlmOutput)]
#[serde(default, deny_unknown_fields)]
#[allow(dead_code, reason = "only the issues are read")]
struct Checked {
    #[validate(length(max = 1))]
    length: Option<String>,
    #[validate(range(max = 1))]
    range: Option<u8>,
    #[validate(email)]
    email: Option<String>,
    #[validate(url)]
    url: Option<String>,
    #[validate(regex(pattern = "a"))]
    regex: Option<String>,
    #[validate(contains(pattern = "a"))]
    contains: Option<String>,
    #[validate(does_not_contain(pattern = "a"))]
    lacks: Option<String>,
    #[validate(must_match(other = "url"))]
    same: Option<String>,
    #[validate(custom(function = |_| Err::<(), _>("no")))]
    custom: Option<String>,
    #[validate(nested)]
    nested: Option<Outside>,
    #[llm(grounded)]
    grounded: Option<String>,
    colour: Option<Colour>,
    id: Option<uuid::Uuid>,
    map: BTreeMap<String, u8>,
    a_b: Option<u8>,
    ab: Option<u8>,
    needs: Option<Needs>,
}

#[derive(Debug, LlmOutput)]
#[allow(dead_code, reason = "only the issues are read")]
struct Needs {
    count: u8,
    #[validate(required)]
    value: Option<u8>,
}

#[test]
fn issues_keep_their_codes() {
    for (code, reply) in [
        ("length", r#"{"length": "ab"}"#),
        ("range", r#"{"range": 2}"#),
        ("email", r#"{"email": "a"}"#),
        ("url", r#"{"url": "a", "same": "a"}"#),
        ("regex", r#"{"regex": "b"}"#),
        ("contains", r#"{"contains": "b"}"#),
        ("does_not_contain", r#"{"lacks": "a"}"#),
        ("must_match", r#"{"same": "a"}"#),
        ("custom", r#"{"custom": "a"}"#),
        ("nested", r#"{"nested": {"count": 2}}"#),
        ("precision", r#"{"nested": {"count": 0.12345678901234567890123}}"#),
        ("grounded", r#"{"grounded": "absent"}"#),
        ("variant", r#"{"colour": "Blue"}"#),
        ("invalid", r#"{"id": "a"}"#),
        ("type", r#"{"range": true}"#),
        ("missing", r#"{"needs": {"value": 1}}"#),
        ("required", r#"{"needs": {"count": 1}}"#),
        ("duplicate", r#"{"map": {"a": 1, "a": 2}}"#),
        ("unknown_key", r#"{"range": 1, "other": 1}"#),
        ("spelling", r#"{"A-B": 1}"#),
        ("envelope", r#"{"name": "f", "arguments": {"range": 1}, "extra": 1}"#),
        ("markup", r#"{"colour": "Red", "map": {"a</parameter><parameter=b>": 1}}"#),
        ("ambiguous", r#"{"range": 0} {"range": 1}"#),
        ("syntax", r#"{"range": ?}"#),
        ("no_value", ""),
        ("open", r#"{"range": 1"#),
    ] {
        let parsed = Parser::new().source("a text").parse::<Checked>(reply, Finish::Unknown);
        assert_eq!(parsed.unwrap_err().issues()[0].code, code, "{reply}");
    }
    assert_eq!(parse_strict::<Checked>("{,}").unwrap_err().issues()[0].code, "syntax");
}

#[test]
fn features_stay_and_the_default_ones_stay_on() {
    let manifest = include_str!("../../Cargo.toml");
    let line = |name: &str| {
        let (_, features) = manifest.split_once("[features]").unwrap();
        let mut lines = features.lines().take_while(|line| !line.starts_with('['));
        lines
            .find(|line| line.starts_with(&format!("{name} = ")))
            .unwrap_or_else(|| panic!("{name}"))
    };
    for (feature, turns_on) in [
        ("default", &["decimal", "http", "report", "validator"][..]),
        ("http", &["runtime"]),
        ("local", &["runtime"]),
    ] {
        turns_on.iter().for_each(|other| assert!(line(feature).contains(&format!("\"{other}\""))));
    }
    for feature in ["decimal", "validator", "report", "runtime", "chrono", "jiff", "url", "uuid"] {
        line(feature);
    }
}
