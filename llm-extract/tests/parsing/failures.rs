//! What a failure says to a program, a model and a person.

use llm_extract::{Failure, Finish, LlmOutput, Parser, parse};

use crate::targets::{Card, Invoice, Ticket};

fn fail<T: LlmOutput>(text: &str) -> Failure {
    parse::<T>(text, Finish::Stop).err().expect("a failure")
}

#[test]
fn every_issue_comes_in_one_pass_with_its_wire_path_and_span() {
    let text = r#"{"invoice_id": "", "currency": "YEN", "lines": [{"description": "a", "quantity": -1, "unitCents": 1}, 7]}"#;
    let failure = fail::<Invoice>(text);
    let issues: Vec<_> = failure
        .issues()
        .iter()
        .map(|i| (i.path.as_str(), i.code.as_str(), &text[i.span.clone()]))
        .collect();
    let expected = [
        ("invoiceId", "length", r#""""#),
        ("currency", "variant", r#""YEN""#),
        ("amountCents", "missing", text),
        ("lines[0].quantity", "range", "-1"),
        ("lines[1]", "type", "7"),
    ];
    assert_eq!(issues, expected);
    assert_eq!(failure.raw(), text);
}

#[test]
fn a_repair_prompt_gives_the_allowed_values_and_the_nearest_names() {
    let prompt =
        fail::<Ticket>(r#"{"label": "biling", "confidnce": 0.5}"#).repair_prompt().unwrap();
    let expected = r#"Your reply does not fit the required type.
- label: expected one of "billing", "technical", "account", "other", found "biling" (did you mean "billing"?)
- confidence: expected a number, found nothing (rename "confidnce" to "confidence")
Reply with the whole corrected answer, and nothing else. Keep what was right."#;
    assert_eq!(prompt, expected);
}

#[test]
fn a_syntax_failure_gives_its_position() {
    let failure = fail::<Card>("{\n  \"front\": \"é\", \"back\": ???\n}");
    assert!(
        failure.repair_prompt().unwrap().contains("found `???` (line 2, column 25)"),
        "{failure}"
    );
}

#[test]
fn only_what_a_call_can_mend_has_a_repair_prompt() {
    for (finish, code) in [(Finish::Length, "truncated"), (Finish::Refused, "refused")] {
        let failure = parse::<Card>(r#"{"front": "a", "back": "b"}"#, finish).unwrap_err();
        assert_eq!((failure.code(), failure.repair_prompt()), (code, None));
    }
}

#[test]
fn issues_and_prompts_are_bounded_however_bad_the_reply() {
    let text = format!("[{}]", format!("\"{}\",", "x".repeat(1000)).repeat(500));
    let failure = fail::<Vec<u8>>(&text);
    let prompt = failure.repair_prompt().unwrap();
    assert_eq!((failure.issues().len(), prompt.lines().count()), (100, 23));
    assert!(prompt.contains("and 480 more") && prompt.len() < 3000, "{prompt}");
    assert!(failure.report().len() < 12_000);
    let few = Parser::new()
        .max_issues(5)
        .max_issues_shown(2)
        .parse::<Vec<u8>>(&text, Finish::Stop)
        .unwrap_err();
    assert_eq!((few.issues().len(), few.repair_prompt().unwrap().lines().count()), (5, 5));
}

#[test]
fn the_report_underlines_each_issue_and_escapes_controls() {
    let report = fail::<Ticket>("{\n  \"label\": \"\u{1b}[2J\",\n  \"confidence\": 7\n}").report();
    assert!(report.starts_with("error[mismatch]: the answer does not fit the type"), "{report}");
    assert!(report.contains("2 |   \"label\": \"\\u{1b}[2J\","), "{report}");
    assert!(
        report.contains(
            "3 |   \"confidence\": 7\n  |                 ^ confidence: expected at most 1, found 7"
        ),
        "{report}"
    );
}
