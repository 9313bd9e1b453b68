//! The flags that say how to extract, which every subcommand that calls a model shares.
//!
//! Each group of flags is a file, with a method that applies the group to an extractor or a batch.

mod batch;
pub mod learning;
mod model;
mod prompt;
mod task;

use anyhow::Result;
use llm_extract::Extractor;

#[derive(clap::Args)]
pub struct Extraction {
    #[command(flatten)]
    pub task: task::Task,
    #[command(flatten)]
    pub models: model::Models,
    #[command(flatten)]
    pub prompt: prompt::Prompt,
    #[command(flatten)]
    pub batch: batch::Batching,
}

impl Extraction {
    pub fn extractor(&self) -> Result<Extractor> {
        let extractor = match self.models.extractor(true) {
            // A dry run sends nothing, so it can do without a key.
            Err(error) if self.batch.dry_run => {
                let keyless = self.models.extractor(false)?;
                crate::text::note(&format!("note: before a real run: {error:#}"));
                keyless
            }
            extractor => extractor?,
        };
        let extractor = self.task.apply(extractor);
        self.prompt.apply(extractor)
    }
}
