//! What a batch keeps on disk: its journal of results, and the replies that it has paid for.

mod journal;
pub(crate) mod log;
mod record;
pub(crate) mod replies;
mod syncer;

pub(crate) use journal::{Journal, Subject};
pub(crate) use record::{Change, Record};
