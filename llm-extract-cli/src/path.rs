//! Paths into a value, as the library writes them: `lines[2].quantity`.

pub fn key(parent: &str, key: &str) -> String {
    if parent.is_empty() { key.to_owned() } else { format!("{parent}.{key}") }
}

/// The index and the rest, of a path that begins in a list: `[2].quantity`.
pub fn split_item(path: &str) -> Option<(usize, &str)> {
    let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
    Some((index.parse().ok()?, rest.strip_prefix('.').unwrap_or(rest)))
}

/// Whether `inner` is `outer`, or a part of it.
pub fn holds(outer: &str, inner: &str) -> bool {
    let rest = inner.strip_prefix(outer);
    outer.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// The keys of a path that has no index. A stop that ends a word, as in `Inv. no.`, is part of its key.
pub fn keys(path: &str) -> Vec<&str> {
    let (mut keys, mut start) = (Vec::new(), 0);
    for (at, _) in path.match_indices('.') {
        if path[at + 1..].starts_with(|c: char| !c.is_whitespace() && !matches!(c, '.' | '[')) {
            keys.push(&path[start..at]);
            start = at + 1;
        }
    }
    keys.push(&path[start..]);
    keys
}
