//! A model for users' tests, which gives prepared answers and records what it was asked.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use super::{Model, ReplyFuture};
use crate::protocol::{Finish, Mode, ModelError, ModelErrorKind, ModelInfo, Reply, Request};

/// A model for tests. It gives prepared answers in order. When they run out, each further request
/// is a `provider` failure.
///
/// Clones share the script, so keep a clone if you want to inspect the
/// [`requests`](Self::requests). In a stream, each reply arrives a word at a time.
#[derive(Clone, Debug)]
pub struct Scripted {
    info: ModelInfo,
    script: Arc<Mutex<Script>>,
}

#[derive(Debug, Default)]
struct Script {
    answers: VecDeque<Result<Reply, ModelError>>,
    requests: Vec<Request>,
}

impl Scripted {
    /// A model that gives these texts, each ending with [`Finish::Stop`].
    pub fn new(replies: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let replies = replies.into_iter().map(|text| Reply::new(text, Finish::Stop));
        replies.fold(Self::default(), Self::then)
    }

    /// Adds a reply, with a finish reason and usage of your choice.
    #[must_use]
    pub fn then(self, reply: Reply) -> Self {
        self.script().answers.push_back(Ok(reply));
        self
    }

    /// Adds an error.
    #[must_use]
    pub fn then_fail(self, error: ModelError) -> Self {
        self.script().answers.push_back(Err(error));
        self
    }

    /// Sets the model's name, and the modes, inputs and limits that it supports. By default it
    /// supports every mode.
    #[must_use]
    pub fn with_info(self, info: ModelInfo) -> Self {
        Self { info, ..self }
    }

    /// Every request so far, in order.
    pub fn requests(&self) -> Vec<Request> {
        self.script().requests.clone()
    }

    fn script(&self) -> MutexGuard<'_, Script> {
        crate::sync::lock(&self.script)
    }
}

/// A model with no answers yet.
impl Default for Scripted {
    fn default() -> Self {
        let mut info = ModelInfo::new("scripted", "model");
        info.modes = vec![Mode::Native, Mode::Tool, Mode::Json, Mode::Prompt];
        Self { info, script: Arc::default() }
    }
}

impl Model for Scripted {
    fn info(&self) -> ModelInfo {
        self.info.clone()
    }

    fn generate<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a> {
        Box::pin(async move {
            let mut script = self.script();
            script.requests.push(request.clone());
            let number = script.requests.len();
            script.answers.pop_front().unwrap_or_else(|| {
                let message = format!("the script has no answer for request {number}");
                Err(ModelError::new(ModelErrorKind::Api, message))
            })
        })
    }

    fn stream<'a>(
        &'a self,
        request: &'a Request,
        on_text: &'a mut (dyn FnMut(&str) + Send),
    ) -> ReplyFuture<'a> {
        Box::pin(async move {
            let reply = self.generate(request).await?;
            for word in reply.text.split_inclusive(' ') {
                on_text(word);
                tokio::task::yield_now().await;
            }
            Ok(reply)
        })
    }
}
