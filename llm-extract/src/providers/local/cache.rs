//! Where Hugging Face's tools keep their files, and how one is added there whole or not at all.

use std::fs::{self, File};
use std::io;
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

pub(super) fn downloads() -> PathBuf {
    let named = variable("HF_HUB_CACHE").or_else(|| variable("HUGGINGFACE_HUB_CACHE"));
    named.unwrap_or_else(|| home().join("hub"))
}

pub(super) fn conversions() -> PathBuf {
    variable("HF_ASSETS_CACHE").unwrap_or_else(|| home().join("assets")).join("llm-extract")
}

/// The user's token for the hub.
pub(super) fn token() -> Option<String> {
    let saved = || fs::read_to_string(variable("HF_TOKEN_PATH").unwrap_or(home().join("token")));
    let token = std::env::var("HF_TOKEN").ok().filter(|it| !it.is_empty()).or_else(|| saved().ok());
    let token = token.map(|token| token.trim().to_owned()).filter(|token| !token.is_empty());
    token.filter(|_| variable("HF_HUB_DISABLE_IMPLICIT_TOKEN").is_none())
}

/// A file on its way into the cache. Its name is fixed, so the next try takes over what a killed
/// process left, and it is locked, so two processes take turns.
pub(super) struct Part {
    pub file: File,
    name: PathBuf,
    target: Option<PathBuf>,
}

impl Part {
    /// `None` if another process made the file meanwhile.
    pub fn begin(target: &Path) -> io::Result<Option<Self>> {
        fs::create_dir_all(target.parent().unwrap_or(target))?;
        let name = target.with_added_extension("part");
        let file = File::options().create(true).write(true).truncate(false).open(&name)?;
        file.lock()?;
        if target.exists() {
            return Ok(None);
        }
        file.set_len(0)?;
        Ok(Some(Self { file, name, target: Some(target.into()) }))
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.file.sync_all()?;
        self.target.take().map_or(Ok(()), |target| fs::rename(&self.name, target))
    }
}

impl Drop for Part {
    // Emptied and not removed, since another process may be waiting for its lock.
    fn drop(&mut self) {
        if self.target.is_some() {
            _ = self.file.set_len(0);
        }
    }
}
