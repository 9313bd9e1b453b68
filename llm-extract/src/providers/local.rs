//! The embedded model: adapts the engine in `llm-extract-local` to the [`Model`] trait.

use std::sync::{Arc, Once};

use llm_extract_local as engine;
use llm_extract_local::{ErrorKind, Format, SpeedUps};

use super::{Model, ReplyFuture};
use crate::dialect::Dialect;
use crate::protocol::{
    Finish, Mode, ModelError, ModelErrorKind, ModelInfo, Part, Reply, Request, Role, Usage,
};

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
    model: engine::Model,
    effort_warning: Arc<Once>,
}

impl LocalModel {
    /// The model in the folder or GGUF file `source`, or else the one on the Hugging Face hub with
    /// that id: `owner/name`, `owner/name@revision`, or either followed by `/file.gguf`.
    ///
    /// # Errors
    ///
    /// [`ModelErrorKind::Config`] if `source` is none of these.
    pub fn new(source: impl Into<String>) -> Result<Self, ModelError> {
        let name = source.into();
        let model = engine::Model::new(&name).map_err(model_error)?;
        let effort_warning = Arc::new(Once::new());
        Ok(Self { name, show_progress: true, speed_ups: SpeedUps::ALL, model, effort_warning })
    }

    /// Whether the progress of a download or a conversion is shown on standard error. By default
    /// it is.
    #[must_use]
    pub fn show_progress(mut self, show: bool) -> Self {
        self.show_progress = show;
        self
    }

    /// Turns individual speed-ups on or off. The tests and the benchmark use it to show that none
    /// of them changes a reply.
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
        if request.reasoning_effort.is_some() {
            self.effort_warning.call_once(|| {
                tracing::warn!("the embedded model does not take a reasoning effort")
            });
        }
        let generating = self.model.generate(self.translate(request)?, on_text);
        let completion = generating.await.map_err(model_error)?;
        let finish = if completion.is_cut_off { Finish::Length } else { Finish::Stop };
        let reply = Reply::new(completion.text, finish).with_usage(usage(completion.usage));
        Ok(reply.with_tokens(completion.logprobs))
    }

    fn translate(&self, request: &Request) -> Result<engine::Request, ModelError> {
        let mut parts = request.messages.iter().flat_map(|message| &message.parts);
        if !parts.all(|part| matches!(part, Part::Text(_))) {
            let message = "the embedded model reads only text: use a hosted provider";
            return Err(ModelError::new(ModelErrorKind::UnsupportedInput, message));
        }
        let system = Some(&request.system).filter(|system| !system.is_empty());
        let system = system.map(|system| (engine::Role::System, system.clone()));
        let turns = request.messages.iter().map(|message| match message.role {
            Role::User => (engine::Role::User, message.text()),
            Role::Assistant => (engine::Role::Assistant, message.text()),
        });
        Ok(engine::Request {
            turns: system.into_iter().chain(turns).collect(),
            format: match (&request.schema, request.mode) {
                (Some(schema), _) => Format::Schema(schema.to_string()),
                (None, Mode::Json) => Format::Json,
                (None, _) => Format::Text,
            },
            max_tokens: request.max_output_tokens as usize,
            temperature: request.temperature,
            seed: request.seed,
            logprobs: request.token_probabilities,
            show_progress: self.show_progress,
            speed_ups: self.speed_ups,
        })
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

fn usage(usage: engine::Usage) -> Usage {
    let counted = Usage::new(usage.prompt as u64, usage.output as u64);
    Usage { cache_read_tokens: usage.reused as u64, ..counted }
}

fn model_error(error: engine::Error) -> ModelError {
    let (kind, requests, generated) = match error.kind {
        ErrorKind::Setup => (ModelErrorKind::Config, 0, None),
        ErrorKind::Unavailable => (ModelErrorKind::Unavailable, 0, None),
        ErrorKind::TooLong => (ModelErrorKind::InputTooLong, 0, None),
        ErrorKind::Schema => (ModelErrorKind::SchemaRefused, 1, None),
        ErrorKind::Generation(tokens) => (ModelErrorKind::Api, 1, Some(usage(tokens))),
    };
    ModelError { requests, generated, ..ModelError::new(kind, error.message) }
}
