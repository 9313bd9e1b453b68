//! Finds a model's files: in a folder, in the Hugging Face cache, or by downloading them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::pin::pin;

use futures_util::future::{Either, LocalBoxFuture, select};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, ErrorKind, unusable};
use crate::hub::Repository;

const WEIGHTS: &str = "model.safetensors";
const WEIGHTS_INDEX: &str = "model.safetensors.index.json";

pub(crate) struct Source {
    place: Place,
    /// The name of the GGUF file in that place, if the model is one.
    gguf: Option<String>,
}

enum Place {
    Folder(PathBuf),
    Hub(Repository),
}

impl Source {
    pub fn parse(source: &str) -> Result<Self, Error> {
        let path = Path::new(source);
        let segments: Vec<_> = source.split('/').collect();
        let (id, file) = segments.split_at(segments.len().min(2));
        let (place, gguf) = match (path.parent().zip(path.file_name()), repository(id), file) {
            _ if path.is_dir() => (Place::Folder(path.into()), None),
            (Some((folder, file)), ..) if path.is_file() => {
                (Place::Folder(folder.into()), Some(file.to_string_lossy().into()))
            }
            (_, Some(repository), []) if !source.ends_with(".gguf") => {
                (Place::Hub(repository), None)
            }
            (_, Some(repository), [file]) if is_plain_name(file) && file.ends_with(".gguf") => {
                (Place::Hub(repository), Some((*file).into()))
            }
            _ => {
                let message = format!(
                    "`{source}` is neither a folder, nor a file, nor a hub id such as \
                     `ibm-granite/granite-3.3-2b-instruct` or `owner/name/file.gguf`"
                );
                return Err(Error::new(ErrorKind::Setup, message));
            }
        };
        Ok(Self { place, gguf })
    }
}

/// Reads `owner/name` or `owner/name@revision`.
fn repository(segments: &[&str]) -> Option<Repository> {
    let [owner, name] = *segments else { return None };
    let (name, revision) = name.split_once('@').unwrap_or((name, "main"));
    let is_plain = [owner, name, revision].into_iter().all(is_plain_name);
    is_plain.then(|| Repository { id: format!("{owner}/{name}"), revision: revision.to_owned() })
}

/// Whether the name is safe to use as one segment of a path or a URL.
fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'))
}

pub(crate) struct Files<'a> {
    pub source: &'a Source,
    pub show_progress: bool,
    /// Returns a future that completes when the request is cancelled.
    pub cancelled: &'a dyn Fn() -> LocalBoxFuture<'a, ()>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fetch {
    CacheOnly,
    Quietly,
    WithProgress,
}

impl Files<'_> {
    pub fn text(&self, file: &str) -> Result<String, Error> {
        let path = self.require(file, Fetch::Quietly)?;
        std::fs::read_to_string(path).map_err(|error| unusable(file, error))
    }

    pub fn json<T: DeserializeOwned>(&self, file: &str) -> Result<T, Error> {
        serde_json::from_str(&self.text(file)?).map_err(|error| unusable(file, error))
    }

    /// Whether the model has a `file` that some models lack.
    ///
    /// `next` is a required file that is fetched after `file`. If `next` is in the cache, the hub
    /// was already asked for `file`, and is not asked again. So a model that lacks `file` also
    /// works offline.
    pub fn has_optional(&self, file: &str, next: &str) -> Result<bool, Error> {
        let was_asked = self.find(next, Fetch::CacheOnly)?.is_some();
        Ok(self.find(file, if was_asked { Fetch::CacheOnly } else { Fetch::Quietly })?.is_some())
    }

    /// The GGUF file, if the source is one.
    pub fn gguf(&self) -> Result<Option<PathBuf>, Error> {
        self.source.gguf.as_ref().map(|file| self.require(file, Fetch::WithProgress)).transpose()
    }

    /// A checkpoint's weights, as one file or as shards.
    pub fn weights(&self) -> Result<Vec<PathBuf>, Error> {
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

    fn require(&self, file: &str, fetch: Fetch) -> Result<PathBuf, Error> {
        self.find(file, fetch)?.ok_or_else(|| self.missing(file))
    }

    fn missing(&self, file: &str) -> Error {
        let place = match &self.source.place {
            Place::Folder(folder) => format!("the folder {}", folder.display()),
            Place::Hub(repository) => format!("`{}` on the hub", repository.id),
        };
        let advice =
            "name a chat model with safetensors weights, or end the name with a GGUF file's";
        Error::new(ErrorKind::Setup, format!("found no {file} in {place}: {advice}"))
    }

    /// The cache comes first, so a model that has run once needs no network.
    fn find(&self, file: &str, fetch: Fetch) -> Result<Option<PathBuf>, Error> {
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
            Either::Right(_) => Err(Error::new(ErrorKind::Unavailable, "cancelled")),
        }
    }
}
