//! What is said of a reply: its issues and repairs, and the classes of failure.

mod issue;
mod kind;
mod rejection;
mod repair;

pub use issue::Issue;
pub use kind::FailureKind;
pub use rejection::Rejection;
pub use repair::{Repair, RepairKind};
