//! Creates files and folders that only their owner can read, since they hold users' documents.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::path::Path;

/// Options under which a file that is created is its owner's alone. One that exists keeps its mode.
pub(crate) fn file() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

/// As [`File::create`].
pub(crate) fn create(path: &Path) -> io::Result<File> {
    file().create(true).truncate(true).open(path)
}

/// As [`std::fs::create_dir_all`].
pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
