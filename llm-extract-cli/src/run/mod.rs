//! `run`: asks a model for a value from each document.

mod printer;
mod sheet;

use std::sync::mpsc::{Receiver, channel};

use anyhow::{Context, Result};
use llm_extract::{Batch, BatchResult, Document, LlmOutput};
use printer::Printer;
use serde_json::Value;
use sheet::Sheet;

use crate::flags::Extraction;
use crate::input::{Content, Inputs};
use crate::lines::Line;
use crate::{Status, text};

/// Ask a model for a value from each document
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  llm-extract run --schema invoice.json --model anthropic/claude-sonnet-5-6 invoices/
  llm-extract run --schema payment.json --model ollama/llama3.2 --list --format csv statement.pdf
  llm-extract run --schema ticket.json --model openai/gpt-6-luna --journal run.jsonl tickets.csv

A model's key and address come from the environment, such as ANTHROPIC_API_KEY.")]
pub struct Args {
    /// How results are printed
    #[arg(long, default_value = "jsonl")]
    format: Format,
    #[command(flatten)]
    extraction: Extraction,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Jsonl,
    Csv,
}

pub fn run(args: &Args) -> Result<Status> {
    let output = args.extraction.task.output()?;
    let documents = args.inputs.list()?;
    let extractor = args.extraction.extractor()?;
    let sheet = matches!(args.format, Format::Csv).then(|| Sheet::new(&output)).transpose()?;
    let printer = Printer::new(documents.iter().map(|document| document.id.clone()), sheet);

    let (report, unreadable) = channel();
    let documents = documents.into_iter().filter_map(move |document| match document.open() {
        (id, Ok(Content::Text(text))) => Some(Document::new(id, text)),
        (id, Ok(Content::Scan(bytes))) => Some(Document::new(id, "").pdf(bytes)),
        (id, Ok(Content::Image { media_type, bytes })) => {
            Some(Document::new(id, "").image(media_type, bytes))
        }
        (id, Err(error)) => {
            report.send(Line::failed(id, "invalid_request", format!("{error:#}"))).ok();
            None
        }
    });
    if args.extraction.task.list {
        drive(extractor.batch_lists_as(&output, documents, |it| it), args, printer, &unreadable)
    } else if args.extraction.task.long {
        drive(extractor.batch_long_as(&output, documents, |it| it), args, printer, &unreadable)
    } else {
        drive(extractor.batch_as(&output, documents), args, printer, &unreadable)
    }
}

fn drive<T: LlmOutput + Into<Value>>(
    batch: Batch<'_, T>,
    args: &Args,
    mut printer: Printer,
    unreadable: &Receiver<Line>,
) -> Result<Status> {
    let batch = args.extraction.batch.apply(batch);
    let tally = batch.tally();
    let mut land = |done: Option<BatchResult<T>>| {
        unreadable.try_iter().chain(done.map(line)).try_for_each(|line| printer.add(line))
    };
    let mut stop = None;
    if let Some(journal) = &args.extraction.batch.journal {
        let mut results = batch.resume(journal).with_context(|| journal.display().to_string())?;
        while let Some(done) = results.blocking_next()? {
            match done {
                Ok(done) => land(Some(done))?,
                Err(error) => stop = Some(error.to_string()),
            }
        }
    } else {
        let mut results = batch.stream();
        while let Some(done) = results.blocking_next()? {
            land(Some(done))?;
        }
    }
    land(None)?;

    let summary = tally.summary();
    let stop = stop.or(summary.stopped.clone());
    let (failed, count) = printer.finish(stop.as_deref())?;
    text::note(&format!("{} of {count} documents gave a value", count - failed));
    text::note(&format!("Of those that were read: {summary}"));
    if let Some(stop) = stop {
        text::note(&format!("error: {stop}"));
    }
    Ok(if failed > 0 { Status::Failed } else { Status::Done })
}

fn line<T: Into<Value>>(done: BatchResult<T>) -> Line {
    let calls = done.ledger().calls();
    let line = match done.result {
        Ok(found) => Line::found(done.id, found.value.into(), &found.grounding, &found.doubts),
        Err(failure) => Line::failed(done.id, failure.code(), failure.to_string()),
    };
    Line { calls, ..line }
}
