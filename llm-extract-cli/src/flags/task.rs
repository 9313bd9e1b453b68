//! What is extracted from each document.

use std::path::PathBuf;

use anyhow::Result;
use llm_extract::OutputType;

#[derive(clap::Args)]
#[command(next_help_heading = "What to extract")]
pub struct Task {
    /// A JSON Schema. "x-grounded": true or "soft" on a property looks for its value in the text
    #[arg(long, value_name = "FILE")]
    pub schema: PathBuf,
    /// Give a list from a text of any length. The schema describes one item
    #[arg(long, conflicts_with = "long")]
    pub list: bool,
    /// Give one value from a text of any length
    #[arg(long)]
    pub long: bool,
}

impl Task {
    pub fn output(&self) -> Result<OutputType> {
        crate::schema::load(&self.schema)
    }
}
