//! The file to which the shell sends standard output, if it does.

use std::path::Path;

use anyhow::{Result, ensure};

/// Refuses to go on if standard output is the file at `path`, which the command is about to use.
pub fn must_not_be(path: &Path) -> Result<()> {
    ensure!(
        !is_at(path),
        "the output goes to {}, which this command also reads. After `>`, the shell has already \
        emptied it. Send the output to another file",
        path.display()
    );
    Ok(())
}

#[cfg(unix)]
fn file() -> Option<std::fs::File> {
    use std::os::fd::AsFd;
    let file = std::fs::File::from(std::io::stdout().as_fd().try_clone_to_owned().ok()?);
    file.metadata().ok()?.is_file().then_some(file)
}

#[cfg(unix)]
fn is_at(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |file: std::fs::Metadata| (file.dev(), file.ino());
    let output = file().and_then(|file| file.metadata().ok()).map(identity);
    output.is_some() && output == path.metadata().ok().map(identity)
}

#[cfg(not(unix))]
fn is_at(_: &Path) -> bool {
    false
}

/// Makes the file readable by its owner alone. The shell made it readable by others.
pub fn keep_private() {
    #[cfg(unix)]
    if let Some(file) = file() {
        use std::os::unix::fs::PermissionsExt;
        // Some file systems have no permissions to set.
        file.set_permissions(std::fs::Permissions::from_mode(0o600)).ok();
    }
}
