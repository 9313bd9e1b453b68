//! Extractions as state machines with no I/O. A plan hands out the requests that it needs, takes
//! their replies, and finishes.
//!
//! A [`Question`] is the plan for an input that is read whole. The plan in [`chunked`] puts one
//! question for each part of a long text.

mod assembled;
mod basis;
pub(crate) mod chunked;
mod objection;
mod opinion;
mod question;
mod steps;

pub(crate) use assembled::Assembled;
pub(crate) use basis::{Basis, sha256};
pub use objection::Objection;
pub(crate) use question::{Candidate, Query, Question, Role};
pub(crate) use steps::{Ask, Progress, Step, Steps, Ticket};

use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::protocol::{ModelError, Reply};

/// What the model gave for a request, or the reason why the request could not be sent.
pub(crate) type Answer = Result<Result<Reply, ModelError>, Failure>;

/// One extraction of a `T`. Each method adds what must happen next to `steps`.
pub(crate) trait Plan<T>: Send {
    fn start(&mut self, steps: &mut Steps);

    /// Takes the answer to the request that was asked with `ticket`.
    fn receive(&mut self, ticket: Ticket, answer: Answer, steps: &mut Steps);

    /// A valid value that waits for the user's checks.
    fn unchecked(&self) -> Option<&T>;

    /// Receives the objections that the checks raised to the [`unchecked`](Self::unchecked) value.
    fn take_objections(&mut self, objections: Vec<Objection>, steps: &mut Steps);

    /// The result, once every request is answered and no value waits for its checks. It has all of
    /// its doubts, and no ledger.
    fn finish(self: Box<Self>) -> Result<Extracted<T>, Failure>;
}

/// The failure that is returned if a plan is asked for its result before it has one.
pub(crate) fn unfinished() -> Failure {
    let message = "the extraction ended with a request unanswered";
    Failure::new(crate::report::FailureKind::Provider, message)
}
