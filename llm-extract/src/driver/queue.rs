//! A fair queue for callers that wait for room under a limit.

use tokio::sync::{Mutex, Notify};
use tokio::time::Instant;

use crate::failure::Failure;
use crate::report::FailureKind;

/// Only the first caller in the queue looks for room, so a thousand waiting callers cost no more
/// than one.
#[derive(Default)]
pub(super) struct Queue {
    first: Mutex<()>,
    changed: Notify,
}

pub(super) enum Entry<T> {
    Now(T),
    WhenWoken,
    NotBefore(Instant),
}

impl Queue {
    pub async fn wait<T>(
        &self,
        mut try_entry: impl FnMut() -> Result<Entry<T>, Failure>,
    ) -> Result<T, Failure> {
        let _first = self.first.lock().await;
        loop {
            match try_entry()? {
                Entry::Now(permit) => return Ok(permit),
                Entry::WhenWoken => self.changed.notified().await,
                Entry::NotBefore(time) => sleep_until(time).await?,
            }
        }
    }

    /// Wakes the first caller in the queue, so that it checks for room again.
    pub fn wake(&self) {
        self.changed.notify_one();
    }
}

/// Sleeps. Outside a Tokio runtime this fails, where Tokio's own function would panic.
pub(crate) async fn sleep_until(time: Instant) -> Result<(), Failure> {
    if tokio::runtime::Handle::try_current().is_err() {
        let message = "waiting needs Tokio's timer: await this on Tokio, or use the blocking API";
        return Err(Failure::new(FailureKind::InvalidRequest, message));
    }
    tokio::time::sleep_until(time).await;
    Ok(())
}
