//! On valid JSON, `parse_strict` agrees with `serde_json`, and the schema agrees with both.

#![expect(dead_code, reason = "fields are compared through `Debug`")]

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::marker::PhantomData;
use std::num::{NonZeroI8, NonZeroU32};

use llm_extract::{Dialect, Finish, LlmOutput, parse, parse_strict, schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// `good` must be read alike, and `bad` refused by both. The first of `good` must fit the schema.
#[track_caller]
fn agree<T: LlmOutput + DeserializeOwned + Debug>(good: &[&str], bad: &[&str]) {
    for text in good {
        let expected = format!("{:?}", serde_json::from_str::<T>(text).expect(text));
        assert_eq!(format!("{:?}", parse_strict::<T>(text).expect(text)), expected, "{text}");
        match parse::<T>(text, Finish::Stop) {
            Ok(parsed) => assert_eq!(format!("{:?}", parsed.value), expected, "{text}"),
            // serde drops a key that may be an absent field under another name.
            Err(failure) => assert_eq!(failure.issues()[0].code, "unknown_key", "{text}"),
        }
    }
    for text in bad {
        assert!(serde_json::from_str::<T>(text).is_err(), "serde takes {text}");
        let failure = parse_strict::<T>(text).expect_err(text);
        assert!(!failure.issues().is_empty(), "{text}");
    }
    let schema = serde_json::json!(schema::<T>(Dialect::JsonSchema).unwrap());
    assert!(jsonschema::is_valid(&schema, &serde_json::from_str(good[0]).unwrap()), "{schema}");
}

macro_rules! types {
    ($($item:item)*) => {$(#[derive(Debug, Deserialize, LlmOutput)] $item)*};
}

#[test]
fn scalars_and_collections() {
    agree::<(u8, i128, u128, f32, char, bool, ())>(
        &[
            r#"[255, -1, 1, 0.5, "é", true, null]"#,
            r#"[0, -170141183460469231731687303715884105728, 340282366920938463463374607431768211455, 1, "a", false, null]"#,
        ],
        &[
            r#"[256, 1, 1, 1, "a", true, null]"#,
            r#"[1.0, 1, 1, 1, "a", true, null]"#,
            r#"[1, 1, 1, 1, "ab", true, null]"#,
            "[1]",
        ],
    );
    agree::<[NonZeroI8; 2]>(&["[-128, 1]"], &["[0, 1]", "[1]", "[1, 2, 3]", r#"["1", 1]"#]);
    agree::<BTreeMap<NonZeroU32, BTreeSet<i8>>>(
        &[r#"{"1": [2, 1]}"#, r#"{"1": [1, 1]}"#],
        &[r#"{"0": []}"#, r#"{"x": []}"#, "[]"],
    );
    agree::<HashMap<bool, HashSet<Box<str>>>>(&[r#"{"true": ["a"]}"#], &[r#"{"yes": []}"#]);
    agree::<VecDeque<Option<Box<Value>>>>(&[r#"[null, {"a": [1]}]"#], &["null"]);
}

#[test]
fn struct_forms() {
    types! {
        struct Unit;
        struct Newtype(Option<u8>);
        struct Pair(u8, Option<u8>, #[serde(default)] u8);
        #[serde(transparent)]
        struct Clear { inner: Option<u8>, #[serde(skip)] marker: PhantomData<u8> }
        struct All { unit: Unit, r#type: Newtype, pair: Option<Pair>, clear: Clear }
    }
    agree::<All>(
        &[
            r#"{"unit": null, "type": 1, "pair": [1, null, 3], "clear": 2}"#,
            r#"{"unit": null, "type": null, "pair": [1, 2]}"#,
        ],
        &[
            r#"{"unit": null}"#,
            r#"{"type": 1}"#,
            r#"{"unit": null, "type": 1, "pair": [1]}"#,
            r#"{"unit": {}, "type": 1}"#,
        ],
    );
}

#[test]
fn names_defaults_and_skips() {
    fn seven() -> u8 {
        7
    }
    types! {
        #[serde(rename_all = "SCREAMING-KEBAB-CASE", deny_unknown_fields)]
        struct Named {
            first_name: u8,
            #[serde(rename(deserialize = "in", serialize = "out"), alias = "old", default = "seven")]
            renamed: u8,
            #[serde(skip_deserializing, default = "seven")]
            skipped: u8,
            #[serde(default, skip_serializing_if = "Vec::is_empty")]
            list: Vec<u8>,
        }
        #[serde(default)]
        struct Filled { a: u8, b: Option<u8>, #[serde(skip)] c: u8 }
    }
    impl Default for Filled {
        fn default() -> Self {
            Self { a: 1, b: Some(2), c: 3 }
        }
    }
    agree::<Named>(
        &[
            r#"{"FIRST-NAME": 1, "in": 2, "LIST": [1]}"#,
            r#"{"old": 2, "FIRST-NAME": 1}"#,
            r#"{"FIRST-NAME": 1}"#,
        ],
        &[
            r#"{"first_name": 1}"#,
            r#"{"FIRST-NAME": 1, "SKIPPED": 1}"#,
            r#"{"FIRST-NAME": 1, "in": 1, "old": 1}"#,
            r#"{"FIRST-NAME": 1, "LIST": null}"#,
        ],
    );
    agree::<Filled>(&["{}", r#"{"b": null, "c": 9}"#], &[r#"{"a": null}"#]);
}

#[test]
fn enum_representations() {
    types! {
        struct Inner { x: u8 }
        #[serde(rename_all = "snake_case", rename_all_fields = "camelCase")]
        enum External { Unit, #[serde(alias = "n")] New(u8), Pair(u8, u8), Named { a_b: u8 }, #[serde(skip)] Gone }
        #[serde(tag = "t")]
        enum Internal { Unit, New(Inner), Map(BTreeMap<String, u8>), #[serde(rename_all = "UPPERCASE")] Named { a: u8 }, #[serde(other)] Other }
        #[serde(tag = "t", content = "c", deny_unknown_fields)]
        enum Adjacent { Unit, New(Option<u8>), Pair(u8, u8), Named { a: u8 } }
        #[serde(untagged)]
        enum Untagged { Unit, Small(u8), Float(f64), Text(String), Named { a: u8 }, List(Vec<Untagged>) }
        enum Mixed { Known, #[serde(untagged)] Custom(String) }
    }
    agree::<Vec<External>>(
        &[
            r#"["unit", {"new": 1}, {"pair": [1, 2]}, {"named": {"aB": 1}}]"#,
            r#"[{"unit": null}, {"n": 1}]"#,
        ],
        &[
            r#"["new"]"#,
            r#"["Unit"]"#,
            r#"["gone"]"#,
            r#"[{"new": 1, "unit": null}]"#,
            r#"[{"named": {"a_b": 1}}]"#,
            "[{}]",
        ],
    );
    agree::<Vec<Internal>>(
        &[
            r#"[{"t": "Unit"}, {"x": 1, "t": "New"}, {"t": "Map", "k": 1}, {"t": "Named", "A": 1}]"#,
            r#"[{"t": "what", "z": 1}]"#,
        ],
        &[r#"[{"x": 1}]"#, r#"[{"t": "New"}]"#, r#"["Unit"]"#, r#"[{"t": null}]"#],
    );
    agree::<Vec<Adjacent>>(
        &[
            r#"[{"t": "Unit"}, {"c": 1, "t": "New"}, {"t": "Pair", "c": [1, 2]}, {"t": "Named", "c": {"a": 1}}]"#,
            r#"[{"t": "New"}, {"t": "Unit", "c": null}]"#,
        ],
        &[
            r#"[{"t": "Pair"}]"#,
            r#"[{"t": "Unit", "z": 1}]"#,
            r#"[{"t": "Unit", "c": 1}]"#,
            r#"[{"t": "Named", "c": {"a": 1, "z": 1}}]"#,
        ],
    );
    agree::<Untagged>(&[r#"[null, 1, 300, "1", {"a": 1}, [[], []]]"#], &["true", r#"{"a": "x"}"#]);
    agree::<Vec<Mixed>>(&[r#"["Known", "known", "x"]"#], &["[1]"]);
}

#[test]
fn flatten() {
    types! {
        struct Page { limit: u8, offset: Option<u8> }
        enum Kind { A(u8), B { x: u8 } }
        #[serde(tag = "t")]
        enum Tagged { C { y: u8 }, D }
        struct Outer { id: u8, #[serde(flatten)] page: Option<Page>, #[serde(flatten)] kind: Kind, #[serde(flatten)] tagged: Tagged }
        struct Rest { #[serde(flatten)] page: Page, #[serde(flatten)] rest: BTreeMap<String, Value> }
    }
    agree::<Outer>(
        &[
            r#"{"id": 1, "limit": 2, "A": 3, "t": "C", "y": 4}"#,
            r#"{"t": "D", "B": {"x": 1}, "id": 1, "z": 0}"#,
        ],
        &[r#"{"id": 1, "t": "D"}"#, r#"{"id": 1, "A": 1}"#],
    );
    agree::<Rest>(&[r#"{"limit": 1, "a": [1], "b": null}"#], &[r#"{"a": 1}"#]);
    let hidden_by_serde = r#"{"id": 1, "limit": "many", "A": 3, "t": "D"}"#;
    assert!(serde_json::from_str::<Outer>(hidden_by_serde).unwrap().page.is_none());
    assert_eq!(parse_strict::<Outer>(hidden_by_serde).unwrap_err().issues()[0].path, "limit");
}

#[test]
fn functions_and_conversions() {
    fn hex<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
        u8::from_str_radix(<&str>::deserialize(deserializer)?, 16).map_err(serde::de::Error::custom)
    }
    mod plain {
        pub fn deserialize<'de, D: serde::Deserializer<'de>>(d: D) -> Result<Option<u8>, D::Error> {
            serde::Deserialize::deserialize(d)
        }
    }
    types! {
        #[serde(try_from = "u8")]
        struct Even(u8);
        #[serde(from = "Vec<u8>")]
        struct Sum { total: u32 }
        struct All {
            #[serde(deserialize_with = "hex")] #[llm(wire = String)] code: u8,
            #[serde(with = "plain")] needed: Option<u8>,
            even: Even,
            sum: Sum,
        }
    }
    impl TryFrom<u8> for Even {
        type Error = &'static str;

        fn try_from(n: u8) -> Result<Self, Self::Error> {
            if n.is_multiple_of(2) { Ok(Self(n)) } else { Err("odd") }
        }
    }
    impl From<Vec<u8>> for Sum {
        fn from(items: Vec<u8>) -> Self {
            Self { total: items.into_iter().map(u32::from).sum() }
        }
    }
    let odd = r#"{"code": "ff", "needed": 1, "even": 3, "sum": []}"#;
    agree::<All>(
        &[r#"{"code": "ff", "needed": null, "even": 2, "sum": [1, 2]}"#],
        &[
            r#"{"code": "ff", "even": 2, "sum": []}"#,
            r#"{"code": "zz", "needed": 1, "even": 2, "sum": []}"#,
            odd,
        ],
    );
    assert_eq!(
        parse_strict::<All>(odd).unwrap_err().issues()[0].to_string(),
        "even: expected a valid value, found 3 (odd)"
    );
}

#[test]
fn generic_and_mutually_recursive_types() {
    types! {
        struct Page<K: Ord, T = u8> { items: BTreeMap<K, T>, next: Option<Box<Self>>, #[serde(default)] extra: Vec<T> }
        struct Folder { files: Vec<File> }
        enum File { Text(String), Folder(Folder) }
    }
    agree::<Page<u8, Option<Page<String>>>>(
        &[r#"{"items": {"1": {"items": {"a": 1}}}, "next": {"items": {}}}"#],
        &[r#"{"items": {"1": 1}}"#],
    );
    agree::<Folder>(
        &[r#"{"files": [{"Folder": {"files": [{"Text": "a"}]}}]}"#],
        &[r#"{"files": [{"Folder": {}}]}"#],
    );
}

#[test]
fn untagged_variants_are_tried_without_coercion_first_and_in_polynomial_time() {
    types! {
        #[serde(untagged)]
        enum Id { Number(u8), Flag(bool), Pair(u8, u8) }
        #[serde(untagged)]
        enum Chain { A { next: Box<Chain>, a: u8 }, B { next: Box<Chain>, b: u8 }, End(u8), Again(Box<Chain>) }
    }
    assert!(matches!(
        parse::<Vec<Id>>(r#"["1"]"#, Finish::Stop).unwrap().value[..],
        [Id::Number(1)]
    ));
    let chain = |end| format!("{}{end}{}", r#"{"b": 1, "next": "#.repeat(60), "}".repeat(60));
    assert!(parse::<Chain>(&chain("1"), Finish::Stop).is_ok());
    assert_eq!(parse::<Chain>(&chain("true"), Finish::Stop).unwrap_err().code(), "mismatch");
}

#[test]
fn a_flattened_map_leaves_its_siblings_their_keys_however_it_is_spelled() {
    type Extra = BTreeMap<String, String>;
    types! {
        struct Size { size: u8 }
        struct Open { #[serde(flatten)] rest: Extra }
        struct Aliased { #[serde(flatten)] rest: Extra, #[serde(flatten)] size: Size }
        struct Hidden { #[serde(flatten)] open: Open, #[serde(flatten)] size: Size }
    }
    let text = r#"{"size": 1, "note": "a"}"#;
    let (aliased, hidden) = (parse_strict::<Aliased>(text), parse_strict::<Hidden>(text));
    let (aliased, hidden) = (aliased.unwrap(), hidden.unwrap());
    assert_eq!((aliased.size.size, aliased.rest.len()), (1, 1));
    assert_eq!((hidden.size.size, hidden.open.rest.len()), (1, 1));
}

#[test]
fn names_that_are_special_elsewhere() {
    types! {
        enum Stage { Draft, Decoded, Partial, Description, Empty() }
        #[serde(rename = "Päge <a b>")]
        struct Page { stage: Stage, next: Option<Box<Page>> }
    }
    agree::<Page>(&[r#"{"stage": "Draft", "next": {"stage": {"Empty": []}}}"#], &["{}"]);
}
