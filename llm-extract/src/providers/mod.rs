//! The [`Model`] trait and its implementations. Nothing else in the crate talks to a model.

mod model;

pub use model::{Model, ReplyFuture};
