//! Runs a small chat model in the process, with its output constrained by a JSON Schema.
//!
//! This is the engine behind the feature `local` of `llm-extract`, and most programs should use it
//! from there. The crate is empty unless its feature `engine` is on.

#![cfg(feature = "engine")]
#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod cache;
mod candle;
mod config;
mod decoder;
mod description;
mod draft;
mod engine;
mod error;
mod files;
mod gguf;
mod grammar;
mod hub;
mod network;
mod progress;
mod request;
mod sampler;
mod template;
mod vocabulary;
mod worker;

use std::sync::mpsc;

pub use error::{Error, ErrorKind};
use files::Source;
pub use request::{Completion, Format, Request, Role, SpeedUps, Usage};
use worker::{Event, Job};

/// A chat model, which is downloaded, quantized and loaded at the first request.
///
/// It runs on a thread of its own, which answers one request at a time. Clones share the thread,
/// and it ends with the last of them.
#[derive(Clone, Debug)]
pub struct Model {
    jobs: mpsc::Sender<Job>,
}

impl Model {
    /// The model in the folder or GGUF file `source`, or else the one on the Hugging Face hub with
    /// that id: `owner/name`, `owner/name@revision`, or either followed by `/file.gguf`.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Setup`] if `source` is none of these.
    pub fn new(source: &str) -> Result<Self, Error> {
        Ok(Self { jobs: worker::spawn(Source::parse(source)?)? })
    }

    /// Generates the next turn, and passes each piece of its text to `on_text`. Dropping the future
    /// stops the model. It needs no particular async runtime.
    ///
    /// # Errors
    ///
    /// Any [`ErrorKind`]. After a model has failed to load, the next request tries again.
    pub async fn generate(
        &self,
        request: Request,
        mut on_text: impl FnMut(&str),
    ) -> Result<Completion, Error> {
        // Dropping the receiver, with this future, is what tells the worker to stop.
        let (events, mut receiver) = tokio::sync::mpsc::unbounded_channel();
        if self.jobs.send(Job { request, events }).is_ok() {
            while let Some(event) = receiver.recv().await {
                match event {
                    Event::Text(text) => on_text(&text),
                    Event::Done(outcome) => return outcome,
                }
            }
        }
        Err(Error::new(ErrorKind::Unavailable, "the embedded model's thread has stopped"))
    }
}
