//! Extracts from labelled documents, and prints the lines that `llm-extract score` reads.

#[path = "../cli/mod.rs"]
mod cli;
mod kinds;

use std::io::Write;
use std::process::ExitCode;

use lexopt::prelude::*;
use llm_extract::providers::{self, Recorded};
use llm_extract::{Extractor, LlmOutput, Mode};
use serde::{Deserialize, Serialize};

const USAGE: &str = "usage: evaluate receipts|bookings DOCUMENTS REPLIES --model PROVIDER/MODEL \
[--second-opinion PROVIDER/MODEL]

DOCUMENTS has lines of {\"id\", \"text\"}. The folder REPLIES keeps each model's replies, so a run
that was stopped goes on, and a model that has run gives its second opinion for nothing.";

#[derive(Deserialize)]
struct Document {
    id: String,
    text: String,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    cli::exit(run().await)
}

async fn run() -> cli::Result {
    let (mut model, mut second, mut rest) = (None, None, Vec::new());
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("model") => model = Some(parser.value()?.string()?),
            Long("second-opinion") => second = Some(parser.value()?.string()?),
            Value(value) => rest.push(value.string()?),
            _ => return Err(USAGE.into()),
        }
    }
    let (Some(model), [kind, documents, replies]) = (model, rest.as_slice()) else {
        return Err(USAGE.into());
    };
    let recorded = |name: &str| providers::from_env(name).map(|it| Recorded::new(it, replies));
    let mut extractor = Extractor::new(recorded(&model)?).max_output_tokens(400);
    if let Some(second) = second {
        extractor = extractor.second_opinion(recorded(&second)?);
    }
    let lines = cli::read(documents)?;
    let documents =
        serde_json::Deserializer::from_str(&lines).into_iter().collect::<Result<_, _>>();
    let documents = documents.map_err(|error| format!("{:?}: {error}", rest[1]))?;
    match kind.as_str() {
        "receipts" => extract(extractor, kinds::receipts(), documents).await,
        // A native schema would have the model write all fourteen keys, though few have a value.
        "bookings" => extract(extractor.mode(Mode::Json), kinds::bookings(), documents).await,
        _ => Err(USAGE.into()),
    }
}

async fn extract<T: LlmOutput + Serialize>(
    mut extractor: Extractor,
    examples: Vec<(&str, T)>,
    documents: Vec<Document>,
) -> cli::Result {
    for (document, answer) in examples {
        extractor = extractor.example(document, &answer);
    }
    let documents = documents.into_iter().map(|document| (document.id, document.text));
    let mut results = extractor.batch::<T>(documents).stream();
    while let Some(done) = results.next().await {
        writeln!(std::io::stdout(), "{}", serde_json::to_string(&done)?)?;
    }
    Ok(())
}
