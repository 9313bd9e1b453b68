//! Cuts a long text into chunks. It knows no model and no type.
//!
//! The text is first a row of units: sentences, rows and the members of JSON or markup. Units that
//! belong together, such as a heading and its body, form blocks. A cut parts as few blocks as it
//! can. The next chunk is shown where the last one stopped, and the earlier lines that may still hold.

mod block;
mod boundary;
mod context;
mod enclosure;
mod heading;
mod landmarks;
mod layout;
mod likeness;
mod pattern;
mod sentence;
mod unbroken;
mod units;

pub use context::{LastItem, united};
pub use likeness::Stretch;
pub use units::{Chunk, Units};
