//! The embedded model: a chat model that runs in this process.

mod cache;
mod candle;
mod config;
mod decoder;
mod description;
mod draft;
mod engine;
mod files;
mod gguf;
mod grammar;
mod hub;
mod network;
mod progress;
mod sampler;
mod template;
mod vocabulary;
mod worker;

use std::fmt::Display;
use std::sync::mpsc;

use super::{Model, ReplyFuture};
use crate::dialect::Dialect;
use crate::protocol::{Mode, ModelError, ModelErrorKind, ModelInfo, Reply, Request};
use decoder::SpeedUps;
use files::Source;
use worker::{Event, Job};

/// A chat model that runs in this process, with the schema enforced as it decodes: Granite 3,
/// SmolLM3, Qwen 2.5 or 3, or one of the Llama family.
///
/// It is downloaded, quantized and loaded at the first request, on a thread of its own, which
/// answers one request at a time. Clones share the thread, and it ends with the last of them. Build
/// in release mode: unoptimised, it is unusably slow.
#[derive(Clone, Debug)]
pub struct LocalModel {
    name: String,
    show_progress: bool,
    speed_ups: SpeedUps,
    jobs: mpsc::Sender<Job>,
}

impl LocalModel {
    /// The model in the folder or GGUF file `source`, or else the one on the Hugging Face hub with
    /// that id: `owner/name`, or `owner/name/file.gguf`.
    ///
    /// # Errors
    ///
    /// [`ModelErrorKind::Config`] if `source` is none of these.
    pub fn new(source: impl Into<String>) -> Result<Self, ModelError> {
        let name = source.into();
        let jobs = worker::spawn(Source::parse(&name)?)?;
        Ok(Self { name, show_progress: true, speed_ups: SpeedUps::ALL, jobs })
    }

    /// Whether the progress of a download or a conversion is shown on standard error. By default
    /// it is.
    #[must_use]
    pub fn show_progress(mut self, show: bool) -> Self {
        self.show_progress = show;
        self
    }

    /// For the tests and the benchmark, which show that no speed-up changes a reply.
    #[doc(hidden)]
    #[must_use]
    pub fn __speed_ups(mut self, forced: bool, drafts: bool, reuse: bool) -> Self {
        self.speed_ups = SpeedUps { forced, drafts, reuse };
        self
    }

    async fn ask(
        &self,
        request: &Request,
        on_text: &mut (dyn FnMut(&str) + Send),
    ) -> Result<Reply, ModelError> {
        // Dropping the receiver, with this future, is what tells the worker to stop.
        let (events, mut receiver) = tokio::sync::mpsc::unbounded_channel();
        let Self { show_progress, speed_ups, .. } = *self;
        let job = Job { request: request.clone(), show_progress, speed_ups, events };
        if self.jobs.send(job).is_ok() {
            while let Some(event) = receiver.recv().await {
                match event {
                    Event::Text(text) => on_text(&text),
                    Event::Done(outcome) => return outcome,
                }
            }
        }
        Err(unsent(ModelErrorKind::Unavailable, "the embedded model's thread has stopped"))
    }
}

impl Model for LocalModel {
    fn info(&self) -> ModelInfo {
        let mut info = ModelInfo::new("local", &self.name);
        info.dialect = Dialect::LlamaCpp;
        info.modes = vec![Mode::Native, Mode::Json, Mode::Prompt];
        // A small model can repeat itself for ever, at a few tokens a second.
        info.default_max_output_tokens = 1024;
        // It reads slowly, and a small model loses track of a long text.
        info.max_input_chars = 6_000;
        (info.sees_images, info.sees_pdfs) = (Some(false), Some(false));
        info
    }

    fn generate<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a> {
        Box::pin(async move { self.ask(request, &mut |_| {}).await })
    }

    fn stream<'a>(
        &'a self,
        request: &'a Request,
        on_text: &'a mut (dyn FnMut(&str) + Send),
    ) -> ReplyFuture<'a> {
        Box::pin(self.ask(request, on_text))
    }
}

/// An error from before the model ran.
fn unsent(kind: ModelErrorKind, message: impl Into<String>) -> ModelError {
    ModelError { requests: 0, ..ModelError::new(kind, message) }
}

/// A model's file that cannot be used.
fn unusable(file: impl Display, cause: impl Display) -> ModelError {
    unsent(ModelErrorKind::Config, format!("cannot use the model's {file}: {}", first_line(cause)))
}

/// candle and llguidance append a backtrace or their state to an error.
fn first_line(error: impl Display) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}
