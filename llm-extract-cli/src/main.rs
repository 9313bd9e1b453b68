//! The `llm-extract` command. Standard output has only results.

#![forbid(unsafe_code)]

mod input;
mod lines;
mod parse;
mod path;
mod review;
mod run;
mod schema;
mod score;
mod text;

use std::process::ExitCode;

use clap::Parser;

/// Extracts checked JSON from documents with a language model.
#[derive(Parser)]
#[command(
    name = "llm-extract",
    version,
    after_help = "\
Examples:
  llm-extract run --schema invoice.json --model anthropic/claude-sonnet-5-6 invoices/ > results.jsonl
  llm-extract score results.jsonl labels.jsonl
  llm-extract review results.jsonl invoices/ > review.html

The exit status is 0 if every document gave a value, 1 if any failed, and 2 for a wrong call or a
schema that cannot be taken."
)]
enum Command {
    /// Ask a model for a value from each document
    Run(run::Args),
    /// Read a reply that a model has already given
    Parse(parse::Args),
    /// Print a schema as a provider is sent it, or say why it would be refused
    Schema(schema::Args),
    /// Compare results with labels, field by field
    Score(score::Args),
    /// Write a page that shows each document beside its value
    Review(review::Args),
}

/// The exit status of a command that was rightly called.
#[derive(Clone, Copy)]
enum Status {
    Done = 0,
    Failed = 1,
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Run(args) => run::run(&args),
        Command::Parse(args) => parse::run(&args),
        Command::Schema(args) => schema::run(&args),
        Command::Score(args) => score::run(&args),
        Command::Review(args) => review::run(&args),
    };
    let is_closed = |error: &std::io::Error| error.kind() == std::io::ErrorKind::BrokenPipe;
    match result {
        Ok(status) => ExitCode::from(status as u8),
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.downcast_ref().is_some_and(is_closed) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {}", text::printable(&format!("{error:#}")));
            ExitCode::from(2)
        }
    }
}
