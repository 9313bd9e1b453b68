//! Finds the documents that the command line names, and reads them.

pub mod reading;
mod table;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;
use llm_extract::files::{self, Options};
pub use reading::Content;
use serde_json::Value;

use crate::text;

/// The flags that name documents and say how they are read.
#[derive(clap::Args)]
#[command(next_help_heading = "Inputs")]
pub struct Inputs {
    /// A PDF, an image, an Office file, a mail, a web page, a text, a folder of them, - for
    /// standard input, or a .jsonl, .csv or .xlsx table with a document in each row
    #[arg(required = true, value_name = "INPUT")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    columns: table::Columns,
    #[command(flatten)]
    reading: reading::Reading,
}

impl Inputs {
    /// What cannot be read is a document too, so that it has a line among the results. `own` has
    /// the command's other files, such as the schema, which are skipped if they lie in a folder.
    pub fn list(&self, own: impl IntoIterator<Item = PathBuf>) -> Result<Vec<Document>> {
        // The results may be on their way into the folder, by `> in/results.jsonl`.
        let own: Vec<_> =
            own.into_iter().chain(["/dev/stdout".into(), "/dev/stderr".into()]).collect();
        let (options, mut documents) = (self.reading.options()?, Vec::new());
        for input in &self.paths {
            if input == "-" || !input.is_dir() {
                documents.extend(self.in_file(input, &options));
                continue;
            }
            let folder = files::walk(input, &own).with_context(|| input.display().to_string())?;
            note_skipped(input, &folder.skipped);
            let is_empty = folder.files.is_empty() && folder.unreadable.is_empty();
            ensure!(!is_empty, "the folder {} has no files", input.display());
            documents.extend(folder.files.iter().flat_map(|path| self.in_file(path, &options)));
            let unreadable = folder.unreadable.into_iter();
            documents
                .extend(unreadable.map(|(path, why)| Document::known(id(&path), Err(why.into()))));
        }
        let mut ids = HashSet::new();
        if let Some(document) = documents.iter().find(|document| !ids.insert(&document.id)) {
            bail!("the id {:?} is repeated: each document needs its own", document.id);
        }
        Ok(documents)
    }

    fn in_file(&self, path: &Path, options: &Options) -> Vec<Document> {
        let id = id(path);
        match self.columns.read(&id, path, options) {
            Ok(Some(documents)) => documents,
            Ok(None) => {
                let origin = Origin::File(path.to_owned(), options.clone());
                vec![Document { id, columns: IndexMap::new(), origin }]
            }
            Err(error) => vec![Document::known(id, Err(error))],
        }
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
    File(PathBuf, Options),
    Known(Result<String>),
}

impl Document {
    fn known(id: String, text: Result<String>) -> Self {
        Self { id, columns: IndexMap::new(), origin: Origin::Known(text) }
    }

    /// Its id, and its content or the reason that it has none.
    pub fn open(self) -> (String, Result<Content>) {
        let content = match self.origin {
            Origin::File(path, options) => {
                reading::file(&path, &options).map(Content::File).map_err(Into::into)
            }
            Origin::Known(text) => text.map(Content::Text),
        };
        (self.id, content)
    }
}

/// A file's path as its id. Bytes that are not UTF-8 are escaped, so that two names stay two.
fn id(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

fn note_skipped(folder: &Path, skipped: &[PathBuf]) {
    let names = skipped.iter().map(|path| id(path.strip_prefix(folder).unwrap_or(path)));
    let names = names.take(10).collect::<Vec<_>>().join(", ");
    let (count, folder) = (skipped.len(), folder.display());
    match count {
        0 => {}
        1 => text::note(&format!("note: skipped 1 file in {folder} that is no document: {names}")),
        _ => text::note(&format!(
            "note: skipped {count} files in {folder} that are not documents: {names}{}",
            if count > 10 { ", …" } else { "" }
        )),
    }
}
