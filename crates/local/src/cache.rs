//! Locates the Hugging Face cache, and adds files to it atomically.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn home() -> PathBuf {
    variable("HF_HOME").unwrap_or_else(|| {
        let user = || std::env::home_dir().unwrap_or_else(std::env::temp_dir).join(".cache");
        variable("XDG_CACHE_HOME").unwrap_or_else(user).join("huggingface")
    })
}

pub(crate) fn downloads() -> PathBuf {
    let named = variable("HF_HUB_CACHE").or_else(|| variable("HUGGINGFACE_HUB_CACHE"));
    named.unwrap_or_else(|| home().join("hub"))
}

pub(crate) fn conversions() -> PathBuf {
    variable("HF_ASSETS_CACHE").unwrap_or_else(|| home().join("assets")).join("llm-extract")
}

/// Whether `HF_HUB_OFFLINE` forbids any request to the hub.
pub(crate) fn is_offline() -> bool {
    let value = std::env::var("HF_HUB_OFFLINE").unwrap_or_default();
    ["1", "on", "yes", "true"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// The user's token for the hub.
pub(crate) fn token() -> Option<String> {
    let saved = || fs::read_to_string(variable("HF_TOKEN_PATH").unwrap_or(home().join("token")));
    let token = std::env::var("HF_TOKEN").ok().filter(|it| !it.is_empty()).or_else(|| saved().ok());
    let token = token.map(|token| token.trim().to_owned()).filter(|token| !token.is_empty());
    token.filter(|_| variable("HF_HUB_DISABLE_IMPLICIT_TOKEN").is_none())
}

/// A file that is being written into the cache. Its name is fixed, so the next try finds what a
/// killed process left. It is locked, so two processes take turns.
pub(crate) struct Part {
    /// Open for reading and for appending.
    pub file: File,
    name: PathBuf,
    target: PathBuf,
}

impl Part {
    /// `None` if another process made the file meanwhile.
    pub fn open(target: &Path) -> io::Result<Option<Self>> {
        fs::create_dir_all(target.parent().unwrap_or(target))?;
        let name = target.with_added_extension("part");
        let mut options = File::options();
        let mut file = options.create(true).read(true).write(true).truncate(false).open(&name)?;
        file.lock()?;
        if target.exists() {
            return Ok(None);
        }
        file.seek(SeekFrom::End(0))?;
        Ok(Some(Self { file, name, target: target.into() }))
    }

    /// Empties the file. It is not removed, since another process may be waiting for its lock.
    pub fn clear(&mut self) -> io::Result<()> {
        self.file.set_len(0)?;
        self.file.rewind()
    }

    pub fn finish(self) -> io::Result<()> {
        self.file.sync_all()?;
        fs::rename(&self.name, &self.target)
    }
}
