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
        self.apply(self.models.extractor(true)?)
    }

    /// An extractor that will send nothing, and so needs no key.
    pub fn extractor_for_estimates(&self) -> Result<Extractor> {
        let extractor = self.models.extractor(true).or_else(|error| {
            let extractor = self.models.extractor(false)?;
            crate::text::note(&format!("note: before a real run: {error:#}"));
            anyhow::Ok(extractor)
        });
        self.apply(extractor?)
    }

    fn apply(&self, extractor: Extractor) -> Result<Extractor> {
        let extractor = self.task.apply(extractor);
        self.prompt.apply(extractor)
    }
}
