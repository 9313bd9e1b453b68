//! Reads an invoice in plain text, and prints it as JSON. What a person should check goes to standard
//! error.

#[path = "../cli/mod.rs"]
mod cli;
mod document;
mod doubts;
mod invoice;

use std::error::Error;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use invoice::Invoice;
use lexopt::prelude::*;
use llm_extract::{Extractor, Failure, providers};

const USAGE: &str = "usage: invoice [FILE] [--model PROVIDER/MODEL]

With no FILE, a sample is read. The default model runs in this process, and needs
`--release --features local`. It is small and can misread: for real work, name a stronger one,
such as anthropic/claude-sonnet-5-6.";
const DEFAULT_MODEL: &str = "local/ibm-granite/granite-3.3-2b-instruct";
const SAMPLE: &str = include_str!("samples/sample.txt");

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    cli::exit(run().await)
}

async fn run() -> Result<(), Box<dyn Error>> {
    let (file, model) = arguments().map_err(|error| format!("{error}\n\n{USAGE}"))?;
    let text = file.as_deref().map_or_else(|| Ok(document::compact(SAMPLE)), document::read)?;

    let extractor = Extractor::new(providers::from_env(&model).map_err(Failure::from)?);
    let (document, answer) = invoice::worked_example();
    eprintln!("Reading the invoice with {model}");
    // Every doubt is printed below, so none needs to fail the extraction.
    let extraction =
        extractor.extract::<Invoice>(&text).example(document, &answer).keep_doubts(true);
    let found = extraction.await.inspect_err(|failure| {
        eprintln!("{:#}", failure.ledger());
        if !failure.raw().is_empty() {
            eprintln!("last reply: {:.2000}", format!("{:?}", failure.raw()));
        }
    })?;

    eprintln!("{:#}\nrepairs: {}", found.ledger, found.repairs.len());
    found.repairs.iter().for_each(|repair| eprintln!("  {repair}"));
    let own_doubts = doubts::of(&found.value, &text, &found.grounding);
    let doubts = found.doubts.iter().map(ToString::to_string).chain(own_doubts);
    doubts.for_each(|doubt| eprintln!("doubt: {doubt}"));
    Ok(writeln!(std::io::stdout(), "{}", cli::json(&found.value)?)?)
}

fn arguments() -> Result<(Option<PathBuf>, String), lexopt::Error> {
    let (mut file, mut model) = (None, DEFAULT_MODEL.to_owned());
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("model") => model = parser.value()?.string()?,
            Short('h') | Long("help") => {
                println!("{USAGE}");
                std::process::exit(0);
            }
            Value(path) if file.is_none() => file = Some(path.into()),
            _ => return Err(argument.unexpected()),
        }
    }
    Ok((file, model))
}
