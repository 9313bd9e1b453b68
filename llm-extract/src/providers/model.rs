//! The trait that an extractor calls.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;

use super::BatchApi;
use crate::protocol::{ModelError, ModelInfo, Reply, Request};

/// What [`Model`]'s methods return. Write it as `Box::pin(async move { .. })`.
pub type ReplyFuture<'a> = Pin<Box<dyn Future<Output = Result<Reply, ModelError>> + Send + 'a>>;

/// Something that answers a [`Request`].
pub trait Model: Send + Sync + 'static {
    /// The model's name, and the modes, inputs and limits that it supports.
    fn info(&self) -> ModelInfo;

    /// Generates one reply. Dropping the future cancels it.
    fn generate<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a>;

    /// Generates one reply, and passes each piece of its text to `on_text` as it arrives. Joined
    /// together, the pieces equal [`Reply::text`], except when the model refuses. The default
    /// implementation passes the whole text as one piece.
    fn stream<'a>(
        &'a self,
        request: &'a Request,
        on_text: &'a mut (dyn FnMut(&str) + Send),
    ) -> ReplyFuture<'a> {
        Box::pin(async move {
            let reply = self.generate(request).await?;
            on_text(&reply.text);
            Ok(reply)
        })
    }

    /// The model's Batch API, if it has one. A model that wraps another may return the inner one's,
    /// and a [provider batch](crate::Batch::provider_batch) then bypasses the wrapper.
    fn batch_api(&self) -> Option<BatchApi> {
        None
    }
}

impl fmt::Debug for dyn Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let info = self.info();
        write!(f, "Model({}/{})", info.provider, info.name.escape_debug())
    }
}

macro_rules! forward_model {
    ($($pointer:ident),*) => {$(
        impl<M: Model + ?Sized> Model for $pointer<M> {
            fn info(&self) -> ModelInfo {
                (**self).info()
            }

            fn generate<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a> {
                (**self).generate(request)
            }

            fn stream<'a>(
                &'a self,
                request: &'a Request,
                on_text: &'a mut (dyn FnMut(&str) + Send),
            ) -> ReplyFuture<'a> {
                (**self).stream(request, on_text)
            }

            fn batch_api(&self) -> Option<BatchApi> {
                (**self).batch_api()
            }
        }
    )*};
}

forward_model!(Box, Arc);
