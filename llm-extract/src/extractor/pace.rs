//! How often a stream shows its value. Each showing is a copy, so one for every piece of a long
//! reply would take quadratic time.

use std::time::Duration;

use tokio::time::Instant;

/// Up to this size a copy is cheap, and every piece is shown.
const SMALL_BYTES: usize = 4_096;
/// Above that size, a reply is shown each time a 32nd of it is new. All the copies together then
/// cost about 32 times the last one.
const SHARE: usize = 32;
/// A slow model's reply is shown this often in any case, which is enough for the eye.
const PAUSE: Duration = Duration::from_millis(100);

pub(super) struct Pace {
    bytes: usize,
    new_bytes: usize,
    shown_at: Instant,
}

impl Pace {
    pub fn new() -> Self {
        Self { bytes: 0, new_bytes: 0, shown_at: Instant::now() }
    }

    pub fn add(&mut self, bytes: usize) {
        self.bytes += bytes;
        self.new_bytes += bytes;
    }

    pub fn is_due(&self) -> bool {
        self.bytes <= SMALL_BYTES
            || self.new_bytes >= self.bytes / SHARE
            || self.shown_at.elapsed() >= PAUSE
    }

    /// Whether anything has come since the last call.
    pub fn take_change(&mut self) -> bool {
        self.shown_at = Instant::now();
        std::mem::take(&mut self.new_bytes) > 0
    }
}
