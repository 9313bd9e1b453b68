//! Runs a batch against a journal.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use futures_util::{StreamExt, stream};

use super::journal::Journal;
use super::record::{Record, Task, sha256};
use super::{Batch, BatchResult, Runner};
use crate::dialect::Dialect;
use crate::exchange::Extracted;
use crate::extractor::{Feed, lock};
use crate::failure::Failure;
use crate::output::{LlmOutput, SharedOutput};
use crate::parser::Parser;
use crate::report::FailureKind;

impl<'a, T: LlmOutput> Batch<'a, T> {
    /// As [`stream`](Self::stream), and writes each result to a JSON Lines journal as it lands.
    ///
    /// A document that an earlier run finished costs no call: its value is read back from the
    /// journal. One that failed, or whose text or type has changed, is extracted again.
    ///
    /// # Errors
    ///
    /// Opening fails if another batch holds the file, or if it is not a journal that this build reads.
    /// If reading or writing fails later, no further document is started, and the error is given
    /// after any result that it kept out of the journal.
    pub fn resume(
        self,
        journal: impl AsRef<Path>,
    ) -> io::Result<Feed<'a, io::Result<BatchResult<T>>>> {
        let schema = self
            .output
            .expected()
            .described()
            .schema(Dialect::JsonSchema)
            .map_err(io::Error::other)?;
        let run = Arc::new(Run {
            journal: Mutex::new(Journal::open(journal.as_ref())?),
            schema: sha256(&schema.to_string()),
            first_schema: self.output.expected().described().first_schema().as_deref().map(sha256),
            output: self.output,
            parser: self.parser,
            runner: self.runner,
            has_failed: AtomicBool::new(false),
        });
        // The run, and with it the journal's lock, is dropped when the last document is done.
        let mut state = Some((run, self.documents));
        let tasks = std::iter::from_fn(move || {
            let (run, mut documents) = state.take()?;
            if run.has_failed.load(Ordering::Relaxed) {
                return None;
            }
            let (id, text) = documents.next()?;
            state = Some((run.clone(), documents));
            Some(run.document(id, text))
        });
        Ok(Feed::new(stream::iter(tasks).buffer_unordered(self.concurrency).flat_map(stream::iter)))
    }
}

struct Run<'a, T> {
    journal: Mutex<Journal>,
    schema: String,
    /// The digest that version 0.1.0 wrote for the same type, if it differs.
    first_schema: Option<String>,
    output: SharedOutput<T>,
    parser: Parser,
    runner: Box<Runner<'a, T>>,
    has_failed: AtomicBool,
}

impl<T: LlmOutput> Run<'_, T> {
    async fn document(
        self: Arc<Self>,
        id: String,
        text: String,
    ) -> Vec<io::Result<BatchResult<T>>> {
        let task = Task { id: &id, document: &sha256(&text), schema: &self.schema };
        let (result, error) = match self.restore(&task) {
            Ok(Some(result)) => return vec![Ok(BatchResult { id, result, resumed: true })],
            Ok(None) => {
                let answer = (self.runner)(&text).await;
                let record = Record::new(&task, &answer).map_err(io::Error::from);
                let written = record.and_then(|record| lock(&self.journal).append(&record));
                (Some(answer), written.err())
            }
            Err(error) => (None, Some(error)),
        };
        self.has_failed.fetch_or(error.is_some(), Ordering::Relaxed);
        let result = result.map(|result| Ok(BatchResult { id, result, resumed: false }));
        result.into_iter().chain(error.map(Err)).collect()
    }

    /// A stored value that no longer validates is extracted again. One that a business rule now
    /// refuses is not, since no call can mend that.
    fn restore(&self, task: &Task<'_>) -> io::Result<Option<Result<Extracted<T>, Failure>>> {
        let (mut line, mut first_line) = (Vec::new(), Vec::new());
        let mut record = lock(&self.journal).find(task, &mut line)?;
        if let (None, Some(schema)) = (&record, &self.first_schema) {
            record = lock(&self.journal).find(&Task { schema, ..*task }, &mut first_line)?;
        }
        let stands = |result: &Result<_, Failure>| {
            result.as_ref().err().is_none_or(|failure| failure.kind() == FailureKind::Rejected)
        };
        Ok(record.map(|record| record.restore(&self.parser, &*self.output)).filter(stands))
    }
}
