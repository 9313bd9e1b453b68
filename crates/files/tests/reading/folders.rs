//! Finding the documents in a folder.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;

#[test]
fn only_documents_inside_the_folder_are_found() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("in");
    for name in [
        "in/b.pdf",
        "in/sub/a.txt",
        "in/Thumbs.db",
        "in/desktop.ini",
        "in/~$a.docx",
        "in/.git/x",
        "in/run.jsonl",
        "secret",
    ] {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "a").unwrap();
    }
    for (target, link) in
        [("../secret", "out"), ("..", "up"), ("b.pdf", "c.pdf"), ("gone", "broken")]
    {
        symlink(target, folder.join(link)).unwrap();
    }
    let found = llm_extract_files::walk(&folder, &[folder.join("sub/../run.jsonl")]).unwrap();
    assert_eq!(found.files, ["b.pdf", "c.pdf", "sub/a.txt"].map(|name| folder.join(name)));
    assert_eq!((found.skipped.len(), &found.unreadable[0].0), (7, &folder.join("broken")));
}
