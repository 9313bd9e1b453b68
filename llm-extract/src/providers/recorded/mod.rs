//! A model whose replies are kept on disk, so that a second run needs no key and costs nothing.

mod difference;
mod files;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use files::{Answer, Folder};

use super::{Model, ReplyFuture, config};
use crate::dialect::Dialect;
use crate::protocol::{ModelError, ModelInfo, Reply, Request};

/// Stores a model's replies in a folder, one file for each distinct request, and replays them.
///
/// ```
/// use llm_extract::Extractor;
/// use llm_extract::providers::{Recorded, Scripted};
///
/// let folder = std::env::temp_dir().join(format!("replies-{}", std::process::id()));
/// let recording = Extractor::new(Recorded::new(Scripted::new(["42"]), &folder));
/// assert_eq!(recording.extract::<u32>("Forty-two.").blocking()?.value, 42);
///
/// let replaying = Extractor::new(Recorded::replay("scripted/model", &folder)?);
/// assert_eq!(replaying.extract::<u32>("Forty-two.").blocking()?.value, 42);
/// let miss = replaying.extract::<u32>("Forty-one.").blocking().unwrap_err();
/// assert!(miss.to_string().contains("differs at messages[0]"));
/// # std::fs::remove_dir_all(folder).unwrap();
/// # Ok::<(), llm_extract::Failure>(())
/// ```
///
/// The files hold the prompts and the documents, so only their owner can read them. They hold no
/// key, header or URL.
#[derive(Clone)]
pub struct Recorded {
    /// `None` to only replay.
    model: Option<Arc<dyn Model>>,
    info: ModelInfo,
    folder: Folder,
}

impl Recorded {
    /// Replays the replies that `folder` already has. Any other request goes to `model`, and its
    /// reply is stored.
    pub fn new(model: impl Model, folder: impl Into<PathBuf>) -> Self {
        let (mut info, path) = (model.info(), folder.into());
        // If the folder was recorded with schemas that require every key, keep that dialect.
        // Otherwise no request would match its recording.
        let stored = Folder::read_info(&path, &format!("{}/{}", info.provider, info.name));
        if info.dialect == Dialect::LlamaCpp
            && stored.is_ok_and(|stored| stored.dialect == Dialect::LlamaCppAllKeys)
        {
            info.dialect = Dialect::LlamaCppAllKeys;
        }
        let folder = Folder::new(path, &info);
        Self { model: Some(Arc::new(model)), info, folder }
    }

    /// Replays the recordings of `model`, which is named as `provider/model`, and never calls it. A
    /// request that was not recorded gives an error that says how it differs from the nearest
    /// recording. If the model was recorded with several sets of body fields, the last set is used.
    ///
    /// # Errors
    ///
    /// [`ModelErrorKind::Config`](crate::ModelErrorKind::Config) if `folder` has no recording of it.
    pub fn replay(model: &str, folder: impl Into<PathBuf>) -> Result<Self, ModelError> {
        let path = folder.into();
        let info = Folder::read_info(&path, model.trim())?;
        Ok(Self { model: None, folder: Folder::new(path, &info), info })
    }

    async fn ask(
        &self,
        request: &Request,
        mut on_text: Option<&mut (dyn FnMut(&str) + Send)>,
    ) -> Result<Reply, ModelError> {
        let stored = self.folder.answer(request)?;
        // After a malformed generation the same request is sent again, and must reach the model.
        let stored = stored.filter(|answer| self.model.is_none() || !answer.is_malformed());
        let model = match (stored, &self.model) {
            (Some(answer), _) => {
                let reply = answer.into_result()?;
                on_text.iter_mut().for_each(|on_text| on_text(&reply.text));
                return Ok(reply);
            }
            (None, Some(model)) => model,
            (None, None) => return Err(config(self.folder.describe_miss(request))),
        };
        // Write first, so that an unwritable folder fails before a reply is paid for.
        self.folder.store_info(&self.info)?;
        let result = match on_text {
            Some(on_text) => model.stream(request, on_text).await,
            None => model.generate(request).await,
        };
        if let Some(Err(error)) =
            Answer::of(&result).map(|answer| self.folder.store(request, answer))
        {
            let (generated, requests) = result
                .map_or_else(|it| (it.generated, it.requests), |it| (Some(it.usage), it.requests));
            return Err(ModelError { generated, requests, ..error });
        }
        result
    }
}

impl Model for Recorded {
    fn info(&self) -> ModelInfo {
        self.info.clone()
    }

    fn generate<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a> {
        Box::pin(self.ask(request, None))
    }

    fn stream<'a>(
        &'a self,
        request: &'a Request,
        on_text: &'a mut (dyn FnMut(&str) + Send),
    ) -> ReplyFuture<'a> {
        Box::pin(self.ask(request, Some(on_text)))
    }
}

impl fmt::Debug for Recorded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorded")
            .field("info", &self.info)
            .field("records", &self.model.is_some())
            .finish_non_exhaustive()
    }
}
