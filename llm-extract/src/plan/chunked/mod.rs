//! The plan for a text that is read in chunks. A list is a long value whose root is a list.
//!
//! | Module | Job |
//! |---|---|
//! | `plan` | The state machine |
//! | `text`, `search` | The text to read: all of the input, or its best passages |
//! | `walk`, `size` | Cut the text into chunks of a size that fits |
//! | `calls`, `part` | Ask about each chunk, and keep the replies |
//! | `earlier` | What a chunk is told of the items before it |
//! | `state`, `features` | Find the earlier lines that decide how a chunk's rows are read |
//! | `node`, `places` | A reply's value, with the place of each part in the text |
//! | `merge` | Makes one value of the replies |
//! | `join`, `seam` | Mend a list where it was cut |
//! | `checks` | Runs the next five together |
//! | `coverage` | Notices the items that a list lacks |
//! | `skipped` | Has single rows that a model passed over read again |
//! | `superseded` | Doubts a value that is kept below a heading that replaces it |
//! | `columns` | Doubts a field that goes to another column of a table |
//! | `blank_cells` | Doubts a blank cell that is filled from the wrong row |
//! | `conflict` | Asks about a field that has two values |
//! | `blame` | Traces an issue with the result back to its replies |

mod blame;
mod blank_cells;
mod calls;
mod checks;
mod columns;
mod conflict;
mod coverage;
mod earlier;
mod features;
mod incomplete;
mod join;
mod merge;
mod node;
mod part;
mod places;
mod plan;
mod seam;
mod search;
mod size;
mod skipped;
mod state;
mod superseded;
mod text;
mod walk;

use std::sync::{Arc, Mutex};

pub use incomplete::{Gap, Incomplete};
pub(crate) use plan::{ChunkedPlan, first_of_each_key};
pub(crate) use size::Size;
use text::Text;

use super::{Candidate, Role};
use crate::chunk::Units;
use crate::exchange::Input;
use crate::schema::TypeGraph;

/// The default size of a list's chunks. Its reply grows with the chunk, so this is far below what
/// most models can read.
const LIST_CHUNK_CHARS: usize = 12_000;

/// How a text is cut and worked through.
#[derive(Clone)]
pub(crate) struct Chunking {
    /// Whether the caller asked for a list of items, and not for one value.
    pub is_list: bool,
    /// Whether a stream shows the value as it grows.
    pub is_streamed: bool,
    /// `None` derives the size from the model's input limit.
    pub chunk_chars: Option<usize>,
    pub concurrency: usize,
    pub keep_going: bool,
    pub tokens_per_unit: Option<u32>,
    pub already_used: usize,
    /// How many passages are read for each field, if not all of the text is.
    pub best_passages: Option<usize>,
    /// The user's own units, in place of those that are found in the text.
    pub units: Option<Arc<Units>>,
    /// The sizes that are known to fit. The documents of a batch share them.
    pub size: Arc<Mutex<Size>>,
    /// Whether the chunk size adapts to what has fitted so far. If not, no chunk's size depends on
    /// another's reply.
    pub learns: bool,
}

impl Chunking {
    pub fn new(is_list: bool) -> Self {
        Self {
            is_list,
            is_streamed: false,
            chunk_chars: None,
            concurrency: 1,
            keep_going: false,
            tokens_per_unit: None,
            already_used: 20,
            best_passages: None,
            units: None,
            size: Arc::default(),
            learns: true,
        }
    }

    /// Requests all chunks at once, and cuts them the same way on every run. Batch jobs need this,
    /// since sequential chunks would take a round each.
    pub fn all_at_once(&mut self) {
        (self.concurrency, self.learns) = (usize::MAX, false);
    }

    /// Whether each chunk is read without being told what the others gave. That is also so with
    /// `keep_going` and `already_used(0)`, so that a rerun repeats the requests of the good chunks
    /// and finds their stored replies.
    fn reads_chunks_apart(&self) -> bool {
        self.concurrency > 1 || (self.keep_going && self.already_used == 0)
    }

    /// The most characters in a chunk. A second opinion reads every chunk too, so it must fit both.
    fn max_chars(&self, models: &[Candidate]) -> usize {
        let readers = models.iter().filter(|model| model.role != Role::Fallback);
        let fits = readers.map(|model| model.info.max_input_chars);
        let most = if self.is_list { LIST_CHUNK_CHARS } else { usize::MAX };
        self.chunk_chars.unwrap_or_else(|| fits.fold(most, usize::min).max(1))
    }

    fn text(&self, input: &Input, graph: &TypeGraph) -> Text {
        // An attachment cannot be cut, and neither can a conversation that is itself the input.
        if input.needs_sight() || !input.has_text() && !input.is_empty() {
            return Text::all_of(Arc::new(Units::from_units([&input.text])));
        }
        let units = self.units.clone().unwrap_or_else(|| Arc::new(Units::from_text(&input.text)));
        let chosen = self.best_passages.map(|count| search::best_passages(&units, graph, count));
        Text::passages_of(units, chosen.unwrap_or_default())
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
