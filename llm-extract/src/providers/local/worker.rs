//! The thread that owns the model, so that no async runtime waits on it.

use std::collections::VecDeque;
use std::sync::mpsc;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;

use super::decoder::{Listener, SpeedUps};
use super::engine::Engine;
use super::files::{Files, Source};
use super::unsent;
use crate::protocol::{Message, ModelError, ModelErrorKind, Reply, Request};

/// The grammar compiler recurses over the schema.
const STACK_BYTES: usize = 16 << 20;
/// Long enough for a reply to be checked, and short beside the reading of any document.
const RE_ASK_WAIT: Duration = Duration::from_millis(50);

pub(super) struct Job {
    pub request: Request,
    pub show_progress: bool,
    pub speed_ups: SpeedUps,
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
        let (mut engine, mut waiting, mut last) = (None, VecDeque::new(), Vec::new());
        while let Some(job) = next(&jobs, &mut waiting, &last) {
            if !job.is_gone() {
                _ = job.events.send(Event::Done(answer(&source, &mut engine, &job)));
                last = job.request.messages;
            }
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

/// A re-ask goes ahead of other documents, while the network still holds its own.
fn next(jobs: &mpsc::Receiver<Job>, waiting: &mut VecDeque<Job>, last: &[Message]) -> Option<Job> {
    waiting.extend(jobs.try_iter());
    waiting.retain(|job| !job.is_gone());
    if waiting.is_empty() {
        return jobs.recv().ok();
    }
    std::thread::sleep(RE_ASK_WAIT);
    waiting.extend(jobs.try_iter());
    let goes_on =
        |job: &Job| job.request.messages.strip_prefix(last).is_some_and(|turns| !turns.is_empty());
    waiting.remove(waiting.iter().position(goes_on).unwrap_or(0))
}

/// A load that fails is tried again by the next job.
fn answer(source: &Source, engine: &mut Option<Engine>, job: &Job) -> Result<Reply, ModelError> {
    let cancelled = || Box::pin(job.events.closed()) as _;
    let files = Files { source, show_progress: job.show_progress, cancelled: &cancelled };
    let engine = match engine {
        Some(engine) => engine,
        None => engine.insert(Engine::open(&files)?),
    };
    engine.answer(&job.request, job.speed_ups, &files, job)
}
