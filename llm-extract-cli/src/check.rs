//! `check`: what a model and its server can do.

use anyhow::Result;
use llm_extract::{ModelCheck, providers};

use crate::{Status, text};

/// Find out what a model can do, with a few tiny calls
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  llm-extract check --model ollama/llama3.2

It tries the modes, schema features, attachments, streams, usage counts and token probabilities.
The exit status is 0 if all that the provider's preset counts on works, and 1 if not.")]
pub struct Args {
    /// The model
    #[arg(long, value_name = "PROVIDER/MODEL")]
    model: String,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Status> {
    let check = ModelCheck::new(providers::from_env(&args.model)?);
    text::note(&format!("Checking {} with at most {} small calls.", args.model, check.calls()));
    let report = match check.blocking() {
        Ok(report) => report,
        Err(failure) => {
            text::note(&format!("error: {failure:#}"));
            return Ok(Status::Failed);
        }
    };
    text::print(&if args.json { serde_json::to_string(&report)? } else { report.to_string() })?;
    Ok(if report.is_as_expected() { Status::Done } else { Status::Failed })
}
