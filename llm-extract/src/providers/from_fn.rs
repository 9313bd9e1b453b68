//! A model made from a closure.

use std::fmt;

use super::{Model, ReplyFuture};
use crate::protocol::{ModelError, ModelInfo, Reply, Request};

/// Makes a model from a closure that answers a request.
///
/// It is asked in [`Mode::Prompt`](crate::Mode::Prompt), unless [`FnModel::with_info`] gives it
/// other modes.
///
/// ```
/// use llm_extract::{Extractor, Finish, Reply, providers};
///
/// let model = providers::from_fn(|request| async move {
///     let urgent = request.messages.iter().any(|turn| turn.text().contains("on fire"));
///     Ok(Reply::new(if urgent { "yes" } else { "no" }, Finish::Stop))
/// });
/// assert!(Extractor::new(model).extract::<bool>("The server is on fire.").blocking()?.value);
/// # Ok::<(), llm_extract::Failure>(())
/// ```
pub fn from_fn<F, R>(answer: F) -> FnModel<F>
where
    F: Fn(Request) -> R + Send + Sync + 'static,
    R: Future<Output = Result<Reply, ModelError>> + Send + 'static,
{
    FnModel { answer, info: ModelInfo::new("custom", "closure") }
}

/// The model that [`from_fn`] returns.
#[derive(Clone)]
pub struct FnModel<F> {
    answer: F,
    info: ModelInfo,
}

impl<F> FnModel<F> {
    /// Sets the model's name, and the modes, inputs and limits that it supports.
    #[must_use]
    pub fn with_info(self, info: ModelInfo) -> Self {
        Self { info, ..self }
    }
}

impl<F, R> Model for FnModel<F>
where
    F: Fn(Request) -> R + Send + Sync + 'static,
    R: Future<Output = Result<Reply, ModelError>> + Send + 'static,
{
    fn info(&self) -> ModelInfo {
        self.info.clone()
    }

    fn generate<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a> {
        Box::pin((self.answer)(request.clone()))
    }
}

impl<F> fmt::Debug for FnModel<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FnModel").field("info", &self.info).finish_non_exhaustive()
    }
}
