//! Prints results in the order of the input, though they land in any.

use std::collections::{HashMap, VecDeque};

use anyhow::Result;
use indexmap::IndexMap;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;

use crate::input::Document;
use crate::lines::Line;
use crate::sheet::Sheet;
use crate::text;

/// The results often go to a file, so the first causes are also shown to the person who waits.
const FAILURES_SHOWN: usize = 5;

pub struct Printer {
    /// The ids that are not yet printed, each with the columns that its line carries.
    due: VecDeque<(String, IndexMap<String, Value>)>,
    early: HashMap<String, Line>,
    /// The digests of the texts that were sent.
    digests: HashMap<String, String>,
    sheet: Option<Sheet>,
    progress: ProgressBar,
    pub count: usize,
    pub failed: usize,
}

impl Printer {
    pub fn new(documents: &mut [Document], sheet: Option<Sheet>) -> Self {
        let due = documents.iter_mut().map(|it| (it.id.clone(), std::mem::take(&mut it.columns)));
        let (due, count) = (due.collect(), documents.len());
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} documents, {eta} left");
        let progress = ProgressBar::new(count as u64);
        style.into_iter().for_each(|style| progress.set_style(style));
        progress.tick();
        let (early, digests) = Default::default();
        Self { due, early, digests, sheet, progress, count, failed: 0 }
    }

    /// Records the text that a document's spans will point into.
    pub fn sent(&mut self, id: &str, text: &str) {
        self.digests.insert(id.to_owned(), text::digest(text));
    }

    /// Takes a document's line. Nothing is printed until [`flush`](Self::flush).
    pub fn add(&mut self, line: Line) {
        self.progress.inc(1);
        self.early.insert(line.id.clone(), line);
    }

    /// Prints the lines that no earlier document holds up.
    pub fn flush(&mut self) -> Result<()> {
        while let Some(line) = self.due.front().and_then(|(id, _)| self.early.remove(id)) {
            let (id, columns) = self.due.pop_front().unwrap_or_default();
            self.print(Line { columns, text_sha256: self.digests.get(&id).cloned(), ..line })?;
            self.digests.remove(&id);
        }
        Ok(())
    }

    /// Prints all that is left. A run that stopped still has a line for each document, so that its
    /// output cannot pass for that of a whole run.
    pub fn finish(&mut self, stop: Option<&str>) -> Result<()> {
        self.hide_progress();
        let message = format!("the run stopped before it: {}", stop.unwrap_or("no cause is known"));
        for (id, _) in &self.due {
            let not_run = || Line::failed(id.clone(), "not_run", message.clone());
            self.early.entry(id.clone()).or_insert_with(not_run);
        }
        self.flush()?;
        self.sheet.take().map_or(Ok(()), Sheet::print_csv)
    }

    pub fn hide_progress(&self) {
        self.progress.finish_and_clear();
    }

    /// Writes a line to standard error, above the progress bar.
    pub fn note(&self, words: &str) {
        self.progress.suspend(|| text::note(words));
    }

    fn print(&mut self, line: Line) -> Result<()> {
        self.failed += usize::from(line.error.is_some());
        let fault = line.error.as_ref().filter(|fault| fault.code != "not_run");
        if let Some(fault) = fault.filter(|_| self.failed <= FAILURES_SHOWN) {
            self.note(&format!("failed: {}: {}", line.id, fault.message));
        }
        match &mut self.sheet {
            Some(sheet) => sheet.add(line),
            None => self.progress.suspend(|| text::print(&serde_json::to_string(&line)?))?,
        }
        Ok(())
    }
}
