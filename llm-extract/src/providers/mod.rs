//! The [`Model`] trait and its implementations. Nothing else in the crate talks to a model.

mod batch;
mod by_name;
mod from_fn;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "local")]
mod local;
mod model;
mod pacing;
mod recorded;
mod scripted;
#[cfg(feature = "http")]
mod wire;

pub use batch::BatchApi;
pub(crate) use batch::{Engine, Lines, Search, Status, Submission, Work, file_error};
pub use by_name::from_env;
pub use from_fn::{FnModel, from_fn};
#[cfg(feature = "http")]
pub use http::{HttpModel, HttpModelBuilder, Provider};
#[cfg(feature = "local")]
pub use local::LocalModel;
pub use model::{Model, ReplyFuture};
pub(crate) use pacing::{Pacer, Quota, Setback, paced_by};
pub use recorded::Recorded;
pub use scripted::Scripted;

use crate::protocol::{ModelError, ModelErrorKind};

/// The error for a model that cannot be set up.
fn config(message: impl Into<String>) -> ModelError {
    ModelError::new(ModelErrorKind::Config, message)
}
