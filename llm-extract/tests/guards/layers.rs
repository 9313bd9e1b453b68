//! A module uses only those before it, and names them: an import from the root hides the way.

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: &str = "text sync owner_only report json chunk grounding shape dialect schema protocol \
    ledger document extracted failure read output parser scoring learning exchange providers plan driver \
    store jobs extractor batch check files";

/// What follows each `crate::` in the code of `module` that is not that module or an earlier one.
/// `depth` is how many `super::` lead from the file to the crate's root.
fn strays(module: &str, depth: usize, source: &str) -> Vec<String> {
    let layers: Vec<_> = LAYERS.split_whitespace().collect();
    let place = layers.iter().position(|layer| *layer == module);
    let allowed = &layers[..=place.unwrap_or_else(|| panic!("`{module}` has no layer"))];
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let code = code.take_while(|line| *line != "#[cfg(test)]");
    let is_stray = |line: &&str| {
        let line = line.replace(&"super::".repeat(depth), "crate::");
        line.split("crate::").skip(1).any(|rest| {
            let name = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next();
            !name.is_some_and(|name| allowed.contains(&name))
        })
    };
    code.filter(is_stray).map(|line| line.trim().to_owned()).collect()
}

fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn modules_depend_one_way() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    let is_source = |file: &std::path::PathBuf| file.extension().is_some_and(|it| it == "rs");
    for file in files(&root).into_iter().filter(is_source) {
        let path = file.strip_prefix(&root).unwrap().with_extension("");
        let names: Vec<_> = path.iter().map(|name| name.to_str().unwrap()).collect();
        if !matches!(names[0], "lib" | "private") {
            let depth = names.iter().filter(|name| **name != "mod").count();
            let lines = strays(names[0], depth, &fs::read_to_string(&file).unwrap());
            found.extend(lines.iter().map(|line| format!("{}: {line}", file.display())));
        }
    }
    assert!(found.is_empty(), "imports against the order `{LAYERS}`:\n{}", found.join("\n"));
}

#[test]
fn a_wrong_import_is_noticed() {
    for (line, is_stray) in [
        ("use crate::json::Tree;", false),
        ("use super::Form;", false),
        ("/// See [`crate::Parser`].", false),
        ("use crate::parser::Parser;", true),
        ("use crate::Issue;", true),
        ("use crate::{json, parser};", true),
        ("use super::super::parser::Parser;", true),
        ("let parser = crate::parser::Parser::new();", true),
    ] {
        assert_eq!(!strays("schema", 2, line).is_empty(), is_stray, "{line}");
    }
}
