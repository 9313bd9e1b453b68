//! Measures a model on short documents with known answers, and prints Markdown tables.

mod cases;
mod tally;

use std::error::Error;
use std::fmt::Debug;
use std::process::ExitCode;

use cases::{Booking, Contact, Ticket};
use lexopt::prelude::*;
use llm_extract::{Dialect, Extractor, Failure, FailureKind, LlmOutput, Mode, Model};
use llm_extract::{instructions, providers, schema};
use tally::{Tally, Verdict};

const USAGE: &str = "usage: evaluate [--model PROVIDER/MODEL] [--max-output-tokens N]";

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let Err(error) = run().await else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

async fn run() -> Result<(), Box<dyn Error>> {
    let (name, cap) = arguments().map_err(|error| format!("{error}\n{USAGE}"))?;
    let model = providers::from_env(&name)?;
    let (default_mode, default_cap) =
        (model.info().modes[0], model.info().default_max_output_tokens);
    let extractor = Extractor::new(model).max_output_tokens(cap.unwrap_or(default_cap));

    let mut rows = Vec::new();
    for mode in [default_mode, Mode::Prompt] {
        let extractor = extractor.clone().mode(mode).step_down(false);
        let mut tallies = [Tally::default(), Tally::default()];
        score(&extractor, cases::contacts(), &mut tallies).await?;
        score(&extractor, cases::tickets(), &mut tallies).await?;
        score(&extractor, cases::bookings(), &mut tallies).await?;
        let [first, all] = tallies;
        rows.push(format!("| {0} | no | {first} |\n| {0} | yes | {all} |", mode.code()));
    }
    println!("Model: {name}\n");
    println!("| Mode | Re-ask | Right | Wrong | Failures | Calls | Input tokens | Output tokens |");
    println!("|---|---|---|---|---|---|---|---|\n{}\n", rows.join("\n"));

    println!("| Type | Notation, tokens | JSON Schema, tokens |\n|---|---|---|");
    compare_sizes::<Contact>(&extractor, "Contact").await?;
    compare_sizes::<Ticket>(&extractor, "Ticket").await?;
    compare_sizes::<Booking>(&extractor, "Booking").await
}

fn arguments() -> Result<(String, Option<u32>), lexopt::Error> {
    let (mut model, mut cap) = ("local/HuggingFaceTB/SmolLM2-1.7B-Instruct".to_owned(), None);
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("model") => model = parser.value()?.string()?,
            Long("max-output-tokens") => cap = Some(parser.value()?.parse()?),
            _ => return Err(argument.unexpected()),
        }
    }
    Ok((model, cap))
}

/// Scores each case twice from one run: as it stood after the first reply, and at the end.
async fn score<T: LlmOutput + Debug + PartialEq>(
    extractor: &Extractor,
    cases: Vec<(&str, T)>,
    [first, all]: &mut [Tally; 2],
) -> Result<(), Failure> {
    for (document, expected) in cases {
        let (verdict, ledger, detail) = match extractor.extract::<T>(document).await {
            Ok(found) if found.value == expected => (Verdict::Right, found.ledger, String::new()),
            Ok(found) => (Verdict::Wrong, found.ledger, format!("{:?}", found.value)),
            // That would measure the set-up, not the model.
            Err(failure) if failure.kind() == FailureKind::Provider => return Err(failure),
            Err(failure) => {
                let detail = format!("{failure} {:?}", failure.raw());
                (Verdict::Failed, failure.ledger().clone(), detail)
            }
        };
        eprintln!("{verdict:?} in {}: {document:?} {detail}", ledger.calls());
        let attempts = ledger.attempts();
        all.add(verdict, attempts);
        match attempts {
            [_, _, ..] => first.add(Verdict::Failed, &attempts[..1]),
            _ => first.add(verdict, attempts),
        }
    }
    Ok(())
}

/// Counts with the model's own tokenizer, by how much a text adds to a request's input.
async fn compare_sizes<T: LlmOutput>(
    extractor: &Extractor,
    name: &str,
) -> Result<(), Box<dyn Error>> {
    let input_tokens = async |text: &str| {
        let call = extractor.extract::<bool>(text).mode(Mode::Prompt);
        match call.max_output_tokens(16).total_allowance(0).await {
            Ok(found) => Ok(found.ledger.usage().input_tokens),
            Err(failure) if failure.ledger().calls() > 0 => {
                Ok(failure.ledger().usage().input_tokens)
            }
            Err(failure) => Err(failure),
        }
    };
    let frame = input_tokens("a").await?.saturating_sub(1);
    let notation = input_tokens(&instructions::<T>()).await?;
    let json_schema = input_tokens(&schema::<T>(Dialect::JsonSchema)?.to_string()).await?;
    println!(
        "| {name} | {} | {} |",
        notation.saturating_sub(frame),
        json_schema.saturating_sub(frame)
    );
    Ok(())
}
