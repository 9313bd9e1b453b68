//! The HTTP providers, against loopback servers that speak their formats, and against real ones.

mod bodies;
mod caching;
mod check;
mod controls;
mod credentials;
mod dropped_input;
mod environment;
mod errors;
#[cfg(feature = "google")]
mod google;
mod invoice_example;
mod llama_cpp;
mod load;
mod ollama;
mod presets;
mod probabilities;
mod replies;
mod scenarios;
mod secrets;
#[cfg(feature = "aws")]
mod signing;
mod streams;
#[path = "../support/mod.rs"]
mod support;

use llm_extract::providers::HttpModelBuilder;
use llm_extract::{Event, Extracted, Extractor, Failure, LlmOutput, Rejection};
use rust_decimal::Decimal;
use support::server::Server;
use support::wire::{Said, Wire, wants_stream};

/// An order of one item. Its fields are not in alphabetical order, on purpose.
#[derive(Clone, Debug, PartialEq, LlmOutput)]
#[llm(rule = is_affordable)]
struct Order {
    #[validate(length(min = 1))]
    item: String,
    #[validate(range(min = 1))]
    quantity: u32,
    price: Decimal,
}

fn is_affordable(order: &Order) -> Result<(), Rejection> {
    match order.price > Decimal::from(1000) {
        true => Err(Rejection::new("too_dear", "the price is over 1000")),
        false => Ok(()),
    }
}

const DOCUMENT: &str = "2 crèmes brûlées at 4.50";
const ANSWER: &str = r#"{"item": "crème brûlée", "quantity": 2, "price": 4.50}"#;

fn order() -> Order {
    Order { item: "crème brûlée".into(), quantity: 2, price: Decimal::new(450, 2) }
}

async fn extract(extractor: &Extractor, stream: bool) -> Result<Extracted<Order>, Failure> {
    if !stream {
        return extractor.extract(DOCUMENT).await;
    }
    let mut events = extractor.extract(DOCUMENT).stream();
    loop {
        if let Event::Done(result) = events.next().await.expect("the last event is `Done`") {
            return result;
        }
    }
}

/// The code (`ok` for the right value), the calls and the requests.
fn summary(result: &Result<Extracted<Order>, Failure>) -> (&'static str, usize, usize) {
    let (code, ledger) = match result {
        Ok(found) => (if found.value == order() { "ok" } else { "wrong" }, &found.ledger),
        Err(failure) => (failure.code(), failure.ledger()),
    };
    (code, ledger.calls(), ledger.requests())
}

fn extractor(builder: HttpModelBuilder) -> Extractor {
    Extractor::new(builder.build().unwrap())
}

/// A server that always gives the right answer.
fn answering(wire: Wire) -> Server {
    Server::start(move |request, _| wire.reply(&Said::text(ANSWER), wants_stream(request)))
}

/// Every format, whole and streamed.
fn every_way() -> impl Iterator<Item = (Wire, bool)> {
    Wire::ALL.into_iter().flat_map(|wire| [(wire, false), (wire, true)])
}
