//! The thread that owns the model, so that no async runtime waits on it.

use std::collections::VecDeque;
use std::sync::mpsc;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;

use crate::decoder::Listener;
use crate::engine::Engine;
use crate::error::{Error, ErrorKind};
use crate::files::{Files, Source};
use crate::request::{Completion, Request, Role};

/// The grammar compiler recurses over the schema.
const STACK_BYTES: usize = 16 << 20;
/// How long queued jobs are delayed, so that a re-ask of the last job can arrive and go first. It
/// is long enough to check a reply, and far shorter than the time to read any document.
const RE_ASK_WAIT: Duration = Duration::from_millis(50);

pub(crate) struct Job {
    pub request: Request,
    pub events: UnboundedSender<Event>,
}

pub(crate) enum Event {
    Text(String),
    Done(Result<Completion, Error>),
}

impl Listener for Job {
    fn is_cancelled(&self) -> bool {
        self.events.is_closed()
    }

    fn on_text(&self, text: &str) {
        _ = self.events.send(Event::Text(text.to_owned()));
    }
}

pub(crate) fn spawn(source: Source) -> Result<mpsc::Sender<Job>, Error> {
    let (sender, jobs) = mpsc::channel::<Job>();
    let work = move || {
        let (mut engine, mut waiting, mut last) = (None, VecDeque::new(), Vec::new());
        while let Some(job) = next(&jobs, &mut waiting, &last) {
            if !job.is_cancelled() {
                _ = job.events.send(Event::Done(answer(&source, &mut engine, &job)));
                last = job.request.turns;
            }
        }
    };
    let thread = std::thread::Builder::new().name("llm-extract-local".into());
    match thread.stack_size(STACK_BYTES).spawn(work) {
        Ok(_) => Ok(sender),
        Err(error) => Err(Error::new(ErrorKind::Setup, format!("cannot start a thread: {error}"))),
    }
}

/// The next job. One that continues the `last` conversation goes first, since the network still
/// holds that conversation and need not read it again.
fn next(
    jobs: &mpsc::Receiver<Job>,
    waiting: &mut VecDeque<Job>,
    last: &[(Role, String)],
) -> Option<Job> {
    waiting.extend(jobs.try_iter());
    waiting.retain(|job| !job.is_cancelled());
    if waiting.is_empty() {
        return jobs.recv().ok();
    }
    std::thread::sleep(RE_ASK_WAIT);
    waiting.extend(jobs.try_iter());
    let is_re_ask =
        |job: &Job| job.request.turns.strip_prefix(last).is_some_and(|turns| !turns.is_empty());
    waiting.remove(waiting.iter().position(is_re_ask).unwrap_or(0))
}

/// Answers a job, and opens the model first if necessary. If that fails, the next job tries again.
fn answer(source: &Source, engine: &mut Option<Engine>, job: &Job) -> Result<Completion, Error> {
    let cancelled = || Box::pin(job.events.closed()) as _;
    let files = Files { source, show_progress: job.request.show_progress, cancelled: &cancelled };
    let engine = match engine {
        Some(engine) => engine,
        None => engine.insert(Engine::open(&files)?),
    };
    engine.answer(&job.request, &files, job)
}
