//! What makes a doubt, what does not, and where doubts are kept.

use std::collections::BTreeMap;

use llm_extract::providers::Scripted;
use llm_extract::{
    Doubt, Extractor, Finish, LlmOutput, Message, Mode, ModelErrorKind, Parser, Prices,
};
use rust_decimal::Decimal;
use serde::Serialize;
use serde_json::{Value, json};

use crate::fixtures::*;

#[derive(Debug, Default, Serialize, LlmOutput)]
#[serde(default, rename_all = "camelCase")]
struct Bill {
    #[llm(grounded(soft))]
    vendor: Option<String>,
    #[llm(grounded)]
    #[serde(alias = "no")]
    bill_number: Option<String>,
    #[llm(example = "PO-7731")]
    order: Option<String>,
    #[validate(range(min = 1))]
    total: Option<Decimal>,
    state: Option<State>,
    lines: Vec<Order>,
    place: Option<(f64, f64)>,
    taxes: BTreeMap<String, u32>,
}

#[derive(Debug, Serialize, LlmOutput)]
enum State {
    Open,
    Paid,
}

const BILL: &str = "Acme Ltd, bill A-7";

fn listed(doubts: &[Doubt]) -> String {
    let each = doubts.iter().map(|doubt| format!("{}:{}", doubt.path(), doubt.code()));
    each.collect::<Vec<_>>().join(" ")
}

fn scripted(replies: &[Value]) -> Scripted {
    Scripted::new(replies.iter().map(Value::to_string))
}

fn lines(items: &[(&str, u32)]) -> Value {
    items.iter().map(|(item, quantity)| json!({"item": item, "quantity": quantity})).collect()
}

#[test]
fn a_soft_value_that_is_absent_is_a_doubt_and_costs_no_call() {
    let extractor = Extractor::new(scripted(&[json!({"vendor": "Apex", "billNumber": "A-7"})]));
    let bill = extractor.extract::<Bill>(BILL).blocking().unwrap();
    assert_eq!(
        bill.doubts[0].to_string(),
        r#"vendor: "Apex" is not in the document (not_in_text)"#
    );
    assert_eq!(bill.ledger.to_string(), "1 call, 1 request, 0 tokens in, 0 out, 1 doubt");
    assert_eq!(bill.grounding.iter().collect::<Vec<_>>(), [("billNumber", 15..18)]);

    let parse = |reply| Parser::new().source(BILL).parse::<Bill>(reply, Finish::Stop).unwrap();
    assert_eq!(listed(&parse(r#"{"vendor": "Apex"}"#).doubts), "vendor:not_in_text");
    assert_eq!(parse(r#"{"vendor": "ACME Ltd"}"#).grounding.span("vendor"), Some(0..8));
}

#[test]
fn a_value_that_only_an_example_has_is_a_doubt() {
    let example = Bill {
        order: Some("X-1".into()),
        total: Some(Decimal::new(1250, 2)),
        state: Some(State::Paid),
        ..Bill::default()
    };
    for (text, reply, doubts) in [
        (BILL, json!({"order": "PO-7731"}), "order:not_in_text"),
        ("Order PO-7731", json!({"order": "PO-7731"}), ""),
        (BILL, json!({"order": "PO-1"}), ""),
        (BILL, json!({"order": "X-1", "state": "Paid"}), "order:not_in_text"),
        (BILL, json!({"total": 12.5}), "total:not_in_text"),
        ("12,50 EUR", json!({"total": 12.5}), ""),
    ] {
        let extractor = Extractor::new(scripted(&[reply]))
            .example("X-1: 12.50, paid", &example)
            .keep_doubts(true);
        assert_eq!(
            listed(&extractor.extract::<Bill>(text).blocking().unwrap().doubts),
            doubts,
            "{text}"
        );
    }
}

#[test]
fn a_reask_that_drops_a_value_or_changes_a_sound_one_is_a_doubt() {
    for (first, second, doubts) in [
        (json!({"billNumber": "B-1"}), json!({"billNumber": "A-7"}), ""),
        (json!({"no": "B-1"}), json!({"billNumber": null}), "billNumber:changed"),
        (json!({"total": 0, "order": "a"}), json!({"total": 5, "order": "b"}), "order:changed"),
        (json!({"total": 0}), json!({"total": 5, "order": "b"}), "order:changed"),
        (
            json!({"total": 0, "State": "paid", "note": "x"}),
            json!({"total": 5, "state": "Paid"}),
            "",
        ),
        (
            json!({"lines": lines(&[("a", 1), ("b", 0)])}),
            json!({"lines": lines(&[("b", 2), ("a", 1)])}),
            "",
        ),
        (
            json!({"lines": lines(&[("a", 1), ("b", 0)])}),
            json!({"lines": lines(&[("a", 1)])}),
            "lines:changed",
        ),
        (json!("no idea"), json!({"total": 5}), ""),
    ] {
        let extractor = Extractor::new(scripted(&[first.clone(), second])).keep_doubts(true);
        let bill = extractor.extract::<Bill>(BILL).blocking().unwrap();
        assert_eq!((listed(&bill.doubts).as_str(), bill.ledger.calls()), (doubts, 2), "{first}");
    }
}

#[test]
fn each_leaf_on_which_a_second_opinion_differs_is_one_doubt() {
    let three = json!({"lines": lines(&[("a", 1), ("b", 2), ("c", 3)])});
    let with_lines = |items| json!({"lines": lines(items)});
    for (first, second, paths) in [
        (json!({"total": 5, "order": "a"}), json!({"total": 6, "order": "a"}), "total"),
        (
            json!({"total": 5.5, "state": "Paid"}),
            json!({"Total": "5.50", "state": "paid", "x": 1}),
            "",
        ),
        (json!({"order": null, "lines": []}), json!({}), ""),
        (json!({}), json!({"order": "a"}), "order"),
        (json!({"order": "12, High St."}), json!({"order": "12 HIGH ST"}), ""),
        (json!({"order": "1.5"}), json!({"order": "15"}), "order"),
        (json!({"order": "007"}), json!({"order": "7"}), "order"),
        (json!({"order": "C++"}), json!({"order": "C"}), "order"),
        (json!({"place": [1, 2]}), json!({"place": [2, 1]}), "place[0] place[1]"),
        (json!({"taxes": {"a": 1, "b": 2}}), json!({"taxes": {"b": 2, "c": 1}}), "taxes.a taxes.c"),
        (three.clone(), with_lines(&[("c", 3), ("a", 1), ("b", 2)]), ""),
        (three.clone(), with_lines(&[("b", 2), ("c", 3)]), "lines[0]"),
        (three.clone(), with_lines(&[("b", 9), ("c", 3)]), "lines[0] lines[1].quantity"),
        (with_lines(&[("a", 1), ("c", 3)]), three, "lines"),
    ] {
        let extractor = Extractor::new(scripted(std::slice::from_ref(&first)))
            .second_opinion(scripted(&[second]));
        let bill = extractor.extract::<Bill>(BILL).blocking().unwrap();
        let expected: Vec<_> =
            paths.split_terminator(' ').map(|path| format!("{path}:disagreement")).collect();
        assert_eq!((listed(&bill.doubts), bill.ledger.calls()), (expected.join(" "), 2), "{first}");
    }
}

#[test]
fn opinions_are_compared_whatever_form_each_was_asked_in() {
    let first = json!({"taxes": {"a": 1}, "place": [1, 2], "total": 5});
    let second = json!({"taxes": [{"key": "a", "value": 1}], "place": {"item1": 1, "item2": 2}, "total": 6, "lines": null});
    let mut info = llm_extract::ModelInfo::new("acme", "large");
    (info.dialect, info.modes) = (llm_extract::Dialect::OpenAi, vec![Mode::Native]);
    let extractor =
        Extractor::new(scripted(&[first])).second_opinion(scripted(&[second]).with_info(info));
    let bill = extractor.extract::<Bill>(BILL).blocking().unwrap();
    assert_eq!(bill.value.total, Some(5.into()));
    let doubts: Vec<_> = bill.doubts.iter().map(ToString::to_string).collect();
    assert_eq!(doubts, ["total: acme/large read 6, where the value has 5 (disagreement)"]);
}

#[test]
fn a_second_opinion_is_independent_counted_and_never_fatal() {
    let second = Scripted::default().then(stop(GOOD));
    let extractor = Extractor::new(Scripted::default().then(stop(MISMATCH)).then(stop(GOOD)))
        .prices(Prices::per_million(1e6, 0.0))
        .second_opinion(second.clone())
        .prices(Prices::per_million(0.0, 1e6));
    let ledger = extractor.extract::<Order>(TEXT).blocking().unwrap().ledger;
    let roles: Vec<_> = ledger.attempts().iter().map(|it| it.is_second_opinion).collect();
    assert_eq!((roles, ledger.cost()), (vec![false, false, true], Some(210.0)));
    assert_eq!(second.requests()[0].messages.len(), 1);

    let down = Scripted::default().then_fail(error(ModelErrorKind::Unavailable));
    for extractor in [
        Extractor::new(Scripted::new([GOOD])).second_opinion(down),
        Extractor::new(Scripted::new([GOOD])).second_opinion(Scripted::new([GOOD])).call_ceiling(1),
    ] {
        let extracted = extractor.extract::<Order>(TEXT).blocking().unwrap();
        assert_eq!(
            (listed(&extracted.doubts).as_str(), extracted.ledger.calls()),
            (":disagreement", 1)
        );
    }

    let unasked = Scripted::default();
    let extractor = Extractor::new(Scripted::new([PROSE, PROSE])).second_opinion(unasked.clone());
    assert_eq!(summary(&extractor.extract::<Order>(TEXT).blocking()), ("no_value", 2));
    assert!(unasked.requests().is_empty());
}

#[test]
fn a_lists_doubts_have_the_paths_of_the_whole_list() {
    let first = scripted(&[lines(&[("a", 1)]), lines(&[]), lines(&[("c", 3), ("d", 4)])]);
    let second = scripted(&[lines(&[("a", 1)]), lines(&[("b", 2)]), lines(&[("c", 3), ("d", 5)])]);
    let extractor = Extractor::new(first).second_opinion(second);
    let list = extractor.extract_list_from_units::<Order>(["1 a", "2 b", "3 c, 4 d"]);
    let list = list.chunk_chars(1).blocking().unwrap();
    assert_eq!(listed(&list.doubts), ":disagreement [2].quantity:disagreement");
    assert!(list.ledger.to_string().ends_with("2 doubts"));
}

#[test]
fn doubts_are_kept_in_the_journal() {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("journal.jsonl");
    let run = |first: &[Value], second: &[Value]| {
        let extractor = Extractor::new(scripted(first)).second_opinion(scripted(second));
        let mut feed = extractor.batch::<Bill>([("a", BILL)]).resume(&path).unwrap();
        feed.blocking_next().unwrap().unwrap().unwrap().result.unwrap()
    };
    let live = run(
        &[json!({"vendor": "Apex", "no": "A-7", "total": 5})],
        &[json!({"vendor": "Apex", "no": "A-7"})],
    );
    assert_eq!(listed(&live.doubts), "vendor:not_in_text total:disagreement");
    let [version_2, version_3] =
        [include_str!("journal-v2.jsonl"), include_str!("journal-v3.jsonl")];
    assert_eq!(std::fs::read_to_string(&path).unwrap(), version_3);
    for journal in [version_2, version_3] {
        std::fs::write(&path, journal).unwrap();
        let resumed = run(&[], &[]);
        assert_eq!((&resumed.doubts, &resumed.grounding), (&live.doubts, &live.grounding));
    }
}

#[test]
fn a_value_may_come_from_any_turn_of_the_user() {
    let history = [
        Message::user("I am at Acme."),
        Message::assistant("Is it B-2?"),
        Message::user("No, A-7."),
    ];
    for (text, number, code) in [
        ("Go on.", "A-7", "ok"),
        ("", "A-7", "ok"),
        ("", "B-2", "mismatch"),
        ("", "C-3", "mismatch"),
    ] {
        let extractor = Extractor::new(scripted(&[json!({"vendor": "Acme", "no": number})]));
        let result =
            extractor.extract::<Bill>(text).history(history.clone()).total_allowance(0).blocking();
        assert_eq!(summary(&result).0, code, "{text} {number}");
        assert!(
            result.is_err()
                || result.is_ok_and(|it| it.doubts.is_empty() && it.grounding.is_checked())
        );
    }
}

#[test]
fn the_first_request_says_that_grounded_fields_are_to_be_copied() {
    let model = scripted(&[json!({})]);
    Extractor::new(model.clone()).extract::<Bill>(BILL).blocking().unwrap();
    let sentence = "Copy vendor, billNumber from the document as printed";
    assert!(model.requests()[0].system.contains(sentence));
    assert!(llm_extract::instructions::<Bill>().contains(sentence));
    assert!(!llm_extract::instructions::<Order>().contains("as printed"));
}

#[test]
fn tags_are_never_looked_for() {
    #[derive(Debug, LlmOutput)]
    #[expect(dead_code)]
    enum Edit {
        Clear,
        Set(String),
    }
    #[derive(Debug, LlmOutput)]
    #[serde(tag = "kind")]
    #[expect(dead_code)]
    enum Shipping {
        Courier { name: String },
    }
    #[derive(Debug, LlmOutput)]
    struct Change {
        #[llm(grounded)]
        edit: Option<Edit>,
        #[llm(grounded)]
        shipping: Option<Shipping>,
        #[llm(grounded)]
        state: Option<State>,
    }
    for (reply, paths) in [
        (json!({"edit": "Clear"}), Some("")),
        (json!({"edit": {"Set": "Acme"}}), Some("edit.Set")),
        (json!({"edit": {"Set": "Apex"}}), None),
        (json!({"shipping": {"kind": "Courier", "name": "Acme"}}), Some("shipping.name")),
        (json!({"state": "Open"}), None),
    ] {
        let parsed =
            Parser::new().source("Acme paid").parse::<Change>(&reply.to_string(), Finish::Stop);
        let found =
            parsed.ok().map(|it| it.grounding.iter().map(|(path, _)| path).collect::<String>());
        assert_eq!(found.as_deref(), paths, "{reply}");
    }
}
