//! Moves a job to its next state: from a file of requests, to a job that the provider has
//! confirmed, to stored results.
//!
//! Repeating the request that creates a job could create and bill a second job. So if that request
//! gets no clear answer, it is repeated only after the job has been missing from the provider's
//! list for a while.

use std::io;
use std::time::SystemTime;

use tokio::time::Instant;

use super::{Job, Jobs};
use crate::failure::Failure;
use crate::protocol::{ModelError, ModelErrorKind};
use crate::providers::{Search, Status};
use crate::sync::lock;

/// How many errors in a row stop the batch. More are tolerated once the job may be running.
const MAX_ERRORS_UNSENT: u32 = 5;
const MAX_ERRORS_SENT: u32 = 40;

/// For how many poll intervals the provider's list must lack a job before the job is sent again.
const GRACE_LOOKS: u32 = 10;

pub(super) enum Fault {
    Provider(ModelError),
    Io(io::Error),
}

impl From<ModelError> for Fault {
    fn from(error: ModelError) -> Self {
        Self::Provider(error)
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl Jobs {
    /// The caller has taken `job` out of [`Jobs::open`]. It is returned if it is still open.
    pub(super) async fn advance(&mut self, mut job: Job) -> (Option<Job>, io::Result<()>) {
        let mut is_closed = false;
        let stepped = match (job.record.sent_at, job.record.id.clone()) {
            (None, _) => self.submit(&mut job, &mut is_closed).await,
            (Some(_), None) => self.search(&mut job).await,
            (Some(_), Some(id)) => self.fetch(&mut job, &id, &mut is_closed).await,
        };
        let most = if job.record.id.is_some() { MAX_ERRORS_SENT } else { MAX_ERRORS_UNSENT };
        let result = match stepped {
            Ok(()) => Ok(()),
            Err(Fault::Provider(error))
                if error.kind == ModelErrorKind::Unavailable && job.errors < most =>
            {
                job.errors += 1;
                job.last_error = Some(error.to_string());
                Ok(())
            }
            Err(Fault::Provider(error)) => Err(stop(&job, is_closed, error)),
            Err(Fault::Io(error)) => Err(error),
        };
        ((!is_closed).then_some(job), result)
    }

    async fn submit(&mut self, job: &mut Job, is_closed: &mut bool) -> Result<(), Fault> {
        if self.running() >= self.room {
            return Ok(());
        }
        job.record.tries += 1;
        let engine = self.backend.engine.clone();
        let uploaded = engine.upload(&job.submission()).await;
        let created = match uploaded {
            Ok(input) => {
                let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
                (job.record.input, job.record.sent_at) = (input, Some(now));
                job.save()?;
                engine.create(&job.submission()).await
            }
            Err(error) => Err(error),
        };
        let error = match created {
            Ok(id) => return self.confirm(job, id),
            Err(error) => error,
        };
        // Only a redirect or a 4xx proves that no job was created. A 408 or a 409 does not.
        if job.record.sent_at.is_some() && !matches!(error.status, Some(300..=407 | 410..=499)) {
            return Err(error.into());
        }
        engine.clean_up(&job.submission()).await;
        job.withdraw()?;
        match error.kind {
            kind if (kind == ModelErrorKind::InputTooLong
                || kind == ModelErrorKind::Unavailable && error.status == Some(429))
                && self.running() > 0 =>
            {
                self.room = self.running();
                Ok(())
            }
            ModelErrorKind::InputTooLong => self.shrink(job, is_closed, error),
            _ => Err(error.into()),
        }
    }

    fn confirm(&self, job: &mut Job, id: String) -> Result<(), Fault> {
        tracing::info!(
            job = job.name,
            id,
            requests = job.record.requests,
            "a batch job is running"
        );
        (job.record.id, job.errors, job.absent_since) = (Some(id), 0, None);
        Ok(job.save()?)
    }

    async fn search(&mut self, job: &mut Job) -> Result<(), Fault> {
        let others: Vec<_> = self.open.iter().filter_map(|job| job.record.id.clone()).collect();
        let asked_at = Instant::now();
        let search = self.backend.engine.find(&job.submission(), &others).await?;
        match search {
            Search::Found(id) => return self.confirm(job, id),
            Search::Undecided => (job.errors, job.absent_since) = (0, None),
            // The provider may still be creating the job, or its list of jobs may be out of date.
            Search::Absent
                if asked_at - *job.absent_since.get_or_insert(asked_at)
                    < self.interval * GRACE_LOOKS => {}
            Search::Absent => job.withdraw()?,
        }
        Ok(())
    }

    async fn fetch(&mut self, job: &mut Job, id: &str, is_closed: &mut bool) -> Result<(), Fault> {
        let engine = self.backend.engine.clone();
        let status = engine.fetch(id, &job.file("results")).await?;
        job.errors = 0;
        if let Status::Running(done) = status {
            job.done = done;
            return Ok(());
        }
        self.collect(job, matches!(status, Status::Ended))?;
        let error =
            |message| ModelError { requests: 0, ..ModelError::new(ModelErrorKind::Api, message) };
        let problem = match status {
            Status::QueueIsFull(message) => {
                engine.clean_up(&job.submission()).await;
                job.withdraw()?;
                self.room = self.running().max(1);
                return if self.running() > 0 {
                    Ok(())
                } else {
                    self.shrink(job, is_closed, error(message))
                };
            }
            Status::Cancelled => {
                Some("it was cancelled; a rerun asks for what it left undone".to_owned())
            }
            Status::Failed(message) => Some(message),
            Status::Ended | Status::Running(_) => None,
        };
        *is_closed = true;
        job.delete()?;
        engine.clean_up(&job.submission()).await;
        self.room = self.room.saturating_add(1);
        problem.map_or(Ok(()), |problem| Err(error(problem).into()))
    }

    /// Handles a job that is too large for the provider's queue even alone. The next pass writes
    /// its requests, and those of the other unsent jobs, to smaller files.
    fn shrink(&mut self, job: &Job, is_closed: &mut bool, error: ModelError) -> Result<(), Fault> {
        *is_closed = true;
        job.delete()?;
        self.open
            .extract_if(.., |job| job.record.sent_at.is_none())
            .try_for_each(|job| job.delete())?;
        if job.record.requests == 1 {
            return Err(error.into());
        }
        lock(&self.outbox).max_requests = job.record.requests / 2;
        Ok(())
    }
}

fn stop(job: &Job, is_closed: bool, error: ModelError) -> io::Error {
    let id = job.record.id.as_ref().unwrap_or(&job.name);
    let advice = match job.record.sent_at.filter(|_| !is_closed) {
        Some(_) => {
            format!(" (a rerun picks the job up, unless you delete {})", job.file("job").display())
        }
        None => String::new(),
    };
    let reword = |cause: &str| format!("the batch stopped at the job {id}: {cause}{advice}");
    io::Error::other(Failure::from(error).reworded(reword))
}
