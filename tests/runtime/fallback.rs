//! When the fallback model is tried.

use llm_extract::providers::Scripted;
use llm_extract::{Extractor, Finish, Model, ModelErrorKind, Prices, Rejection, Reply};

use crate::fixtures::*;

#[tokio::test]
async fn the_fallback_is_for_a_model_that_is_down_or_has_spent_its_allowance() {
    let failing = |kind| Scripted::default().then_fail(error(kind));
    let ending = |finish| Scripted::default().then(Reply::new(GOOD, finish));
    for (name, first, expected) in [
        ("down", failing(ModelErrorKind::Unavailable), ("ok", 2)),
        ("no credit", failing(ModelErrorKind::Api), ("ok", 2)),
        ("allowance spent", Scripted::new([MISMATCH, MISMATCH]), ("ok", 4)),
        ("rejected", Scripted::new([r#"{"item": "bolt", "quantity": 9}"#]), ("rejected", 1)),
        ("cut off", ending(Finish::Length), ("truncated", 1)),
        ("refused", ending(Finish::Refused), ("refused", 1)),
    ] {
        let second = Scripted::new([MISMATCH, GOOD]);
        let extractor = Extractor::new(first).fallback(second.clone());
        let result = extractor.extract::<Order>(TEXT).rule(|order| match order.quantity {
            9 => Err(Rejection::new("too_many", "nine")),
            _ => Ok(()),
        });
        assert_eq!(summary(&result.await), expected, "{name}");
        let turns: Vec<_> = second.requests().iter().map(|it| it.messages.len()).collect();
        assert_eq!(turns, if expected.0 == "ok" { vec![1, 3] } else { vec![] }, "{name}");
    }
}

#[tokio::test]
async fn each_model_has_its_own_prices() {
    let second: Box<dyn Model> = Box::new(model(|_| Ok(stop(GOOD))));
    let extractor = Extractor::new(Scripted::default().then(stop(PROSE)))
        .prices(Prices::per_million(10_000.0, 0.0))
        .fallback(second)
        .prices(Prices::per_million(20_000.0, 0.0));
    let ledger = extractor.extract::<Order>(TEXT).total_allowance(0).await.unwrap().ledger;
    let costs: Vec<_> = ledger.attempts().iter().map(|it| (&*it.model, it.cost)).collect();
    assert_eq!(costs, [("scripted/model", Some(1.0)), ("custom/closure", Some(2.0))]);
}

#[tokio::test]
async fn a_fallback_that_is_down_loses_neither_the_reply_nor_the_ledger() {
    let extractor = Extractor::new(Scripted::new([PROSE, PROSE])).fallback(Scripted::default());
    let failure = extractor.extract::<Order>(TEXT).await.unwrap_err();
    assert_eq!(
        (failure.code(), failure.raw(), failure.ledger().requests()),
        ("provider", PROSE, 3)
    );
}
