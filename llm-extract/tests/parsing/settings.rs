//! `Parser`'s limits and switches, tool arguments and salvage.

use llm_extract::{Finish, LlmOutput, Parser, parse, parse_strict};
use serde_json::{Value, json};

use crate::targets::{Card, Profile};

fn code<T: LlmOutput>(parser: &Parser, text: &str) -> &'static str {
    parser.parse::<T>(text, Finish::Stop).map_or_else(|failure| failure.code(), |_| "ok")
}

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

#[test]
fn limits_hold_at_the_limit_and_one_past_it() {
    let parser = Parser::new();
    assert_eq!(code::<Value>(&parser, &nested(128)), "ok");
    assert_eq!(code::<Value>(&parser, &nested(129)), "too_large");
    assert_eq!(parse_strict::<Value>(&nested(129)).unwrap_err().code(), "too_large");
    assert_eq!(code::<Value>(&parser, &" ".repeat((16 << 20) + 1)), "too_large");
    assert_eq!(code::<Value>(&Parser::new().max_bytes(4), "[12]"), "ok");
    assert_eq!(code::<Value>(&Parser::new().max_bytes(4), "[123]"), "too_large");
    assert_eq!(code::<Value>(&Parser::new().max_depth(usize::MAX), &nested(256)), "ok");
    assert_eq!(code::<Value>(&Parser::new().max_depth(usize::MAX), &nested(100_000)), "too_large");
}

#[test]
fn floods_end_in_a_named_failure() {
    let floods = [
        ("[", "too_large"),
        ("{\"a\":", "too_large"),
        ("{ ", "syntax"),
        ("\"", "no_value"),
        ("[1] ", "no_value"),
        ("/*", "no_value"),
        ("<think>", "no_value"),
        ("```\n{}\n```\n", "no_value"),
        ("[\" x ", "syntax"),
    ];
    for (piece, expected) in floods {
        assert_eq!(code::<Card>(&Parser::new(), &piece.repeat(30_000)), expected, "{piece}");
    }
}

#[test]
fn unknown_keys_and_coercion_can_be_refused() {
    let (extra, quoted) =
        (r#"{"age": 3, "name": null, "city": null, "nmae": "x"}"#, r#"{"age": "3",}"#);
    assert_eq!(code::<Profile>(&Parser::new(), extra), "ok");
    let failure =
        Parser::new().deny_unknown_keys(true).parse::<Profile>(extra, Finish::Stop).unwrap_err();
    assert_eq!(failure.issues()[0].message.as_deref(), Some("did you mean \"name\"?"));
    assert_eq!(code::<Profile>(&Parser::new(), quoted), "ok");
    assert_eq!(code::<Profile>(&Parser::new().coerce(false), quoted), "mismatch");
    assert_eq!(code::<Profile>(&Parser::new().coerce(false), r#"{"age": 3,}"#), "ok");
}

#[test]
fn tool_arguments_are_read_from_a_value_or_a_string() {
    for arguments in [json!({"age": "3"}), json!("{'age': 3,}")] {
        let parsed = Parser::new().parse_arguments::<Profile>(&arguments, Finish::Stop).unwrap();
        assert_eq!(parsed.value.age, Some(3));
    }
}

#[test]
fn salvage_gives_complete_items_only() {
    let cases: [(&str, Result<&[i64], &str>); 8] = [
        ("[1, 2, 3", Ok(&[1, 2])),
        ("Here:\n```json\n[1, 2, ", Ok(&[1, 2])),
        (r#"{"title": "x", "numbers": [1, 2"#, Ok(&[1])),
        ("[", Ok(&[])),
        ("[1, 2]", Ok(&[1, 2])),
        (r#"[1, "x", 3, 4"#, Err("mismatch")),
        ("[1, ???, 3, 4", Err("syntax")),
        (r#"{"title": "x"#, Err("no_value")),
    ];
    for (text, expected) in cases {
        let salvaged = Parser::new().salvage::<i64>(text);
        assert_eq!(
            salvaged.as_ref().map(|s| s.items_so_far.as_slice()).map_err(|e| e.code()),
            expected,
            "{text}"
        );
    }
    let text = r#"[{"front": "a", "back": "b"}, {"front": "c", "back": "d""#;
    assert_eq!(Parser::new().salvage::<Card>(text).unwrap().items_so_far.len(), 1);
    assert_eq!(parse::<Vec<Card>>(text, Finish::Unknown).unwrap_err().code(), "truncated");
}

#[test]
fn salvaged_items_keep_their_doubts() {
    #[derive(LlmOutput)]
    struct Guest {
        #[llm(grounded(soft))]
        name: String,
    }
    let text = r#"[{"name": "Ann"}, {"name": "Zoe"}, {"name": "B"#;
    let salvaged = Parser::new().source("Ann and Bob").salvage::<Guest>(text).unwrap();
    assert_eq!(Vec::from_iter(salvaged.items_so_far.iter().map(|it| &it.name)), ["Ann", "Zoe"]);
    assert_eq!(Vec::from_iter(salvaged.doubts.iter().map(|it| it.path())), ["[1].name"]);
}

#[derive(LlmOutput)]
#[llm(partial, check(openai, gemini))]
#[expect(clippy::type_complexity, reason = "each wrapper deepens the compile-time check")]
struct Deep {
    next: Option<Box<Link>>,
    far: Option<Box<Vec<std::collections::BTreeMap<String, Option<(u8, Vec<Box<Deep>>)>>>>>,
}

#[derive(LlmOutput)]
#[serde(untagged)]
#[expect(dead_code)]
enum Link {
    End(u8),
    Next(Deep),
}

#[test]
fn the_deepest_reply_fits_a_threads_stack() {
    let text = format!("{}1{}", r#"{"next": "#.repeat(256), "}".repeat(256));
    let parser = Parser::new().max_depth(256);
    assert_eq!(code::<Deep>(&parser, &text), "ok");
    let mut stream = parser.stream::<Deep>();
    stream.push(&text);
    assert!(stream.partial().is_some());
}

#[test]
fn json_is_decoded_from_strings_only_a_few_times() {
    #[derive(LlmOutput)]
    struct Layer {
        inner: Option<Box<Layer>>,
    }
    let layers =
        |count| (0..count).fold("{}".to_owned(), |inner, _| json!({"inner": inner}).to_string());
    assert_eq!(code::<Layer>(&Parser::new(), &layers(3)), "ok");
    assert_eq!(code::<Layer>(&Parser::new(), &layers(4)), "mismatch");
}
