//! Reads credit agreements by their best passages with a real model. For each field it prints the
//! value, the label and the page of the evidence, and for each agreement the share that was read.
//!
//! `measure_agreements PROVIDER/MODEL REPLIES_FOLDER AGREEMENTS [PASSAGES]`. `AGREEMENTS` has lines of
//! `{id, text, value}`. The folder lets a run go on where it stopped.

use std::error::Error;

use llm_extract::providers::{self, Recorded};
use llm_extract::{Extractor, LlmOutput};
use serde::Serialize;
use serde_json::{Value, json};

// A small model often invents a quote. With `soft`, that is a doubt, and the other fields are kept.
#[derive(LlmOutput, Serialize)]
struct Agreement {
    /// The company that is the Borrower.
    #[llm(grounded)]
    borrower: Option<String>,
    /// The bank that acts as Administrative Agent for the Lenders.
    #[llm(grounded)]
    administrative_agent: Option<String>,
    /// The date that the agreement is dated as of, as YYYY-MM-DD.
    #[llm(grounded(quote, soft))]
    agreement_date: Option<String>,
    /// What the Maturity Date or Termination Date means, as YYYY-MM-DD.
    #[llm(grounded(quote, soft))]
    maturity_date: Option<String>,
    /// The total amount of the Lenders' Commitments, in dollars.
    #[llm(grounded(quote, soft))]
    commitment: Option<u64>,
    /// The state whose laws the agreement is governed by.
    #[llm(grounded(quote, soft))]
    governing_law: Option<String>,
    /// Whether the Borrower must deliver a Beneficial Ownership Certification. Null if the agreement
    /// does not mention one.
    #[llm(grounded(quote, soft))]
    beneficial_ownership_certification_required: Option<bool>,
}

/// A value's letters and digits, in lower case. "The State of" does not count, and null is `false`.
fn plain(value: &Value) -> String {
    let text = if value.is_null() { "false".to_owned() } else { value.to_string().to_lowercase() };
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !["the", "state", "of"].contains(word)).collect()
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, model, replies, file, rest @ ..] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err(
            "usage: measure_agreements PROVIDER/MODEL REPLIES_FOLDER AGREEMENTS [PASSAGES]".into(),
        );
    };
    let passages = rest.first().map_or(Ok(2), |count| count.parse())?;
    let model = Recorded::new(providers::from_env(model)?, replies);
    let extractor = Extractor::new(model).keep_doubts(true);

    for line in std::fs::read_to_string(file)?.lines() {
        let agreement: Value = line.parse()?;
        let text = agreement["text"].as_str().ok_or("a line has no text")?;
        println!("\n## {}\n", agreement["id"]);
        let result = extractor.extract_long::<Agreement>(text).best_passages(passages).await;
        let (value, grounding, doubts) = match result {
            Ok(found) => {
                println!("{}\n", found.ledger);
                (json!(found.value), found.grounding, found.doubts)
            }
            Err(failure) => {
                println!("{failure:#}\n\nThe draft is scored in place of a value.\n");
                (failure.draft().unwrap_or_default(), Default::default(), Vec::new())
            }
        };
        println!("| Field | Value | Label | Right | Page |\n|---|---|---|---|---|");
        for (name, label) in agreement["value"].as_object().into_iter().flatten() {
            let page = grounding.page(name).map(|page| page.to_string()).unwrap_or_default();
            let is_right = plain(&value[name]) == plain(label);
            println!("| {name} | {} | {label} | {is_right} | {page} |", value[name]);
        }
        doubts.iter().for_each(|doubt| println!("\n{doubt}"));
    }
    Ok(())
}
