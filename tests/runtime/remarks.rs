//! What an extractor adds to the parser's judgement: the document, and the tool that it offered.

use llm_extract::providers::Scripted;
use llm_extract::{Extractor, LlmOutput, Mode};

use crate::fixtures::stop;

#[derive(Debug, PartialEq, LlmOutput)]
struct Guest {
    name: String,
}

const TEXT: &str = "Ada Moss arrived at noon, and signed as <no name>.";

/// The doubts' codes, or the code of the first issue.
async fn outcome(mode: Mode, reply: &str) -> String {
    let extractor = Extractor::new(Scripted::default().then(stop(reply)));
    match extractor.mode(mode).total_allowance(0).extract::<Guest>(TEXT).await {
        Ok(extracted) => extracted.doubts.iter().map(|doubt| doubt.code()).collect(),
        Err(failure) => failure.issues()[0].code.clone(),
    }
}

#[tokio::test]
async fn a_call_of_another_tool_is_a_mismatch() {
    for form in [
        r#"{"name": "TOOL", "arguments": {"name": "Ada Moss"}}"#,
        r#"<function=TOOL>{"name": "Ada Moss"}</function>"#,
        r#"TOOL({"name": "Ada Moss"})"#,
    ] {
        let call = |tool| form.replace("TOOL", tool);
        assert_eq!(outcome(Mode::Tool, &call("delete_all")).await, "call", "{form}");
        assert_eq!(outcome(Mode::Tool, &call("Guest")).await, "", "{form}");
    }
    assert_eq!(outcome(Mode::Tool, r#"Gefunden: {"name": "Ada Moss"}"#).await, "remark");
}

#[tokio::test]
async fn the_document_settles_placeholders_and_examples_with_no_grounded_field() {
    for (reply, expected) in [
        (r#"{"name": "<no name>"}"#, ""),
        (r#"{"name": "<guest>"}"#, "placeholder"),
        ("It might look so:\n{\"name\": \"Jane Doe\"}", "aside"),
        ("It might look so:\n{\"name\": \"Ada Moss\"}", "remark"),
    ] {
        assert_eq!(outcome(Mode::Prompt, reply).await, expected, "{reply}");
    }
}

#[tokio::test]
async fn an_example_in_a_sentence_never_joins_a_list() {
    let example = "There are no guests here. One would be written as [{\"name\": \"Jane Doe\"}]";
    let model = Scripted::default().then(stop(example)).then(stop("[]"));
    let list = Extractor::new(model).extract_list::<Guest>("Nobody came.").await.unwrap();
    assert_eq!(list.value, []);
}
