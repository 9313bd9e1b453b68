//! The flags that say how to extract, which every subcommand that calls a model shares.
//!
//! Each group of flags is a file, with a method that applies the group to an extractor or a batch.

mod batch;
pub mod learning;
mod model;
mod prompt;
mod task;

use std::path::PathBuf;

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
    /// The files that these flags name, which are not documents.
    pub fn own_files(&self) -> Vec<PathBuf> {
        let work = self.batch.journal.as_ref().map(|journal| journal.with_added_extension("work"));
        let named = [&self.batch.journal, &work, &self.prompt.instructions_file];
        named.into_iter().flatten().chain([&self.task.schema]).cloned().collect()
    }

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
