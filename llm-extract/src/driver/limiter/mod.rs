//! Decides when a request to one model may be sent, from the server's 429 responses and rate-limit
//! headers, and from the user's own limits.

mod rate;
mod window;

use std::sync::{Arc, Mutex};
use std::time::Duration;

pub(crate) use rate::Rate;
use tokio::time::Instant;
use window::Window;

use super::queue::{Entry, Queue};
use crate::failure::Failure;
use crate::providers::Quota;
use crate::sync::lock;

#[derive(Default)]
pub(super) struct Limiter {
    queue: Queue,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    window: Window,
    /// The running totals of requests and tokens sent.
    sent: [u64; 2],
    /// For each total, the most that it may reach before the provider's limit resets, and when that
    /// is. Both come from the headers of the newest response.
    quotas: [Option<(u64, Instant)>; 2],
    /// The sequence number of the request whose response set `quotas`.
    quoted: u64,
    /// How many requests have been answered in total.
    served: u64,
}

/// A request in flight.
pub(super) struct Slot {
    limiter: Arc<Limiter>,
    /// The totals in [`State::sent`] just after this request was sent.
    sent: [u64; 2],
    sent_at: Instant,
    cycle: u64,
}

impl Limiter {
    pub async fn admit(
        self: &Arc<Self>,
        rates: &[Arc<Rate>],
        tokens: u64,
    ) -> Result<Slot, Failure> {
        self.queue.wait(|| Ok(self.try_admit(rates, tokens))).await
    }

    fn try_admit(self: &Arc<Self>, rates: &[Arc<Rate>], tokens: u64) -> Entry<Slot> {
        let (mut state, now) = (lock(&self.state), Instant::now());
        let sent = [state.sent[0] + 1, state.sent[1].saturating_add(tokens)];
        let resets = state.quotas.into_iter().zip(sent).filter_map(|(quota, sent)| {
            quota.filter(|(most, _)| sent > *most).map(|(_, reset)| reset)
        });
        let waits =
            resets.chain(state.window.pause()).chain(rates.iter().filter_map(|rate| rate.next()));
        if let Some(time) = waits.max().filter(|time| *time > now) {
            return Entry::NotBefore(time);
        }
        let Some(cycle) = state.window.enter() else { return Entry::WhenWoken };
        rates.iter().for_each(|rate| rate.send(now, tokens));
        state.sent = sent;
        Entry::Now(Slot { limiter: self.clone(), sent, sent_at: now, cycle })
    }

    pub fn served(&self) -> u64 {
        lock(&self.state).served
    }
}

impl Slot {
    /// Records how many requests and tokens remain, according to the response's headers.
    pub fn note(&self, quotas: [Option<Quota>; 2]) {
        let mut state = lock(&self.limiter.state);
        if self.sent[0] > state.quoted {
            state.quoted = self.sent[0];
            state.quotas = [0, 1].map(|unit| {
                let Quota { left, resets_in } = quotas[unit]?;
                Some((self.sent[unit].saturating_add(left), self.sent_at.checked_add(resets_in)?))
            });
        }
    }

    pub fn succeed(self) {
        let mut state = lock(&self.limiter.state);
        state.served += 1;
        state.window.succeed(Instant::now());
    }

    /// Pauses all requests for `wait`. Returns whether a request from before the last pause is
    /// still in flight.
    pub fn throttle(self, wait: Duration) -> bool {
        lock(&self.limiter.state).window.refuse(Instant::now(), wait)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        lock(&self.limiter.state).window.leave(self.cycle);
        self.limiter.queue.wake();
    }
}
