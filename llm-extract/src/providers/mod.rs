//! The [`Model`] trait and its implementations. Nothing else in the crate talks to a model.

mod from_fn;
mod model;
mod scripted;

pub use from_fn::{FnModel, from_fn};
pub use model::{Model, ReplyFuture};
pub use scripted::Scripted;
