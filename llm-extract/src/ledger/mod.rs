//! The record of every request that an extraction made.

mod attempt;
mod estimate;
mod prices;

use std::fmt;
use std::ops::Range;

pub use attempt::{Attempt, Outcome};
pub(crate) use estimate::estimate;
#[cfg(feature = "runtime")]
pub(crate) use estimate::upper_bound;
pub use prices::Prices;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::protocol::{Mode, Usage};
use crate::report::FailureKind;
use crate::text::Printable;

/// What an extraction spent. Both a result and a failure have one.
///
/// `Display` gives the totals on one line, with the number of doubts. `{:#}` adds a line for each
/// attempt, step down and split.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Ledger {
    attempts: Vec<Attempt>,
    step_downs: Vec<StepDown>,
    splits: Vec<Split>,
    doubts: usize,
}

/// A change to a weaker [`Mode`], because the stronger one could not be used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StepDown {
    /// The model, as `provider/model`.
    pub model: String,
    /// The mode that was given up.
    pub from: Mode,
    /// The mode that took its place.
    pub to: Mode,
    /// Why, in the provider's words if it refused.
    pub reason: String,
}

/// A chunk of a long input that was cut in two.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Split {
    /// The chunk, in bytes of the input.
    #[serde(serialize_with = "crate::report::as_pair")]
    #[serde(deserialize_with = "crate::report::from_pair")]
    pub chunk: Range<usize>,
    /// Where the second half starts.
    pub at: usize,
    /// `Truncated` if the reply was cut off, `InvalidRequest` if the chunk was too long to read.
    pub cause: FailureKind,
}

impl Ledger {
    /// How many replies the model generated, and how many requests were [lost](Attempt::lost).
    pub fn calls(&self) -> usize {
        self.attempts.iter().map(Attempt::calls).sum()
    }

    /// How many requests were sent, transport retries and refused ones included.
    pub fn requests(&self) -> usize {
        self.attempts.iter().map(|attempt| attempt.requests as usize).sum()
    }

    /// The total of the tokens that the providers reported for all attempts.
    pub fn usage(&self) -> Usage {
        self.attempts.iter().map(|attempt| attempt.usage).fold(Usage::default(), Usage::plus)
    }

    /// The cost of all calls, or `None` if any of them went to a model without [`Prices`].
    pub fn cost(&self) -> Option<f64> {
        let mut calls = self.attempts.iter().filter(|attempt| attempt.calls() > 0);
        calls.try_fold(0.0, |total, attempt| Some(total + attempt.cost?))
    }

    /// Whether some tokens were not reported, so that the cost and the ceilings count an
    /// [estimate](Attempt::estimate).
    pub fn is_estimated(&self) -> bool {
        self.attempts.iter().any(|attempt| attempt.estimate.is_some())
    }

    /// Every time that a model was asked, in order.
    pub fn attempts(&self) -> &[Attempt] {
        &self.attempts
    }

    /// Every change to a weaker mode.
    pub fn step_downs(&self) -> &[StepDown] {
        &self.step_downs
    }

    /// Every chunk that was cut in two.
    pub fn splits(&self) -> &[Split] {
        &self.splits
    }

    pub(crate) fn enter_attempt(&mut self, attempt: Attempt) {
        self.attempts.push(attempt);
    }

    #[cfg(feature = "runtime")]
    pub(crate) fn attempt_mut(&mut self, index: usize) -> Option<&mut Attempt> {
        self.attempts.get_mut(index)
    }

    pub(crate) fn enter_step_down(&mut self, step: StepDown) {
        self.step_downs.push(step);
    }

    #[cfg(feature = "runtime")]
    pub(crate) fn enter_split(&mut self, split: Split) {
        self.splits.push(split);
    }

    /// Sets how many doubts the value has, for the summary.
    pub(crate) fn count_doubts(&mut self, doubts: usize) {
        self.doubts = doubts;
    }
}

impl fmt::Display for Ledger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() {
            for StepDown { model, from, to, reason } in &self.step_downs {
                let (model, reason) = (Printable(model), Printable(reason));
                writeln!(f, "step down: {model}, {} to {}: {reason}", from.code(), to.code())?;
            }
            for (index, attempt) in self.attempts.iter().enumerate() {
                writeln!(f, "attempt {}: {attempt}", index + 1)?;
            }
            for Split { chunk, at, cause } in &self.splits {
                writeln!(f, "split: bytes {chunk:?} at {at}: {}", cause.code())?;
            }
        }
        let plural = |count| if count == 1 { "" } else { "s" };
        let (calls, requests) = (self.calls(), self.requests());
        write!(f, "{calls} call{}, {requests} request{}, ", plural(calls), plural(requests))?;
        write_spending(f, self.usage(), self.cost().filter(|_| calls > 0), self.is_estimated())?;
        match self.doubts {
            0 => Ok(()),
            doubts => write!(f, ", {doubts} doubt{}", plural(doubts)),
        }
    }
}

/// Serializes as the totals `calls`, `requests`, `usage`, `cost`, `is_estimated` and `doubts`, and
/// then the lists `attempts`, `step_downs` and `splits`.
impl Serialize for Ledger {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut ledger = serializer.serialize_struct("Ledger", 9)?;
        ledger.serialize_field("calls", &self.calls())?;
        ledger.serialize_field("requests", &self.requests())?;
        ledger.serialize_field("usage", &self.usage())?;
        ledger.serialize_field("cost", &self.cost())?;
        ledger.serialize_field("is_estimated", &self.is_estimated())?;
        ledger.serialize_field("doubts", &self.doubts)?;
        ledger.serialize_field("attempts", &self.attempts)?;
        ledger.serialize_field("step_downs", &self.step_downs)?;
        ledger.serialize_field("splits", &self.splits)?;
        ledger.end()
    }
}

pub(crate) fn write_spending(
    f: &mut fmt::Formatter<'_>,
    usage: Usage,
    cost: Option<f64>,
    is_estimated: bool,
) -> fmt::Result {
    write!(f, "{} tokens in, {} out", usage.input_tokens, usage.output_tokens)?;
    f.write_str(if is_estimated { ", and more that are estimated" } else { "" })?;
    cost.map_or(Ok(()), |cost| write!(f, ", cost {cost:.6}"))
}
