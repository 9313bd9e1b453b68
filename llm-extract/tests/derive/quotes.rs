//! `grounded(quote)`: an inferred value comes with the words of the document that show it.

use std::collections::BTreeMap;

use llm_extract::{
    Dialect, Exchange, Finish, LlmOutput, Mode, ModelInfo, OutputType, Parser, Reply, instructions,
    parse, schema,
};
use serde::Serialize;
use serde_json::{Value, json};

const TEXT: &str = "Either party may give 30 days of notice.\nThis agreement shall not renew. \
    Liability for data loss is capped at 500.";

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
#[llm(partial, check(openai, anthropic, gemini, llamacpp))]
struct Contract {
    /// Whether it goes on by itself.
    #[llm(grounded(quote))]
    renews: bool,
    #[llm(grounded(quote))]
    #[validate(range(max = 52))]
    notice_weeks: Option<u8>,
    #[llm(grounded(quote))]
    #[serde(default)]
    caps: BTreeMap<String, u32>,
}

const SCHEMA: &str = r#"{"type": "object", "required": ["renews"], "properties": {
    "renews": {"type": "boolean", "description": "Whether it goes on by itself.", "x-grounded": "quote"},
    "notice_weeks": {"type": ["integer", "null"], "maximum": 52, "x-grounded": "quote"},
    "caps": {"additionalProperties": {"type": "integer"}, "default": {}, "x-grounded": "quote"}
}}"#;

fn contract() -> Contract {
    Contract { renews: false, notice_weeks: Some(4), caps: [("data".to_owned(), 500)].into() }
}

/// The value, or each issue's path and code. The derived type and the schema must agree.
fn outcome(reply: &Value) -> Value {
    let (parser, reply) = (Parser::new().source(TEXT), reply.to_string());
    let issues = |failure: llm_extract::Failure| {
        json!(
            failure
                .issues()
                .iter()
                .map(|it| format!("{} {}", it.path, it.code))
                .collect::<Vec<_>>()
        )
    };
    let derived = parser.parse::<Contract>(&reply, Finish::Stop);
    let loaded = parser.parse_as(&OutputType::from_json(SCHEMA).unwrap(), &reply, Finish::Stop);
    let derived = derived.map_or_else(issues, |parsed| json!(parsed.value));
    assert_eq!(derived, loaded.map_or_else(issues, |parsed| parsed.value), "{reply}");
    derived
}

#[test]
fn a_quote_that_is_not_found_may_give_way_to_null_only_in_an_optional_field() {
    let invented = |value| json!({"quote": "It does not say", "value": value});
    let reply = json!({"renews": invented(json!(false)), "notice_weeks": invented(json!(4))});
    let (parser, reply) = (Parser::new().source(TEXT), reply.to_string());
    let derived = parser.parse::<Contract>(&reply, Finish::Stop).unwrap_err();
    let loaded = parser.parse_as(&OutputType::from_json(SCHEMA).unwrap(), &reply, Finish::Stop);
    for failure in [derived, loaded.unwrap_err()] {
        let expected: Vec<_> = failure.issues().iter().map(|it| it.expected.as_str()).collect();
        let quote = "a quote copied from the document";
        assert_eq!(expected, [quote, &format!("{quote}, or null if it has none")]);
    }
}

#[test]
fn the_quote_is_asked_for_before_the_value() {
    let loaded = OutputType::from_json(SCHEMA).unwrap();
    let expected = concat!(
        r#""renews":{"description":"Whether it goes on by itself.","type":"object","properties":"#,
        r#"{"quote":{"description":"Copied from the document.","type":"string"},"#,
        r#""value":{"type":"boolean"}},"required":["quote","value"]"#,
    );
    for dialect in super::dialects::DIALECTS {
        for sent in [schema::<Contract>(dialect), loaded.schema(dialect)] {
            let sent = sent.unwrap().to_string();
            assert!(sent.contains(expected), "{dialect:?}: {sent}");
        }
    }
    assert_eq!(json!(loaded.value_schema())["properties"]["renews"]["type"], "boolean");
    for prompt in [instructions::<Contract>(), loaded.instructions()] {
        assert!(
            prompt.find("\"quote\": string").unwrap() < prompt.find("\"value\": boolean").unwrap()
        );
        assert!(prompt.contains("For renews, notice_weeks, caps, first copy"), "{prompt}");
    }
}

#[test]
fn the_field_keeps_its_type_and_its_span_is_the_quotes() {
    let reply = r#"{"renews": {"quote": "shall not renew", "value": false},
        "notice_weeks": {"quote": "30 days of notice", "value": 4}}"#;
    let parsed = Parser::new().source(TEXT).parse::<Contract>(reply, Finish::Stop).unwrap();
    assert_eq!((parsed.value.renews, parsed.value.notice_weeks), (false, Some(4)));
    assert_eq!(&TEXT[parsed.grounding.span("renews").unwrap()], "shall not renew");
    assert_eq!(&TEXT[parsed.grounding.span("notice_weeks").unwrap()], "30 days of notice");
    assert_eq!((parsed.repairs, parsed.doubts), (vec![], vec![]));
}

#[test]
fn only_null_needs_no_quote() {
    let none = json!({"renews": false, "notice_weeks": null, "caps": {}});
    for (weeks, expected) in [
        (json!(null), none.clone()),
        (json!({"quote": "", "value": null}), none.clone()),
        (json!({"quote": "The text does not say.", "value": null}), none),
        (json!(4), json!(["notice_weeks type"])),
        (json!({"value": 4}), json!(["notice_weeks type"])),
        (json!({"quote": null, "value": 4}), json!(["notice_weeks type"])),
        (json!({"quote": "30 days"}), json!(["notice_weeks type"])),
        (json!({"quote": "30 days", "value": 4, "or": 5}), json!(["notice_weeks type"])),
        (json!({"quote": " ", "value": 4}), json!(["notice_weeks grounded"])),
        (json!({"quote": "...", "value": 4}), json!(["notice_weeks grounded"])),
        (json!({"quote": "60 days of notice", "value": 4}), json!(["notice_weeks grounded"])),
        (json!({"quote": "30 days", "value": 60}), json!(["notice_weeks range"])),
    ] {
        let renews = json!({"quote": "shall not renew", "value": false});
        assert_eq!(outcome(&json!({"renews": renews, "notice_weeks": weeks})), expected, "{weeks}");
    }
    assert_eq!(outcome(&json!({"renews": {"quote": "", "value": null}})), json!(["renews type"]));
}

#[test]
fn a_worked_example_quotes_its_document_and_reads_back_in_every_mode() {
    for dialect in super::dialects::DIALECTS {
        for mode in [Mode::Native, Mode::Tool, Mode::Json, Mode::Prompt] {
            let mut info = ModelInfo::new("test", "test");
            (info.dialect, info.modes) = (dialect, vec![mode]);
            let mut exchange = Exchange::<Contract>::new(info, TEXT).example(TEXT, &contract());
            let written = exchange.next_request().unwrap().messages[1].text();
            let renews =
                r#""renews": {"quote": "This agreement shall not renew.", "value": false}"#;
            assert!(written.contains(renews), "{written}");
            exchange.receive(Ok(Reply::new(&written, Finish::Stop)));
            let read = exchange.finish().unwrap();
            assert_eq!(read.value, contract());
            assert!(TEXT[read.grounding.span("caps").unwrap()].starts_with("Liability"));
        }
    }
}

#[test]
fn a_partial_value_has_the_value_and_not_the_quote() {
    let reply = r#"{"renews": {"quote": "not renew", "value": false}, "notice_weeks": null,
        "caps": {"quote": "capped", "value": {"data": 500, "#;
    let mut stream = Parser::new().stream::<Contract>();
    reply.chars().for_each(|c| stream.push(c.encode_utf8(&mut [0; 4])));
    let expected = json!({"renews": false, "notice_weeks": null, "caps": {"data": 500}});
    assert_eq!(json!(stream.partial()), expected);
}

#[test]
fn a_newtype_gives_each_item_or_the_root_its_own_quote() {
    #[derive(Debug, PartialEq, LlmOutput, Serialize)]
    #[llm(example = Renews(true))]
    struct Renews(#[llm(grounded(quote))] bool);
    let one = r#"{"quote": "shall not renew", "value": false}"#;
    let parser = Parser::new().source(TEXT);
    let list = parser.parse::<Vec<Renews>>(&format!("[{one}]"), Finish::Stop).unwrap();
    assert_eq!(&TEXT[list.grounding.span("[0]").unwrap()], "shall not renew");
    let map =
        |value| parser.parse::<std::collections::BTreeMap<String, Renews>>(value, Finish::Stop);
    let quoted = format!(r#"{{"lease": {one}}}"#);
    assert_eq!(&TEXT[map(&quoted).unwrap().grounding.span("lease").unwrap()], "shall not renew");
    assert_eq!(map(r#"{"lease": false}"#).unwrap_err().code(), "mismatch");
    for parser in [parser.clone(), parser.dialect(Dialect::OpenAi)] {
        assert_eq!(parser.parse::<Renews>(one, Finish::Stop).unwrap().value, Renews(false));
    }
    assert!(parse::<Renews>("no", Finish::Stop).is_err());
    assert!(Exchange::<Renews>::new(ModelInfo::new("a", "b"), TEXT).next_request().is_some());
}

#[test]
fn a_quoted_field_can_have_allowed_values() {
    #[derive(Debug, LlmOutput)]
    struct Clause {
        #[llm(grounded(quote))]
        topic: String,
    }
    let ty = OutputType::<Clause>::derived().allowed_values("topic", ["Renewal"]).unwrap();
    let reply = r#"{"topic": {"quote": "not renew", "value": "renewal"}}"#;
    let parsed = Parser::new().source(TEXT).parse_as(&ty, reply, Finish::Stop).unwrap();
    assert_eq!(parsed.value.topic, "Renewal");
    assert_eq!(&TEXT[parsed.grounding.span("topic").unwrap()], "not renew");
}

#[test]
fn a_scale_finds_cents_in_an_amount() {
    #[derive(Debug, LlmOutput)]
    struct Bill {
        #[llm(grounded(scale = 100))]
        total_cents: i64,
    }
    let schema = r#"{"properties": {"total_cents": {"type": "integer", "x-grounded": true, "x-scale": 100}}}"#;
    let (text, loaded) = ("Total $265.00, fee $0.05", OutputType::from_json(schema).unwrap());
    for (cents, printed) in [(26500, Some("265.00")), (5, Some("0.05")), (265, None)] {
        let (parser, reply) =
            (Parser::new().source(text), json!({"total_cents": cents}).to_string());
        let derived = parser.parse::<Bill>(&reply, Finish::Stop).ok();
        assert!(derived.iter().all(|parsed| parsed.value.total_cents == cents));
        let loaded = parser.parse_as(&loaded, &reply, Finish::Stop).ok();
        for grounding in [derived.map(|it| it.grounding), loaded.map(|it| it.grounding)] {
            let span = grounding.and_then(|grounding| grounding.span("total_cents"));
            assert_eq!(span.map(|span| &text[span]), printed);
        }
    }
    assert!(
        instructions::<Bill>()
            .contains("total_cents as the number printed in the document, times 100")
    );
}
