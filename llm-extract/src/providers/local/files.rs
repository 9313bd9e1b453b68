//! Finds a model's files: in a folder, in the Hugging Face cache, or by downloading them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::pin::pin;

use futures_util::future::{Either, LocalBoxFuture, select};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::hub::Repository;
use super::{unsent, unusable};
use crate::protocol::{ModelError, ModelErrorKind};

const WEIGHTS: &str = "model.safetensors";
const WEIGHTS_INDEX: &str = "model.safetensors.index.json";

pub(super) struct Source {
    place: Place,
    /// The file in that place that holds the whole model.
    gguf: Option<String>,
}

enum Place {
    Folder(PathBuf),
    Hub(Repository),
}

impl Source {
    pub fn parse(source: &str) -> Result<Self, ModelError> {
        let path = Path::new(source);
        let segments: Vec<_> = source.split('/').collect();
        let is_id = segments.iter().all(|segment| is_plain_name(segment));
        let hub = |owner, name| Place::Hub(Repository { id: format!("{owner}/{name}") });
        let (place, gguf) = match (path.parent().zip(path.file_name()), segments.as_slice()) {
            _ if path.is_dir() => (Place::Folder(path.into()), None),
            (Some((folder, file)), _) if path.is_file() => {
                (Place::Folder(folder.into()), Some(file.to_string_lossy().into()))
            }
            (_, [owner, name]) if is_id && !name.ends_with(".gguf") => (hub(owner, name), None),
            (_, [owner, name, file]) if is_id && file.ends_with(".gguf") => {
                (hub(owner, name), Some((*file).into()))
            }
            _ => {
                let message = format!(
                    "`{source}` is neither a folder, nor a file, nor a hub id such as \
                     `ibm-granite/granite-3.3-2b-instruct` or `owner/name/file.gguf`"
                );
                return Err(unsent(ModelErrorKind::Config, message));
            }
        };
        Ok(Self { place, gguf })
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

    /// The GGUF file, if the source is one.
    pub fn gguf(&self) -> Result<Option<PathBuf>, ModelError> {
        self.source.gguf.as_ref().map(|file| self.require(file, Fetch::WithProgress)).transpose()
    }

    /// A checkpoint's weights, as one file or as shards.
    pub fn weights(&self) -> Result<Vec<PathBuf>, ModelError> {
        let fetch = Fetch::WithProgress;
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
        let place = match &self.source.place {
            Place::Folder(folder) => format!("the folder {}", folder.display()),
            Place::Hub(repository) => format!("`{}` on the hub", repository.id),
        };
        let advice =
            "name a chat model with safetensors weights, or end the name with a GGUF file's";
        unsent(ModelErrorKind::Config, format!("found no {file} in {place}: {advice}"))
    }

    /// The cache comes first, so a model that has run once needs no network.
    fn find(&self, file: &str, fetch: Fetch) -> Result<Option<PathBuf>, ModelError> {
        let repository = match &self.source.place {
            Place::Folder(folder) => return Ok(Some(folder.join(file)).filter(|p| p.is_file())),
            Place::Hub(repository) => repository,
        };
        let cached = repository.cached(file);
        if cached.is_some() || fetch == Fetch::CacheOnly {
            return Ok(cached);
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| unusable(file, error))?;
        let show_progress = self.show_progress && fetch == Fetch::WithProgress;
        let download = pin!(repository.download(file, show_progress));
        match runtime.block_on(select(download, (self.cancelled)())) {
            Either::Left((outcome, _)) => outcome,
            Either::Right(_) => Err(unsent(ModelErrorKind::Unavailable, "cancelled")),
        }
    }
}
