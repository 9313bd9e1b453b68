//! Calls from code that has no async runtime.

use std::time::Duration;

use llm_extract::Extractor;
use llm_extract::providers::{Scripted, from_fn};

use crate::fixtures::*;

#[test]
fn threads_can_block_at_once_on_a_model_that_needs_timers_and_sockets() {
    let extractor = Extractor::new(from_fn(|_| async {
        tokio::time::sleep(Duration::from_millis(1)).await;
        tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        Ok(stop(GOOD))
    }));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                assert_eq!(extractor.extract::<Order>(TEXT).blocking().unwrap().value, order())
            });
        }
    });
}

#[test]
fn a_feed_can_be_read_without_a_runtime() {
    let mut results = Extractor::new(Scripted::new([GOOD])).batch::<Order>([(7, TEXT)]).stream();
    assert_eq!(results.blocking_next().unwrap().unwrap().id, "7");
    assert!(results.blocking_next().unwrap().is_none());
}

#[tokio::test]
async fn blocking_inside_a_runtime_is_an_error_that_names_the_way_out() {
    let model = Scripted::new([GOOD]);
    let extractor = Extractor::new(model.clone());
    for failure in [
        extractor.extract::<Order>(TEXT).blocking().unwrap_err(),
        extractor.extract_list::<Order>(TEXT).blocking().unwrap_err(),
        extractor.extract::<Order>(TEXT).stream().blocking_next().unwrap_err(),
    ] {
        assert!(failure.to_string().contains("use `.await`"), "{failure}");
    }
    assert!(model.requests().is_empty());
}
