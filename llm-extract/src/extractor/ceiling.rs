//! Ceilings on calls, tokens and cost, shared by an extractor's clones.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use tokio::sync::Semaphore;

use super::lock;
use crate::failure::Failure;
use crate::ledger::Attempt;
use crate::report::FailureKind;

#[derive(Debug)]
pub(super) enum Ceiling {
    Calls(Calls),
    Tokens { limit: u64, spent: Mutex<u64> },
    Cost { limit: f64, spent: Mutex<f64> },
}

/// A request holds a permit while it is in flight, and returns it if nothing was generated. So a
/// caller waits while the last permits are out, and fails only once they are spent.
#[derive(Debug)]
pub(super) struct Calls {
    limit: usize,
    spent: AtomicUsize,
    permits: Semaphore,
}

impl Calls {
    pub fn new(limit: usize) -> Self {
        let permits = Semaphore::new(limit.min(Semaphore::MAX_PERMITS));
        if limit == 0 {
            permits.close();
        }
        Self { limit, spent: AtomicUsize::new(0), permits }
    }
}

/// Leave to send one request. Dropping it settles the count of calls.
pub(super) struct Pass<'a> {
    ceilings: &'a [Arc<Ceiling>],
    held: Vec<&'a Calls>,
    /// True from sending until the answer says otherwise: a request that is dropped in flight may
    /// still be generated and billed.
    is_call: bool,
}

impl<'a> Pass<'a> {
    /// Clones only add ceilings at the end, so all take permits in one order and none deadlock.
    pub async fn get(ceilings: &'a [Arc<Ceiling>], has_prices: bool) -> Result<Self, Failure> {
        let mut pass = Self { ceilings, held: Vec::new(), is_call: false };
        for ceiling in ceilings {
            if let Ceiling::Calls(calls) = &**ceiling {
                let permit = calls.permits.acquire().await;
                permit.map_err(|_| reached(format!("{} calls", calls.limit)))?.forget();
                pass.held.push(calls);
            }
        }
        for ceiling in ceilings {
            match &**ceiling {
                Ceiling::Tokens { limit, spent } if *lock(spent) >= *limit => {
                    return Err(reached(format!("{limit} tokens")));
                }
                Ceiling::Cost { .. } if !has_prices => {
                    let message = "a ceiling on cost needs `prices` for every model";
                    return Err(Failure::new(FailureKind::InvalidRequest, message));
                }
                Ceiling::Cost { limit, spent } if limit.is_nan() || *lock(spent) >= *limit => {
                    return Err(reached(format!("{limit} in cost")));
                }
                _ => {}
            }
        }
        pass.is_call = true;
        Ok(pass)
    }

    pub fn settle(mut self, attempt: &Attempt) {
        self.is_call = attempt.generated;
        let tokens = attempt.usage.input_tokens.saturating_add(attempt.usage.output_tokens);
        for ceiling in self.ceilings {
            match &**ceiling {
                Ceiling::Calls(_) => {}
                Ceiling::Tokens { spent, .. } => {
                    let mut spent = lock(spent);
                    *spent = spent.saturating_add(tokens);
                }
                Ceiling::Cost { spent, .. } => *lock(spent) += attempt.cost.unwrap_or(0.0),
            }
        }
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        for calls in &self.held {
            if !self.is_call {
                calls.permits.add_permits(1);
            } else if calls.spent.fetch_add(1, Ordering::Relaxed) + 1 == calls.limit {
                calls.permits.close();
            }
        }
    }
}

fn reached(ceiling: String) -> Failure {
    let message = format!("the extractor's ceiling of {ceiling} is reached");
    Failure::new(FailureKind::OverBudget, message)
}
