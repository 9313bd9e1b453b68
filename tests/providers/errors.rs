//! How an error response is sorted, how long it is waited for, and what is kept of it.

use std::time::Duration;

use llm_extract::providers::HttpModelBuilder;
use llm_extract::{Exchange, Model, ModelError, ModelErrorKind as Kind};
use serde_json::json;

use crate::support::server::{Response, Server};
use crate::support::wire::Wire;
use crate::{DOCUMENT, Order};

async fn error_of(builder: HttpModelBuilder) -> ModelError {
    let model = builder.build().unwrap();
    let mut exchange = Exchange::<Order>::new(model.info(), DOCUMENT);
    model.generate(exchange.next_request().unwrap()).await.unwrap_err()
}

fn says(status: u16, message: &str) -> Response {
    Response::json(status, json!({"error": {"message": message}}))
}

#[tokio::test]
async fn each_error_has_its_kind_and_its_requests() {
    let body = |status, error| Response::json(status, json!({"error": error}));
    let bad_key = json!([{"error": {"message": "No", "details": [{"reason": "API_KEY_INVALID"}]}}]);
    let compiling = json!({
        "message": "Invalid schema rate",
        "details": {"error_code": "schema_compilation_rate_limit_exceeded"},
    });
    for (response, kind, requests) in [
        (body(400, json!({"code": "context_length_exceeded"})), Kind::InputTooLong, 1),
        (says(400, "prompt is too long: 250000 tokens"), Kind::InputTooLong, 1),
        (says(400, "The input exceeds the maximum number of tokens"), Kind::InputTooLong, 1),
        (says(400, "request exceeds the available context size"), Kind::InputTooLong, 1),
        (body(400, json!({"code": "content_filter"})), Kind::Filtered, 1),
        (body(400, json!({"message": "No", "param": "response_format"})), Kind::SchemaRefused, 1),
        (says(500, "JSON schema conversion failed"), Kind::SchemaRefused, 1),
        (
            says(404, "No endpoints found that can handle the requested parameters"),
            Kind::SchemaRefused,
            1,
        ),
        (says(400, "input length and `max_tokens` exceed context limit"), Kind::InputTooLong, 1),
        (says(500, "Internal error while handling response_format"), Kind::Unavailable, 3),
        (body(400, compiling.clone()), Kind::Unavailable, 3),
        (body(429, compiling), Kind::Unavailable, 3),
        (body(429, json!({"code": "project_spend_limit_exceeded"})), Kind::Api, 1),
        (says(400, "Your credit balance is too low"), Kind::Api, 1),
        (Response::json(400, bad_key), Kind::Api, 1),
        (says(401, "No").header("x-should-retry", true), Kind::Api, 1),
        (says(400, "Again").header("x-should-retry", true), Kind::Api, 3),
        (says(503, "Never").header("x-should-retry", false), Kind::Unavailable, 1),
        (body(200, json!({"code": 402, "message": "No credit"})), Kind::Api, 1),
        (body(200, json!({"code": 502, "message": "Upstream"})), Kind::Unavailable, 3),
        (Response::json(200, json!({"choices": []})), Kind::Unavailable, 3),
        (Response::json(500, ""), Kind::Unavailable, 3),
    ] {
        let server = Server::script([response.clone()]);
        let error = error_of(Wire::OpenAi.builder(&server)).await;
        assert_eq!((error.kind, error.requests), (kind, requests), "{response:?}");
        assert_eq!(server.count(), requests as usize);
    }
}

fn retry_info(delay: &str) -> Response {
    Response::json(429, json!({"error": {"message": "Wait", "details": [{"retryDelay": delay}]}}))
}

#[tokio::test]
async fn a_wait_over_the_cap_ends_the_retries_and_a_senseless_one_is_ignored() {
    let after = |value| says(429, "Wait").header("retry-after", value);
    for (response, requests) in [
        (after("121"), 1),
        (after("1e300"), 1),
        (after("Fri, 31 Dec 9999 23:59:59 GMT"), 1),
        (retry_info("121.5s"), 1),
        (after("0").header("retry-after-ms", 121_000), 1),
        (after("-1"), 3),
        (after("NaN"), 3),
        (after("soon"), 3),
        (after("Thu, 01 Jan 1970 00:00:00 GMT"), 3),
    ] {
        let server = Server::script([response.clone()]);
        assert_eq!(
            error_of(Wire::Gemini.builder(&server)).await.requests,
            requests,
            "{response:?}"
        );
    }
}

// If the hint were ignored, the retry would wait a day.
#[tokio::test]
async fn the_servers_wait_replaces_the_backoff() {
    for response in [says(429, "Wait").header("retry-after", 0.001), retry_info("0.001s")] {
        let server = Server::script([response]);
        let builder = Wire::Gemini.builder(&server).retry_delay(Duration::from_secs(86_400));
        let error = tokio::time::timeout(Duration::from_secs(300), error_of(builder)).await;
        assert_eq!(error.unwrap().requests, 3);
    }
}

#[tokio::test]
async fn an_error_keeps_the_status_the_message_and_the_request_id() {
    for (wire, header) in [(Wire::OpenAi, "x-request-id"), (Wire::Anthropic, "request-id")] {
        let body = wire.error(404, "not_found_error", "No such \u{1b}[2Jmodel");
        let server = Server::script([Response::json(404, body).header(header, "req_7")]);
        let error = error_of(wire.builder(&server)).await;
        assert_eq!(error.to_string(), r"HTTP 404: No such \u{1b}[2Jmodel (request req_7)");
    }
}

#[tokio::test]
async fn an_unreachable_server_is_named() {
    // Bound and never listening, so the port is ours and refuses.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    let builder = Wire::OpenAi.builder(&Server::script([])).base_url(&url);
    let error = error_of(builder).await;
    assert_eq!((error.kind, error.requests), (Kind::Unavailable, 3));
    assert!(error.message.starts_with(&format!("cannot reach {url}")), "{error}");
}
