//! Faults that no document can escape, and ceilings.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use llm_extract::providers::{Scripted, from_fn};
use llm_extract::{Extractor, Failure, Finish, ModelErrorKind, Prices, Reply, Usage};
use serde_json::json;

use crate::fixtures::*;
use crate::harness::*;
use crate::support::server::{End, Response, Server};
use crate::support::wire::Wire;

fn echo() -> Extractor {
    Extractor::new(model(|request| Ok(stop(document(request)))))
}

#[tokio::test]
async fn a_fault_for_all_stops_the_batch_once_and_a_rerun_finishes_it() {
    let says = |status, error| Response::json(status, json!({"error": error}));
    for (response, words, most_requests, most_lines) in [
        (says(401, json!({"message": "Bad key"})), "check the API key", 4, 0),
        (
            says(429, json!({"code": "insufficient_quota", "message": "No credit"})),
            "No credit",
            4,
            0,
        ),
        (says(404, json!({"message": "No such model"})), "No such model", 4, 0),
        (says(400, json!({"message": "Your credit is too low"})), "in a row failed", 11, 11),
        (says(503, json!({"message": "Down"})), "in a row failed", 33, 11),
        (says(429, json!({"message": "Never"})), "in a row failed", 400, 11),
    ] {
        let (server, (_folder, path)) = (Server::script([response]), journal());
        let extractor = Extractor::new(Wire::OpenAi.builder(&server).build().unwrap());
        let ran = run(extractor.batch::<usize>(numbers(1_000)), &path).await;
        assert!(
            ran.stop().contains("the batch stopped") && ran.stop().contains(words),
            "{}",
            ran.stop()
        );
        assert!(
            server.count() <= most_requests && lines(&path) <= most_lines,
            "{words}: {}",
            server.count()
        );
        assert_eq!(
            (&ran.summary.stopped, ran.summary.requests),
            (&Some(ran.stop()), server.count())
        );
        let failure = ran.error.unwrap().downcast::<Failure>().unwrap();
        assert!(failure.model_error().is_some_and(|error| error.status.is_some()));
        assert_eq!(run(echo().batch::<usize>(numbers(1_000)), &path).await.values(), up_to(1_000));
    }
}

#[tokio::test]
async fn without_a_journal_the_last_result_says_that_the_batch_stopped() {
    let batch = echo().call_ceiling(3).batch::<usize>(numbers(100));
    let (tally, mut feed, mut results) = (batch.tally(), batch.stream(), Vec::new());
    while let Some(done) = feed.next().await {
        results.push(done.result);
    }
    let last = results.pop().unwrap().unwrap_err();
    assert_eq!((last.code(), tally.summary().stopped), ("over_budget", Some(last.to_string())));
    assert!(last.to_string().contains("the rest are undone"));
    assert_eq!(results.iter().flatten().count(), results.len());
    assert_eq!(results.len(), 3);
}

#[tokio::test]
async fn a_ceiling_leaves_no_failure_in_the_journal() {
    let (_folder, path) = journal();
    let ran =
        run(echo().call_ceiling(10).batch::<usize>(numbers(5_000)).concurrency(64), &path).await;
    assert!(ran.stop().starts_with("over_budget: the batch stopped"), "{}", ran.stop());
    assert_eq!((ran.codes(), lines(&path)), (vec!["ok"; 10], 10));
}

#[tokio::test]
async fn documents_that_always_fail_stop_no_rerun_and_scattered_ones_no_run() {
    let failing = |fails: fn(usize) -> bool| {
        Extractor::new(model(move |request| match fails(document(request).parse().unwrap()) {
            true => Err(error(ModelErrorKind::Unavailable)),
            false => Ok(stop(document(request))),
        }))
    };
    let (_folder, path) = journal();
    let batch = || failing(|n| n < 12).batch::<usize>(numbers(20)).concurrency(1);
    assert_eq!(run(batch(), &path).await.codes(), ["provider"; 8]);
    let again = run(batch(), &path).await;
    assert_eq!(
        (again.stop(), again.summary.failed, again.summary.succeeded),
        (String::new(), 12, 8)
    );

    let (_folder, path) = journal();
    let scattered = run(failing(|n| n % 4 > 0).batch::<usize>(numbers(100)), &path).await;
    assert_eq!((scattered.stop(), scattered.summary.succeeded), (String::new(), 25));
}

#[tokio::test]
async fn a_bad_setting_stops_the_batch_and_empty_documents_do_not() {
    let (_folder, path) = journal();
    let ran = run(echo().cost_ceiling(1.0).batch::<usize>(numbers(100)), &path).await;
    assert!(ran.stop().contains("needs `prices`") && ran.results.len() < 12, "{}", ran.stop());
    let ran = run(echo().batch::<usize>((100..200).map(|n| (n, ""))), &path).await;
    assert_eq!((ran.stop(), ran.summary.failures["invalid_request"]), (String::new(), 100));
}

#[tokio::test]
async fn requests_that_may_be_billed_count_under_a_ceiling() {
    let reset = Response { end: End::Drop, ..Response::json(200, r#"{"choices": ["#) };
    for (response, timeout) in [(Response::nothing(End::Hang), 50), (reset, 600_000)] {
        let (server, (_folder, path)) = (Server::script([response]), journal());
        let model =
            Wire::OpenAi.builder(&server).timeout(Duration::from_millis(timeout)).build().unwrap();
        let extractor = Extractor::new(model).prices(Prices::per_million(1.0, 1.0)).call_ceiling(2);
        let ran = run(extractor.batch::<usize>(numbers(20)), &path).await;
        assert!(ran.stop().starts_with("over_budget") && server.count() <= 2, "{}", ran.stop());
        assert_eq!((ran.summary.calls, ran.summary.requests), (2, 2));
        assert!(ran.summary.is_estimated && ran.summary.cost > Some(0.0));
    }
}

#[tokio::test]
async fn replies_with_no_usage_count_by_estimate() {
    let silent =
        || Extractor::new(model(|request| Ok(Reply::new(document(request), Finish::Stop))));
    let priced = silent().prices(Prices::per_million(1_000.0, 1_000.0));
    for extractor in [silent().token_ceiling(500), priced.clone().cost_ceiling(0.5)] {
        let (_folder, path) = journal();
        let ran = run(extractor.batch::<usize>(numbers(1_000)), &path).await;
        assert!(ran.stop().starts_with("over_budget") && (2..30).contains(&ran.results.len()));
        let ledger = ran.results[0].ledger();
        assert!(ledger.is_estimated() && ledger.to_string().contains("estimated"), "{ledger}");
    }
    assert!(priced.extract::<usize>("1").await.unwrap().ledger.cost() > Some(0.0));
    let unpriced = Extractor::new(Scripted::new(["1"])).extract::<usize>("1").await.unwrap();
    assert!(!unpriced.ledger.is_estimated());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_cost_ceiling_is_overrun_by_at_most_one_call_at_any_concurrency() {
    // A call that costs what its size suggests, and one that costs far more.
    for (tokens, price) in [(50, 20_000.0), (1_000_000, 1.0)] {
        for (concurrency, limit) in [(1, 9.5), (7, 10.0), (500, 9.5), (500, 10.0), (500, 700.5)] {
            let calls = Arc::new(AtomicUsize::new(0));
            let counter = calls.clone();
            let model = from_fn(move |request| {
                let turn = counter.fetch_add(1, SeqCst);
                async move {
                    dawdle(turn % 9 + 1).await;
                    Ok(Reply::new(document(&request), Finish::Stop)
                        .with_usage(Usage::new(tokens, 0)))
                }
            });
            let extractor =
                Extractor::new(model).prices(Prices::per_million(price, 0.0)).cost_ceiling(limit);
            let (_folder, path) = journal();
            let ran =
                run(extractor.batch::<usize>(numbers(2_000)).concurrency(concurrency), &path).await;
            assert_eq!(
                (calls.load(SeqCst) as f64, ran.summary.cost),
                (f64::ceil(limit), Some(limit.ceil()))
            );
        }
    }
}
