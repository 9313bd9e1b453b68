//! The peak memory of large batches, over HTTP to a loopback server in the same process.

use std::path::Path;

use axum::routing::post;
use axum::{Json, Router};
use llm_extract::Extractor;
use llm_extract::providers::{HttpModel, Provider};
use serde_json::json;

use crate::fixtures::*;

fn peak_kib() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim().trim_end_matches(" kB").parse().unwrap()
}

async fn loopback() -> Extractor {
    let reply = json!({"choices": [{"message": {"content": GOOD}, "finish_reason": "stop"}]});
    let app = Router::new().fallback(post(async move |_request: String| Json(reply)));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, app).into_future());
    let model = HttpModel::builder(Provider::OpenAi, "any").base_url(url).api_key("none");
    Extractor::new(model.build().unwrap())
}

/// Runs a batch to its end, and returns the process's peak so far.
async fn run(extractor: &Extractor, count: usize, journal: &Path, resumed: bool) -> usize {
    let documents = (0..count).map(|n| (n, format!("{n} {}", TEXT.repeat(100))));
    let mut results = extractor.batch::<Order>(documents).concurrency(32).resume(journal).unwrap();
    let mut seen = 0;
    while let Some(done) = results.next().await {
        let done = done.unwrap();
        assert_eq!((done.result.unwrap().value, done.resumed), (order(), resumed));
        seen += 1;
    }
    assert_eq!(seen, count);
    let peak = peak_kib();
    println!("{count} documents, resumed: {resumed}, peak: {peak} KiB");
    peak
}

#[tokio::test]
#[ignore = "sends 110,000 requests, and needs the process to itself"]
async fn memory_does_not_grow_with_the_number_of_documents() {
    let (extractor, folder) = (loopback().await, tempfile::TempDir::new().unwrap());
    let journal = |name| folder.path().join(name);
    let small = run(&extractor, 10_000, &journal("small"), false).await;
    let large = run(&extractor, 100_000, &journal("large"), false).await;
    let rerun = run(&extractor, 100_000, &journal("large"), true).await;
    assert!(large < small + 1_024 && rerun < large + 4_096);
}
