//! Ceilings on calls, tokens and cost, shared by an extractor's clones.
//!
//! Each request reserves the most that it can spend. It is sent only while the spent and reserved
//! amounts together are under the limit, so only the last request can overrun the limit.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::queue::{Entry, Queue};
use crate::failure::Failure;
use crate::ledger::Prices;
use crate::protocol::Usage;
use crate::report::FailureKind;
use crate::sync::lock;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unit {
    Calls,
    Tokens,
    Cost,
}

/// An amount of calls, tokens and cost.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Spend {
    calls: f64,
    tokens: f64,
    cost: f64,
}

impl Spend {
    pub fn of_call(usage: Usage, prices: Option<Prices>) -> Self {
        let tokens = usage.input_tokens as f64 + usage.output_tokens as f64;
        Self { calls: 1.0, tokens, cost: prices.map_or(0.0, |prices| prices.cost(usage)) }
    }

    /// The average spending of one call.
    pub fn per_call(self) -> Self {
        let calls = self.calls.max(1.0);
        Self { calls: 1.0, tokens: self.tokens / calls, cost: self.cost / calls }
    }

    fn of(self, unit: Unit) -> f64 {
        match unit {
            Unit::Calls => self.calls,
            Unit::Tokens => self.tokens,
            Unit::Cost => self.cost,
        }
    }
}

struct Ceiling {
    unit: Unit,
    limit: f64,
    account: Mutex<Account>,
    queue: Queue,
}

#[derive(Default)]
struct Account {
    spent: f64,
    in_flight: Reserve,
    /// What requests in batch jobs have reserved. A job takes hours, so live calls do not wait for
    /// this to be released.
    booked: Reserve,
    /// The most that one call has spent.
    largest_call: Option<f64>,
}

#[derive(Default)]
struct Reserve {
    amount: f64,
    holders: usize,
}

impl Reserve {
    fn release(&mut self, amount: f64) {
        self.holders -= 1;
        // Adding and subtracting floats leaves a rounding error, so reset to exactly zero.
        self.amount = if self.holders == 0 { 0.0 } else { self.amount - amount };
    }
}

impl Ceiling {
    fn has_room(&self, account: &Account) -> bool {
        account.spent + account.in_flight.amount + account.booked.amount < self.limit
    }

    fn reserve(&self, most: Spend) -> Result<Entry<f64>, Failure> {
        let mut account = lock(&self.account);
        // A PDF, or a prompt that a gateway adds, can take far more tokens than we estimate. So the
        // first call runs alone, to measure what a call spends.
        let is_unknown = self.unit != Unit::Calls && account.largest_call.is_none();
        match (self.has_room(&account), account.in_flight.holders) {
            (false, 0) => Err(self.reached()),
            (has_room, 1..) if !has_room || is_unknown => Ok(Entry::WhenWoken),
            _ => {
                let share = most.of(self.unit).max(account.largest_call.unwrap_or(0.0));
                account.in_flight.amount += share;
                account.in_flight.holders += 1;
                Ok(Entry::Now(share))
            }
        }
    }

    fn reached(&self) -> Failure {
        let unit = match self.unit {
            Unit::Calls => "calls",
            Unit::Tokens => "tokens",
            Unit::Cost => "in cost",
        };
        let message = format!("the extractor's ceiling of {} {unit} is reached", self.limit);
        Failure::new(FailureKind::OverBudget, message)
    }
}

/// A clone adds ceilings only at the end, so all clones reserve in the same order and cannot deadlock.
#[derive(Clone, Default)]
pub(crate) struct Ceilings(Vec<Arc<Ceiling>>);

impl Ceilings {
    pub fn add(&mut self, unit: Unit, limit: f64) {
        let (account, queue) = Default::default();
        self.0.push(Arc::new(Ceiling { unit, limit, account, queue }));
    }

    pub fn count_tokens(&self) -> bool {
        self.0.iter().any(|ceiling| ceiling.unit != Unit::Calls)
    }

    /// Fails if no request to a model with these prices can ever be sent.
    pub fn check(&self, prices: Option<Prices>) -> Result<(), Failure> {
        if prices.is_some_and(|prices| !prices.are_valid()) {
            let message = "a price is negative or not finite";
            return Err(Failure::new(FailureKind::InvalidRequest, message));
        }
        self.0.iter().try_for_each(|ceiling| {
            if ceiling.unit == Unit::Cost && prices.is_none() {
                let message = "a ceiling on cost needs `prices` for every model";
                return Err(Failure::new(FailureKind::InvalidRequest, message));
            }
            let is_under = lock(&ceiling.account).spent < ceiling.limit;
            if is_under { Ok(()) } else { Err(ceiling.reached()) }
        })
    }

    /// Reserves `most` for one request. It waits while the calls in flight have reserved all of the
    /// remaining budget.
    pub(super) async fn permit(&self, most: Spend) -> Result<Permit, Failure> {
        let mut permit = Permit { shares: Vec::new(), spent: Spend::default(), is_measured: false };
        for ceiling in &self.0 {
            let share = ceiling.queue.wait(|| ceiling.reserve(most)).await?;
            permit.shares.push((ceiling.clone(), share));
        }
        Ok(permit)
    }

    /// Whether the requests in batch jobs have reserved all of the remaining budget.
    pub fn are_booked_up(&self) -> bool {
        self.0.iter().any(|ceiling| {
            let account = lock(&ceiling.account);
            account.booked.amount > 0.0 && !ceiling.has_room(&account)
        })
    }

    /// Counts what a batch job's request has spent.
    pub fn charge(&self, spent: Spend) {
        for ceiling in &self.0 {
            let (mut account, spent) = (lock(&ceiling.account), spent.of(ceiling.unit));
            account.spent += spent;
            account.largest_call = Some(account.largest_call.unwrap_or(0.0).max(spent));
        }
    }
}

/// A permit from the ceilings to send one request. Dropping it records what was `spent`.
pub(super) struct Permit {
    shares: Vec<(Arc<Ceiling>, f64)>,
    pub spent: Spend,
    /// Whether `spent` covers a whole call, and so can be used to estimate the next one.
    pub is_measured: bool,
}

impl Drop for Permit {
    fn drop(&mut self) {
        for (ceiling, share) in &self.shares {
            let (mut account, spent) = (lock(&ceiling.account), self.spent.of(ceiling.unit));
            account.in_flight.release(*share);
            account.spent += spent;
            if self.is_measured {
                account.largest_call = Some(account.largest_call.unwrap_or(0.0).max(spent));
            }
            ceiling.queue.wake();
        }
    }
}

/// Reserves the most that the requests of one batch job can spend, until it is dropped.
#[derive(Default)]
pub(crate) struct Booking {
    ceilings: Ceilings,
    pub most: Spend,
}

impl Booking {
    pub fn new(ceilings: &Ceilings) -> Self {
        ceilings.0.iter().for_each(|ceiling| lock(&ceiling.account).booked.holders += 1);
        Self { ceilings: ceilings.clone(), most: Spend::default() }
    }

    pub fn add(&mut self, more: Spend) {
        let Spend { calls, tokens, cost } = &mut self.most;
        (*calls, *tokens, *cost) = (*calls + more.calls, *tokens + more.tokens, *cost + more.cost);
        for ceiling in &self.ceilings.0 {
            lock(&ceiling.account).booked.amount += more.of(ceiling.unit);
        }
    }
}

impl Drop for Booking {
    fn drop(&mut self) {
        for ceiling in &self.ceilings.0 {
            lock(&ceiling.account).booked.release(self.most.of(ceiling.unit));
        }
    }
}
