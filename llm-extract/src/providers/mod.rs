//! The [`Model`] trait and its implementations. Nothing else in the crate talks to a model.

mod by_name;
#[cfg(any(feature = "http", feature = "local"))]
mod cause;
mod from_fn;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "local")]
mod local;
mod model;
mod scripted;
#[cfg(feature = "http")]
mod wire;

pub use by_name::from_env;
pub use from_fn::{FnModel, from_fn};
#[cfg(feature = "http")]
pub use http::{HttpModel, HttpModelBuilder, Provider};
#[cfg(feature = "local")]
pub use local::LocalModel;
pub use model::{Model, ReplyFuture};
pub use scripted::Scripted;

use crate::protocol::{ModelError, ModelErrorKind};

/// A model that cannot be set up.
fn config(message: impl Into<String>) -> ModelError {
    ModelError::new(ModelErrorKind::Config, message)
}
