//! Keeps the documents that wait for a round on disk, since the user's source is read only once.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use crate::document::Document;
use crate::owner_only;
use crate::store::log::in_file;

pub(super) struct Spool {
    file: BufWriter<File>,
    path: Scratch,
    pub documents: usize,
}

/// A temporary file, which only this run reads.
struct Scratch(PathBuf);

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

impl Spool {
    /// Each round has its own file, since one is read while the next is written. The file is named
    /// like a job with no record, so the next run removes it if this one is killed.
    pub fn create(folder: &Path, round: usize) -> io::Result<Self> {
        let path = folder.join(format!("job-documents-{round}.jsonl"));
        let open = |()| owner_only::file().read(true).create(true).truncate(true).open(&path);
        let file =
            owner_only::create_folder(folder).and_then(open).map_err(|it| in_file(&path, &it))?;
        Ok(Self {
            file: BufWriter::with_capacity(1 << 16, file),
            path: Scratch(path),
            documents: 0,
        })
    }

    pub fn push(&mut self, document: &Document) -> io::Result<()> {
        let written = serde_json::to_writer(&mut self.file, &document.0);
        self.documents += 1;
        let written = written.map_err(io::Error::from).and_then(|()| self.file.write_all(b"\n"));
        written.map_err(|error| in_file(&self.path.0, &error))
    }

    pub fn read(self) -> io::Result<impl Iterator<Item = io::Result<Document>> + Send + use<>> {
        let Self { file, path, .. } = self;
        let rewound = file
            .into_inner()
            .map_err(io::Error::from)
            .and_then(|mut file| file.rewind().map(|()| file));
        let file = rewound.map_err(|error| in_file(&path.0, &error))?;
        Ok(BufReader::with_capacity(1 << 16, file).lines().map(move |line| {
            let Scratch(path) = &path;
            let line = line.map_err(|error| in_file(path, &error))?;
            Ok(Document(serde_json::from_str(&line)?))
        }))
    }
}
