//! Checked documents, and what is learnt from them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use llm_extract::{Batch, Calibration, Extractor, Labelled, LlmOutput, OutputType};

use super::task::Task;
use crate::fields::Field;
use crate::{labels, text};

/// How many skipped documents are named.
const MOST_NAMED: usize = 5;

#[derive(clap::Args)]
#[command(next_help_heading = "Checked documents")]
pub struct Learning {
    /// Lines of {"id", "text", "value"}. They give examples, and a confidence for each field
    #[arg(long, value_name = "LABELS")]
    examples: Option<PathBuf>,
    /// What `calibrate` printed. A field below its threshold gets the doubt `unsure`. Give its
    /// LABELS as --examples
    #[arg(long, value_name = "FILE", requires = "examples")]
    calibration: Option<PathBuf>,
    #[command(flatten)]
    budget: Budget,
}

#[derive(clap::Args)]
pub struct Budget {
    /// About how many tokens the examples of one document may take. With 0, none is shown
    #[arg(long, value_name = "N")]
    example_tokens: Option<usize>,
}

impl Learning {
    /// The files that these flags name, which are not documents.
    pub fn own_files(&self) -> impl Iterator<Item = PathBuf> {
        self.examples.clone().into_iter().chain(self.calibration.clone())
    }

    pub fn apply(
        &self,
        extractor: Extractor,
        task: &Task,
        output: &OutputType,
    ) -> Result<Extractor> {
        let Some(examples) = &self.examples else { return Ok(extractor) };
        let extractor = self.budget.apply(extractor.learn_from(labelled(examples, task, output)?));
        let calibration = self.calibration.as_ref().map(Calibration::open).transpose()?;
        Ok(calibration.into_iter().fold(extractor, Extractor::calibration))
    }
}

impl Budget {
    pub fn apply(&self, extractor: Extractor) -> Extractor {
        self.example_tokens.into_iter().fold(extractor, Extractor::example_tokens)
    }
}

/// Reads checked documents. `output` says which types the cells of a table stand for.
pub fn labelled(path: &Path, task: &Task, output: &OutputType) -> Result<Labelled> {
    let (mut labelled, name) = (Labelled::new(), path.display());
    let results = if task.list { Field::List(Box::default()) } else { Field::Unknown };
    for label in labels::read(path, Some(output), &results)? {
        let (id, value) = (&label.id, &label.value);
        let text =
            label.text.with_context(|| format!("{name}: the document {id:?} has no `text`"))?;
        let sample = label.sample.unwrap_or_default().trim().to_lowercase();
        ensure!(
            matches!(&*sample, "" | "random" | "picked"),
            "{name}: the sample of {id:?} is {sample:?}, and not \"picked\" or \"random\""
        );
        match &*sample {
            "picked" => labelled.add_picked(id, &text, value)?,
            _ => labelled.add(id, &text, value)?,
        }
    }
    ensure!(!labelled.is_empty(), "{name} has no checked documents");
    Ok(labelled)
}

/// Names the checked documents that are skipped. It fails, before any call, if none is left or if
/// the calibration does not apply.
pub fn check<T: LlmOutput>(batch: &Batch<'_, T>) -> Result<()> {
    let skipped = batch.skipped_labels()?;
    if !skipped.is_empty() {
        text::note(&format!("warning: skipped {} of the checked documents", skipped.len()));
    }
    skipped.iter().take(MOST_NAMED).for_each(|(id, why)| text::note(&format!("  {id:?}: {why}")));
    Ok(())
}
