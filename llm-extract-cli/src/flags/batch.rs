//! How many documents run at once, and where their results are kept.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use llm_extract::{Batch, LlmOutput, OnChange};

#[derive(clap::Args)]
#[command(next_help_heading = "Many documents")]
pub struct Batching {
    /// Send nothing. Print how each document would be read, and the estimated calls, tokens and cost
    #[arg(long)]
    pub dry_run: bool,
    /// Take only the first N documents
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Keep each result in this file, so that a rerun pays only for what is left
    #[arg(long, value_name = "FILE")]
    pub journal: Option<PathBuf>,
    /// What to do with a result in the journal that came from another model or prompt
    #[arg(long, default_value = "stop", requires = "journal")]
    on_change: Change,
    /// Use the provider's Batch API, which is slower and cheaper. It needs --journal
    #[arg(long, requires = "journal")]
    provider_batch: bool,
    /// How many documents are asked about at once
    #[arg(long, value_name = "N", default_value = "4")]
    concurrency: NonZeroUsize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Change {
    Stop,
    Keep,
    Redo,
}

impl Batching {
    /// How many documents are taken.
    pub fn limit(&self) -> usize {
        self.limit.map_or(usize::MAX, NonZeroUsize::get)
    }

    /// Applies the flags that are settings of a batch. The journal is given when it is started.
    pub fn apply<'a, T: LlmOutput>(&self, batch: Batch<'a, T>) -> Batch<'a, T> {
        let batch = batch.concurrency(self.concurrency.get()).on_change(match self.on_change {
            Change::Stop => OnChange::Stop,
            Change::Keep => OnChange::Keep,
            Change::Redo => OnChange::Redo,
        });
        if self.provider_batch { batch.provider_batch() } else { batch }
    }
}
