//! Reads a saved reply, and prints its value and repairs, or the report and the repair prompt.

mod cli;
#[expect(dead_code, reason = "only the type is used")]
#[path = "invoice/invoice.rs"]
mod invoice;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use lexopt::prelude::*;
use llm_extract::{Finish, LlmOutput, parse};
use serde::Serialize;

const USAGE: &str = "usage: check_reply [FILE] [--any]

Reads FILE, or standard input, as the invoice that `--example schema` describes.
With --any, reads it as any JSON value.";

fn main() -> ExitCode {
    run().unwrap_or_else(|error| cli::exit(Err(error)))
}

fn run() -> cli::Result<ExitCode> {
    let (mut file, mut any, mut arguments) = (None::<PathBuf>, false, lexopt::Parser::from_env());
    while let Some(argument) = arguments.next()? {
        match argument {
            Long("any") => any = true,
            Short('h') | Long("help") => return print(USAGE),
            Value(path) if file.is_none() => file = Some(path.into()),
            other => return Err(format!("{}\n{USAGE}", other.unexpected()).into()),
        }
    }
    let reply = match file.filter(|path| path != "-") {
        Some(path) => {
            std::fs::read_to_string(&path).map_err(|e| format!("cannot read {path:?}: {e}"))?
        }
        None => io::read_to_string(io::stdin())
            .map_err(|e| format!("cannot read standard input: {e}"))?,
    };
    if any { check::<serde_json::Value>(&reply) } else { check::<invoice::Invoice>(&reply) }
}

fn check<T: LlmOutput + Serialize>(reply: &str) -> cli::Result<ExitCode> {
    match parse::<T>(reply, Finish::Stop) {
        Ok(parsed) => {
            parsed.repairs.iter().for_each(|repair| eprintln!("repair: {repair}"));
            parsed.doubts.iter().for_each(|doubt| eprintln!("doubt: {doubt}"));
            print(&cli::json(&parsed.value)?)
        }
        Err(failure) => {
            eprintln!("{}", failure.report());
            if let Some(prompt) = failure.repair_prompt() {
                eprintln!("\nThe repair prompt:\n\n{prompt}");
            }
            Ok(ExitCode::FAILURE)
        }
    }
}

fn print(text: &str) -> cli::Result<ExitCode> {
    writeln!(io::stdout(), "{text}")?;
    Ok(ExitCode::SUCCESS)
}
