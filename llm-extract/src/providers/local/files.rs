//! Finds a model's files: in a folder, in the Hugging Face cache, or by downloading them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::future::{Either, LocalBoxFuture, select};
use hf_hub::progress::{DownloadEvent, Progress, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFError, HFResult};
use indicatif::{DecimalBytes, ProgressBar, ProgressFinish, ProgressStyle};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{unsent, unusable};
use crate::protocol::{ModelError, ModelErrorKind};
use crate::providers::cause::root_cause;

const WEIGHTS: &str = "model.safetensors";
const WEIGHTS_INDEX: &str = "model.safetensors.index.json";
/// A mirror may fetch a whole file before it sends the first byte.
const STALL_TIMEOUT: Duration = Duration::from_secs(300);

pub(super) enum Source {
    Folder(PathBuf),
    Hub { owner: String, name: String },
}

impl Source {
    pub fn parse(source: &str) -> Result<Self, ModelError> {
        match source.split_once('/') {
            _ if Path::new(source).is_dir() => Ok(Self::Folder(source.into())),
            Some((owner, name)) if is_plain_name(owner) && is_plain_name(name) => {
                Ok(Self::Hub { owner: owner.into(), name: name.into() })
            }
            _ => Err(unsent(
                ModelErrorKind::Config,
                format!(
                    "`{source}` is neither a folder nor a hub id such as \
                     `HuggingFaceTB/SmolLM2-1.7B-Instruct`"
                ),
            )),
        }
    }
}

/// Such a name stays one segment of a path or a URL.
fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'))
}

pub(super) struct Files<'a> {
    pub source: &'a Source,
    pub show_progress: bool,
    /// Gives a future that ends when nobody waits for the files any more.
    pub cancelled: &'a dyn Fn() -> LocalBoxFuture<'a, ()>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fetch {
    CacheOnly,
    Quietly,
    WithProgress,
}

impl Files<'_> {
    pub fn text(&self, file: &str) -> Result<String, ModelError> {
        let path = self.require(file, Fetch::Quietly)?;
        std::fs::read_to_string(path).map_err(|error| unusable(file, error))
    }

    pub fn json<T: DeserializeOwned>(&self, file: &str) -> Result<T, ModelError> {
        serde_json::from_str(&self.text(file)?).map_err(|error| unusable(file, error))
    }

    /// Whether the model has an optional `file`. The hub is asked only while `later`, which is to
    /// be fetched next, is not cached. So a model that lacks the file needs no network either.
    pub fn has_beside(&self, file: &str, later: &str) -> bool {
        let has = |name: &str, fetch: Fetch| matches!(self.find(name, fetch), Ok(Some(_)));
        has(file, if has(later, Fetch::CacheOnly) { Fetch::CacheOnly } else { Fetch::Quietly })
    }

    /// The weights, as one file or as shards.
    pub fn weights(&self) -> Result<Vec<PathBuf>, ModelError> {
        let fetch = if self.show_progress { Fetch::WithProgress } else { Fetch::Quietly };
        if let Some(path) = self.find(WEIGHTS, Fetch::CacheOnly)? {
            return Ok(vec![path]);
        }
        if self.find(WEIGHTS_INDEX, Fetch::CacheOnly)?.is_none() {
            if let Some(path) = self.find(WEIGHTS, fetch)? {
                return Ok(vec![path]);
            }
            self.find(WEIGHTS_INDEX, Fetch::Quietly)?.ok_or_else(|| self.missing(WEIGHTS))?;
        }
        let index: Value = self.json(WEIGHTS_INDEX)?;
        let shards = index["weight_map"].as_object().into_iter().flat_map(|map| map.values());
        let shards: BTreeSet<_> = shards.filter_map(Value::as_str).collect();
        let require = |shard| match is_plain_name(shard) {
            true => self.require(shard, fetch),
            false => Err(unusable(WEIGHTS_INDEX, format!("`{shard}` is not a file's name"))),
        };
        shards.into_iter().map(require).collect()
    }

    fn require(&self, file: &str, fetch: Fetch) -> Result<PathBuf, ModelError> {
        self.find(file, fetch)?.ok_or_else(|| self.missing(file))
    }

    fn missing(&self, file: &str) -> ModelError {
        let place = match self.source {
            Source::Folder(folder) => format!("the folder {}", folder.display()),
            Source::Hub { owner, name } => format!("`{owner}/{name}` on the hub"),
        };
        let advice = "name a Llama-architecture chat model with safetensors weights";
        unsent(ModelErrorKind::Config, format!("found no {file} in {place}: {advice}"))
    }

    fn find(&self, file: &str, fetch: Fetch) -> Result<Option<PathBuf>, ModelError> {
        let (owner, name) = match self.source {
            Source::Folder(folder) => return Ok(Some(folder.join(file)).filter(|p| p.is_file())),
            Source::Hub { owner, name } => (owner, name),
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| unusable(file, error))?;
        let download = pin!(download(owner, name, file, fetch));
        match runtime.block_on(select(download, (self.cancelled)())) {
            Either::Left((Ok(path), _)) => Ok(Some(path)),
            Either::Left((Err(HFError::EntryNotFound { .. }), _)) => Ok(None),
            Either::Left((Err(HFError::LocalEntryNotFound { .. }), _)) => Ok(None),
            Either::Left((Err(error), _)) => Err(explain(&format!("{owner}/{name}"), file, &error)),
            Either::Right(_) => Err(unsent(ModelErrorKind::Unavailable, "cancelled")),
        }
    }
}

/// The cache comes first, so a model that has run once needs no network.
async fn download(owner: &str, name: &str, file: &str, fetch: Fetch) -> HFResult<PathBuf> {
    let http = reqwest::Client::builder().read_timeout(STALL_TIMEOUT).build()?;
    let client = HFClient::builder().client(http).build()?;
    let repository = client.model(owner, name);
    let cached = repository.download_file().filename(file).local_files_only(true).send().await;
    if cached.is_ok() || fetch == Fetch::CacheOnly {
        return cached;
    }
    let bar = (fetch == Fetch::WithProgress)
        .then(|| Bar::new(format!("{file} of {owner}/{name} to {}", client.cache_dir().display())));
    let has_begun = Arc::new(AtomicBool::new(false));
    let progress = Some(Progress::new(Watch { has_begun: has_begun.clone(), bar }));
    let mut download =
        pin!(repository.download_file().filename(file).maybe_progress(progress).send());
    // hf-hub opens with a HEAD request through a client of its own, which has no time-out.
    match tokio::time::timeout(STALL_TIMEOUT, download.as_mut()).await {
        Ok(outcome) => outcome,
        Err(_) if has_begun.load(Ordering::Relaxed) => download.await,
        Err(_) => Err(HFError::Io(std::io::ErrorKind::TimedOut.into())),
    }
}

struct Watch {
    has_begun: Arc<AtomicBool>,
    bar: Option<Bar>,
}

impl ProgressHandler for Watch {
    fn on_progress(&self, event: &ProgressEvent) {
        self.has_begun.store(true, Ordering::Relaxed);
        if let Some(bar) = &self.bar {
            bar.on_progress(event);
        }
    }
}

fn explain(id: &str, file: &str, error: &HFError) -> ModelError {
    let cause = root_cause(error);
    match error {
        HFError::RepoNotFound { .. } | HFError::AuthRequired { .. } | HFError::Forbidden { .. } => {
            let advice = "check the id or the folder, or set HF_TOKEN if the model is gated";
            unsent(ModelErrorKind::Config, format!("the hub does not give `{id}`: {advice}"))
        }
        _ => unsent(
            ModelErrorKind::Unavailable,
            format!(
                "the download of {file} of `{id}` failed ({cause}): check the network and the \
                 disk, and run again; the files that are complete are kept"
            ),
        ),
    }
}

struct Bar {
    what: String,
    bar: ProgressBar,
}

impl Bar {
    fn new(what: String) -> Self {
        let style = ProgressStyle::with_template(
            "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left",
        );
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Self { what, bar }
    }
}

impl ProgressHandler for Bar {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else { return };
        match event {
            // The bar is drawn only on a terminal, and the size belongs in a log too.
            DownloadEvent::Start { total_bytes, .. } => {
                eprintln!("Downloading {}: {}", DecimalBytes(*total_bytes), self.what);
                self.bar.set_length(*total_bytes);
            }
            DownloadEvent::Progress { files } => {
                files.iter().for_each(|file| self.bar.set_position(file.bytes_completed));
            }
            DownloadEvent::AggregateProgress { bytes_completed, .. } => {
                self.bar.set_position(*bytes_completed);
            }
            DownloadEvent::Complete => self.bar.finish_and_clear(),
        }
    }
}
