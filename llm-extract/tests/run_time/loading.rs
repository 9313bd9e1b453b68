//! A keyword is enforced, or the schema is refused with the keyword and its place.

use llm_extract::{Dialect, Finish, OutputType, Parser};
use serde_json::{Map, Value, json};

use crate::{assert_outcomes, load};

const DRAFT_4: &str = "http://json-schema.org/draft-04/schema#";
const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

#[test]
fn each_keyword_is_enforced() {
    for (schema, valid, invalid) in [
        (json!({"const": {"a": [1]}}), r#"{"a": [1]}"#, r#"{"a": [2]}"#),
        (json!({"enum": [1, "a", null, false]}), "1.0", "0"),
        (json!({"multipleOf": 0.01}), "19.99", "19.991"),
        (json!({"maximum": 3, "exclusiveMaximum": 3}), "2.9", "3"),
        (json!({"minLength": 2}), r#""ab""#, r#""💩""#),
        (json!({"minItems": 1, "maxItems": 1}), "[1]", "[1, 2]"),
        (json!({"uniqueItems": true}), "[1, 2]", "[1, 1.0]"),
        (json!({"items": false}), "[]", "[1]"),
        (json!({"prefixItems": [{}], "unevaluatedItems": false}), "[1]", "[1, 2]"),
        (json!({"contains": {"const": 1}, "maxContains": 1}), "[1, 2]", "[1, 1]"),
        (json!({"not": {"type": "null"}}), "1", "null"),
        (json!({"oneOf": [{"type": "integer"}, {"minimum": 2}]}), "1", "3"),
        (json!({"if": {"minimum": 5}, "then": {"multipleOf": 5}, "else": {"const": 1}}), "10", "2"),
        (json!({"dependentRequired": {"a": ["b"]}}), r#"{"a": 1, "b": 1}"#, r#"{"a": 1}"#),
        (json!({"dependencies": {"a": ["b"]}}), r#"{"b": 1}"#, r#"{"a": 1}"#),
        (json!({"dependentSchemas": {"a": {"required": ["b"]}}}), "{}", r#"{"a": 1}"#),
        (json!({"properties": {"a": {}}, "additionalProperties": false}), "{}", r#"{"b": 1}"#),
        (json!({"$defs": {"a": {"$anchor": "a", "type": "null"}}, "$ref": "#a"}), "null", "1"),
        (json!({"$defs": {"Größe": {"type": "null"}}, "$ref": "#/$defs/Größe"}), "null", "1"),
        (json!({"format": "date"}), r#""2024-02-29""#, r#""2023-02-29""#),
        (json!({"format": "partial-time"}), r#""10:00:00""#, r#""10:00:00Z""#),
        (json!({"format": "int32"}), "2147483647", "2147483648"),
        (json!({"maximum": 1}), "1", "1.00000000000000000001"),
        (json!({"items": [{"type": "null"}], "additionalItems": false}), "[null]", "[null, 1]"),
        (json!({"pattern": "^\\${[\\w-.]{2}}$"}), r#""${a-}""#, r#""${a/}""#),
        (json!({"$ref": "#/defs/title", "defs": {"title": {"type": "null"}}}), "null", "1"),
        (json!({"$schema": DRAFT_4, "minimum": 3, "exclusiveMinimum": true}), "4", "3"),
        (json!({"$schema": DRAFT_4, "maximum": 3, "exclusiveMaximum": false}), "3", "4"),
        (json!({"$schema": DRAFT_4, "const": 1, "required": [], "title": 7}), "1", "2"),
        (json!({"$schema": DRAFT_7, "prefixItems": [{"type": "null"}]}), "[null]", "[1]"),
        (json!({"$schema": DRAFT_7, "items": {"$ref": "#", "maxItems": 1}}), "[[1]]", "[[1, 2]]"),
        (json!({"properties": {"a": {"required": true}}}), r#"{"a": 1}"#, "{}"),
        (json!({"type": "string", "enum": ["a"], "nullable": true}), "null", r#""b""#),
        (
            json!({"$recursiveAnchor": true, "type": "array", "items": {"$recursiveRef": "#"}}),
            "[[]]",
            "[1]",
        ),
        (
            json!({"$ref": "#/components/schemas/Pet", "components": {"schemas": {"Pet": {"type": "null"}}}}),
            "null",
            "1",
        ),
        (
            json!({"id": "a b", "items": {"id": "item", "$ref": "#/definitions/a"}, "definitions": {"a": {"id": "item", "type": "null"}}}),
            "[null]",
            "[1]",
        ),
        (json!({"$schema": DRAFT_7, "format": "duration"}), r#""P1D""#, r#""a day""#),
        (json!({"$schema": DRAFT_7, "dependencies": {"a": false}}), "{}", r#"{"a": 1}"#),
        (
            json!({"$schema": DRAFT_7, "allOf": [{"$ref": "#a"}], "definitions": {"a": {"$id": "#a", "type": "null"}}}),
            "null",
            "1",
        ),
    ] {
        let (ty, parser) = (load(&schema.to_string()), Parser::new());
        let parsed =
            parser.parse_strict_as(&ty, valid).unwrap_or_else(|it| panic!("{schema}: {it}"));
        assert_eq!(parsed.value, serde_json::from_str::<Value>(valid).unwrap());
        let failure = parser.parse_strict_as(&ty, invalid).expect_err(&schema.to_string());
        assert_eq!((failure.code(), failure.issues().is_empty()), ("mismatch", false), "{schema}");
    }
}

#[test]
fn what_would_not_be_enforced_is_refused_with_its_place() {
    for (schema, keyword, place) in [
        (json!({"properties": {"a/b": {"maxlength": 3}}}), "maxlength", "#/properties/a~1b"),
        (json!({"anyOf": [{"$dynamicRef": "#a"}]}), "$dynamicRef", "#/anyOf/0"),
        (json!({"items": {"type": "string", "x-Grounded": true}}), "x-Grounded", "#/items"),
        (json!({"type": "object", "requried": ["a"]}), "requried", "#"),
        (json!({"type": "array", "min_items": 1}), "min_items", "#"),
        (json!({"x-grounded": true, "x-scale": 12}), "x-scale", "#"),
        (json!({"patternProperties": {"(": {}}}), "patternProperties", "#"),
        (json!({"items": {"$ref": "https://example.invalid/a.json"}}), "$ref", "#/items"),
        (json!({"$ref": "line.json"}), "$ref", "#"),
        (json!({"$ref": "#/$defs/absent"}), "$ref", "#"),
        (json!({"items": {"minimum": "3"}}), "minimum", "#/items"),
        (json!({"items": {"pattern": "("}}), "pattern", "#/items"),
        (json!({"format": "idn-email"}), "format", "#"),
        (json!({"x-grounded": "yes"}), "x-grounded", "#"),
        (json!({"contains": {"x-grounded": true}}), "x-grounded", "#/contains"),
        (json!({"$ref": "#"}), "$ref", "#"),
        (json!({"anyOf": [{"type": "null"}, {"$ref": "#"}]}), "$ref", "#/anyOf/1"),
        (
            json!({"$ref": "#/$defs/a", "$defs": {"a": {"not": {"$ref": "#/$defs/a"}}}}),
            "$ref",
            "#/$defs/a/not",
        ),
    ] {
        let error = OutputType::from_value(&schema).expect_err(&schema.to_string());
        assert_eq!((error.keyword(), error.place()), (Some(keyword), Some(place)), "{error}");
        assert!(error.to_string().starts_with(&format!("`{keyword}` at {place} ")), "{error}");
    }
    for (schema, words) in [
        ("", "cannot be read as JSON"),
        ("{\"type\": \"object\",\n}", "line 2"),
        ("[]", "a schema is an object"),
        ("false", "no value is valid"),
        (r#"{"maximum": 1, "maximum": 2}"#, "twice"),
        (r#"{"properties": {"a": {}, "a": {}}}"#, "twice"),
    ] {
        let error = OutputType::from_json(schema).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_common_mistake_is_told_what_to_write() {
    let vendor = json!({"vendor": {"type": "string"}});
    for (schema, advice) in [
        (json!({"properties": {"due": {"type": "date"}}}), r#""type": "string", "format": "date""#),
        (json!({"type": ["int", "null"]}), r#"write "type": "integer""#),
        (json!({"vendor": "string"}), "fields go under `properties`"),
        (json!({"vendor": "Acme", "total": 7}), "fields go under `properties`"),
        (json!({"properties": {"vendor": "string"}}), r#"write {"type": "string"}"#),
        (json!({"properties": {"required": ["a"]}}), "goes beside `properties`"),
        (json!({"name": "bill", "parameters": {"properties": vendor}}), "`parameters` at #"),
        (json!({"properties": vendor, "required": ["total"]}), "\"total\" is required, but is not"),
        (
            json!({"items": {"properties": vendor, "required": ["vender"]}}),
            "did you mean \"vendor\"?",
        ),
        (json!({"type": "string", "maxlength": 3}), "write `maxLength`"),
    ] {
        let error = OutputType::from_value(&schema).expect_err(&schema.to_string()).to_string();
        assert!(error.contains(advice), "{error}");
    }
    let error = load(r#"{"properties": {"a": {}}}"#).schema(Dialect::OpenAi).unwrap_err();
    assert!(error.to_string().ends_with("give it a `type`, and give an object its `properties`"));
}

#[test]
fn an_unknown_key_is_a_remark() {
    let ty = load(
        r#"{"$schema": "https://example.invalid/own", "self": {"vendor": "a"}, "x-own": 1, "properties": {
            "a": {"type": "string", "hidden": true, "note": "b", "format": "color"},
            "b": {"type": "integer", "hidden": false, "format": "int32"}},
            "definitions": {"unused": {"maxlength": 1, "$ref": "elsewhere.json"}}}"#,
    );
    let expected = [
        "`self` is no keyword, and is ignored (at #)",
        "`note` is no keyword, and is ignored (at #/properties/a)",
        "the format \"color\" is not checked (at #/properties/a)",
        "`hidden` is no keyword, and is ignored (at #/properties/a, and 1 more)",
    ];
    assert_eq!(ty.remarks(), expected);
}

#[test]
fn openapi_zod_and_pydantic_are_read_as_they_mean() {
    let parser = Parser::new();
    let openapi = r##"{"properties": {"a": {"allOf": [{"$ref": "#/$defs/a"}], "nullable": true}},
        "required": ["a"], "$defs": {"a": {"type": "integer", "minimum": 0, "exclusiveMinimum": true}}}"##;
    let cases =
        [("{a: null}", r#"{"a": null}"#), ("{a: '1'}", r#"{"a": 1}"#), ("{a: 0}", "!a range")];
    assert_outcomes(&parser, openapi, &cases);

    let zod = r#"{"properties": {"a": {"anyOf": [{"not": {}}, {"type": "string"}]}}}"#;
    assert_outcomes(&parser, zod, &[("{a: 'b'}", r#"{"a": "b"}"#), ("{}", "{}")]);
    assert!(load(zod).schema(Dialect::OpenAi).is_ok());

    let opens =
        r#""properties": {"opens": {"type": "string", "format": "time", "title": "Opens"}}"#;
    let (local, zoned) = (r#"{"opens": "09:30:00"}"#, r#"{"opens": "09:30:00Z"}"#);
    let cases = [(local, local), (zoned, zoned), ("{opens: 'at nine'}", "!opens invalid")];
    assert_outcomes(&parser, &format!(r#"{{"title": "Shop", {opens}}}"#), &cases);
    let standard = format!(r#"{{"$schema": "{DRAFT_7}", {opens}}}"#);
    assert_outcomes(&parser, &standard, &[(local, "!opens invalid"), (zoned, zoned)]);
}

/// A schema of `count` definitions, each made by `link` of a reference to the next.
fn chain(count: usize, link: impl Fn(Value) -> Value) -> Value {
    let reference = |index| json!({"$ref": format!("#/$defs/d{index}")});
    let mut all: Map<_, _> =
        (0..count).map(|it| (format!("d{it}"), link(reference(it + 1)))).collect();
    all.insert(format!("d{count}"), json!({"type": "integer"}));
    json!({"$ref": "#/$defs/d0", "$defs": all})
}

#[test]
fn a_schema_past_a_limit_is_refused() {
    let either = |index| json!({"anyOf": [{"minimum": index}, {"maximum": index}]});
    let names: Map<_, _> =
        (0..100).map(|it| (it.to_string(), json!({"$ref": "#/$defs/a"}))).collect();
    for (schema, words) in [
        (chain(40, |next| json!({"properties": {"a": next, "b": next}})), "over 100000 schemas"),
        (chain(40, |next| json!({"contains": next, "propertyNames": next})), "over 100000 schemas"),
        (json!({"allOf": (0..40).map(either).collect::<Vec<_>>()}), "over 100000 schemas"),
        (chain(2000, |next| json!({"items": next})), "schemas deep"),
        (chain(2000, |next| next), "in a row"),
        (json!({"description": "a".repeat(5 << 20)}), "over 4 MiB"),
        (
            json!({"properties": names, "$defs": {"a": {"description": "a".repeat(1 << 20)}}}),
            "over 16 MiB",
        ),
    ] {
        let error = OutputType::from_value(&schema).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_schema_just_within_the_limits_works() {
    let deep = load(&chain(63, |next| json!({"type": "array", "items": next})).to_string());
    let reply = format!("{}1{}", "[".repeat(63), "]".repeat(63));
    assert!(Parser::new().parse_as(&deep, &reply, Finish::Stop).is_ok());
    assert!(deep.schema(Dialect::Gemini).is_ok());

    // The longest row of schemas, again at each level of the deepest reply.
    let mut row = chain(14, |next| json!({"anyOf": [{"type": "boolean"}, next]}));
    row["$defs"]["d14"] = json!({"type": "array", "items": {"$ref": "#"}, "not": {"const": []}});
    let row = load(&row.to_string());
    for (core, is_valid) in [("true", true), ("", false), ("{}", false)] {
        let reply = format!("{}{core}{}", "[".repeat(127), "]".repeat(127));
        assert_eq!(Parser::new().parse_as(&row, &reply, Finish::Stop).is_ok(), is_valid);
    }
}

#[test]
fn keys_are_sent_in_the_order_written_and_a_provider_can_be_checked() {
    let schema = r##"{"title":"My row","properties":{"z":{"type":"string"},"a":{"$ref":"#"}}}"##;
    let ty = load(&format!("\u{feff}{schema}\r\n"));
    assert_eq!(ty.schema(Dialect::JsonSchema).unwrap().to_string(), schema);
    let sent = ty.schema(Dialect::OpenAi).unwrap();
    assert_eq!((ty.name(), sent.name()), ("My row", "My_row"));
    assert!(sent.to_string().contains(r#""required":["z","a"]"#), "{sent}");
    let error = ty.schema(Dialect::Anthropic).unwrap_err().to_string();
    assert!(error.contains("`My row.a` is recursive"), "{error}");
}
