//! What a loaded schema makes of a reply, beyond what a derived type's schema can say.

use llm_extract::{Dialect, Finish, Parser};

use crate::{assert_outcomes, load};

#[test]
fn the_parts_of_all_of_are_one_object() {
    let schema = r##"{"allOf": [{"$ref": "#/$defs/base"}, {"properties": {"n": {"maximum": 5}, "b": {"type": "string"}}}],
        "$defs": {"base": {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}}}"##;
    assert_outcomes(
        &Parser::new(),
        schema,
        &[
            ("{N: '2', b: 'x', c: 1}", r#"{"n": 2, "b": "x"}"#),
            ("{n: 6, b: {}}", "!n range !b type"),
            ("{b: 'x'}", "!n missing"),
        ],
    );
}

#[test]
fn a_type_that_extends_its_own_parent_keeps_its_keys() {
    let schema = r##"{"type": "object", "properties": {"next": {"allOf": [{"$ref": "#"}], "properties": {"n": {"type": "integer"}}}}}"##;
    let cases = [("{next: {n: '1', next: {n: 2}}}", r#"{"next": {"n": 1, "next": {"n": 2}}}"#)];
    assert_outcomes(&Parser::new(), schema, &cases);
}

#[test]
fn a_key_that_is_named_only_under_a_condition_is_asked_for_and_kept() {
    let schema = r#"{"type": "object", "properties": {"country": {"type": "string"}}, "required": ["country"],
        "if": {"properties": {"country": {"const": "US"}}},
        "then": {"properties": {"zip": {"type": "string"}}, "required": ["zip"]}}"#;
    assert!(load(schema).instructions().contains(r#""zip"?: string"#));
    assert_outcomes(
        &Parser::new(),
        schema,
        &[
            ("{country: 'US', zip: 10001}", r#"{"country": "US", "zip": "10001"}"#),
            ("{country: 'NO'}", r#"{"country": "NO"}"#),
            ("{country: 'US'}", "! schema"),
        ],
    );
}

#[test]
fn other_keys_are_kept_where_the_schema_speaks_of_them() {
    let cases = |others: &str, expected| {
        let schema = format!(r#"{{"properties": {{"a": {{"type": "integer"}}}}{others}}}"#);
        assert_outcomes(&Parser::new(), &schema, &[("{a: 1, b: '2'}", expected)]);
    };
    cases("", r#"{"a": 1}"#);
    cases(r#", "additionalProperties": true"#, r#"{"a": 1, "b": "2"}"#);
    cases(r#", "additionalProperties": {"type": "integer"}"#, r#"{"a": 1, "b": 2}"#);
    cases(r#", "patternProperties": {"^x": {"type": "integer"}}"#, r#"{"a": 1, "b": "2"}"#);
    cases(r#", "additionalProperties": false"#, "!b unknown_key");
    cases(r#", "unevaluatedProperties": false"#, "!b unknown_key");
}

#[test]
fn a_default_is_filled_in_unless_it_breaks_the_schema() {
    let schema = r#"{"properties": {"a": {"type": "integer", "default": 3}, "b": {"type": ["string", "null"]}, "c": {"type": "string", "default": null}}}"#;
    assert_outcomes(
        &Parser::new(),
        schema,
        &[("{}", r#"{"a": 3, "b": null}"#), ("{a: null}", "!a type")],
    );
    let strict_output = Parser::new().dialect(Dialect::OpenAi);
    assert_outcomes(
        &strict_output,
        schema,
        &[("{a: null, b: null, c: null}", r#"{"a": 3, "b": null}"#)],
    );
    assert_eq!(
        Parser::new().parse_strict_as(&load(schema), "{}").unwrap().value,
        serde_json::json!({})
    );
    assert_outcomes(
        &Parser::new(),
        r#"{"properties": {"a": {"minimum": 1, "default": 0}}}"#,
        &[("{}", "{}")],
    );
}

#[test]
fn numbers_keep_their_value() {
    assert_outcomes(
        &Parser::new(),
        r#"{"type": "integer"}"#,
        &[
            ("18446744073709551615", "18446744073709551615"),
            ("18446744073709551616", "! range"),
            ("2.0", "2"),
            ("2.5", "! type"),
        ],
    );
    let cases = [("The answer is 2.", "2"), ("\"2\"", "2"), ("4", "! type")];
    assert_outcomes(&Parser::new(), r#"{"enum": [1, 2, 3]}"#, &cases);
}

#[test]
fn a_union_takes_the_choice_that_keeps_every_key() {
    let schema = r#"{"anyOf": [{"properties": {"id": {"type": "string"}}, "required": ["id"]},
        {"properties": {"id": {"type": "string"}, "cents": {"type": "integer"}}, "required": ["id", "cents"]}]}"#;
    assert_outcomes(&Parser::new(), schema, &[("{id: 'a'}", r#"{"id": "a"}"#)]);
}

#[test]
fn grounded_values_are_looked_for_in_strict_parsing_too() {
    let ty = load(
        r#"{"properties": {"name": {"type": "string", "x-grounded": true},
        "tags": {"items": {"type": "string", "x-grounded": "soft"}}, "n": {"type": "integer"}}}"#,
    );
    let parser = Parser::new().source("Ada is red.");
    let reply = r#"{"name": "Ada", "tags": ["red", "tall"], "n": 1.0, "more": null}"#;
    for parsed in [parser.parse_as(&ty, reply, Finish::Stop), parser.parse_strict_as(&ty, reply)] {
        let parsed = parsed.unwrap();
        let spans: Vec<_> = parsed.grounding.iter().collect();
        assert_eq!(spans, [("name", 0..3), ("tags[0]", 7..10)]);
        let doubts: Vec<_> = parsed.doubts.iter().map(|it| (it.path(), it.code())).collect();
        assert_eq!(doubts, [("tags[1]", "not_in_text")]);
    }
    let failure = parser.parse_strict_as(&ty, r#"{"name": "Bob"}"#).unwrap_err();
    assert_eq!(failure.issues()[0].code, "grounded");
}

#[test]
fn an_issue_of_the_validator_has_a_path_and_a_span() {
    let ty =
        load(r#"{"properties": {"a/b": {"items": {"type": "integer", "not": {"const": 0}}}}}"#);
    let reply = r#"{"a/b": [1, 0]}"#;
    let failure = Parser::new().parse_as(&ty, reply, Finish::Stop).unwrap_err();
    let [issue] = failure.issues() else { panic!("{failure}") };
    assert_eq!((issue.path.as_str(), &reply[issue.span.clone()]), ("a/b[1]", "0"));
    assert!(issue.expected.contains("`not`"), "{issue}");
}

#[test]
fn a_failure_deep_in_a_recursive_union_ends() {
    let choice = |name| {
        format!(
            r##"{{"properties": {{"op": {{"const": "{name}"}}, "of": {{"$ref": "#"}}}}, "required": ["op", "of"]}}"##
        )
    };
    let choices = ["a", "b", "c", "d"].map(choice).join(", ");
    let schema =
        format!(r#"{{"oneOf": [{choices}, {{"type": "integer", "not": {{"const": 0}}}}]}}"#);
    let reply = format!("{}0{}", r#"{"op": "d", "of": "#.repeat(60), "}".repeat(60));
    assert_outcomes(&Parser::new(), &schema, &[(&reply, "! schema")]);
}

#[test]
fn a_choice_that_allows_any_value_does_not_hide_a_grounded_one() {
    let name = r#"{"type": "string", "x-grounded": true}"#;
    let person = format!(r#"{{"type": "object", "properties": {{"name": {name}}}}}"#);
    let parser = Parser::new().source("Ada is red.");
    for (schema, reply, issue) in [
        (
            format!(r#"{{"patternProperties": {{"^p": {name}}}}}"#),
            r#"{"p1": "Bob"}"#,
            "!p1 grounded",
        ),
        (
            format!(r#"{{"patternProperties": {{"^p": {person}}}}}"#),
            r#"{"p1": {"name": "Bob"}}"#,
            "!p1.name grounded",
        ),
        (
            format!(r#"{{"properties": {{"who": {{"anyOf": [{{}}, {person}]}}}}}}"#),
            r#"{"who": {"name": "Bob"}}"#,
            "!who.name grounded",
        ),
    ] {
        let right = reply.replace("Bob", "Ada");
        assert_outcomes(&parser, &schema, &[(reply, issue), (&right, &right)]);
    }
}
