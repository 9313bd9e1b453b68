//! How many requests may be in flight, learnt from the server's refusals (429 responses).
//!
//! A refusal pauses every request, and the end of the pause starts a new cycle. The window is the
//! number of requests allowed in flight. A server may limit concurrency or rate, and does not say
//! which:
//!
//! - Under a concurrency limit, the window should be exactly what the server accepted, so that
//!   nothing more is refused.
//! - Under a rate limit, a refusal comes sooner or later anyway. It is best early, so that the
//!   pause overlaps with the server's work on the accepted requests. So the window is a little
//!   larger than what the server accepted in the last cycle.

use std::time::Duration;

use tokio::time::Instant;

/// How many cycles we assume a rate limit for, before testing whether it is a concurrency limit.
const CYCLES_BY_RATE: u32 = 16;
/// Trying a larger window may cause another pause. So the window grows only after ten times the
/// last pause has passed, or after this long if that is sooner.
const MAX_CALM: Duration = Duration::from_secs(30);
const MAX_PAUSE: Duration = Duration::from_secs(86_400);

#[derive(Default)]
pub(super) struct Window {
    /// The most requests allowed in flight. There is no limit until a request is refused.
    size: Option<usize>,
    in_flight: usize,
    cycles_by_rate: u32,
    calm_until: Option<Instant>,
    cycle: Cycle,
}

#[derive(Default)]
struct Cycle {
    number: u64,
    /// The requests of earlier cycles that are still in flight.
    carried: usize,
    entered: usize,
    refused: usize,
    most_in_flight: usize,
    has_grown: bool,
    pause: Option<Instant>,
}

impl Window {
    pub fn pause(&self) -> Option<Instant> {
        self.cycle.pause
    }

    /// Admits one request if the window has room, and returns the cycle's number. Call it only
    /// after any pause is over.
    pub fn enter(&mut self) -> Option<u64> {
        if self.cycle.pause.is_some() {
            self.start_cycle();
        }
        if self.size.is_some_and(|size| self.in_flight >= size) {
            return None;
        }
        self.in_flight += 1;
        self.cycle.entered += 1;
        self.cycle.most_in_flight = self.cycle.most_in_flight.max(self.in_flight);
        Some(self.cycle.number)
    }

    fn start_cycle(&mut self) {
        let Cycle { number, entered, refused, most_in_flight, has_grown, .. } = self.cycle;
        // A refusal at a concurrency that worked before means a rate limit, not a concurrency
        // limit.
        self.cycles_by_rate = match self.cycles_by_rate {
            0 if self.size.is_some() && !has_grown => CYCLES_BY_RATE,
            cycles => cycles.saturating_sub(1),
        };
        let taken = entered.saturating_sub(refused);
        let size = match self.cycles_by_rate {
            0 if taken < most_in_flight => taken,
            0 => most_in_flight.saturating_sub(refused).max(most_in_flight / 2),
            _ => taken + taken / 8 + 1,
        };
        self.size = Some(size.max(1));
        let carried = self.in_flight;
        let fresh = Cycle { number: number + 1, carried, ..Cycle::default() };
        self.cycle = Cycle { entered: carried, most_in_flight: carried, ..fresh };
    }

    pub fn succeed(&mut self, now: Instant) {
        let is_calm = self.calm_until.is_none_or(|end| now >= end);
        if let Some(size) = self.size.as_mut().filter(|size| is_calm && self.in_flight >= **size) {
            *size += 1;
            self.cycle.has_grown = true;
        }
    }

    /// Records a refusal, and pauses all requests for `wait`. Returns whether a request from before
    /// the last pause is still in flight.
    pub fn refuse(&mut self, now: Instant, wait: Duration) -> bool {
        let wait = wait.min(MAX_PAUSE);
        self.cycle.refused += 1;
        self.cycle.pause = self.cycle.pause.max(Some(now + wait));
        self.calm_until = self.calm_until.max(Some(now + wait + (wait * 10).min(MAX_CALM)));
        self.cycle.carried > 0
    }

    pub fn leave(&mut self, cycle: u64) {
        self.in_flight -= 1;
        self.cycle.carried -= usize::from(cycle != self.cycle.number);
    }
}
