//! Finds the ids under which a journal knows the documents.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde::Deserialize;

use crate::aliases::Aliases;
use crate::input::Document;

/// A file's id is its path as it was typed. If an earlier run typed it in another way, the batch is
/// given that run's id, so that the file is not paid for again.
#[derive(Default)]
pub struct JournalIds {
    to_journal: HashMap<String, String>,
    from_journal: HashMap<String, String>,
}

impl JournalIds {
    /// A journal that cannot be read has no ids. The batch says what is wrong with it.
    pub fn new(journal: Option<&Path>, documents: &[Document]) -> Self {
        #[derive(Deserialize)]
        struct Record {
            id: String,
        }
        let mut ids = Self::default();
        let Some(file) = journal.filter(|it| it.is_file()).and_then(|it| File::open(it).ok())
        else {
            return ids;
        };
        let lines = BufReader::new(file).lines().map_while(Result::ok);
        let known = Aliases::new(
            lines.filter_map(|line| Some(serde_json::from_str::<Record>(&line).ok()?.id)),
        );
        let mut taken: HashSet<_> = documents.iter().map(|document| &*document.id).collect();
        for Document { id, .. } in documents {
            if let Some(earlier) = known.of(id).filter(|earlier| taken.insert(earlier)) {
                ids.to_journal.insert(id.clone(), earlier.to_owned());
                ids.from_journal.insert(earlier.to_owned(), id.clone());
            }
        }
        ids
    }

    pub fn in_journal<'a>(&'a self, id: &'a str) -> &'a str {
        self.to_journal.get(id).map_or(id, String::as_str)
    }

    pub fn as_typed(&self, id: String) -> String {
        self.from_journal.get(&id).cloned().unwrap_or(id)
    }
}
