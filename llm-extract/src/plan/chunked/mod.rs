//! The plans for a text that is read in chunks: a list, and one long value.

mod conflict;
mod copies;
mod coverage;
mod gathered;
mod incomplete;
mod input;
mod list;
mod merged;
mod places;
mod size;
mod value;
mod walk;

use std::sync::{Arc, Mutex};

pub(crate) use gathered::first_of_each_key;
pub use incomplete::{Gap, Incomplete};
pub(crate) use list::ListPlan;
pub(crate) use size::Size;
pub(crate) use value::ValuePlan;

use super::{Assembled, Objection, unfinished};
use crate::chunk::Units;
use crate::exchange::Input;
use crate::extracted::Extracted;
use crate::failure::Failure;

/// The user's settings for how a text is cut and worked through.
#[derive(Clone)]
pub(crate) struct Chunking {
    pub chunk_chars: usize,
    pub concurrency: usize,
    pub keep_going: bool,
    pub tokens_per_unit: Option<u32>,
    pub already_used: usize,
    /// The user's own units, in place of those that are found in the text.
    pub units: Option<Arc<Units>>,
    /// The sizes that are known to fit. The documents of a batch share them.
    pub size: Arc<Mutex<Size>>,
    /// Whether chunks are cut to `size`. If not, no chunk depends on how another has fared.
    pub learns: bool,
}

impl Default for Chunking {
    fn default() -> Self {
        Self {
            chunk_chars: 12_000,
            concurrency: 1,
            keep_going: false,
            tokens_per_unit: None,
            already_used: 20,
            units: None,
            size: Arc::default(),
            learns: true,
        }
    }
}

impl Chunking {
    /// Has every chunk asked for at once, and cut alike on every run. Batch jobs need that, since
    /// one chunk after another would take a round each.
    pub fn all_at_once(&mut self) {
        (self.concurrency, self.learns) = (usize::MAX, false);
    }

    fn units(&self, input: &Input) -> Arc<Units> {
        // An attachment cannot be cut, and neither can a conversation that is itself the input.
        if input.needs_sight() || !input.has_text() && !input.is_empty() {
            return Arc::new(Units::from_units([&input.text]));
        }
        self.units.clone().unwrap_or_else(|| Arc::new(Units::from_text(&input.text)))
    }
}

/// Gives a key for each item of a list `T`.
pub(crate) type KeysOf<'a, T> = Arc<dyn Fn(&T) -> Vec<String> + Send + Sync + 'a>;

/// The user's keys for the items of a list `T`.
pub(crate) struct Keys<'a, T> {
    /// What later chunks are told of an item, in place of the whole item.
    pub already_used: Option<KeysOf<'a, T>>,
    /// Only the first item with each of these is kept.
    pub unique: Option<KeysOf<'a, T>>,
}

impl<T> Clone for Keys<'_, T> {
    fn clone(&self) -> Self {
        Self { already_used: self.already_used.clone(), unique: self.unique.clone() }
    }
}

/// How far a chunked plan is with the value as a whole.
enum Ending<T> {
    Reading,
    Unchecked(Assembled<T>),
    Done(Result<Extracted<T>, Failure>),
}

impl<T: Send + Sync + 'static> Ending<T> {
    fn of(assembled: Result<Assembled<T>, Failure>) -> Self {
        assembled.map_or_else(|failure| Self::Done(Err(failure)), Self::Unchecked)
    }

    fn unchecked(&self) -> Option<&T> {
        match self {
            Self::Unchecked(assembled) => Some(&assembled.extracted.value),
            _ => None,
        }
    }

    fn take_objections(&mut self, objections: Vec<Objection>) {
        *self = match std::mem::replace(self, Self::Reading) {
            Self::Unchecked(assembled) => Self::Done(assembled.conclude(objections)),
            other => other,
        };
    }

    fn finish(self) -> Result<Extracted<T>, Failure> {
        match self {
            Self::Done(result) => result,
            _ => Err(unfinished()),
        }
    }
}
