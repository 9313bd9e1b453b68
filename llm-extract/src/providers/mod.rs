//! The [`Model`] trait and its implementations. Nothing else in the crate talks to a model.

mod by_name;
#[cfg(any(feature = "http", feature = "local"))]
mod cause;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "local")]
mod local;
mod model;

pub use by_name::from_env;
#[cfg(feature = "http")]
pub use http::{HttpModel, HttpModelBuilder, Provider};
#[cfg(feature = "local")]
pub use local::LocalModel;
pub use model::{Model, ReplyFuture};
