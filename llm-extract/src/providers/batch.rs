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
    /// The provider's service, if it has one.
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
    /// A line of JSON, without its line break.
    fn write(&self, id: &str, request: &Request) -> Result<Vec<u8>, ModelError>;

    /// The id in a line of results, and its answer, without the checks that need the request.
    fn peek(&self, line: &str) -> Option<(String, Result<Reply, ModelError>)>;

    /// The answer in a line of results. After an `Unavailable` error, the request may be sent in
    /// another job.
    fn read(&self, line: &str, request: &Request) -> Result<Reply, ModelError>;

    /// Takes keys out of a line that is to be stored.
    fn hide(&self, line: String) -> String;
}

/// A file of requests, and what is known of the job that runs it.
pub(crate) struct Submission<'a> {
    /// Every id in the file ends in this.
    pub name: &'a str,
    /// The label that the job is created with. It differs for each try.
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
    /// A running job may be ours. That can be told only once it has ended.
    Undecided,
}

pub(crate) enum Status {
    /// With the number of requests that have a result so far, if the provider tells.
    Running(Option<u64>),
    /// It ran, or ran out of time. The results may lack some requests.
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

    /// Looks for the file's job. Those with the ids `others` are known not to be it.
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
