//! Words around an answer are harmless, a remark, or by their structure a reason to fail.

use llm_extract::{Failure, Finish, LlmOutput, Parsed, Parser};
use serde_json::Value;

use crate::targets::Label;

#[derive(Debug, LlmOutput)]
#[expect(dead_code, reason = "only the outcome is read")]
struct Invoice {
    vendor: String,
    total: f64,
}

const INVOICE: &str = r#"{"vendor": "Larch Supplies", "total": 1240.0}"#;
const LIST: &str = r#"["fig", "pecan"]"#;

/// `plain`, `remark`, or the failure's code.
fn verdict<T>(result: Result<Parsed<T>, Failure>) -> &'static str {
    match result {
        Ok(parsed) => parsed.doubts.first().map_or("plain", |doubt| doubt.code()),
        Err(failure) => failure.code(),
    }
}

/// Checks each form, in which `@` stands for the answer.
#[track_caller]
fn check<T: LlmOutput>(answer: &str, expected: &str, forms: &[&str]) {
    for form in forms {
        let reply = form.replace('@', answer);
        assert_eq!(verdict(Parser::new().parse::<T>(&reply, Finish::Stop)), expected, "{reply}");
    }
}

#[test]
fn the_common_shapes_have_no_doubt_around_any_kind_of_value() {
    let forms = [
        "```json\n@\n```",
        "Sure! Here is the JSON:\n\n```json\n@\n```\n\nLet me know if you need more.",
        "Certainly! Here’s the extracted data in JSON format:\n@\nI hope this helps!",
        "Based on the provided document, here is the requested information:\n@",
        "@\n\nIf you have any other questions, feel free to ask. 😊",
        "<think>Hm, 7?</think>\n<answer>@</answer><|im_end|>",
        "**Final answer:** @",
    ];
    check::<Invoice>(INVOICE, "plain", &forms);
    check::<Vec<String>>(LIST, "plain", &forms);
    check::<Label>("billing", "plain", &forms);
    check::<u32>("42", "plain", &forms);
    check::<Invoice>(INVOICE, "plain", &["Here is the invoice's vendor:\n@", "call:Invoice@"]);
    check::<Vec<String>>(LIST, "plain", &["Here are the 2 items:\n@"]);
}

#[test]
fn any_other_words_are_a_remark_on_any_kind_of_value() {
    let forms = [
        "@\n\nWait, that is wrong.",
        "@\nThis is the result.",
        "@\nHope this helps, though I guessed.",
        "```json\n@\n``` Scratch that.",
        "Hier ein Beispiel:\n@",
        "Here is a made-up answer:\n@",
        "Here is the JSON format:\n@\nI need the document.",
        "@\n以上は推測です。",
    ];
    check::<Invoice>(INVOICE, "remark", &forms);
    check::<Vec<String>>(LIST, "remark", &forms);
    check::<Label>("billing", "remark", &forms);
    check::<u32>("42", "remark", &forms);
    check::<Vec<String>>(LIST, "remark", &["Here are the 40 items:\n@", "@\nОстальные опущены."]);
    check::<Invoice>("", "remark", &["{\"vendor\": \"Larch\", // a guess\n\"total\": 1}"]);
}

#[test]
fn a_remark_quotes_its_words() {
    let reply = format!("Sure!\n```json\n{INVOICE}\n```\nThe scan was\nblurred.");
    let doubts = Parser::new().parse::<Invoice>(&reply, Finish::Stop).unwrap().doubts;
    let messages: Vec<_> = doubts.iter().map(|doubt| doubt.message()).collect();
    assert_eq!(messages, [r#"the reply adds: "The scan was blurred.""#]);
}

#[test]
fn a_value_that_is_only_spoken_of_is_not_the_answer() {
    let forms = [
        "The sender wrote:\n> @\nI cannot confirm it.",
        "For example, @ would be the output.",
        "The log has \"@\" in it.",
        "```python\nrow = @\nprint(row)\n```",
        "At first I had @, but the scan is too blurred to tell.",
        "Mein Entwurf war @. Den Betrag kann ich nicht lesen.",
        "1. Draft: `@`\n2. That is the net amount, so I give up.",
        "<borrador>Quizá @</borrador>No hay datos.",
    ];
    check::<Invoice>(INVOICE, "no_value", &forms);
    check::<Vec<String>>(LIST, "no_value", &forms);
    check::<Invoice>(INVOICE, "plain", &["```javascript\n@\n```", "> @"]);
}

#[test]
fn a_value_among_remarks_must_share_something_with_the_document() {
    let reply = format!("I see no invoice. One would look like this:\n{INVOICE}");
    let read = |source: &str, reply: &str| {
        verdict(Parser::new().source(source).parse::<Invoice>(reply, Finish::Stop))
    };
    assert_eq!(read("Minutes of the meeting", &reply), "no_value");
    assert_eq!(read("From LARCH SUPPLIES", &reply), "remark");
    assert_eq!(read("Due: 1,240.00", &reply), "remark");
    assert_eq!(read("Minutes of the meeting", INVOICE), "plain");
}

#[test]
fn a_rival_figure_is_ambiguous_and_any_other_is_a_remark() {
    let rivals = [
        "@\nWait, with tax it is 1,488.00.",
        "@\nEn fait : 1488",
        "@\nRichtig: 1.475,60 EUR",
        "@\n正しくは1488円です。",
        "@\nCorrection: the total is 95.",
        "@\nThe total should be $12,400.00.",
    ];
    check::<Invoice>(INVOICE, "ambiguous", &rivals);
    let others = [
        "@\nThe total of 1,240.00 includes 20% VAT, and is due in 30 days, in 2025.",
        "@\nThat is 1,200.00 for goods and 40.00 for delivery.",
        "The net is 1,033.33, so with tax:\n@",
    ];
    check::<Invoice>(INVOICE, "remark", &others);
}

#[test]
fn a_list_that_is_marked_as_shortened_fails() {
    let forms = [
        "[@\n// 498 more rows\n]",
        "[@ /* etc. */]",
        "[@, // usw.\n]",
        "[@,\n// Zeilen 2 bis 499\n@]",
        "{\"a\": 1,\n// the other keys\n}",
        "[@]\n... und so weiter",
        "[@]\n…",
        "[@]\n(The remaining rows are omitted.)",
        "[@]\nThere are 498 more.",
        "[@]\nShall I continue?",
        "Here are the first 10 rows:\n```json\n[@]\n```",
    ];
    check::<Value>("{\"id\":1}", "syntax", &forms);
    check::<Value>("", "remark", &["[\n// fruit\n\"fig\",\n// nuts\n\"pecan\"\n]"]);
    check::<Invoice>(INVOICE, "remark", &["@\nThe remaining fields were omitted."]);
}

#[test]
fn a_failure_quotes_the_sentence_at_fault_and_its_prompt_is_true() {
    let sentence = "The other rows are omitted.";
    let reply = format!("```json\n{LIST}\n```\nSorted by name. {sentence}");
    let failure = Parser::new().parse::<Vec<String>>(&reply, Finish::Stop).unwrap_err();
    assert_eq!(&reply[failure.issues()[0].span.clone()], sentence);
    assert!(failure.report().contains(&"^".repeat(sentence.len())), "{}", failure.report());
    let prompt = failure.repair_prompt().unwrap();
    assert!(prompt.contains(sentence) && !prompt.contains("valid JSON"), "{prompt}");
}
