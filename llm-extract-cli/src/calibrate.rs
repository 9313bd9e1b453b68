//! `calibrate`: finds the confidence above which fields need no review.

use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::Result;
use indicatif::ProgressBar;
use llm_extract::{Batch, LlmOutput};
use sha2::{Digest, Sha256};

use crate::flags::{Extraction, learning};
use crate::{Status, dry_run, text};

/// The chance that a calibration's promise does not hold.
const RISK: f64 = 0.05;

/// Find the confidence at which a precision can be promised, from checked documents
#[derive(clap::Args)]
#[command(after_help = "\
It asks the model about each checked document, with the others as examples. With no error at all,
0.9 needs 29 documents, 0.95 needs 59, 0.98 needs 149, and 0.99 needs 299.

Example:
  llm-extract calibrate --schema receipt.json --model ollama/llama3.2 --precision 0.95 \\
    --journal calibration.journal checked.jsonl > calibration.json
  llm-extract run --schema receipt.json --model ollama/llama3.2 \\
    --examples checked.jsonl --calibration calibration.json receipts/

The exit status is 0 if the precision is shown. If it is not, the status is 1 and no calibration is
printed.")]
pub struct Args {
    /// Lines of {"id", "text", "value"}, taken at random from the documents to be extracted from
    labels: PathBuf,
    /// The share of the fields that pass that must be right, such as 0.99
    #[arg(long, value_name = "SHARE", value_parser = share)]
    precision: f64,
    #[command(flatten)]
    budget: learning::Budget,
    #[command(flatten)]
    extraction: Extraction,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = match text.strip_suffix('%') {
        Some(percent) => format!("{percent}e-2").parse(),
        None => text.parse(),
    };
    share.ok().filter(|&it| it > 0.0 && it < 1.0).ok_or("give a share below 1, such as 0.99")
}

pub fn run(args: &Args) -> Result<Status> {
    let (task, output) = (&args.extraction.task, args.extraction.task.output()?);
    let labelled = learning::labelled(&args.labels, task, &output)?;
    let mut documents = labelled.sample();
    if args.extraction.batch.limit() < documents.len() {
        // The file may be sorted, so its first lines would not be a fair sample.
        documents.sort_by_cached_key(|document| Sha256::digest(document.id()));
        documents.truncate(args.extraction.batch.limit());
    }
    let ids: Vec<_> = documents.iter().map(|document| document.id().to_owned()).collect();
    let extractor = args.budget.apply(args.extraction.extractor()?.learn_from(labelled));
    if task.list {
        calibrate(args, extractor.batch_lists_as(&output, documents, |it| it), ids)
    } else if task.long {
        calibrate(
            args,
            extractor.batch_long_as(&output, documents, |it| task.apply_to_long(it)),
            ids,
        )
    } else {
        calibrate(args, extractor.batch_as(&output, documents), ids)
    }
}

fn calibrate<T: LlmOutput>(args: &Args, batch: Batch<'_, T>, ids: Vec<String>) -> Result<Status> {
    let batch = args.extraction.batch.apply(batch);
    learning::check(&batch)?;
    let fewest = (RISK.ln() / args.precision.ln()).ceil();
    if (ids.len() as f64) < fewest {
        text::note(&format!(
            "warning: that precision takes at least {fewest} documents, and there are {}. This run \
             can only tell how far they go",
            ids.len()
        ));
    }
    if args.extraction.batch.dry_run {
        let opened = ids.into_iter().map(|id| (id, Ok("text".to_owned())));
        return dry_run::print(&args.extraction, batch, opened);
    }
    let progress = &ProgressBar::new(ids.len() as u64);
    let (tally, journal) = (&batch.tally(), &args.extraction.batch.journal);
    let calibrate =
        journal.iter().fold(batch.calibrate(args.precision), |it, path| it.journal(path));
    let result = std::thread::scope(|scope| {
        let (_working, finished) = channel::<()>();
        scope.spawn(move || {
            while finished.recv_timeout(Duration::from_millis(200))
                == Err(RecvTimeoutError::Timeout)
            {
                let summary = tally.summary();
                progress.set_position((summary.succeeded + summary.failed) as u64);
            }
        });
        calibrate.blocking()
    });
    progress.finish_and_clear();
    text::note(&tally.summary().to_string());
    let calibration = match result {
        Ok(calibration) => calibration,
        Err(failure) => {
            text::note(&format!("error: not every checked document has a result: {failure:#}"));
            return Ok(Status::Failed);
        }
    };
    calibration.to_string().lines().for_each(text::note);
    if calibration.threshold().is_none() {
        return Ok(Status::Failed);
    }
    text::print(&serde_json::to_string_pretty(&calibration)?)?;
    Ok(Status::Done)
}
