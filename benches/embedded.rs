//! The embedded model beside `llama-server`, on the same GGUF file and the same requests.

#[path = "../examples/invoice/document.rs"]
#[allow(dead_code, reason = "the example uses the rest")]
mod document;
#[path = "../examples/invoice/invoice.rs"]
#[allow(dead_code, reason = "the example uses the rest")]
mod invoice;
#[path = "../examples/evaluate/kinds.rs"]
#[allow(dead_code, reason = "the example uses the rest")]
mod kinds;

use std::time::Instant;

use llm_extract::providers::{self, LocalModel};
use llm_extract::{Exchange, LlmOutput, Model, Request};
use serde::{Deserialize, Serialize};
use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "arguments: GGUF receipts|invoices DOCUMENTS COUNT [speed-ups]

LLAMACPP_BASE_URL names a llama-server that has the same file. With `speed-ups`, each document is
also read with one speed-up off at a time.";

#[derive(Deserialize)]
struct Document {
    id: String,
    text: String,
}

/// Seconds until the first text, seconds after it, and tokens read and written.
type Cost = [f64; 4];

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    let [gguf, kind, documents, count, switches @ ..] = arguments.as_slice() else {
        eprintln!("{USAGE}");
        return Ok(());
    };
    let (ours, peer) = (LocalModel::new(gguf)?, providers::from_env("llamacpp/peer")?);
    let request = |model: &dyn Model, text: &str| match kind.as_str() {
        "receipts" => first_request(model, text, kinds::receipts()),
        "invoices" => {
            first_request(model, &document::compact(text), vec![invoice::worked_example()])
        }
        _ => Err(USAGE.into()),
    };
    // Loading is left out for both. Each then holds another prompt, so the first document is cold.
    for model in [&ours as &dyn Model, &peer] {
        let mut exchange =
            Exchange::<kinds::Booking>::new(model.info(), "Hi").max_output_tokens(12);
        model.generate(exchange.next_request().ok_or("no request")?).await?;
    }

    let mut totals = [Cost::default(); 2];
    let lines = std::fs::read_to_string(documents)?;
    for document in serde_json::Deserializer::from_str(&lines).into_iter().take(count.parse()?) {
        let Document { id, text } = document?;
        let (their_cost, their_value) = time(&peer, &request(&peer, &text)?).await?;
        let (cost, value) = time(&ours, &request(&ours, &text)?).await?;
        println!(
            "{id}: ours {cost:.1?}, llama-server {their_cost:.1?}, {}",
            compare(&value, &their_value)
        );
        for (total, cost) in totals.iter_mut().zip([cost, their_cost]) {
            total.iter_mut().zip(cost).for_each(|(total, part)| *total += part);
        }
        for off in ["forced", "drafts", "reuse"].into_iter().filter(|_| !switches.is_empty()) {
            let model = ours.clone().__speed_ups(off != "forced", off != "drafts", off != "reuse");
            let (cost, other) = time(&model, &request(&model, &text)?).await?;
            println!("  without {off}: {cost:.1?}, {}", compare(&value, &other));
        }
    }

    println!(
        "\n| | Prompt, s | Generation, s | Tokens read | Tokens written |\n|---|---|---|---|---|"
    );
    for (name, [prompt, generation, read, written]) in
        ["llm-extract", "llama-server"].iter().zip(totals)
    {
        println!("| {name} | {prompt:.1} | {generation:.1} | {read} | {written} |");
    }
    let [[a, b, ..], [c, d, ..]] = totals;
    println!(
        "\nRatio: prompt {:.2}, generation {:.2}, total {:.2}",
        a / c,
        b / d,
        (a + b) / (c + d)
    );
    Ok(())
}

fn first_request<T: LlmOutput + Serialize>(
    model: &dyn Model,
    text: &str,
    examples: Vec<(&str, T)>,
) -> Result<Request> {
    let mut exchange =
        Exchange::<T>::new(model.info(), text).temperature(0.0).max_output_tokens(600);
    for (document, answer) in examples {
        exchange = exchange.example(document, &answer);
    }
    Ok(exchange.next_request().ok_or("no request")?.clone())
}

async fn time(model: &dyn Model, request: &Request) -> Result<(Cost, Value)> {
    let (start, mut first) = (Instant::now(), None);
    let reply = model.stream(request, &mut |_| _ = first.get_or_insert_with(Instant::now)).await?;
    let (first, usage) = (first.ok_or("the reply is empty")?, reply.usage);
    let cost = [
        (first - start).as_secs_f64(),
        first.elapsed().as_secs_f64(),
        (usage.input_tokens - usage.cache_read_tokens) as f64,
        usage.output_tokens as f64,
    ];
    // A reply that was cut off is compared as text.
    Ok((cost, serde_json::from_str(&reply.text).unwrap_or(reply.text.into())))
}

fn compare(ours: &Value, other: &Value) -> String {
    match ours == other {
        true => "the same value".into(),
        false => format!("another value\n    {ours}\n    {other}"),
    }
}
