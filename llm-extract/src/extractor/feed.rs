//! The stream type of batches and streamed extractions.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::stream::{BoxStream, Stream, StreamExt};

use super::blocking;
use crate::failure::Failure;

/// A [`Stream`] of events or results, which can also be read without the `futures` crate, or
/// without a runtime.
///
/// New requests are sent only while it is being read. Dropping it cancels those in flight.
#[must_use = "nothing is sent until this is read"]
pub struct Feed<'a, T>(BoxStream<'a, T>);

impl<'a, T> Feed<'a, T> {
    pub(crate) fn new(stream: impl Stream<Item = T> + Send + 'a) -> Self {
        Self(stream.fuse().boxed())
    }

    /// The next element, or `None` after the last. Cancelling this loses nothing.
    pub async fn next(&mut self) -> Option<T> {
        self.0.next().await
    }

    /// Waits for the next element, with no async runtime of yours. Inside one, it fails as
    /// `invalid_request`.
    pub fn blocking_next(&mut self) -> Result<Option<T>, Failure> {
        blocking::block_on(self.next())
    }
}

impl<T> Stream for Feed<'_, T> {
    type Item = T;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<T>> {
        self.0.poll_next_unpin(cx)
    }
}

impl<T> fmt::Debug for Feed<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Feed").finish_non_exhaustive()
    }
}
