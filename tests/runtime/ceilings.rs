//! Ceilings on calls, tokens and cost.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use futures_util::FutureExt;
use futures_util::future::join_all;
use llm_extract::providers::{Scripted, from_fn};
use llm_extract::{Extractor, ModelErrorKind, Prices};

use crate::fixtures::*;

fn good() -> Extractor {
    Extractor::new(model(|_| Ok(stop(GOOD))))
}

/// How many extractions succeed before the first that is over budget.
async fn successes(extractor: &Extractor) -> usize {
    for done in 0..100 {
        if let Err(failure) = extractor.clone().extract::<Order>(TEXT).await {
            assert_eq!((failure.code(), failure.ledger().requests()), ("over_budget", 0));
            return done;
        }
    }
    panic!("no ceiling was reached")
}

#[tokio::test]
async fn each_kind_of_ceiling_counts_first_calls() {
    let priced = || good().prices(Prices::per_million(10_000.0, 0.0));
    for (name, extractor, expected) in [
        ("no calls", good().call_ceiling(0), 0),
        ("calls", good().call_ceiling(3), 3),
        ("tokens, met exactly", good().token_ceiling(220), 2),
        ("tokens, overshot", good().token_ceiling(221), 3),
        ("cost", priced().cost_ceiling(4.0), 4),
        ("a cost that is no number", priced().cost_ceiling(f64::NAN), 0),
        ("the lowest of several", good().call_ceiling(usize::MAX).token_ceiling(1), 1),
    ] {
        assert_eq!(successes(&extractor).await, expected, "{name}");
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn the_ceiling_on_calls_is_exact_under_concurrency() {
    let (asked, generated) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let counter = generated.clone();
    let model = from_fn(move |_| {
        let (turn, generated) = (asked.fetch_add(1, SeqCst), counter.clone());
        async move {
            dawdle(turn % 7).await;
            if turn % 3 == 0 {
                return Err(error(ModelErrorKind::Unavailable));
            }
            generated.fetch_add(1, SeqCst);
            Ok(stop(if turn % 5 == 0 { MISMATCH } else { GOOD }))
        }
    });
    let extractor = Extractor::new(model).call_ceiling(137);
    let tasks = (0..1_000).map(|_| tokio::spawn(extractor.extract::<Order>(TEXT).into_future()));
    let results = join_all(tasks).await.into_iter().map(Result::unwrap);
    let calls: usize = results.map(|result| ledger(&result).calls()).sum();
    assert_eq!((generated.load(SeqCst), calls), (137, 137));
}

#[tokio::test]
async fn a_call_dropped_in_flight_is_spent_and_one_dropped_while_waiting_is_not() {
    let model = from_fn(|request| async move {
        if document(&request) == "hang" {
            std::future::pending::<()>().await;
        }
        Ok(stop(GOOD))
    });
    let all = Extractor::new(model).call_ceiling(5);
    let one = all.clone().call_ceiling(1);
    let mut in_flight = one.extract::<Order>("hang").into_future();
    let mut waiting = one.extract::<Order>(TEXT).into_future();
    assert!((&mut in_flight).now_or_never().is_none() && (&mut waiting).now_or_never().is_none());
    drop(waiting);
    drop(in_flight);
    assert_eq!((successes(&one).await, successes(&all).await), (0, 4));
}

#[tokio::test]
async fn a_ceiling_stops_a_repair_and_the_fallback() {
    let second = Scripted::new([GOOD]);
    let extractor = Extractor::new(Scripted::new([MISMATCH])).fallback(second.clone());
    let failure = extractor.call_ceiling(1).extract::<Order>(TEXT).await.unwrap_err();
    assert_eq!((failure.code(), failure.raw()), ("over_budget", MISMATCH));
    assert_eq!((failure.ledger().calls(), second.requests().len()), (1, 0));
}

#[tokio::test]
async fn a_ceiling_on_cost_without_prices_is_refused() {
    let result = good().cost_ceiling(1.0).extract::<Order>(TEXT).await;
    assert_eq!(summary(&result), ("invalid_request", 0));
}
