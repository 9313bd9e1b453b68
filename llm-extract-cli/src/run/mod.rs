//! `run`: asks a model for a value from each document.

mod journal;
mod printer;
mod watch;

use std::collections::BTreeSet;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, anyhow};
use futures_util::stream::poll_fn;
use journal::JournalIds;
use llm_extract::files::{Method, Page};
use llm_extract::{Batch, BatchResult, Document, Documents, LlmOutput};
use printer::Printer;
use serde_json::Value;

use crate::dry_run::{self, Opened};
use crate::flags::{Extraction, learning};
use crate::input::{Content, Inputs, reading};
use crate::lines::Line;
use crate::sheet::{Layout, Sheet};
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
    learning: learning::Learning,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Jsonl,
    Csv,
}

pub fn run(args: &Args) -> Result<Status> {
    let Extraction { task, batch, .. } = &args.extraction;
    let output = task.output()?;
    let own = args.extraction.own_files().into_iter().chain(args.learning.own_files());
    let mut documents = args.inputs.list(own)?;
    documents.truncate(batch.limit());
    let extractor = args.learning.apply(args.extraction.extractor()?, task, &output)?;
    let sheet =
        matches!(args.format, Format::Csv).then(|| Sheet::new(Some(&output), Layout::Nested));
    let (report, opened) = channel();
    let run = Run {
        report: batch.dry_run.then_some(report),
        args,
        ids: JournalIds::new(batch.journal.as_deref(), &documents),
        printer: Mutex::new(Printer::new(&mut documents, sheet.transpose()?)),
    };

    let status = std::thread::scope(|scope| {
        // OCR takes seconds, so files are read on another thread while replies keep arriving.
        let (sender, mut receiver) = tokio::sync::mpsc::channel(1);
        let mut read = documents.into_iter().filter_map(|document| run.open(document));
        scope.spawn(move || read.all(|it| sender.blocking_send(it).is_ok()));
        let documents = Documents::from_stream(poll_fn(move |it| receiver.poll_recv(it)));
        if task.list {
            run.drive(extractor.batch_lists_as(&output, documents, |it| it), &opened)
        } else if task.long {
            run.drive(
                extractor.batch_long_as(&output, documents, |it| task.apply_to_long(it)),
                &opened,
            )
        } else {
            run.drive(extractor.batch_as(&output, documents), &opened)
        }
    });
    extractor.drift().inspect(|drift| text::note(&format!("warning: {drift}")));
    status
}

struct Run<'a> {
    args: &'a Args,
    ids: JournalIds,
    /// In a dry run, it is told of each document that is opened.
    report: Option<Sender<Opened>>,
    printer: Mutex<Printer>,
}

impl Run<'_> {
    /// Reads a document when its turn comes. One that cannot be read gets its line at once.
    fn open(&self, document: crate::input::Document) -> Option<Document> {
        let (id, content) = document.open();
        let how = content.as_ref().map(read_as).unwrap_or_default();
        let document = content.and_then(|content| content.into_document(self.ids.in_journal(&id)));
        if let Some(report) = &self.report {
            let how = document.as_ref().map(|_| how).map_err(|error| anyhow!("{error:#}"));
            report.send((id.clone(), how)).ok();
        }
        let mut printer = lock(&self.printer);
        match document {
            Ok(document) => {
                printer.sent(&id, document.text());
                Some(document)
            }
            Err(error) => {
                printer.add(Line::failed(id, reading::code(&error), format!("{error:#}")));
                None
            }
        }
    }

    fn drive<T: LlmOutput + Into<Value>>(
        &self,
        batch: Batch<'_, T>,
        opened: &Receiver<Opened>,
    ) -> Result<Status> {
        let batch = self.args.extraction.batch.apply(batch);
        learning::check(&batch)?;
        if self.report.is_some() {
            lock(&self.printer).hide_progress();
            return dry_run::print(&self.args.extraction, batch, opened.try_iter());
        }
        let (tally, mut doubted) = (batch.tally(), 0);
        let mut land = |done: BatchResult<T>| {
            doubted += usize::from(done.result.as_ref().is_err_and(|it| it.code() == "doubted"));
            let mut printer = lock(&self.printer);
            printer.add(self.line(done));
            printer.flush()
        };
        let stop = watch::during(&self.printer, &tally, || {
            let Some(journal) = &self.args.extraction.batch.journal else {
                let mut results = batch.stream();
                while let Some(done) = results.blocking_next()? {
                    land(done)?;
                }
                return Ok(None);
            };
            let mut results =
                batch.resume(journal).with_context(|| journal.display().to_string())?;
            while let Some(done) = results.blocking_next()? {
                match done {
                    Ok(done) => land(done)?,
                    Err(error) => return Ok(Some(format!("{error:#}"))),
                }
            }
            Ok(None)
        })?;

        let summary = tally.summary();
        let stop = stop.or(summary.stopped.clone());
        let mut printer = lock(&self.printer);
        printer.finish(stop.as_deref())?;
        let (count, failed) = (printer.count, printer.failed);
        text::note(&format!("{} of {count} documents gave a value", count - failed));
        text::note(&format!("Of those that were read: {summary}"));
        if doubted > 0 {
            text::note(&format!(
                "error: {doubted} of the values may be wrong or incomplete, as their `doubts` say. \
                Check them with `review`, or accept them with `--keep-doubts`"
            ));
        }
        if let Some(stop) = &stop {
            text::note(&format!("error: {stop}"));
        }
        Ok(if failed + doubted > 0 || stop.is_some() { Status::Failed } else { Status::Done })
    }

    fn line<T: LlmOutput + Into<Value>>(&self, done: BatchResult<T>) -> Line {
        let (calls, id) = (done.ledger().calls(), self.ids.as_typed(done.id));
        let line = match done.result {
            Ok(found) => Line::extracted(id, found),
            Err(failure) => Line::from_failure::<T>(id, failure),
        };
        Line { calls, ..line }
    }
}

/// How a document is read, such as `text` or `text and OCR`.
fn read_as(content: &Content) -> String {
    let Content::File(file) = content else { return Method::Text.to_string() };
    let methods: BTreeSet<Method> = file.pages().iter().map(Page::method).collect();
    methods.iter().map(Method::to_string).collect::<Vec<_>>().join(" and ")
}

fn lock(printer: &Mutex<Printer>) -> MutexGuard<'_, Printer> {
    printer.lock().unwrap_or_else(PoisonError::into_inner)
}
