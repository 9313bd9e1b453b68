//! Runs a batch: one pass over the documents, and with batch jobs, one more for each round.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::Poll;

use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream, FuturesUnordered};
use futures_util::{FutureExt, Stream, StreamExt};

use super::stop::{Stop, Streak};
use super::worker::{Landed, Worker};
use super::{BatchResult, Tally};
use crate::document::Document;
use crate::jobs::Jobs;
use crate::output::LlmOutput;
use crate::sync::lock;

type Source<'a> = BoxStream<'a, io::Result<Document>>;

pub(super) struct Run<'a, T> {
    running: FuturesUnordered<BoxFuture<'a, Landed<T>>>,
    jobs: Option<Jobs>,
    // Holds the journal's lock, so it is dropped after the others.
    worker: Arc<Worker<'a, T>>,
    /// `None` once the pass has taken its last document.
    source: Option<Source<'a>>,
    concurrency: usize,
    tally: Tally,
    streak: Streak,
    stop: Option<Stop>,
    has_begun: bool,
}

impl<'a, T: LlmOutput> Run<'a, T> {
    pub fn new(
        worker: Worker<'a, T>,
        documents: BoxStream<'a, Document>,
        jobs: Option<Jobs>,
        concurrency: usize,
        tally: Tally,
    ) -> Self {
        Self {
            running: FuturesUnordered::new(),
            jobs,
            worker: Arc::new(worker),
            source: Some(documents.map(Ok).boxed()),
            concurrency,
            tally,
            streak: Streak::default(),
            stop: None,
            has_begun: false,
        }
    }

    /// Each result as it becomes ready, followed by the reason if the batch stopped early.
    pub fn results(self) -> impl Stream<Item = Result<BatchResult<T>, Stop>> + Send + 'a {
        stream::unfold(Some(self), async |run: Option<Self>| {
            let mut run = run?;
            if let Some(done) = run.next().await {
                // Release the journal's lock as soon as the last result is returned.
                let is_over = run.source.is_none()
                    && run.running.is_empty()
                    && run.jobs.is_none()
                    && run.stop.is_none();
                let is_over = is_over && run.finish();
                return Some((Ok(done), (!is_over).then_some(run)));
            }
            run.finish();
            let stop = run.stop.take()?.explained();
            run.tally.edit().stopped = (!stop.is_waiting()).then(|| stop.message());
            Some((Err(stop), None))
        })
    }

    /// Syncs the journal and tidies the work folder. Returns whether the run has ended well.
    fn finish(&mut self) -> bool {
        if let Some((journal, work)) = self.worker.journal.as_ref().zip(self.worker.work.as_ref()) {
            let synced = lock(journal).sync();
            match synced.and_then(|()| work.tidy(self.stop.is_none())) {
                Ok(uncounted) => self.tally.edit().add_spending(&uncounted),
                Err(error) => self.halt(error.into()),
            }
        }
        self.stop.is_none()
    }

    async fn next(&mut self) -> Option<BatchResult<T>> {
        if !std::mem::replace(&mut self.has_begun, true)
            && let Some(jobs) = &mut self.jobs
            && let Err(error) = jobs.pick_up().await
        {
            self.halt(error.into());
        }
        loop {
            match self.land().await {
                Some(landed) => match self.take(landed) {
                    Some(done) => return Some(done),
                    // Yield to the runtime, since a million documents may be added to a job without
                    // any await that blocks.
                    None => tokio::task::coop::consume_budget().await,
                },
                None if self.end_pass().await => {}
                None => return None,
            }
        }
    }

    /// Starts documents up to the concurrency limit, and returns the next one that finishes.
    async fn land(&mut self) -> Option<Landed<T>> {
        std::future::poll_fn(|context| {
            // After too many failures in a row, start no more documents. One in flight may still
            // succeed and end the streak.
            while let Some(source) = self.source.as_mut().filter(|_| !self.streak.is_too_long())
                && self.running.len() < self.concurrency
            {
                match source.poll_next_unpin(context) {
                    Poll::Ready(Some(Ok(document))) => {
                        self.running.push(self.worker.clone().work(document).boxed())
                    }
                    Poll::Ready(Some(Err(error))) => {
                        return Poll::Ready(Some(Landed::Stopped(error.into())));
                    }
                    Poll::Ready(None) => self.source = None,
                    Poll::Pending if self.running.is_empty() => return Poll::Pending,
                    Poll::Pending => break,
                }
            }
            self.running.poll_next_unpin(context)
        })
        .await
    }

    fn take(&mut self, landed: Landed<T>) -> Option<BatchResult<T>> {
        let stop = match landed {
            Landed::Done { done, is_suspect, unsaved } => {
                // Failures from a job do not count toward a stop: they are already paid for, and
                // reading the other results is free.
                self.streak.add(&done, is_suspect && self.jobs.is_none());
                let mut summary = self.tally.edit();
                if done.outdated && summary.outdated == 0 {
                    tracing::warn!("the journal has outdated results, which are kept");
                }
                summary.add(&done);
                drop(summary);
                unsaved.into_iter().for_each(|error| self.halt(error.into()));
                return Some(done);
            }
            Landed::Waiting(document) => self.jobs.as_mut()?.set_aside(&document).err()?.into(),
            Landed::Stopped(stop) => stop,
        };
        if let Stop::Fault { failure, .. } = &stop {
            self.tally.edit().add_spending(failure.ledger());
        }
        self.halt(stop);
        None
    }

    fn halt(&mut self, stop: Stop) {
        match (&stop, self.jobs.as_ref().and(self.worker.work.as_ref())) {
            // Send nothing more, but let the other documents finish with the replies that they
            // have.
            (Stop::Fault { .. }, Some(work)) => work.is_closed.store(true, Ordering::Relaxed),
            _ => self.source = None,
        }
        // Failing to write a result to the journal takes priority over any other reason to stop.
        if self.stop.is_none()
            || matches!(stop, Stop::Io(_)) && self.stop.as_ref().is_some_and(Stop::loses_nothing)
        {
            self.stop = Some(stop);
        }
    }

    /// Returns whether another pass has begun.
    async fn end_pass(&mut self) -> bool {
        if let Some(mut source) = self.source.take()
            && let Some(Ok(document)) = source.next().await
        {
            self.stop = self.streak.stop(document.0.id);
        }
        let Some(jobs) = self.jobs.as_mut().filter(|_| self.stop.is_none()) else { return false };
        self.tally.edit().waiting = jobs.waiting();
        match jobs.run_round().await {
            Ok(None) => return false,
            Ok(Some(documents)) => {
                self.worker.work.iter().for_each(|work| lock(&work.settled).waiting.clear());
                self.source = Some(stream::iter(documents).boxed());
            }
            Err(error) => self.stop = Some(error.into()),
        }
        if self.stop.is_none() {
            self.tally.edit().waiting = 0;
        }
        self.stop.is_none()
    }
}
