//! What is extracted from each document.

use std::path::PathBuf;

use anyhow::Result;
use llm_extract::{Extractor, OutputType};

#[derive(clap::Args)]
#[command(next_help_heading = "What to extract")]
pub struct Task {
    /// A JSON Schema. "x-grounded": true or "soft" on a property looks for its value in the text, and
    /// "quote" asks for the words that show it
    #[arg(long, value_name = "FILE")]
    pub schema: PathBuf,
    /// Give a list from a text of any length. The schema describes one item
    #[arg(long, conflicts_with = "long")]
    pub list: bool,
    /// Give one value from a text of any length
    #[arg(long)]
    pub long: bool,
    /// Exit with 0 even if a value may be wrong or incomplete. Its doubts are printed either way
    #[arg(long)]
    keep_doubts: bool,
}

impl Task {
    pub fn apply(&self, extractor: Extractor) -> Extractor {
        extractor.keep_doubts(self.keep_doubts)
    }

    pub fn output(&self) -> Result<OutputType> {
        crate::schema::load(&self.schema)
    }
}
