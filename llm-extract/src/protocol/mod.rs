//! The requests and replies that pass between an exchange and a model, independent of any
//! provider's format.

pub(crate) mod base64;
mod error;
mod info;
mod reply;
mod request;
mod token;

pub use error::{ModelError, ModelErrorKind};
pub use info::{Mode, ModelInfo};
pub use reply::{Finish, Reply, Usage};
pub use request::{Effort, Message, Part, Request, Role};
pub use token::Token;
