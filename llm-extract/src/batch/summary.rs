//! The totals of a batch.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard};

use serde::Serialize;

use super::BatchResult;
use crate::jobs::OpenJob;
use crate::ledger::{Ledger, write_spending};
use crate::protocol::Usage;
use crate::sync::lock;

/// What one run of a batch has done and spent. `Display` gives it on one line.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The documents that gave a value.
    pub succeeded: usize,
    /// The documents that gave a failure.
    pub failed: usize,
    /// Those failures, by code.
    pub failures: BTreeMap<&'static str, usize>,
    /// The values that have a doubt.
    pub doubted: usize,
    /// Their doubts, by code.
    pub doubts: BTreeMap<&'static str, usize>,
    /// The results that were read from the journal.
    pub resumed: usize,
    /// Those of them that are [outdated](BatchResult::outdated).
    pub outdated: usize,
    /// The documents that wait for a provider's job or a shard's results.
    pub waiting: usize,
    /// The jobs that they wait for.
    pub jobs: Vec<OpenJob>,
    /// The calls, with those for documents that a stop left undone or that were edited meanwhile.
    pub calls: usize,
    /// The requests, transport retries and refused ones included.
    pub requests: usize,
    /// The tokens that the providers reported.
    pub usage: Usage,
    /// The cost, or `None` if a call went to a model without prices.
    pub cost: Option<f64>,
    /// Whether some calls' tokens were not reported, so that the cost includes an estimate.
    pub is_estimated: bool,
    /// Why the batch stopped with documents undone, if it did.
    pub stopped: Option<String>,
}

/// Counts what a batch does, from a [`Batch`](super::Batch)'s `tally`. Clones share the counts.
#[derive(Clone, Debug)]
pub struct Tally(Arc<Mutex<Summary>>);

impl Tally {
    pub(super) fn new() -> Self {
        Self(Arc::new(Mutex::new(Summary { cost: Some(0.0), ..Summary::default() })))
    }

    /// The totals so far.
    pub fn summary(&self) -> Summary {
        self.edit().clone()
    }

    pub(super) fn edit(&self) -> MutexGuard<'_, Summary> {
        lock(&self.0)
    }
}

impl Summary {
    pub(super) fn add<T>(&mut self, done: &BatchResult<T>) {
        self.add_spending(done.ledger());
        self.resumed += usize::from(done.resumed);
        self.outdated += usize::from(done.outdated);
        match &done.result {
            Ok(extracted) => {
                self.succeeded += 1;
                self.doubted += usize::from(!extracted.doubts.is_empty());
                for doubt in &extracted.doubts {
                    *self.doubts.entry(doubt.code()).or_default() += 1;
                }
            }
            Err(failure) => {
                self.failed += 1;
                *self.failures.entry(failure.code()).or_default() += 1;
            }
        }
    }

    pub(super) fn add_spending(&mut self, ledger: &Ledger) {
        self.calls += ledger.calls();
        self.requests += ledger.requests();
        self.usage = self.usage.plus(ledger.usage());
        self.cost = self.cost.zip(ledger.cost()).map(|(so_far, cost)| so_far + cost);
        self.is_estimated |= ledger.is_estimated();
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let by_code = |counts: &BTreeMap<&str, usize>| {
            let counts: Vec<_> = counts.iter().map(|(code, n)| format!("{n} {code}")).collect();
            format!(" ({})", counts.join(", "))
        };
        write!(f, "{} succeeded", self.succeeded)?;
        for (count, what, detail) in [
            (self.doubted, "with doubts", by_code(&self.doubts)),
            (self.failed, "failed", by_code(&self.failures)),
            (self.resumed, "from the journal", String::new()),
            (self.outdated, "outdated", String::new()),
            (self.waiting, "waiting", String::new()),
        ] {
            if count > 0 {
                write!(f, ", {count} {what}{detail}")?;
            }
        }
        for OpenJob { id, requests, done, .. } in &self.jobs {
            let done = done.map_or(String::new(), |done| format!("{done} of "));
            write!(f, "; job {} ({done}{requests} requests)", crate::text::Printable(id))?;
        }
        let plural = |count| if count == 1 { "" } else { "s" };
        let (calls, requests) = (self.calls, self.requests);
        write!(f, "; {calls} call{}, {requests} request{}, ", plural(calls), plural(requests))?;
        write_spending(f, self.usage, self.cost.filter(|_| calls > 0), self.is_estimated)?;
        f.write_str(if self.stopped.is_some() { "; stopped early" } else { "" })
    }
}
