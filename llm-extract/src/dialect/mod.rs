//! The subset of JSON Schema that each provider accepts, and the compile-time check that a type
//! fits it.
//!
//! Everything that is specific to one provider is in its entry in `profiles`.

mod check;
mod flatten;
mod keyword;
mod limit;
mod message;
mod profiles;

pub use check::check;
pub use flatten::check_flatten;
pub(crate) use keyword::Keyword;
pub(crate) use limit::{Counted, LARGE_ENUM, Limit};
pub(crate) use message::Problem;
pub(crate) use profiles::Recursion;
pub use profiles::{Dialect, names};
