//! `#[schemars(...)]` and `#[garde(...)]` are shown to the model and checked.

#![expect(dead_code, reason = "most values are only read")]

use std::collections::BTreeMap;

use llm_extract::{Dialect, Finish, LlmOutput, instructions, parse, parse_strict, schema};
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

/// Each issue's path and code.
pub fn issues<T: LlmOutput>(reply: &Value) -> Vec<String> {
    let failure = parse::<T>(&reply.to_string(), Finish::Stop).err();
    let issues = failure.iter().flat_map(|failure| failure.issues());
    issues.map(|issue| format!("{} {}", issue.path, issue.code)).collect()
}

/// Checks that `valid` passes, and that each change to it gives that one issue, or none for `""`.
pub fn assert_changes<T: LlmOutput>(valid: &Value, changes: &[(&str, Value, &str)]) {
    assert_eq!(issues::<T>(valid), [""; 0]);
    for (key, value, issue) in changes {
        let mut reply = valid.clone();
        reply[key] = value.clone();
        assert_eq!(issues::<T>(&reply).join(", "), *issue, "{key}: {value}");
    }
}

pub fn json_schema<T: LlmOutput>() -> Value {
    json!(schema::<T>(Dialect::JsonSchema).unwrap())
}

const MOST: usize = 5;

/// For programmers.
#[derive(Deserialize, JsonSchema, LlmOutput)]
#[llm(check(openai, anthropic, gemini))]
#[schemars(deny_unknown_fields, title = "Review", description = concat!("Of a ", "book."))]
struct Review {
    #[schemars(description = "How good.", range(min = 1, max = 5), example = 4, example = 9)]
    stars: u8,
    #[schemars(length(max = MOST), regex(pattern = "^[A-Z]"))]
    title: String,
    #[schemars(required, email)]
    author: Option<String>,
    #[schemars(skip)]
    internal: Option<u8>,
    #[schemars(length(min = 1), inner(length(equal = 2), contains(pattern = "-")))]
    tags: Vec<String>,
    #[schemars(range(max = 0.3), extend("multipleOf" = 0.1, "x-unit" = {"of": "one"}))]
    share: Option<f64>,
    #[schemars(range(min = "-1"), with = "f64")]
    price: Option<Decimal>,
    tone: Tone,
}

#[derive(Deserialize, JsonSchema, LlmOutput)]
enum Tone {
    #[schemars(description = "Praises it.")]
    Warm,
    #[schemars(skip)]
    Draft,
    Cold,
}

fn review() -> Value {
    json!({"stars": 5, "title": "Aé éé", "author": "a@b.org", "tags": ["a-"], "tone": "Warm"})
}

#[test]
fn schemars_attributes_are_shown() {
    let schema = json_schema::<Review>();
    assert_eq!(schema["description"], "Review\nOf a book.");
    assert_eq!(schema["additionalProperties"], false);
    assert_eq!(schema["required"], json!(["stars", "title", "author", "tags", "tone"]));
    let expected = json!({
        "stars": {"description": "How good.", "type": "integer", "minimum": 1, "maximum": 5, "examples": [4]},
        "title": {"type": "string", "maxLength": 5, "pattern": "^[A-Z]"},
        "author": {"type": "string", "format": "email"},
        "tags": {"type": "array", "minItems": 1, "items": {"type": "string", "minLength": 2, "maxLength": 2, "pattern": "-"}},
        "share": {"anyOf": [{"type": "number", "maximum": 0.3, "multipleOf": 0.1}, {"type": "null"}]},
        "price": {"anyOf": [{"type": "number", "minimum": -1}, {"type": "null"}]},
        "tone": {"description": "\"Warm\": Praises it.", "type": "string", "enum": ["Warm", "Cold"]},
    });
    assert_eq!(schema["properties"], expected);
    assert!(!instructions::<Review>().contains("internal"));
    assert!(!parse_strict::<Review>("[]").err().unwrap().to_string().contains("internal"));
}

#[test]
fn schemars_attributes_are_checked() {
    assert_changes::<Review>(
        &review(),
        &[
            ("stars", json!(6), "stars range"),
            ("stars", json!("0"), "stars range"),
            ("stars", json!("3"), ""),
            ("title", json!("Abcdef"), "title length"),
            ("title", json!("abc"), "title regex"),
            ("author", json!(null), "author required"),
            ("author", json!("a"), "author email"),
            ("tags", json!([]), "tags length"),
            ("tags", json!(["a-", "ab"]), "tags[1] contains"),
            ("tags", json!("a--"), "tags[0] length"),
            ("share", json!(0.3), ""),
            ("share", json!(0.4), "share range"),
            ("share", json!(0.25), "share range"),
            ("price", json!("-1.00"), ""),
            ("price", json!("-1.0000000000000000001"), "price range"),
            ("tone", json!("Draft"), "tone variant"),
            ("internal", json!(1), ""),
            ("other", json!(1), "other unknown_key"),
        ],
    );
}

#[test]
fn an_issue_in_a_list_points_at_its_item() {
    let reply = review().to_string().replace(r#"["a-"]"#, r#"["a-", "xy"]"#);
    let failure = parse_strict::<Review>(&reply).err().unwrap();
    let issue = &failure.issues()[0];
    assert_eq!(issue.to_string(), r#"tags[1]: expected a value that contains "-", found "xy""#);
    assert_eq!(&reply[issue.span.clone()], r#""xy""#);
}

fn even(number: &u32, _: &()) -> Result<(), &'static str> {
    if number.is_multiple_of(2) { Ok(()) } else { Err("odd") }
}

#[test]
fn garde_attributes_are_checked() {
    #[derive(LlmOutput)]
    #[garde(allow_unvalidated)]
    struct Form {
        #[garde(range(max = 5))]
        stars: u8,
        #[garde(range(min = 1 << 33))]
        large: u64,
        #[garde(length(min = 2, max = MOST))]
        bytes: String,
        #[garde(length(chars, equal = 2), alphanumeric)]
        letters: String,
        #[garde(prefix("a"), suffix("z"), ascii, pattern("^[^0]*$"))]
        code: String,
        #[garde(matches(code))]
        again: String,
        #[garde(required, ipv4)]
        host: Option<String>,
        #[garde(inner(inner(url)), length(max = 2))]
        links: Vec<Option<String>>,
        #[garde(custom(even))]
        count: u32,
        #[garde(skip, range(max = 1))]
        free: u8,
    }
    let valid = json!({
        "stars": 5, "large": 1_u64 << 33, "bytes": "é", "letters": "éé", "code": "az",
        "again": "az", "host": "10.0.0.1", "links": [null], "count": 2, "free": 2,
    });
    assert_changes::<Form>(
        &valid,
        &[
            ("stars", json!(99), "stars range"),
            ("large", json!(1_u64 << 32), "large range"),
            ("bytes", json!("e"), "bytes length"),
            ("bytes", json!("ééé"), "bytes length"),
            ("letters", json!("é"), "letters length"),
            ("letters", json!("é!"), "letters format"),
            ("code", json!("bz"), "code contains, again matches"),
            ("code", json!("aéz"), "code format, again matches"),
            ("code", json!("a0z"), "code regex, again matches"),
            ("host", json!(null), "host required"),
            ("host", json!("::1"), "host ip"),
            ("links", json!([null, "here"]), "links[1] url"),
            ("links", json!([null, null, null]), "links length"),
            ("count", json!(3), "count custom"),
        ],
    );
    assert_eq!(json_schema::<Form>()["properties"]["stars"]["maximum"], 5);
}

#[test]
fn a_rule_that_several_crates_give_is_one_rule() {
    #[derive(LlmOutput)]
    struct Rating(
        #[validate(range(max = 5))]
        #[schemars(range(max = 5))]
        #[garde(range(max = 5))]
        u8,
    );
    assert_eq!(issues::<Vec<Rating>>(&json!([6])), ["[0] range"]);
}

#[test]
fn each_instance_of_a_generic_type_has_its_own_bounds() {
    #[derive(LlmOutput)]
    struct Few<const N: usize> {
        #[schemars(length(max = N))]
        items: Vec<u8>,
    }
    let reply = json!({"items": [1, 2]});
    assert_eq!((issues::<Few<1>>(&reply).len(), issues::<Few<2>>(&reply).len()), (1, 0));
}

#[test]
fn what_is_skipped_is_neither_shown_nor_read() {
    #[derive(Default, Deserialize)]
    struct Cache(u8);
    #[derive(Debug, PartialEq, LlmOutput)]
    enum Kind {
        Known,
        #[serde(other)]
        #[schemars(skip)]
        Unknown,
    }
    #[derive(LlmOutput)]
    #[llm(check(openai))]
    struct Entry {
        kind: Kind,
        #[serde(default)]
        #[schemars(skip)]
        cache: Cache,
        #[serde(flatten)]
        #[schemars(skip)]
        rest: BTreeMap<String, u8>,
    }
    assert!(instructions::<Entry>().ends_with(r#"{"kind": "Known"}"#));
    let entry = parse_strict::<Entry>(r#"{"kind": "New", "cache": 7, "more": 1}"#).unwrap();
    assert_eq!((entry.kind, entry.cache.0, entry.rest.len()), (Kind::Unknown, 0, 0));
    let mut reply = review();
    reply["internal"] = json!(1);
    assert_eq!(parse_strict::<Review>(&reply.to_string()).unwrap().internal, None);
}

#[test]
fn with_gives_a_schema_to_a_type_that_has_only_deserialize() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Sku(String);
    #[derive(Deserialize, JsonSchema, LlmOutput)]
    #[llm(partial)]
    struct Order {
        #[schemars(with = "String", length(max = 3))]
        sku: Sku,
        #[schemars(with = "Option<Vec<String>>")]
        others: Option<Vec<Sku>>,
    }
    let schema = json_schema::<Order>();
    assert_eq!(schema["properties"]["sku"], json!({"type": "string", "maxLength": 3}));
    assert_eq!(schema["required"], json!(["sku"]));
    assert_eq!(parse_strict::<Order>(r#"{"sku": "A"}"#).unwrap().sku, Sku("A".into()));
    assert_eq!(issues::<Order>(&json!({"sku": "ABCD"})), ["sku length"]);
}

/// The `ui` test has the errors that these give without `allow_unchecked`.
#[test]
fn a_rule_that_cannot_be_checked_can_be_allowed() {
    #[derive(Deserialize, JsonSchema, LlmOutput)]
    #[llm(allow_unchecked)]
    #[serde(rename_all = "lowercase")]
    #[schemars(transform = |_: &mut schemars::Schema| {}, !rename_all, deny_unknown_fields)]
    #[garde(context(Limits as limits))]
    struct Odd {
        #[garde(range(max = limits.most), custom(|_, _| Ok(())), if(cond = self.b > 1, ascii))]
        #[schemars(skip, with = "[u8]")]
        a: u8,
        #[schemars(range(max = 1000), required, rename = "c", with = "&str")]
        b: u8,
        #[schemars(regex(pattern = "(?=a)"), range(min = 9, max = 1))]
        r#type: String,
        #[schemars(length(max = 30), with = "str")]
        link: url::Url,
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }
    let valid = json!({"a": 9, "b": 2, "type": "b", "link": "https://a.org", "more": 1});
    let long = json!(format!("https://{}.org", "a".repeat(30)));
    assert_changes::<Odd>(&valid, &[("link", long, "link length")]);
}

#[test]
fn a_bound_may_be_a_decimal() {
    #[derive(LlmOutput)]
    struct Price {
        #[schemars(range(min = Decimal::ONE, max = Decimal::new(995, 2)))]
        amount: Decimal,
    }
    let changes = [
        ("amount", json!(0.99), "amount range"),
        ("amount", json!(9.95), ""),
        ("amount", json!("9.96"), "amount range"),
    ];
    assert_changes::<Price>(&json!({"amount": 1}), &changes);
    assert_eq!(json_schema::<Price>()["properties"]["amount"]["maximum"], 9.95);
}

#[test]
fn the_length_of_a_set_counts_a_repeated_item_once() {
    #[derive(LlmOutput)]
    struct Signed {
        #[garde(length(min = 2, max = 2))]
        by: std::collections::BTreeSet<String>,
    }
    let changes =
        [("by", json!(["Ada", "Ada"]), "by length"), ("by", json!(["Ada", "Ada", "Bo"]), "")];
    assert_changes::<Signed>(&json!({"by": ["Ada", "Bo"]}), &changes);
}

#[test]
fn a_pattern_that_cannot_be_compiled_passes_no_value() {
    const HAS_A_DIGIT: &str = "^(?=.*[0-9]).+$";
    #[derive(LlmOutput)]
    struct Login {
        #[schemars(regex(pattern = HAS_A_DIGIT))]
        code: String,
    }
    let failure = parse::<Login>(r#"{"code": "abc"}"#, Finish::Stop).err().unwrap();
    assert_eq!(failure.code(), "invalid_request");
    assert!(failure.to_string().contains("look-around"), "{failure}");
    let error = schema::<Login>(Dialect::JsonSchema).unwrap_err();
    assert!(error.to_string().contains("look-around"), "{error}");
}
