//! Shows an invoice filling in as the model writes it.
//!
//!     cargo run --example stream -- --model ollama/llama3.2 [FILE]

mod cli;

use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};
use llm_extract::{Event, Extractor, LlmOutput, providers};
use rust_decimal::Decimal;
use serde::Serialize;

const USAGE: &str = "stream --model PROVIDER/MODEL [FILE]";
const SAMPLE: &str = "\
Harbour Paper Co.
Invoice HP-2291

4 x Printer paper at 6.50
2 x Toner at 48.00

Total due: 122.00";

/// A supplier's invoice.
#[derive(Serialize, LlmOutput)]
#[llm(partial)]
struct Invoice {
    vendor: String,
    /// The invoice number, as printed.
    #[llm(grounded)]
    number: String,
    lines: Vec<Line>,
    #[llm(grounded)]
    total: Decimal,
}

#[derive(Serialize, LlmOutput)]
#[llm(partial)]
struct Line {
    /// The product's name only.
    description: String,
    quantity: u32,
    unit_price: Decimal,
}

/// The derive made `PartialInvoice`, in which a field is `None` until it starts to arrive.
fn draw(invoice: &PartialInvoice) -> String {
    let mut rows =
        vec![format!("{}, invoice {}", or_dots(&invoice.vendor), or_dots(&invoice.number))];
    for PartialLine { description, quantity, unit_price } in invoice.lines.iter().flatten() {
        let unit_price = or_dots(&unit_price.as_deref());
        rows.push(format!("{:>4} x {} at {unit_price}", or_dots(quantity), or_dots(description)));
    }
    rows.push(format!("total {}", or_dots(&invoice.total.as_deref())));
    rows.join("\n")
}

fn or_dots(field: &Option<impl ToString>) -> String {
    field.as_ref().map_or("...".to_owned(), |value| cli::printable(&value.to_string()))
}

async fn run() -> cli::Result {
    let (model, rest) = cli::arguments(USAGE, 1)?;
    let text = rest.first().map_or(Ok(SAMPLE.to_owned()), cli::read)?;
    let mut events =
        Extractor::new(providers::from_env(&model)?).extract::<Invoice>(&text).stream();

    // A progress bar is an area of the terminal that can be drawn over.
    let style = ProgressStyle::with_template("{spinner} not checked yet\n{msg}")?;
    let screen = ProgressBar::new_spinner().with_style(style);
    screen.enable_steady_tick(std::time::Duration::from_millis(100));
    while let Some(event) = events.next().await {
        match event {
            Event::Partial(invoice) => screen.set_message(draw(&invoice)),
            Event::Reset => screen.set_message("starting over"),
            Event::Done(result) => {
                screen.finish_and_clear();
                let invoice = result?;
                println!("{}", cli::json(&invoice.value)?);
                eprintln!("{}", invoice.ledger);
            }
            _ => {}
        }
    }
    Ok(())
}

#[tokio::main]
async fn main() -> ExitCode {
    cli::exit(run().await)
}
