//! Prints the invoice's schema for one provider, for use with a client of your own.

mod cli;
#[expect(dead_code, reason = "only the type is used")]
#[path = "invoice/invoice.rs"]
mod invoice;

use std::io::Write;
use std::process::ExitCode;

use invoice::Invoice;
use llm_extract::{Dialect, instructions, schema};

const USAGE: &str = "usage: schema [openai | anthropic | gemini | llamacpp | json-schema | prompt]";

fn main() -> ExitCode {
    cli::exit(run())
}

fn run() -> cli::Result {
    let pretty = |dialect| -> cli::Result<_> {
        Ok(serde_json::to_string_pretty(&schema::<Invoice>(dialect)?)?)
    };
    let choice = std::env::args_os().nth(1).unwrap_or("json-schema".into());
    let text = match choice.to_str() {
        Some("openai") => pretty(Dialect::OpenAi)?,
        Some("anthropic") => pretty(Dialect::Anthropic)?,
        Some("gemini") => pretty(Dialect::Gemini)?,
        Some("llamacpp") => pretty(Dialect::LlamaCpp)?,
        Some("json-schema") => pretty(Dialect::JsonSchema)?,
        Some("prompt") => instructions::<Invoice>(),
        Some("-h" | "--help") => USAGE.to_owned(),
        _ => return Err(format!("unknown provider {choice:?}\n{USAGE}").into()),
    };
    Ok(writeln!(std::io::stdout(), "{text}")?)
}
