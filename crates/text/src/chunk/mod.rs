//! Cuts a long text into chunks. It does not depend on the model or the output type.
//!
//! The text is first divided into units: sentences, rows and the members of JSON or markup. Units
//! that belong together, such as a heading and its body, form blocks. A cut splits as few blocks as
//! it can. Each chunk is shown where the last one stopped, and the earlier lines that may still
//! apply to it.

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
