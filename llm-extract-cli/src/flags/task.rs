//! What is extracted from each document.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use llm_extract::{ExtractLong, Extractor, OutputType};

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
    /// With --long, read only the N passages that best match each field's name and description
    #[arg(long, value_name = "N", requires = "long")]
    best_passages: Option<NonZeroUsize>,
    /// Exit with 0 even if a value may be wrong or incomplete. Its doubts are printed either way
    #[arg(long)]
    keep_doubts: bool,
}

impl Task {
    pub fn apply(&self, extractor: Extractor) -> Extractor {
        extractor.keep_doubts(self.keep_doubts)
    }

    /// The settings of each document that is read with `--long`.
    pub fn apply_to_long<'a, T>(&self, long: ExtractLong<'a, T>) -> ExtractLong<'a, T> {
        self.best_passages.iter().fold(long, |long, count| long.best_passages(count.get()))
    }

    pub fn output(&self) -> Result<OutputType> {
        crate::schema::load(&self.schema)
    }
}
