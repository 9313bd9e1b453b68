//! What a batch needs of a provider to run its requests as jobs.

#![cfg_attr(not(feature = "http"), allow(dead_code, reason = "only HTTP providers have jobs"))]

use std::fmt;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use futures_util::future::BoxFuture;

use crate::protocol::{ModelError, ModelErrorKind, Reply, Request};

/// A model's way to take requests in bulk, from [`Model::batch_api`](super::Model::batch_api).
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

/// How the lines of a job's requests are written, and those of its results are read.
pub(crate) trait Lines: Send + Sync {
    /// A line of JSON, without its line break.
    fn write(&self, id: &str, request: &Request) -> Result<Vec<u8>, ModelError>;

    /// The id in a line of results, and its answer as far as that can be read with no request.
    fn glance(&self, line: &str) -> Option<(String, Result<Reply, ModelError>)>;

    /// An `Unavailable` error says that the request may be answered in another job.
    fn read(&self, line: &str, request: &Request) -> Result<Reply, ModelError>;

    /// Takes keys out of a line that is to be stored.
    fn hide(&self, line: String) -> String;
}

/// A file of requests on its way to become a job.
pub(crate) struct Submission<'a> {
    /// Every id in the file ends in this.
    pub name: &'a str,
    /// Differs for each time that the file is sent.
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

/// Whether a job exists whose creation gave no clear answer.
pub(crate) enum Search {
    Found(String),
    Absent,
    /// A job that may be it must end before that is known.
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

/// Something that runs files of requests. No method resends a request.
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
    fn tidy<'a>(&'a self, _file: &'a Submission<'a>) -> BoxFuture<'a, ()> {
        Box::pin(async {})
    }
}

pub(crate) fn file_error(path: &Path, error: &io::Error) -> ModelError {
    ModelError::new(ModelErrorKind::Config, format!("{}: {error}", path.display()))
}

/// Creates or empties a file that only its owner can read, since it will hold documents.
pub(crate) fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(true).open(path)
}
