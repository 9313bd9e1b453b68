//! A fair queue for callers that wait for room under a limit.

use tokio::sync::{Mutex, Notify};
use tokio::time::Instant;

use crate::failure::Failure;
use crate::report::FailureKind;

/// Only the first in the queue looks for room, so a thousand who wait cost no more than one.
#[derive(Default)]
pub(super) struct Turnstile {
    first: Mutex<()>,
    changed: Notify,
}

pub(super) enum Entry<T> {
    Now(T),
    AfterAChange,
    NotBefore(Instant),
}

impl Turnstile {
    pub async fn pass<T>(
        &self,
        mut try_entry: impl FnMut() -> Result<Entry<T>, Failure>,
    ) -> Result<T, Failure> {
        let _first = self.first.lock().await;
        loop {
            match try_entry()? {
                Entry::Now(leave) => return Ok(leave),
                Entry::AfterAChange => self.changed.notified().await,
                Entry::NotBefore(time) => sleep_until(time).await?,
            }
        }
    }

    /// Has the first in the queue look again.
    pub fn tell_of_a_change(&self) {
        self.changed.notify_one();
    }
}

/// Fails where Tokio's own would panic.
pub(super) async fn sleep_until(time: Instant) -> Result<(), Failure> {
    if tokio::runtime::Handle::try_current().is_err() {
        let message = "waiting needs Tokio's timer: await this on Tokio, or use the blocking API";
        return Err(Failure::new(FailureKind::InvalidRequest, message));
    }
    tokio::time::sleep_until(time).await;
    Ok(())
}
