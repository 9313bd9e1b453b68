//! Finds the documents that the command line names, and reads them.

mod file;
mod pdf;
mod table;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
pub use file::Content;
use indexmap::IndexMap;
use serde_json::Value;
use walkdir::WalkDir;

/// The flags that name documents and say how they are read.
#[derive(clap::Args)]
#[command(next_help_heading = "Inputs")]
pub struct Inputs {
    /// A text file, a PDF, an image, a folder, - for standard input, or a .jsonl or .csv table with
    /// `id` and `text`
    #[arg(required = true, value_name = "INPUT")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    columns: table::Columns,
}

impl Inputs {
    pub fn list(&self) -> Result<Vec<Document>> {
        list(&self.paths, &self.columns)
    }
}

pub struct Document {
    pub id: String,
    /// The other cells of its row, if it is from a table.
    pub columns: IndexMap<String, Value>,
    origin: Origin,
}

enum Origin {
    /// It is read when its turn comes, so that a folder need not fit in memory.
    File(PathBuf),
    Known(Result<String>),
}

impl Document {
    fn known(id: String, text: Result<String>) -> Self {
        Self { id, columns: IndexMap::new(), origin: Origin::Known(text) }
    }

    /// Its id, and its content or the reason that it has none.
    pub fn open(self) -> (String, Result<Content>) {
        let content = match self.origin {
            Origin::File(path) => file::read(&path),
            Origin::Known(text) => text.map(Content::Text),
        };
        (self.id, content)
    }
}

/// What cannot be read is a document too, so that it has a line among the results.
fn list(inputs: &[PathBuf], columns: &table::Columns) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    for input in inputs {
        if input == "-" || !input.is_dir() {
            documents.extend(in_file(input, columns));
            continue;
        }
        let before = documents.len();
        let entries = WalkDir::new(input).follow_links(true).sort_by_file_name().into_iter();
        let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        for entry in entries.filter_entry(|it| it.depth() == 0 || !is_hidden(it.file_name())) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    documents.extend(in_file(entry.path(), columns))
                }
                Ok(_) => {}
                Err(error) => {
                    let id = error.path().unwrap_or(input).display().to_string();
                    documents.push(Document::known(id, Err(error).context("it cannot be read")));
                }
            }
        }
        ensure!(documents.len() > before, "the folder {} has no files", input.display());
    }
    let mut ids = HashSet::new();
    if let Some(document) = documents.iter().find(|document| !ids.insert(&document.id)) {
        bail!("the id {:?} is repeated: each document needs its own", document.id);
    }
    Ok(documents)
}

fn in_file(path: &Path, columns: &table::Columns) -> Vec<Document> {
    let id = path.display().to_string();
    match columns.read(&id, path) {
        Ok(Some(documents)) => documents,
        Ok(None) => {
            vec![Document { id, columns: IndexMap::new(), origin: Origin::File(path.to_owned()) }]
        }
        Err(error) => vec![Document::known(id, Err(error))],
    }
}
