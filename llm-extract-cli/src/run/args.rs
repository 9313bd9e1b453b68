//! The command line of `run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};

const EMBEDDED: &str = "local/ibm-granite/granite-3.3-2b-instruct";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  llm-extract run --schema invoice.json --model anthropic/claude-sonnet-5-6 invoices/
  llm-extract run --schema payment.json --model ollama/llama3.2 --list --format csv statement.pdf
  llm-extract run --schema ticket.json --model openai/gpt-6-luna --journal run.jsonl tickets.csv

A model's key and address come from the environment, such as ANTHROPIC_API_KEY.")]
pub struct Args {
    /// A JSON Schema. "x-grounded": true or "soft" on a property looks for its value in the text
    #[arg(long, value_name = "FILE")]
    pub schema: PathBuf,
    /// The model. A build with the `local` feature has a small one that needs no key
    #[arg(long, value_name = "PROVIDER/MODEL")]
    model: Option<String>,
    /// Ask this model too, and doubt each field on which it differs
    #[arg(long, value_name = "PROVIDER/MODEL")]
    pub second_opinion: Option<String>,
    /// Give a list from a text of any length. The schema describes one item
    #[arg(long, conflicts_with = "long")]
    pub list: bool,
    /// Give one value from a text of any length
    #[arg(long)]
    pub long: bool,
    /// Keep each result in this file, so that a rerun pays only for what is left
    #[arg(long, value_name = "FILE")]
    pub journal: Option<PathBuf>,
    /// What to do with a result in the journal that came from another model or prompt
    #[arg(long, default_value = "stop", requires = "journal")]
    pub on_change: Change,
    /// Use the provider's Batch API, which is slower and cheaper. It needs --journal
    #[arg(long, requires = "journal")]
    pub provider_batch: bool,
    /// How results are printed
    #[arg(long, default_value = "jsonl")]
    pub format: Format,
    /// Words for the model, beside the schema's descriptions
    #[arg(long, value_name = "TEXT")]
    pub instructions: Option<String>,
    /// The most tokens in one reply
    #[arg(long, value_name = "N")]
    pub max_output_tokens: Option<u32>,
    /// How many documents are asked about at once
    #[arg(long, value_name = "N", default_value = "4")]
    pub concurrency: NonZeroUsize,
    /// A text file, a PDF, an image, a folder, - for standard input, or a .jsonl or .csv table with
    /// `id` and `text`
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Jsonl,
    Csv,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Change {
    Stop,
    Keep,
    Redo,
}

impl Args {
    pub fn model(&self) -> Result<&str> {
        self.model.as_deref().or(cfg!(feature = "local").then_some(EMBEDDED)).context(
            "name a model, as in `--model ollama/llama3.2`, \
            or install with `--features local` for one that needs no key",
        )
    }
}
