//! The interface between a batch and a provider's Batch API.

#![cfg_attr(not(feature = "http"), allow(dead_code, reason = "only HTTP providers have jobs"))]

use std::fmt;
use std::io;
use std::path::Path;
use std::sync::Arc;

use futures_util::future::BoxFuture;

use crate::protocol::{ModelError, ModelErrorKind, Reply, Request};

/// A handle to a model's Batch API, from [`Model::batch_api`](super::Model::batch_api).
#[derive(Clone)]
pub struct BatchApi {
    pub(crate) lines: Arc<dyn Lines>,
    /// The provider's service for running jobs. It is `None` if the user must run the files.
    pub(crate) engine: Option<Arc<dyn Engine>>,
    /// Whether its lines are those that `vllm run-batch` takes.
    pub(crate) is_chat: bool,
}

impl fmt::Debug for BatchApi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BatchApi").finish_non_exhaustive()
    }
}

/// Writes a job's requests as JSON Lines, and reads the lines of its results.
pub(crate) trait Lines: Send + Sync {
    /// Writes one request as a line of JSON, without a line break.
    fn write(&self, id: &str, request: &Request) -> Result<Vec<u8>, ModelError>;

    /// Reads the id and the answer from a line of results, skipping the checks that need the
    /// request.
    fn peek(&self, line: &str) -> Option<(String, Result<Reply, ModelError>)>;

    /// The answer in a line of results. After an `Unavailable` error, the request may be sent in
    /// another job.
    fn read(&self, line: &str, request: &Request) -> Result<Reply, ModelError>;

    /// Redacts API keys from a line before it is stored.
    fn hide(&self, line: String) -> String;
}

/// A file of requests, and what is known of the job that runs it.
pub(crate) struct Submission<'a> {
    /// Every id in the file ends in this.
    pub name: &'a str,
    /// The label that the job is created with. Each attempt to create it has a different label.
    pub label: String,
    pub path: &'a Path,
    pub requests: usize,
    /// The provider's name for the uploaded file.
    pub input: Option<&'a str>,
    /// The provider's id for the job, once it is known.
    pub id: Option<&'a str>,
    /// When the job was asked for, in seconds since 1970.
    pub sent_at: u64,
}

/// The result of looking for a job after its creation gave no clear answer.
pub(crate) enum Search {
    Found(String),
    Absent,
    /// A job that is still running may be ours, but we can tell only once it has ended.
    Undecided,
}

pub(crate) enum Status {
    /// The job is running. This holds the number of results so far, if the provider reports it.
    Running(Option<u64>),
    /// The job finished or expired. Some requests may have no result.
    Ended,
    Cancelled,
    /// It did not start, since too many tokens are queued.
    QueueIsFull(String),
    Failed(String),
}

pub(crate) type Work<'a, T> = BoxFuture<'a, Result<T, ModelError>>;

/// A backend that runs files of requests as jobs. Creating a job is never retried.
pub(crate) trait Engine: Send + Sync {
    /// The most requests and bytes in one file.
    fn limits(&self) -> (usize, u64);

    /// Uploads the file, if that is a step of its own. It costs nothing, and may be repeated.
    fn upload<'a>(&'a self, _file: &'a Submission<'a>) -> Work<'a, Option<String>> {
        Box::pin(async { Ok(None) })
    }

    /// Creates the job, and returns its id. Calling this twice pays for two jobs.
    ///
    /// An `InputTooLong` error means that the provider has no room for a job of this size.
    fn create<'a>(&'a self, file: &'a Submission<'a>) -> Work<'a, String>;

    /// Searches the provider's jobs for the one that runs this file. The jobs with ids in `others`
    /// are known to belong to other files.
    fn find<'a>(&'a self, file: &'a Submission<'a>, others: &'a [String]) -> Work<'a, Search>;

    /// If the job is over, writes the lines of its results to `results`.
    ///
    /// A download with fewer results than the job reports is an `Unavailable` error, and leaves
    /// no file. The caller should fetch it again.
    fn fetch<'a>(&'a self, id: &'a str, results: &'a Path) -> Work<'a, Status>;

    /// Deletes the job's input at the provider, and its results too if it has an id. Call it only
    /// once the results are stored. What cannot be deleted is logged as a warning.
    fn clean_up<'a>(&'a self, _file: &'a Submission<'a>) -> BoxFuture<'a, ()> {
        Box::pin(async {})
    }
}

pub(crate) fn file_error(path: &Path, error: &io::Error) -> ModelError {
    ModelError::new(ModelErrorKind::Config, format!("{}: {error}", path.display()))
}
