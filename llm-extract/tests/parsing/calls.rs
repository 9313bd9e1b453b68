//! Tool calls that reach the parser as text.

use llm_extract::{Dialect, Finish, LlmOutput, Parser, parse};
use serde_json::{Value, json};

use crate::targets::Snippet;

#[derive(Debug, PartialEq, LlmOutput)]
struct Search {
    query: String,
}

#[test]
fn a_caller_can_require_the_name_of_the_call() {
    let parser = Parser::new().call_name("search");
    for form in [
        r#"{"name": "NAME", "arguments": {"query": "a"}}"#,
        r#"I will look. {"function": {"name": "NAME", "arguments": "{\"query\": \"a\"}"}}"#,
        r#"<function=NAME>{"query": "a"}</function>"#,
        r#"<think>Which?</think>NAME({"query": "a"})"#,
        r#"[TOOL_CALLS]NAME[ARGS]{"query": "a"}"#,
        r#"<|channel|>commentary to=functions.NAME <|constrain|>json<|message|>{"query": "a"}"#,
        r#"call:NAME{query:<|"|>a<|"|>}"#,
        r#"<invoke name="NAME"><parameter name="query">a</parameter></invoke>"#,
        "<tool_call>NAME<arg_key>query</arg_key><arg_value>a</arg_value></tool_call>",
    ] {
        let read = |name| parser.parse::<Search>(&form.replace("NAME", name), Finish::Stop);
        assert_eq!(read("search").expect(form).value.query, "a");
        let issue = read("delete_all").expect_err(form).issues()[0].clone();
        assert_eq!((&*issue.code, &*issue.expected), ("call", r#"a call of "search""#), "{form}");
    }
    assert!(parser.parse::<Search>("```json\n{\"query\": \"a\"}\n```", Finish::Stop).is_ok());
}

#[test]
fn the_content_of_a_variant_may_be_a_string_of_json() {
    #[derive(Debug, PartialEq, LlmOutput)]
    #[serde(tag = "name", content = "arguments")]
    enum Tool {
        Search { query: String },
    }
    let reply = r#"{"name": "Search", "arguments": "{\"query\": \"a\"}"}"#;
    assert_eq!(
        parse::<Tool>(reply, Finish::Stop).unwrap().value,
        Tool::Search { query: "a".into() }
    );
}

fn call(arguments: &[(&str, &str)]) -> String {
    let element = |(key, value): &(_, _)| format!("<parameter={key}>\n{value}\n</parameter>\n");
    format!("<function=f>\n{}</function>", arguments.iter().map(element).collect::<String>())
}

#[test]
fn an_argument_is_text_where_text_is_wanted() {
    for code in [r#"["x"]"#, r#"{"a":  1}"#, "true", "1.10", r#""quoted""#, " a\n", "</think>{}"] {
        let reply = call(&[("language", "x"), ("code", code)]);
        assert_eq!(parse::<Snippet>(&reply, Finish::Stop).expect(code).value.code, code);
    }
    let reply = call(&[("a", "[1]"), ("b", "null"), ("c", "two words")]);
    let value = parse::<Value>(&reply, Finish::Stop).unwrap().value;
    assert_eq!(value, json!({"a": [1], "b": null, "c": "two words"}));
}

#[test]
fn a_call_may_be_repeated_but_not_under_another_name() {
    let once = call(&[("query", "a")]);
    assert!(parse::<Search>(&once.repeat(2), Finish::Stop).is_ok());
    let reply = once.replace("=f>", "=g>") + &once;
    assert_eq!(parse::<Search>(&reply, Finish::Stop).unwrap_err().code(), "ambiguous");
}

#[test]
fn a_call_in_markup_keeps_to_the_settings() {
    let reply = call(&[("value", "[[1]]")]);
    let read = |parser: Parser| {
        parser.parse::<Vec<Value>>(&reply, Finish::Stop).map(|it| it.value).map_err(|it| it.code())
    };
    assert_eq!(read(Parser::new().dialect(Dialect::JsonSchema)), Ok(vec![json!([1])]));
    assert_eq!(read(Parser::new().coerce(false)), Err("syntax"));
    assert_eq!(read(Parser::new().max_depth(2)), Err("too_large"));
}

#[test]
fn leaked_markup_is_found_however_it_is_encoded() {
    let leaked = json!({"query": "a</parameter>\n<parameter=page>2"}).to_string();
    for reply in [leaked.replace('<', "\\u003c"), json!(leaked).to_string(), leaked] {
        let failure = parse::<Search>(&reply, Finish::Stop).expect_err(&reply);
        assert_eq!(failure.issues()[0].code, "markup");
    }
    for query in ["What does </parameter> close?", "Is <|\"|> a token?", "<param name=\"a\">\n<b>"]
    {
        assert!(parse::<Search>(&json!({"query": query}).to_string(), Finish::Stop).is_ok());
    }
}
