//! The account of every request that an extraction made.

mod attempt;
mod prices;

use std::fmt;
use std::ops::Range;

pub use attempt::{Attempt, Outcome};
pub use prices::Prices;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::protocol::{Mode, Usage};
use crate::report::FailureKind;
use crate::text::Printable;

/// What an extraction spent. It is there on success and on failure.
///
/// `Display` gives the totals on one line, with the number of doubts. `{:#}` adds a line for each attempt, step down and
/// split.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    attempts: Vec<Attempt>,
    step_downs: Vec<StepDown>,
    splits: Vec<Split>,
    doubts: usize,
}

/// A change to a weaker [`Mode`], because the stronger one could not be used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Split {
    /// The chunk, in bytes of the input.
    #[serde(serialize_with = "crate::report::as_pair")]
    pub chunk: Range<usize>,
    /// Where the second half starts.
    pub at: usize,
    /// `Truncated` if the reply was cut off, `InvalidRequest` if the chunk was too long to read.
    pub cause: FailureKind,
}

impl Ledger {
    /// How many replies the model generated.
    pub fn calls(&self) -> usize {
        self.attempts.iter().filter(|attempt| attempt.generated).count()
    }

    /// How many requests were sent, transport retries and refused ones included.
    pub fn requests(&self) -> usize {
        self.attempts.iter().map(|attempt| attempt.requests as usize).sum()
    }

    /// The tokens of all attempts.
    pub fn usage(&self) -> Usage {
        let sum = |count: fn(&Usage) -> u64| {
            self.attempts.iter().map(|attempt| count(&attempt.usage)).fold(0, u64::saturating_add)
        };
        Usage {
            input_tokens: sum(|usage| usage.input_tokens),
            output_tokens: sum(|usage| usage.output_tokens),
            cache_read_tokens: sum(|usage| usage.cache_read_tokens),
            cache_write_tokens: sum(|usage| usage.cache_write_tokens),
            reasoning_tokens: sum(|usage| usage.reasoning_tokens),
        }
    }

    /// The cost of all calls, or `None` if any of them went to a model without [`Prices`].
    pub fn cost(&self) -> Option<f64> {
        let mut calls = self.attempts.iter().filter(|attempt| attempt.generated);
        calls.try_fold(0.0, |total, attempt| Some(total + attempt.cost?))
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

    #[cfg(feature = "runtime")]
    pub(crate) fn append(&mut self, later: Self) {
        self.attempts.extend(later.attempts);
        self.step_downs.extend(later.step_downs);
        self.splits.extend(later.splits);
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
        write_spending(f, self.usage(), self.cost().filter(|_| calls > 0))?;
        match self.doubts {
            0 => Ok(()),
            doubts => write!(f, ", {doubts} doubt{}", plural(doubts)),
        }
    }
}

/// As the totals `calls`, `requests`, `usage`, `cost` and `doubts`, and then the lists `attempts`,
/// `step_downs` and `splits`.
impl Serialize for Ledger {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut ledger = serializer.serialize_struct("Ledger", 8)?;
        ledger.serialize_field("calls", &self.calls())?;
        ledger.serialize_field("requests", &self.requests())?;
        ledger.serialize_field("usage", &self.usage())?;
        ledger.serialize_field("cost", &self.cost())?;
        ledger.serialize_field("doubts", &self.doubts)?;
        ledger.serialize_field("attempts", &self.attempts)?;
        ledger.serialize_field("step_downs", &self.step_downs)?;
        ledger.serialize_field("splits", &self.splits)?;
        ledger.end()
    }
}

fn write_spending(f: &mut fmt::Formatter<'_>, usage: Usage, cost: Option<f64>) -> fmt::Result {
    write!(f, "{} tokens in, {} out", usage.input_tokens, usage.output_tokens)?;
    cost.map_or(Ok(()), |cost| write!(f, ", cost {cost:.6}"))
}
