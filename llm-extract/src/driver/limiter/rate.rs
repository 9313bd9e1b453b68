//! A limit that the user has set on requests or tokens per minute.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use crate::sync::lock;

const MINUTE: Duration = Duration::from_secs(60);
/// Timers fire late. A request that is late by no more than this does not delay the next one.
const LATENESS: Duration = Duration::from_millis(20);

/// Spaces requests evenly, since a provider may enforce a minute's limit second by second.
pub(crate) struct Rate {
    per_minute: f64,
    counts_tokens: bool,
    next: Mutex<Option<Instant>>,
}

impl Rate {
    pub fn new(per_minute: u64, counts_tokens: bool) -> Self {
        Self { per_minute: per_minute.max(1) as f64, counts_tokens, next: Mutex::new(None) }
    }

    /// The earliest time at which the next request may be sent.
    pub(super) fn next(&self) -> Option<Instant> {
        *lock(&self.next)
    }

    pub(super) fn send(&self, now: Instant, tokens: u64) {
        let mut next = lock(&self.next);
        let start = next.filter(|next| *next + LATENESS >= now).unwrap_or(now);
        *next = Some(start + self.time_for(if self.counts_tokens { tokens } else { 1 }));
    }

    /// Adjusts the schedule when a request's real token count is known, in place of its estimate.
    pub fn correct(&self, expected: u64, taken: u64) {
        if let Some(next) = lock(&self.next).as_mut().filter(|_| self.counts_tokens) {
            let later = (*next + self.time_for(taken)).checked_sub(self.time_for(expected));
            let least = Instant::now() + self.time_for(taken.saturating_sub(expected));
            *next = later.map_or(least, |later| later.max(least));
        }
    }

    /// How long the rate takes to allow `units`. It is capped at a day, in case a server reports an
    /// absurd count.
    fn time_for(&self, units: u64) -> Duration {
        MINUTE.mul_f64((units as f64 / self.per_minute).min(1440.0))
    }
}
