//! What a service needs: checks that do I/O, drafts, and results as data.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use llm_extract::providers::Scripted;
use llm_extract::{Extractor, Finish, Issue, ModelErrorKind, Objection, Rejection, Reply, parse};
use serde_json::json;

use crate::fixtures::*;

const NUT: &str = r#"{"item": "nut", "quantity": 2}"#;

async fn in_stock(order: &Order) -> Result<(), Issue> {
    tokio::task::yield_now().await;
    if order.item == "bolt" { Ok(()) } else { Err(Issue::at("item", "it is not in the catalogue")) }
}

#[tokio::test]
async fn a_checks_issues_go_back_to_the_model_within_the_allowance() {
    let model = Scripted::new([NUT, GOOD]);
    let extract = Extractor::new(model.clone()).extract::<Order>(TEXT).verify(in_stock);
    let extracted = tokio::spawn(extract.into_future()).await.unwrap().unwrap();
    assert_eq!((extracted.value, extracted.doubts), (order(), vec![]));
    let reask = model.requests()[1].messages[2].text();
    assert!(
        reask.contains(r#"item: expected a valid value, found "nut" (it is not in the catalogue)"#),
        "{reask}"
    );

    let extractor = Extractor::new(Scripted::new([NUT, NUT, GOOD]));
    let result = extractor.extract::<Order>(TEXT).verify(in_stock).await;
    assert_eq!(summary(&result), ("mismatch", 2));
    let failure = result.unwrap_err();
    assert_eq!((failure.issues()[0].code.as_str(), failure.raw()), ("verify", NUT));
    assert_eq!(failure.draft(), Some(json!({"item": "nut", "quantity": 2})));
}

#[tokio::test]
async fn a_check_sees_only_valid_values_and_comes_before_the_rules() {
    let (borrowed, owned) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let moved = owned.clone();
    let result = Extractor::new(Scripted::new([PROSE, NUT, GOOD]))
        .extract::<Order>(TEXT)
        .verify(async |order| {
            borrowed.fetch_add(1, Ordering::Relaxed);
            in_stock(order).await
        })
        .verify(async move |order| {
            moved.fetch_add(1, Ordering::Relaxed);
            (order.quantity == 2).then_some(()).ok_or("count again")
        })
        .rule(|order| (order.item == "bolt").then_some(()).ok_or(Rejection::new("no", "no")))
        .await;
    assert_eq!(summary(&result), ("ok", 3));
    assert_eq!((borrowed.into_inner(), owned.load(Ordering::Relaxed)), (2, 2));
}

#[tokio::test]
async fn a_check_that_cannot_run_costs_no_call() {
    let extractor = Extractor::new(Scripted::new([GOOD, GOOD]));
    let down = async |_: &Order| Err(Objection::from(Rejection::new("db_down", "try later")));
    let result = extractor.extract::<Order>(TEXT).verify(down).await;
    assert_eq!(summary(&result), ("rejected", 1));
    assert_eq!(result.unwrap_err().into_rejected(), Some(order()));
}

#[test]
fn a_draft_is_the_chosen_answer_where_there_was_one() {
    for (reply, finish, draft) in [
        (
            "Here: {'Item': 'bolt', quantity: '0', x: 1}",
            Finish::Stop,
            Some(json!({"item": "bolt", "quantity": 0})),
        ),
        (r#"{"order": {"item": ["a", "b"]}}"#, Finish::Stop, Some(json!({"item": ["a", "b"]}))),
        (r#""{\"item\": \"bolt\"}""#, Finish::Stop, Some(json!({"item": "bolt"}))),
        (GOOD, Finish::Length, None),
        (SYNTAX, Finish::Stop, None),
        (PROSE, Finish::Stop, None),
    ] {
        assert_eq!(parse::<Order>(reply, finish).unwrap_err().draft(), draft, "{reply}");
    }

    let refuse = |_: &Order| Err(Rejection::new("no", "no"));
    let rejected =
        Extractor::new(Scripted::new([GOOD])).extract::<Order>(TEXT).rule(refuse).blocking();
    assert_eq!(rejected.unwrap_err().draft(), Some(json!(order())));
    let then_down = Scripted::new([MISMATCH]).then_fail(error(ModelErrorKind::Api));
    let failure = Extractor::new(then_down).extract::<Order>(TEXT).blocking().unwrap_err();
    assert_eq!((failure.code(), failure.draft()), ("provider", MISMATCH.parse().ok()));
}

#[test]
fn results_and_failures_serialize() {
    #[derive(Debug, serde::Serialize, llm_extract::LlmOutput)]
    struct Pair {
        #[llm(grounded(soft))]
        words: Vec<String>,
    }
    let model = Scripted::default()
        .then(stop(r#"{"words": ["bolts", "nuts",]}"#))
        .then(Reply::new("{}", Finish::Stop));
    let extractor = Extractor::new(model).total_allowance(0);
    let extracted = json!(extractor.extract::<Pair>(TEXT).blocking().unwrap());
    let failure = json!(extractor.extract::<Pair>(TEXT).blocking().unwrap_err());
    let doubt = json!({"path": "words[1]", "code": "not_in_text", "message": "\"nuts\" is not in the document"});
    for (whole, pointer, part) in [
        (&extracted, "/value", json!({"words": ["bolts", "nuts"]})),
        (&extracted, "/doubts", json!([doubt])),
        (&extracted, "/grounding", json!({"checked": true, "spans": {"words[0]": [4, 9]}})),
        (&extracted, "/repairs", json!([{"kind": "trailing_comma", "span": [26, 27]}])),
        (&extracted, "/ledger/calls", json!(1)),
        (&extracted, "/ledger/usage/input_tokens", json!(100)),
        (&extracted, "/ledger/attempts/0/outcome", json!("ok")),
        (&failure, "/code", json!("mismatch")),
        (&failure, "/issues/0/path", json!("words")),
        (&failure, "/draft", json!({})),
        (&failure, "/ledger/attempts/0/outcome", json!("mismatch")),
    ] {
        assert_eq!(whole.pointer(pointer), Some(&part), "{pointer} in {whole}");
    }
}

#[tokio::test]
async fn a_batch_result_is_written_as_one_line() {
    #[derive(serde::Serialize, llm_extract::LlmOutput)]
    struct Item {
        #[llm(grounded(soft))]
        item: String,
    }
    let extractor =
        Extractor::new(Scripted::new([r#"{"item": "bolt"}"#, r#"{"item": "nut"}"#, PROSE, PROSE]));
    let documents = ["a", "b", "c"].map(|id| (id, "A bolt"));
    let mut results = extractor.batch::<Item>(documents).concurrency(1).stream();
    let mut lines = Vec::new();
    while let Some(result) = results.next().await {
        lines.push(serde_json::to_value(result).unwrap());
    }
    let found = json!({
        "id": "a", "value": {"item": "bolt"}, "spans": {"item": [2, 6]}, "doubts": [], "calls": 1
    });
    assert_eq!(lines[0], found);
    assert_eq!(lines[1]["doubts"][0]["code"], "not_in_text");
    assert_eq!((&lines[2]["error"]["code"], lines[2].get("value")), (&json!("no_value"), None));
}
