//! Runs a batch to its end, and keeps all that it gave.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use llm_extract::{Batch, BatchResult, Extractor, LlmOutput, ModelError, Reply, Request, Summary};
use tempfile::TempDir;

use crate::fixtures::model;

pub struct Ran<T> {
    pub results: Vec<BatchResult<T>>,
    pub error: Option<io::Error>,
    pub summary: Summary,
}

pub async fn run<T: LlmOutput>(batch: Batch<'_, T>, journal: &Path) -> Ran<T> {
    let tally = batch.tally();
    let (mut feed, mut results, mut error) = (batch.resume(journal).unwrap(), Vec::new(), None);
    while let Some(item) = feed.next().await {
        assert!(error.is_none(), "something followed {error:?}");
        match item {
            Ok(done) => results.push(done),
            Err(stop) => error = Some(stop),
        }
    }
    results.sort_by_key(|done| (done.id.len(), done.id.clone()));
    Ran { results, error, summary: tally.summary() }
}

impl<T> Ran<T> {
    /// The values by id, of a batch in which nothing went wrong.
    #[track_caller]
    pub fn values(self) -> Vec<T> {
        assert!(self.error.is_none(), "{}", self.stop());
        self.results.into_iter().map(|done| done.result.unwrap().value).collect()
    }

    pub fn codes(&self) -> Vec<&'static str> {
        self.results.iter().map(|done| crate::fixtures::summary(&done.result).0).collect()
    }

    pub fn stop(&self) -> String {
        self.error.as_ref().map(ToString::to_string).unwrap_or_default()
    }
}

pub fn journal() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("journal.jsonl");
    (folder, path)
}

pub fn lines(path: &Path) -> usize {
    std::fs::read_to_string(path).unwrap().lines().count()
}

pub fn work_folder(journal: &Path) -> PathBuf {
    journal.with_extension("jsonl.work")
}

/// Documents whose text is their id.
pub fn numbers(count: usize) -> impl Iterator<Item = (usize, String)> + Send {
    (0..count).map(|n| (n, n.to_string()))
}

pub fn up_to(count: usize) -> Vec<usize> {
    (0..count).collect()
}

/// An extractor, and a function that says how many requests it has sent.
pub fn counted(
    answer: impl Fn(&Request) -> Result<Reply, ModelError> + Send + Sync + 'static,
) -> (Extractor, impl Fn() -> usize) {
    let requests = Arc::new(AtomicUsize::new(0));
    let count = requests.clone();
    let model = model(move |request| {
        count.fetch_add(1, SeqCst);
        answer(request)
    });
    (Extractor::new(model), move || requests.load(SeqCst))
}

/// The text between the last delimiters in a request's JSON.
pub fn document_in(body: &str) -> String {
    let text = body.rsplit_once(r"<document>\n").unwrap().1.split_once(r"\n</document>").unwrap().0;
    serde_json::from_str(&format!("\"{text}\"")).unwrap()
}
