//! What a plan asks of its driver, and what it reports.

use std::collections::VecDeque;

use crate::ledger::{Outcome, Split, StepDown};
use crate::parser::Parser;
use crate::protocol::Request;
use crate::report::FailureKind;

/// Names one question of a plan. A question waits for at most one answer at a time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Ticket(usize);

/// A request that a plan needs an answer to.
pub(crate) struct Ask {
    pub ticket: Ticket,
    /// The index of the model among the [candidates](super::Candidate).
    pub model: usize,
    pub request: Request,
    /// The parser with which a stream can show the reply, if it is one to show.
    pub parser: Option<Parser>,
}

pub(crate) enum Step {
    Ask(Box<Ask>),
    /// The outcome of the last answer for `ticket`.
    Judged {
        ticket: Ticket,
        outcome: Outcome,
        is_reask: bool,
    },
    /// The last answer for this ticket was valid by itself, but made the merged value fail.
    Blamed(Ticket),
    /// The last answer for this ticket failed, but the plan has recovered by splitting its chunk.
    Excused(Ticket),
    SteppedDown(StepDown),
    /// A fallback model is tried, after a failure of this kind.
    FellBack(FailureKind),
    Split(Split),
    Show(Progress),
}

/// What a stream is told as an extraction goes on.
pub(crate) enum Progress {
    /// A reply is starting, to be read with this parser. It replaces any that was not accepted.
    Reply(Box<Parser>),
    Text(String),
    /// The reply was accepted, and gave this many items.
    Accepted(usize),
    /// Keep the first `keep` of the accepted items, and replace the rest with this JSON list.
    Revised {
        keep: usize,
        then: String,
    },
    /// The value that has been merged from the chunks so far, as JSON.
    Merged(String),
}

/// The steps that a plan has handed out and its driver has not yet taken, in order.
#[derive(Default)]
pub(crate) struct Steps {
    queue: VecDeque<Step>,
    tickets: usize,
}

impl Steps {
    pub fn pop(&mut self) -> Option<Step> {
        self.queue.pop_front()
    }

    pub(super) fn push(&mut self, step: Step) {
        self.queue.push_back(step);
    }

    pub(super) fn new_ticket(&mut self) -> Ticket {
        self.tickets += 1;
        Ticket(self.tickets)
    }
}
