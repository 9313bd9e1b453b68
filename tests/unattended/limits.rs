//! The limiter: servers that throttle, rate headers, and the user's own limits.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::post;
use llm_extract::providers::{HttpModel, Provider, from_fn};
use llm_extract::{Extractor, Model};
use tokio::time::Instant;

use crate::fixtures::*;
use crate::harness::*;
use crate::support::server::{Response, Server};
use crate::support::wire::{Said, Wire};

const LIMIT: usize = 20;

/// The ways in which a server may allow [`LIMIT`] requests.
#[derive(Clone, Copy, Debug)]
enum Rule {
    FixedWindow,
    SlidingWindow,
    Bucket,
    AtOnce,
}

struct Throttle {
    start: Instant,
    accepted: VecDeque<f64>,
    /// The bucket's level, and the time at which it had that.
    bucket: (f64, f64),
    in_flight: usize,
    refused: usize,
}

impl Throttle {
    fn takes(&mut self, rule: Rule, period: Duration) -> bool {
        let now = self.start.elapsed().div_duration_f64(period);
        let since = if matches!(rule, Rule::FixedWindow) { now.floor() } else { now - 1.0 };
        self.accepted.retain(|time| *time >= since);
        let level = (self.bucket.0 + (now - self.bucket.1) * LIMIT as f64).min(LIMIT as f64);
        let has_room = match rule {
            Rule::Bucket => level >= 1.0,
            Rule::AtOnce => self.in_flight < LIMIT,
            _ => self.accepted.len() < LIMIT,
        };
        self.bucket = (level - f64::from(has_room), now);
        self.accepted.extend(has_room.then_some(now));
        self.in_flight += usize::from(has_room);
        self.refused += usize::from(!has_room);
        has_room
    }
}

/// Runs 400 documents at concurrency 128. Returns how long that took, and how many requests were refused.
async fn throttled(rule: Rule, period: Duration, latency: Duration) -> (Duration, usize) {
    let start = Instant::now();
    let throttle = Throttle {
        start,
        accepted: VecDeque::new(),
        bucket: (LIMIT as f64, 0.0),
        in_flight: 0,
        refused: 0,
    };
    let throttle = Arc::new(Mutex::new(throttle));
    let shared = throttle.clone();
    let app = Router::new().fallback(post(async move |body: String| {
        if !shared.lock().unwrap().takes(rule, period) {
            let wait = [("retry-after", period.as_secs_f64().to_string())];
            return (StatusCode::TOO_MANY_REQUESTS, wait, "Slow down").into_response();
        }
        tokio::time::sleep(latency).await;
        shared.lock().unwrap().in_flight -= 1;
        Wire::OpenAi.reply(&Said::text(&document_in(&body)), false).body.into_response()
    }));
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    tokio::spawn(axum::serve(socket.listen(1024).unwrap(), app).into_future());

    let model = HttpModel::builder(Provider::OpenAi, "any").base_url(url).api_key("none");
    let extractor = Extractor::new(model.modes([llm_extract::Mode::Prompt]).build().unwrap());
    let (_folder, path) = journal();
    let ran = run(extractor.batch::<usize>(numbers(400)).concurrency(128), &path).await;
    let refused = throttle.lock().unwrap().refused;
    assert_eq!(ran.summary.requests, 400 + refused);
    assert_eq!(ran.values(), up_to(400), "{rule:?}");
    (start.elapsed(), refused)
}

#[tokio::test]
async fn no_document_fails_under_a_rate_limit() {
    rlimit::increase_nofile_limit(4096).unwrap();
    let (period, latency) = (Duration::from_millis(150), Duration::from_millis(10));
    for rule in [Rule::FixedWindow, Rule::Bucket, Rule::AtOnce] {
        throttled(rule, period, latency).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a measurement, which takes half a minute"]
async fn the_rate_under_a_limit_of_twenty_a_second() {
    rlimit::increase_nofile_limit(8192).unwrap();
    let mut runs = tokio::task::JoinSet::new();
    for rule in [Rule::FixedWindow, Rule::SlidingWindow, Rule::Bucket, Rule::AtOnce] {
        for latency in [0, 300].map(Duration::from_millis) {
            runs.spawn(async move {
                let (time, refused) = throttled(rule, Duration::from_secs(1), latency).await;
                println!(
                    "{rule:?}, replies in {latency:?}: {:.1} a second, {refused} refused",
                    400.0 / time.as_secs_f64()
                );
            });
            tokio::time::sleep(Duration::from_millis(1_300)).await;
        }
    }
    runs.join_all().await;
}

/// Whether the request after `first` is held back. If it were sent, it would be answered.
async fn holds_the_next_back(first: Response) -> bool {
    let server = Server::script([first, Wire::OpenAi.reply(&Said::text(GOOD), false)]);
    let model =
        Wire::OpenAi.builder(&server).max_retries(0).max_retry_wait(Duration::from_secs(7_200));
    let extractor = Extractor::new(model.build().unwrap());
    let _ = extractor.extract::<Order>(TEXT).await;
    let (clone, other) =
        (extractor.clone(), Extractor::new(Wire::OpenAi.builder(&server).build().unwrap()));
    let next = tokio::spawn(async move { clone.extract::<Order>(TEXT).await.is_ok() });
    // Another extractor has a limiter of its own. Its round trips give the clone's request time to go.
    for _ in 0..5 {
        other.extract::<Order>(TEXT).await.unwrap();
    }
    next.abort();
    server.count() == 6
}

#[tokio::test]
async fn a_wait_or_an_empty_quota_holds_back_every_call_of_the_extractor() {
    let good = || Wire::OpenAi.reply(&Said::text(GOOD), false);
    let openai = |left, reset| {
        good()
            .header("x-ratelimit-remaining-requests", left)
            .header("x-ratelimit-reset-requests", reset)
    };
    let anthropic = good()
        .header("date", "Sun, 27 Dec 2026 01:00:00 GMT")
        .header("anthropic-ratelimit-tokens-remaining", 3)
        .header("anthropic-ratelimit-tokens-reset", "2026-12-27T02:00:00Z");
    for (first, is_held) in [
        (Response::json(429, "").header("retry-after", 3_600), true),
        (openai(0, "1h0m0s"), true),
        (anthropic, true),
        (openai(1, "1h0m0s"), false),
        (openai(0, "24h"), false),
        (Response::json(429, "").header("retry-after", 86_400), false),
    ] {
        assert_eq!(holds_the_next_back(first.clone()).await, is_held, "{first:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn limits_for_a_minute_space_the_requests() {
    let echo = || Extractor::new(model(|request| Ok(stop(document(request)))));
    // Each call takes 110 tokens.
    for extractor in [echo().requests_per_minute(30), echo().tokens_per_minute(3_300)] {
        let ((_folder, path), start) = (journal(), Instant::now());
        assert_eq!(
            run(extractor.batch::<usize>(numbers(61)).concurrency(50), &path).await.values(),
            up_to(61)
        );
        assert_eq!(start.elapsed().as_secs_f64().round(), 120.0);
    }
}

/// A model that takes a second, and fails if its answer is not taken within two.
fn impatient(requests: Arc<AtomicUsize>) -> impl Model {
    from_fn(move |request| {
        let (number, sent_at) = (requests.fetch_add(1, SeqCst), Instant::now());
        async move {
            tokio::time::sleep(Duration::from_millis(1_000 + number as u64)).await;
            match sent_at.elapsed() < Duration::from_secs(2) {
                true => Ok(stop(document(&request))),
                false => Err(error(llm_extract::ModelErrorKind::Unavailable)),
            }
        }
    })
}

#[tokio::test(start_paused = true)]
async fn a_reader_that_pauses_or_calls_the_extractor_itself_loses_no_answer() {
    let requests = Arc::new(AtomicUsize::new(0));
    let extractor = Extractor::new(impatient(requests.clone())).token_ceiling(40_000);
    let mut feed = extractor.batch::<usize>(numbers(8)).concurrency(8).stream();
    while let Some(done) = feed.next().await {
        assert!(done.result.is_ok() && extractor.extract::<usize>("1").await.is_ok());
        tokio::time::sleep(Duration::from_secs(60)).await;
    }
    assert_eq!(requests.load(SeqCst), 16);
}
