//! Many extractions at once, against servers that fail at random.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use llm_extract::Extractor;

use crate::support::server::{End, Response, Server};
use crate::support::wire::{INPUT_TOKENS, OUTPUT_TOKENS, Said, Stop, Wire, wants_stream};
use crate::{ANSWER, extract, summary};

fn faulty_server(wire: Wire, generated: Arc<AtomicUsize>) -> Server {
    Server::start(move |request, index| {
        let said = match fastrand::Rng::with_seed(index as u64).u8(..20) {
            0 | 1 => return Response::json(503, wire.error(503, "api_error", "Down")),
            2 => return Response::json(429, "").header("retry-after-ms", 1),
            3 => return Response::nothing(End::Drop),
            4 => return Response::new(502, "text/html", "<html>"),
            5 => Said::text(ANSWER).stop(Stop::CutOff),
            6 => Said::text(ANSWER).stop(Stop::Filtered),
            7 | 8 => Said::text(r#"{"item": "tea", "quantity": ["#),
            9 | 10 => Said::text(r#"{"item": "tea", "quantity": 0, "price": 1}"#),
            _ => Said::text(ANSWER),
        };
        generated.fetch_add(1, Ordering::Relaxed);
        Response { chunk_bytes: 500, ..wire.reply(&said, wants_stream(request)) }
    })
}

#[tokio::test(flavor = "multi_thread")]
async fn a_thousand_ledgers_add_up_to_the_servers_count() {
    // Each extraction holds both ends of a connection.
    rlimit::increase_nofile_limit(4096).unwrap();
    let generated = Arc::new(AtomicUsize::new(0));
    let servers = Wire::ALL.map(|wire| faulty_server(wire, generated.clone()));
    let extractors = Wire::ALL
        .map(|wire| Extractor::new(wire.builder(&servers[wire as usize]).build().unwrap()));

    let mut tasks = tokio::task::JoinSet::new();
    for index in 0..1000 {
        let extractor = extractors[index / 2 % extractors.len()].clone();
        tasks.spawn(async move { extract(&extractor, index % 2 == 0).await });
    }
    let (mut calls, mut requests, mut tokens) = (0, 0, 0);
    let mut codes = BTreeMap::<_, usize>::new();
    for result in tasks.join_all().await {
        let (code, own_calls, own_requests) = summary(&result);
        let usage = result.as_ref().map_or_else(|f| f.ledger(), |found| &found.ledger).usage();
        assert!(own_calls <= 3, "{result:?}");
        *codes.entry(code).or_default() += 1;
        calls += own_calls;
        requests += own_requests;
        tokens += usage.input_tokens + usage.output_tokens;
    }

    println!("{calls} calls, {requests} requests: {codes:?}");
    assert_eq!(requests, servers.iter().map(Server::count).sum::<usize>());
    assert_eq!(calls, generated.load(Ordering::Relaxed));
    assert_eq!(tokens, calls as u64 * (INPUT_TOKENS + OUTPUT_TOKENS));
    let named = ["doubted", "mismatch", "ok", "provider", "refused", "syntax", "truncated"];
    assert!(codes.keys().all(|code| named.contains(code)) && codes["ok"] > 500, "{codes:?}");
}
