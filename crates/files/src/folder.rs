//! Finds the documents in a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::error::Error;

/// What [`walk`] found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Folder {
    /// The files that may be documents, sorted by name within each folder.
    pub files: Vec<PathBuf>,
    /// The files and folders that were left out.
    pub skipped: Vec<PathBuf>,
    /// The folders and links that could not be opened.
    pub unreadable: Vec<(PathBuf, Error)>,
}

/// Lists the files in `folder` and in the folders below it.
///
/// It skips hidden files, the files that Windows, macOS and Office leave behind, links that lead
/// out of the folder, and the files or folders in `except`, such as a run's journal and schema.
pub fn walk(folder: impl AsRef<Path>, except: &[impl AsRef<Path>]) -> Result<Folder, Error> {
    let root = folder.as_ref().canonicalize()?;
    let except: HashSet<_> = except.iter().flat_map(|it| it.as_ref().canonicalize()).collect();
    let is_wanted = |entry: &DirEntry| {
        let is_inside = |real: PathBuf| real.starts_with(&root) && !except.contains(&real);
        let kind = entry.file_type();
        // A link to a folder leads out of this one, or to files that are listed anyway.
        let is_file = kind.is_file() || (kind.is_symlink() && entry.path().is_file());
        (is_file || kind.is_dir())
            && !is_litter(&entry.file_name().to_string_lossy())
            && entry.path().canonicalize().is_ok_and(is_inside)
    };

    let mut found = Folder::default();
    let mut entries = WalkDir::new(&folder).min_depth(1).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        match entry {
            Ok(entry) if entry.path_is_symlink() && !entry.path().exists() => {
                let error = std::io::Error::other("it is a link to a file that does not exist");
                found.unreadable.push((entry.into_path(), error.into()));
            }
            Ok(entry) if !is_wanted(&entry) => {
                if entry.file_type().is_dir() {
                    entries.skip_current_dir();
                }
                found.skipped.push(entry.into_path());
            }
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => found.files.push(entry.into_path()),
            Err(error) => {
                let path = error.path().unwrap_or(folder.as_ref()).to_owned();
                found.unreadable.push((path, std::io::Error::from(error).into()));
            }
        }
    }
    Ok(found)
}

/// Whether a system or an editor made the file or folder for its own use.
fn is_litter(name: &str) -> bool {
    const NAMES: [&str; 8] = [
        "thumbs.db",
        "ehthumbs.db",
        "desktop.ini",
        "icon\r",
        "__macosx",
        "@eadir",
        "$recycle.bin",
        "system volume information",
    ];
    let name = name.to_ascii_lowercase();
    NAMES.contains(&&*name)
        || name.starts_with('.')
        || name.starts_with("~$")
        || (name.starts_with('~') && name.ends_with(".tmp"))
        || name.ends_with('~')
        || name.ends_with(":zone.identifier")
}
