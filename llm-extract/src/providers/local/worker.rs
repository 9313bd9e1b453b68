//! The thread that owns the model, so that no async runtime waits on it.

use std::sync::mpsc;

use tokio::sync::mpsc::UnboundedSender;

use super::decoder::Listener;
use super::engine::Engine;
use super::files::{Files, Source};
use super::unsent;
use crate::protocol::{ModelError, ModelErrorKind, Reply, Request};

/// The grammar compiler recurses over the schema.
const STACK_BYTES: usize = 16 << 20;

pub(super) struct Job {
    pub request: Request,
    pub show_progress: bool,
    pub events: UnboundedSender<Event>,
}

pub(super) enum Event {
    Text(String),
    Done(Result<Reply, ModelError>),
}

impl Listener for Job {
    fn is_gone(&self) -> bool {
        self.events.is_closed()
    }

    fn hear(&self, text: &str) {
        _ = self.events.send(Event::Text(text.to_owned()));
    }
}

pub(super) fn spawn(source: Source) -> Result<mpsc::Sender<Job>, ModelError> {
    let (sender, jobs) = mpsc::channel::<Job>();
    let work = move || {
        let mut engine = None;
        for job in jobs.iter().filter(|job| !job.is_gone()) {
            _ = job.events.send(Event::Done(answer(&source, &mut engine, &job)));
        }
    };
    let thread = std::thread::Builder::new().name("llm-extract-local".into());
    match thread.stack_size(STACK_BYTES).spawn(work) {
        Ok(_) => Ok(sender),
        Err(error) => {
            Err(unsent(ModelErrorKind::Config, format!("cannot start a thread: {error}")))
        }
    }
}

/// A load that fails is tried again by the next job.
fn answer(source: &Source, engine: &mut Option<Engine>, job: &Job) -> Result<Reply, ModelError> {
    let cancelled = || Box::pin(job.events.closed()) as _;
    let files = Files { source, show_progress: job.show_progress, cancelled: &cancelled };
    let engine = match engine {
        Some(engine) => engine,
        None => engine.insert(Engine::open(&files)?),
    };
    engine.answer(&job.request, &files, job)
}
