//! `run`: asks a model for a value from each document.

mod args;
mod printer;
mod sheet;

use std::sync::mpsc::{Receiver, channel};

use anyhow::{Context, Result};
pub use args::Args;
use args::{Change, Format};
use llm_extract::{Batch, BatchResult, Document, Extractor, LlmOutput, OnChange, providers};
use printer::Printer;
use serde_json::Value;
use sheet::Sheet;

use crate::input::{self, Content};
use crate::lines::Line;
use crate::{Status, schema, text};

pub fn run(args: &Args) -> Result<Status> {
    let output = schema::load(&args.schema)?;
    let documents = input::list(&args.inputs)?;
    let extractor = extractor(args)?;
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
    if args.list {
        drive(extractor.batch_lists_as(&output, documents, |it| it), args, printer, &unreadable)
    } else if args.long {
        drive(extractor.batch_long_as(&output, documents, |it| it), args, printer, &unreadable)
    } else {
        drive(extractor.batch_as(&output, documents), args, printer, &unreadable)
    }
}

fn extractor(args: &Args) -> Result<Extractor> {
    let mut extractor = Extractor::new(providers::from_env(args.model()?)?);
    if let Some(model) = &args.second_opinion {
        extractor = extractor.second_opinion(providers::from_env(model)?);
    }
    if let Some(instructions) = &args.instructions {
        extractor = extractor.instructions(instructions);
    }
    if let Some(tokens) = args.max_output_tokens {
        extractor = extractor.max_output_tokens(tokens);
    }
    Ok(extractor)
}

fn drive<T: LlmOutput + Into<Value>>(
    mut batch: Batch<'_, T>,
    args: &Args,
    mut printer: Printer,
    unreadable: &Receiver<Line>,
) -> Result<Status> {
    batch = batch.concurrency(args.concurrency.get()).on_change(match args.on_change {
        Change::Stop => OnChange::Stop,
        Change::Keep => OnChange::Keep,
        Change::Redo => OnChange::Redo,
    });
    if args.provider_batch {
        batch = batch.provider_batch();
    }
    let tally = batch.tally();
    let mut land = |done: Option<BatchResult<T>>| {
        unreadable.try_iter().chain(done.map(line)).try_for_each(|line| printer.add(line))
    };
    let mut stop = None;
    if let Some(journal) = &args.journal {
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
    eprintln!(
        "{} of {count} documents gave a value\nOf those that were read: {summary}",
        count - failed
    );
    if let Some(stop) = stop {
        eprintln!("error: {}", text::printable(&stop));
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
