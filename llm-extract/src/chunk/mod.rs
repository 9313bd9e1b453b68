//! Cuts a long text into chunks. It knows no model and no type.

mod boundary;
mod layout;
mod sentence;
mod units;

pub(crate) use units::{Chunk, Units};
