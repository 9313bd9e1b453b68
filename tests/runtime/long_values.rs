//! One value from a text of any length.

use std::collections::{BTreeMap, BTreeSet};

use llm_extract::providers::Scripted;
use llm_extract::{
    Extracted, Extractor, Failure, Finish, LlmOutput, Model, ModelErrorKind, Rejection, Reply,
};
use serde_json::json;

use crate::fixtures::*;

#[derive(Debug, PartialEq, LlmOutput)]
struct Lease {
    #[llm(grounded)]
    tenant: String,
    #[llm(grounded)]
    #[validate(range(min = 1))]
    rent: u32,
    pets: Option<bool>,
    #[validate(length(min = 2))]
    facts: Vec<Fact>,
}

/// Thirty paragraphs, with these sentences after the first, the middle and the last.
fn lease([first, middle, last]: [&str; 3]) -> String {
    let text = paragraphs(30).replace("F0 today.", &format!("F0 today. {first}"));
    format!("{} {last}", text.replace("F15 today.", &format!("F15 today. {middle}")))
}

/// Reads only its document. Of two rents it gives the later.
fn reader() -> impl Model {
    model(|request| {
        let text = document(request);
        let after = |lead| Some(text.rsplit_once(lead)?.1.split('.').next()?.to_owned());
        let rent = after("The rent is ").map(|rent| rent.parse::<u32>().unwrap());
        let facts: serde_json::Value = list_facts(request, 99).text.parse().unwrap();
        let lease = json!({"tenant": after("The tenant is "), "rent": rent, "facts": facts});
        Ok(stop(lease.to_string()))
    })
}

fn read(text: &str) -> Result<Extracted<Lease>, Failure> {
    Extractor::new(reader()).extract_long(text).chunk_chars(400).blocking()
}

/// Reads as many parts as there are lines in `text`.
fn scripted<T: LlmOutput>(text: &str, replies: &[&str]) -> Result<Extracted<T>, Failure> {
    let extractor = Extractor::new(Scripted::new(replies.iter().copied()));
    extractor.extract_long(text).chunk_chars(1).blocking()
}

#[test]
fn a_text_that_fits_one_chunk_is_read_as_by_extract() {
    let models = [Scripted::new([GOOD]), Scripted::new([GOOD])];
    let long = Extractor::new(models[0].clone()).extract_long::<Order>(TEXT).blocking().unwrap();
    let short = Extractor::new(models[1].clone()).extract::<Order>(TEXT).blocking().unwrap();
    assert_eq!((long.value, long.ledger.calls()), (short.value, 1));
    assert_eq!(json!(models[0].requests()), json!(models[1].requests()));
    assert_eq!(summary(&scripted::<Order>(" \n", &[])), ("invalid_request", 0));
}

#[test]
fn fields_come_from_any_part_and_lists_are_joined_in_order() {
    let text = lease(["The tenant is Ann Lee.", "The tenant is ANN LEE.", "The rent is 900."]);
    for concurrency in [1, 4] {
        let long = Extractor::new(reader()).extract_long::<Lease>(&text).chunk_chars(400);
        let Extracted { value, grounding, doubts, .. } =
            long.concurrency(concurrency).blocking().unwrap();
        assert_eq!((&*value.tenant, value.rent, value.pets), ("Ann Lee", 900, None));
        assert_eq!(
            (codes(&value.facts), doubts),
            (numbered(30).iter().map(|it| &**it).collect(), vec![])
        );
        for (path, printed) in [("tenant", "Ann Lee"), ("rent", "900"), ("facts[29].code", "F29")] {
            let start = text.find(printed).unwrap();
            assert_eq!(grounding.span(path), Some(start..start + printed.len()), "{path}");
        }
    }
}

#[test]
fn a_field_with_two_values_costs_one_call_and_is_a_doubt() {
    let text = |rent| lease(["The tenant is Ann Lee.", "The rent is 900.", rent]);
    let (agreed, amended) = (text("The rent is 900."), text("The rent is 950."));
    let (same, lease) = (read(&agreed).unwrap(), read(&amended).unwrap_err());
    let lease = lease.into_doubted::<Lease>().unwrap();
    assert_eq!((lease.value.rent, lease.ledger.calls()), (950, same.ledger.calls() + 1));
    assert_eq!(&amended[lease.grounding.span("rent").unwrap()], "950");
    let [doubt] = &lease.doubts[..] else { panic!("{:?}", lease.doubts) };
    assert_eq!((doubt.path(), doubt.code()), ("rent", "conflict"));
    assert!(["900", "950"].iter().all(|rent| doubt.message().contains(rent)), "{doubt}");
}

#[test]
fn a_conflict_shows_both_passages_and_asks_for_that_field_alone() {
    let replies =
        [r#"{"item": "bolt", "quantity": 2}"#, r#"{"quantity": 3}"#, r#"{"quantity": 5}"#];
    let model = Scripted::new(replies);
    let long = Extractor::new(model.clone()).extract_long::<Order>("2 bolts\n\n3 more");
    assert_eq!(long.chunk_chars(1).keep_doubts(true).blocking().unwrap().value.quantity, 5);
    let question = &model.requests()[2];
    assert_eq!(document(question), "2 bolts\n\n3 more");
    let schema = question.schema.as_ref().unwrap().to_string();
    assert!(schema.contains("quantity") && !schema.contains("item"), "{schema}");
}

#[test]
fn a_conflict_that_is_not_settled_picks_nothing() {
    let replies = [GOOD, r#"{"quantity": 3}"#, r#"{"quantity": null}"#];
    let failure = scripted::<Order>("a\nb", &replies).unwrap_err();
    assert_eq!((failure.code(), &*failure.issues()[0].path), ("mismatch", "quantity"));
    assert!(format!("{failure:#}").contains("(conflict)"), "{failure:#}");
}

#[test]
fn the_merged_value_must_pass_every_check_and_rule() {
    let failure = read(&lease(["The tenant is Ann Lee.", "", ""])).unwrap_err();
    assert_eq!((failure.code(), &*failure.issues()[0].path), ("mismatch", "rent"));
    assert_eq!(failure.draft().unwrap()["tenant"], "Ann Lee");

    let text = lease(["The tenant is Ann Lee.", "", "The rent is 900."]);
    let long = Extractor::new(reader()).extract_long::<Lease>(&text).chunk_chars(400);
    let failure = long.rule(|_| Err(Rejection::new("dear", "too dear"))).blocking().unwrap_err();
    assert_eq!(failure.ledger().calls(), read(&text).unwrap().ledger.calls());
    assert_eq!(failure.into_rejected::<Lease>().unwrap().facts.len(), 30);
}

#[test]
fn a_part_is_asked_again_for_what_is_wrong_in_it_alone() {
    for (wrong, calls) in [
        (r#"{"quantity": 0}"#, 3),
        (r#"{"quantity": "several"}"#, 3),
        (r#"{"item": null, "quantty": 2}"#, 3),
        (r#"{"error": "busy"}"#, 3),
        (r#"{"order": {"quantity": "2"}}"#, 2),
    ] {
        let result =
            scripted::<Order>("a\nb", &[r#"{"item": "bolt"}"#, wrong, r#"{"quantity": 2}"#]);
        assert_eq!(summary(&result), ("ok", calls), "{wrong}");
        assert_eq!(result.unwrap().value, order());
    }
}

#[test]
fn a_part_that_fails_fails_the_value() {
    let model = Scripted::new([GOOD]).then_fail(error(ModelErrorKind::Unavailable));
    let result = Extractor::new(model).extract_long::<Order>("a\nb").chunk_chars(1).blocking();
    assert_eq!(summary(&result), ("provider", 1));
}

#[test]
fn a_text_whose_reply_is_cut_off_is_read_in_parts() {
    let model = Scripted::default().then(Reply::new("{", Finish::Length));
    let model = model.then(stop(r#"{"item": "bolt"}"#)).then(stop(r#"{"quantity": 2}"#));
    let long = Extractor::new(model).extract_long::<Order>("Bolts.\n\nTwo.").blocking().unwrap();
    assert_eq!((long.value, long.ledger.splits().len()), (order(), 1));
}

#[test]
fn structs_and_maps_are_merged_by_key_and_sets_hold_each_value_once() {
    #[derive(Debug, PartialEq, LlmOutput)]
    struct Report {
        order: Order,
        spare: Option<Order>,
        totals: BTreeMap<String, u8>,
        tags: BTreeSet<String>,
        note: String,
        #[serde(default)]
        pages: u8,
    }
    let replies = [
        r#"{"order": {"item": "bolt"}, "totals": {"a": 1}, "tags": ["x"], "note": ""}"#,
        r#"{"order": null, "spare": {"item": null, "quantity": null}, "pages": null}"#,
        "{}",
        r#"{"order": {"item": "bolt", "quantity": 2}, "totals": {"a": 1, "b": 2}, "tags": ["y", "x"]}"#,
    ];
    let expected = Report {
        order: order(),
        spare: None,
        totals: [("a".into(), 1), ("b".into(), 2)].into(),
        tags: ["x".into(), "y".into()].into(),
        note: String::new(),
        pages: 0,
    };
    assert_eq!(scripted::<Report>("a\nb\nc\nd", &replies).unwrap().value, expected);
    assert_eq!(scripted::<u8>("a\nb", &["null", "7"]).unwrap().value, 7);
    assert_eq!(scripted::<Vec<u8>>("a\nb", &["[1]", "[1, 2]"]).unwrap().value, [1, 1, 2]);
}

#[test]
fn a_second_opinion_on_a_part_is_a_doubt_on_the_whole() {
    let first = Scripted::new([r#"{"item": "bolt"}"#, r#"{"quantity": 2}"#]);
    let second = Scripted::new([r#"{"item": "bolt"}"#, r#"{"quantity": 3}"#]);
    let long = Extractor::new(first).second_opinion(second).extract_long::<Order>("a\nb");
    let long = long.chunk_chars(1).blocking().unwrap();
    let doubts: Vec<_> = long.doubts.iter().map(|doubt| (doubt.path(), doubt.code())).collect();
    assert_eq!((&long.value, doubts), (&order(), vec![("quantity", "disagreement")]));
}

#[test]
fn a_batch_of_long_texts_resumes_with_its_spans_and_doubts() {
    let folder = tempfile::tempdir().unwrap();
    let text = lease(["The tenant is Ann Lee.", "The rent is 900.", "The rent is 950."]);
    let run = || {
        let batch = Extractor::new(reader())
            .batch_long::<Lease>([("a", text.clone())], |long| long.chunk_chars(400))
            .keep_doubts(true);
        let mut results = batch.resume(folder.path().join("journal")).unwrap();
        let done = results.blocking_next().unwrap().unwrap().unwrap();
        let Extracted { value, grounding, doubts, .. } = done.result.unwrap();
        (done.resumed, (value, grounding, doubts))
    };
    let (first, second) = (run(), run());
    assert_eq!((first.0, second.0, first.1.2.len()), (false, true, 1));
    assert_eq!(first.1, second.1);
}

#[test]
fn equal_payments_are_all_kept_however_their_amounts_are_written() {
    #[derive(Debug, LlmOutput)]
    struct Account {
        payments: Vec<BTreeMap<String, serde_json::Value>>,
    }
    let text =
        ["In May", "In June", "In July"].map(|month| format!("{month} we paid Acme 900.00."));
    for amount in [json!(900.0), json!("900.00"), json!("900.00 EUR")] {
        let reply = json!({"payments": [{"payee": "Acme", "amount": amount}]}).to_string();
        let extractor = Extractor::new(Scripted::new([&reply; 3])).keep_doubts(true);
        let account =
            extractor.extract_long::<Account>(text.join("\n\n")).chunk_chars(1).blocking();
        assert_eq!(account.unwrap().value.payments.len(), 3, "{amount}");
    }
}

#[test]
fn a_types_rule_waits_for_the_rest_of_a_list_that_ended_early() {
    #[derive(Debug, LlmOutput)]
    #[llm(rule = is_whole)]
    struct Register {
        facts: Vec<Fact>,
    }
    fn is_whole(register: &Register) -> Result<(), Rejection> {
        (register.facts.len() == 60).then_some(()).ok_or(Rejection::new("short", "Too few"))
    }
    let model =
        model(|request| Ok(stop(format!(r#"{{"facts": {}}}"#, list_facts(request, 40).text))));
    let text: String = (0..60).map(|n| format!("2026-01-05,F{n},open\n")).collect();
    let register = Extractor::new(model).extract_long::<Register>(&text).blocking().unwrap();
    assert_eq!((register.value.facts.len(), register.ledger.calls()), (60, 2));
}

#[test]
fn a_second_opinion_that_fills_an_empty_text_is_a_doubt() {
    let empty = r#"{"item": "", "quantity": 2}"#;
    let extractor =
        Extractor::new(Scripted::new([empty; 2])).second_opinion(Scripted::new([empty, GOOD]));
    let order = extractor.extract_long::<Order>("2\n\n2 bolts").chunk_chars(1).blocking().unwrap();
    let doubts: Vec<_> = order.doubts.iter().map(|doubt| (doubt.path(), doubt.code())).collect();
    assert_eq!(doubts, [("item", "disagreement")]);
}
