//! Many documents at once.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use llm_extract::Extractor;
use llm_extract::providers::from_fn;

use crate::fixtures::*;

#[tokio::test]
async fn documents_are_taken_only_as_there_is_room_and_a_failure_stops_nothing() {
    let extractor = Extractor::new(from_fn(|request| async move {
        let number: usize = document(&request).parse().unwrap();
        dawdle(number % 5).await;
        Ok(stop(if number.is_multiple_of(10) { PROSE.into() } else { number.to_string() }))
    }));
    let taken = AtomicUsize::new(0);
    let documents =
        (0..100).map(|n| (n, n.to_string())).inspect(|_| _ = taken.fetch_add(1, SeqCst));
    let mut results = extractor.batch::<usize>(documents).concurrency(8).stream();
    let (mut ids, mut most_held) = (Vec::new(), 0);
    while let Some(done) = results.next().await {
        most_held = most_held.max(taken.load(SeqCst) - ids.len());
        let id: usize = done.id.parse().unwrap();
        assert_eq!(done.ledger().calls(), if id.is_multiple_of(10) { 2 } else { 1 });
        assert_eq!(done.result.ok().map(|it| it.value), (!id.is_multiple_of(10)).then_some(id));
        ids.push(id);
    }
    ids.sort_unstable();
    assert_eq!((ids, most_held), ((0..100).collect(), 8));
}
