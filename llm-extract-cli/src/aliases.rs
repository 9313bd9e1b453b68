//! Ids that name the same document, as `in/a.txt`, `./in/a.txt` and its absolute path do.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

pub struct Aliases {
    ids: HashSet<String>,
    by_place: HashMap<(PathBuf, String), String>,
}

impl Aliases {
    /// Where several ids name one document, the last one stands for it.
    pub fn new(ids: impl IntoIterator<Item = String>) -> Self {
        let (mut known, mut by_place) = (HashSet::new(), HashMap::new());
        for id in ids {
            by_place.extend(place(&id).map(|place| (place, id.clone())));
            known.insert(id);
        }
        Self { ids: known, by_place }
    }

    /// The known id that is the same as `id`, or else one that names the same document.
    pub fn of(&self, id: &str) -> Option<&str> {
        let by_place = || self.by_place.get(&place(id)?);
        self.ids.get(id).or_else(by_place).map(String::as_str)
    }

    /// Spells each id as it is known here, unless another of them already has that spelling.
    pub fn respell<'a>(&self, ids: impl IntoIterator<Item = &'a mut String>) {
        let ids: Vec<_> = ids.into_iter().collect();
        let mut taken: HashSet<_> = ids.iter().map(|id| String::clone(id)).collect();
        for id in ids {
            if let Some(known) = self.of(id).filter(|known| taken.insert((*known).to_owned())) {
                known.clone_into(id);
            }
        }
    }
}

/// The file that an id names, and the rest of the id if it names a row, as `tickets.csv:7` does.
fn place(id: &str) -> Option<(PathBuf, String)> {
    let ends = std::iter::once(id.len()).chain(id.rmatch_indices(':').map(|(at, _)| at));
    // A row is named by its line, and in a workbook also by its sheet.
    ends.take(3).find_map(|end| Some((std::fs::canonicalize(&id[..end]).ok()?, id[end..].into())))
}
