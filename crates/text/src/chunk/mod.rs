//! Cuts a long text into chunks. It knows no model and no type.
//!
//! The text is first a row of units: sentences, rows and the members of JSON or markup. Units that
//! belong together, such as a heading and its body, form blocks. A cut parts as few blocks as it
//! can, and the first lines of those that it does part become the next chunk's context.

mod block;
mod boundary;
mod context;
mod enclosure;
mod heading;
mod layout;
mod likeness;
mod pattern;
mod sentence;
mod table;
mod unbroken;
mod units;

pub use context::united;
pub use likeness::Stretch;
pub use units::{Chunk, Units};
