//! Jobs as files in a folder, which the user's own scheduler runs.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use crate::owner_only;
use crate::providers::{Engine, Search, Status, Submission, Work, file_error};

/// vLLM reads a whole file into memory.
const MAX_BYTES: u64 = 1 << 30;

pub(super) struct Shards {
    folder: PathBuf,
    requests_per_file: usize,
}

impl Shards {
    pub fn open(folder: &Path, requests_per_file: usize) -> io::Result<Self> {
        for path in ["requests", "results"].map(|name| folder.join(name)) {
            let named = |error: io::Error| {
                io::Error::new(error.kind(), format!("{}: {error}", path.display()))
            };
            owner_only::create_folder(&path).map_err(named)?;
        }
        Ok(Self { folder: folder.to_owned(), requests_per_file })
    }

    fn file(&self, side: &str, name: &str) -> PathBuf {
        self.folder.join(side).join(name).with_extension("jsonl")
    }

    fn has(&self, name: &str) -> bool {
        ["requests", "results"].iter().any(|side| self.file(side, name).exists())
    }
}

impl Engine for Shards {
    fn limits(&self) -> (usize, u64) {
        (self.requests_per_file, MAX_BYTES)
    }

    /// The file appears whole, so a scheduler that watches the folder never takes half of it.
    fn create<'a>(&'a self, file: &'a Submission<'a>) -> Work<'a, String> {
        let (part, whole) = (self.folder.join("shard.part"), self.file("requests", file.name));
        let placed = fs::hard_link(file.path, &whole)
            .or_else(|_| fs::copy(file.path, &part).and_then(|_| fs::rename(&part, &whole)));
        let id = placed.map(|()| file.name.to_owned()).map_err(|error| file_error(&whole, &error));
        std::future::ready(id).boxed()
    }

    fn find<'a>(&'a self, file: &'a Submission<'a>, _: &'a [String]) -> Work<'a, Search> {
        let search =
            if self.has(file.name) { Search::Found(file.name.to_owned()) } else { Search::Absent };
        std::future::ready(Ok(search)).boxed()
    }

    fn fetch<'a>(&'a self, id: &'a str, results: &'a Path) -> Work<'a, Status> {
        let written = self.file("results", id);
        let copy = |mut file| io::copy(&mut file, &mut owner_only::create(results)?);
        let status = match fs::File::open(&written).and_then(copy) {
            Ok(_) => Ok(Status::Ended),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Status::Running(None)),
            Err(error) => Err(file_error(&written, &error)),
        };
        std::future::ready(status).boxed()
    }

    /// Removes the shard's requests, so that the `requests` folder lists only what is still to be
    /// run.
    fn clean_up<'a>(&'a self, file: &'a Submission<'a>) -> BoxFuture<'a, ()> {
        let _ = fs::remove_file(self.file("requests", file.name));
        std::future::ready(()).boxed()
    }
}
