//! Ids that name the same file, as `in/a.txt`, `./in/a.txt` and its absolute path do.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

pub struct Aliases {
    ids: HashSet<String>,
    by_file: HashMap<PathBuf, String>,
}

impl Aliases {
    /// Where several ids name one file, the last one stands for it.
    pub fn new(ids: impl IntoIterator<Item = String>) -> Self {
        let (mut known, mut by_file) = (HashSet::new(), HashMap::new());
        for id in ids {
            by_file.extend(std::fs::canonicalize(&id).map(|file| (file, id.clone())));
            known.insert(id);
        }
        Self { ids: known, by_file }
    }

    /// The known id that is the same as `id`, or else one that names the same file.
    pub fn of(&self, id: &str) -> Option<&str> {
        let by_file = || self.by_file.get(&std::fs::canonicalize(id).ok()?);
        self.ids.get(id).or_else(by_file).map(String::as_str)
    }
}
