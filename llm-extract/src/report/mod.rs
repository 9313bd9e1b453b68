//! What is said of a reply: its issues and repairs, and the classes of failure.

mod issue;
mod kind;
mod path;
mod rejection;
mod repair;

pub use issue::Issue;
pub use kind::FailureKind;
pub(crate) use path::{Path, Segment};
pub use rejection::Rejection;
pub use repair::{Repair, RepairKind};
