//! An endpoint that reads an invoice, and refuses one that asks for more than was paid.
//!
//!     cargo run --example service -- --model openai/gpt-6-luna
//!     curl 127.0.0.1:3000/invoices --json '{"text": "Invoice A-7. Total: 80.00", "paid": "75.00"}'

mod cli;

use std::process::ExitCode;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use llm_extract::{Extracted, Extractor, Failure, LlmOutput, Rejection, providers};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::json;

const USAGE: &str = "service --model PROVIDER/MODEL [ADDRESS:PORT]";

/// A supplier's invoice.
#[derive(Serialize, LlmOutput)]
#[llm(check(openai, anthropic, gemini))]
struct Invoice {
    /// The invoice number, as printed.
    #[llm(grounded)]
    number: String,
    /// The total to pay.
    #[llm(grounded)]
    amount: Decimal,
}

#[derive(Deserialize)]
struct Claim {
    text: String,
    paid: Decimal,
}

async fn read_invoice(State(extractor): State<Extractor>, Json(claim): Json<Claim>) -> Response {
    // A rule rather than a validation: told of the limit, a model might change the amount to fit.
    let within_payment = |invoice: &Invoice| match invoice.amount <= claim.paid {
        true => Ok(()),
        false => Err(Rejection::new(
            "amount_exceeds_payment",
            format!("the invoice is for {}, and {} was paid", invoice.amount, claim.paid),
        )),
    };
    match extractor
        .extract::<Invoice>(&claim.text)
        .rule(within_payment)
        .await
        .and_then(Extracted::sure)
    {
        Ok(invoice) => Json(invoice).into_response(),
        Err(failure) => refuse(&failure),
    }
}

fn refuse(failure: &Failure) -> Response {
    let status = StatusCode::from_u16(failure.http_status()).unwrap_or(StatusCode::BAD_GATEWAY);
    // A provider's own words can describe the account, so they are for the operator.
    let message = match failure.model_error() {
        Some(error) => {
            eprintln!("{error}");
            "the model gave no answer".to_owned()
        }
        None => failure.to_string(),
    };
    let rule = failure.rejection().map(Rejection::code);
    (status, Json(json!({"code": failure.code(), "rule": rule, "message": message})))
        .into_response()
}

async fn run() -> cli::Result {
    let (model, rest) = cli::arguments(USAGE, 1)?;
    let address = rest.first().map_or("127.0.0.1:3000", String::as_str);
    let extractor =
        Extractor::new(providers::from_env(&model)?).caller("invoices").call_ceiling(10_000);

    let app = Router::new().route("/invoices", post(read_invoice)).with_state(extractor);
    let listener = tokio::net::TcpListener::bind(address).await;
    let listener = listener.map_err(|error| format!("cannot listen on {address:?}: {error}"))?;
    eprintln!("POST http://{}/invoices", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}

#[tokio::main]
async fn main() -> ExitCode {
    cli::exit(run().await)
}
