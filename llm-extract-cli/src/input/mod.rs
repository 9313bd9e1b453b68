//! Finds the documents that the command line names, and reads them.

pub mod reading;
mod table;

use std::collections::HashMap;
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
        let (options, mut found) = (self.reading.options()?, Vec::new());
        for input in &self.paths {
            if input == "-" || !input.is_dir() {
                found.push((input.clone(), self.in_file(input, &options)));
                continue;
            }
            let folder = files::walk(input, &own).with_context(|| input.display().to_string())?;
            note_skipped(input, &folder.skipped);
            let is_empty = folder.files.is_empty() && folder.unreadable.is_empty();
            ensure!(!is_empty, "the folder {} has no files", input.display());
            found.extend(folder.files.iter().map(|it| (it.clone(), self.in_file(it, &options))));
            for (path, why) in folder.unreadable {
                let document = Document::known(id(&path), Err(why.into()));
                found.push((path, vec![document]));
            }
        }
        refuse_repeats(&found)?;
        Ok(found.into_iter().flat_map(|(_, documents)| documents).collect())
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

/// Takes each file with its documents. One that came twice would be paid for and counted twice.
fn refuse_repeats(found: &[(PathBuf, Vec<Document>)]) -> Result<()> {
    let (mut ids, mut files) = (HashMap::new(), HashMap::new());
    for (path, documents) in found {
        let file = path.display();
        for Document { id, .. } in documents {
            if let Some(first) = ids.insert(id, path) {
                let also = if first == path { String::new() } else { format!(" and in {file}") };
                bail!(
                    "the id {id:?} is repeated, in {}{also}: each document needs its own",
                    first.display()
                );
            }
        }
        if let Some(first) = std::path::absolute(path).ok().and_then(|it| files.insert(it, path)) {
            bail!("the input {} is repeated, as {file}: give each once", first.display());
        }
    }
    Ok(())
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

    /// Whether it is from a row of labels that was chosen for being unsure.
    pub fn is_picked(&self) -> bool {
        let is = |text: &str, word| text.trim().eq_ignore_ascii_case(word);
        let mut samples = self.columns.iter().filter(|(name, _)| is(name, "sample"));
        samples.any(|(_, cell)| cell.as_str().is_some_and(|cell| is(cell, "picked")))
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
