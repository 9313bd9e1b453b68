//! Prints results in the order of the input, though they land in any.

use std::collections::{HashMap, VecDeque};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use super::Sheet;
use crate::lines::Line;
use crate::text;

/// The results often go to a file, so the first causes are also shown to the person who waits.
const FAILURES_SHOWN: usize = 5;

pub struct Printer {
    /// The ids that are not yet printed.
    due: VecDeque<String>,
    early: HashMap<String, Line>,
    sheet: Option<Sheet>,
    progress: ProgressBar,
    count: usize,
    failed: usize,
}

impl Printer {
    pub fn new(ids: impl Iterator<Item = String>, sheet: Option<Sheet>) -> Self {
        let due: VecDeque<_> = ids.collect();
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} documents, {eta} left");
        let progress = ProgressBar::new(due.len() as u64);
        style.into_iter().for_each(|style| progress.set_style(style));
        progress.tick();
        Self { count: due.len(), due, early: HashMap::new(), sheet, progress, failed: 0 }
    }

    pub fn add(&mut self, line: Line) -> Result<()> {
        self.progress.inc(1);
        self.early.insert(line.id.clone(), line);
        while let Some(line) = self.due.front().and_then(|id| self.early.remove(id)) {
            self.due.pop_front();
            self.print(line)?;
        }
        Ok(())
    }

    /// A run that stopped still has a line for each document, so that its output cannot pass for
    /// that of a whole run. Returns how many failed, and of how many.
    pub fn finish(mut self, stop: Option<&str>) -> Result<(usize, usize)> {
        self.progress.finish_and_clear();
        let message = format!("the run stopped before it: {}", stop.unwrap_or("no cause is known"));
        for id in std::mem::take(&mut self.due) {
            let line = self.early.remove(&id);
            self.print(line.unwrap_or_else(|| Line::failed(id, "not_run", message.clone())))?;
        }
        self.sheet.map(Sheet::print).transpose()?;
        Ok((self.failed, self.count))
    }

    fn print(&mut self, line: Line) -> Result<()> {
        self.failed += usize::from(line.error.is_some());
        if let Some(fault) = line.error.as_ref().filter(|_| self.failed <= FAILURES_SHOWN) {
            self.progress
                .suspend(|| text::note(&format!("failed: {}: {}", line.id, fault.message)));
        }
        match &mut self.sheet {
            Some(sheet) => sheet.add(line),
            None => self.progress.suspend(|| text::print(&serde_json::to_string(&line)?))?,
        }
        Ok(())
    }
}
