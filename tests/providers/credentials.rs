//! Tokens that expire.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::future::join_all;
use llm_extract::Extractor;
use llm_extract::providers::Provider;

use crate::support::server::{Response, Server};
use crate::support::wire::{PROVIDERS, Said, Wire, builder};
use crate::{ANSWER, answering, extract, extractor, summary};

/// Takes only the token with this number, and quotes any other.
fn taking(wire: Wire, number: usize) -> Server {
    Server::start(move |request, _| match request.header("authorization").unwrap() {
        token if token == format!("Bearer secret-{number}") => {
            wire.reply(&Said::text(ANSWER), false)
        }
        token => Response::json(401, wire.error(401, "expired", &format!("{token} has expired"))),
    })
}

/// Its tokens are numbered from 0. The count says how many were fetched.
fn with_tokens(provider: Provider, server: &Server) -> (Extractor, Arc<AtomicUsize>) {
    let fetched = Arc::new(AtomicUsize::new(0));
    let count = fetched.clone();
    let source = move || {
        let number = count.fetch_add(1, Ordering::Relaxed);
        async move { Ok(format!("secret-{number}\n")) }
    };
    (extractor(builder(provider, "x", server).token_source(source)), fetched)
}

#[tokio::test]
async fn a_refused_token_is_refreshed_and_the_new_one_is_kept() {
    for (provider, wire) in PROVIDERS {
        let server = taking(wire, 1);
        let (extractor, fetched) = with_tokens(provider, &server);
        for requests in [2, 1] {
            assert_eq!(
                summary(&extract(&extractor, false).await),
                ("ok", 1, requests),
                "{provider}"
            );
        }
        assert_eq!(fetched.load(Ordering::Relaxed), 2);
    }
}

#[tokio::test]
async fn a_second_refusal_ends_the_call_and_shows_no_token() {
    let server = taking(Wire::OpenAi, 2);
    let result = extract(&with_tokens(Provider::Azure, &server).0, false).await;
    assert_eq!(summary(&result), ("provider", 0, 2));
    assert!(!format!("{result:?}").contains("secret"), "{result:?}");
}

#[tokio::test]
async fn calls_in_flight_share_one_refresh() {
    let server = taking(Wire::Gemini, 1);
    let (extractor, fetched) = with_tokens(Provider::Vertex, &server);
    let results = join_all((0..20).map(|_| extract(&extractor, false))).await;
    assert!(results.iter().all(Result::is_ok));
    assert_eq!(fetched.load(Ordering::Relaxed), 2);
}

#[tokio::test]
async fn a_source_that_fails_is_named_and_costs_no_request() {
    let server = answering(Wire::OpenAi);
    let builder =
        Wire::OpenAi.builder(&server).token_source(|| async { Err("not logged in".into()) });
    let failure = extract(&extractor(builder), false).await.unwrap_err();
    assert!(failure.to_string().contains("cannot get credentials: not logged in"), "{failure}");
    assert_eq!((failure.ledger().requests(), server.count()), (0, 0));
}
