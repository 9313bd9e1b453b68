//! From some dozens of checked receipts to a review queue that holds only the unsure fields.
//!
//!     cargo run --example review_queue -- --model ollama/llama3.2 checked.jsonl receipts/*.txt
//!
//! Each line of `checked.jsonl` has an `id`, a `text`, and the `value` that a person has checked.

mod cli;

use std::process::ExitCode;

use llm_extract::{Extractor, Labelled, LlmOutput, providers};
use rust_decimal::Decimal;
use serde::Serialize;

const USAGE: &str = "review_queue --model PROVIDER/MODEL CHECKED.jsonl [RECEIPT.txt ...]";

/// Fifty documents can show about this much. 95% needs 59 with no error, and 99% needs 299.
const PRECISION: f64 = 0.9;

/// A shop's receipt.
#[derive(Serialize, LlmOutput)]
struct Receipt {
    /// The registered name of the business.
    #[llm(grounded(soft))]
    company: String,
    /// The date of the sale, without the time.
    #[llm(grounded(soft))]
    date: String,
    /// The final amount to pay.
    #[llm(grounded(soft))]
    total: Decimal,
}

async fn run() -> cli::Result {
    let (model, files) = cli::arguments(USAGE, usize::MAX)?;
    let (checked, receipts) = files.split_first().ok_or(format!("usage: {USAGE}"))?;
    let extractor =
        Extractor::new(providers::from_env(&model)?).learn_from(Labelled::open(checked)?);

    // This costs one call for each checked receipt. With the journal, a second run costs none.
    let journal = format!("{checked}.journal");
    let calibration = extractor.calibrate::<Receipt>(PRECISION).journal(journal).await?;
    eprintln!("{calibration}\n");
    if calibration.threshold().is_none() {
        return Err("nothing can be promised yet, so every field needs a review".into());
    }

    // Every doubt is to go to the queue, so none makes a document fail.
    let extractor = extractor.calibration(calibration).keep_doubts(true);
    for file in receipts {
        match extractor.extract::<Receipt>(cli::read(file)?).await {
            Ok(receipt) => {
                println!("{file}: {}", cli::json(&receipt.value)?);
                receipt.doubts.iter().for_each(|doubt| println!("  review {doubt}"));
            }
            Err(failure) => println!("{file}:\n  review all of it: {failure}"),
        }
    }
    extractor.drift().inspect(|drift| eprintln!("warning: {drift}"));
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    cli::exit(run().await)
}
