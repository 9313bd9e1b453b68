//! Finds where two values of one type differ.

use std::collections::HashMap;

use super::graph::{Kind, Type, TypeGraph};
use super::pairing::pair;
use crate::json::{Exact, Tree, is_number};
use crate::report::{Path, Segment};
use crate::text::excerpt;

/// One place where two values differ. Each side has its own path, since a list item may be at
/// another index in the other value.
pub(crate) struct Difference<'a> {
    pub ours: Side<'a>,
    pub theirs: Side<'a>,
}

#[derive(Clone)]
pub(crate) struct Side<'a> {
    /// For an item that this side lacks, the path of the list.
    pub path: Path,
    /// `None` for what is absent, null, or an empty text or list.
    pub value: Option<&'a Tree>,
}

impl<'a> Side<'a> {
    fn child(&self, segment: Segment, value: Option<&'a Tree>) -> Self {
        let mut path = self.path.clone();
        path.0.push(segment);
        Self { path, value: value.filter(|value| !is_nothing(value)) }
    }

    /// The value, for a message.
    pub fn words(&self) -> String {
        self.value.map_or("nothing".to_owned(), |value| excerpt(&format!("{value:#}"), 120))
    }
}

fn is_nothing(value: &Tree) -> bool {
    match value {
        Tree::Null => true,
        Tree::Text(text) => text.trim().is_empty(),
        Tree::List(items) => items.is_empty(),
        _ => false,
    }
}

/// A text in lower case and without spaces or punctuation, since two correct copies of an address
/// may differ in those. They are kept between two digits, so that `1.5` differs from `15`.
fn plain(text: &str) -> String {
    let is_gap = |c: char| c.is_whitespace() || matches!(c, '.' | ',' | ';' | ':');
    let (mut plain, mut gap) = (String::new(), String::new());
    for c in text.trim().chars() {
        if is_gap(c) {
            gap.push(c);
            continue;
        }
        let follows_digit = plain.ends_with(char::is_numeric);
        if c.is_numeric() && !gap.is_empty() && (follows_digit || plain.is_empty()) {
            plain.push_str(if gap.contains(char::is_whitespace) { " " } else { &gap });
        }
        gap.clear();
        plain.extend(c.to_lowercase());
    }
    plain
}

/// A key that is equal for two scalars with the same meaning.
fn meaning(value: &Tree, is_numeric: bool) -> String {
    match value {
        Tree::Text(text) if !is_numeric || !is_number(text) => plain(text),
        Tree::Text(number) | Tree::Number(number) => {
            let exact = Exact::new(number);
            format!("{exact:?}")
        }
        other => other.to_string(),
    }
}

/// Collects each scalar of a list item with the keys that lead to it. Items that share more of
/// these are more alike.
fn features(item: &Tree, keys: &str, found: &mut Vec<String>) {
    match item {
        _ if is_nothing(item) => {}
        Tree::List(items) => items.iter().for_each(|item| features(item, keys, found)),
        Tree::Object(entries) => {
            entries
                .iter()
                .for_each(|(key, value)| features(value, &format!("{keys}/{key}"), found));
        }
        scalar => found.push(format!("{keys}={}", meaning(scalar, true))),
    }
}

impl TypeGraph {
    /// The places where two values differ. Both are JSON as serde writes it. The items of two lists
    /// are paired by similarity, and an item with no partner is one difference.
    pub fn differences<'a>(&self, ours: &'a Tree, theirs: &'a Tree) -> Vec<Difference<'a>> {
        let root = |value: &'a Tree| Side {
            path: Path::default(),
            value: Some(value).filter(|it| !is_nothing(it)),
        };
        let mut found = Vec::new();
        self.compare(Some(&self.root), root(ours), root(theirs), &mut found);
        found
    }

    fn compare<'a>(
        &self,
        ty: Option<&Type>,
        ours: Side<'a>,
        theirs: Side<'a>,
        found: &mut Vec<Difference<'a>>,
    ) {
        let Some(either) = ours.value.or(theirs.value) else { return };
        let subject = ty.map(|ty| if let Kind::Nullable(inner) = &ty.kind { inner } else { ty });
        let resolved = ty.map(|ty| self.resolve(ty, either));
        if subject.into_iter().chain(resolved).any(|ty| !ty.marks.is_compared) {
            return;
        }
        let kind = resolved.map(|ty| &ty.kind);
        let child = |step: &Segment| resolved?.child(step);
        let items = |side: &Side<'a>| match side.value {
            Some(Tree::List(items)) => Some(items.as_slice()),
            other => other.is_none().then_some(&[][..]),
        };
        let entries = |side: &Side<'a>| match side.value {
            Some(Tree::Object(entries)) => Some(entries.as_slice()),
            other => (other.is_none() && matches!(kind, Some(Kind::Map(..)))).then_some(&[][..]),
        };
        if let (Some(a), Some(b)) = (items(&ours), items(&theirs)) {
            let described = |items: &[Tree]| {
                let of = |item| {
                    let mut found = Vec::new();
                    features(item, "", &mut found);
                    found
                };
                items.iter().map(of).collect::<Vec<_>>()
            };
            let pairs = match kind {
                Some(Kind::Tuple(_)) if a.len() == b.len() => {
                    (0..a.len()).map(|at| (Some(at), Some(at))).collect()
                }
                _ => pair(described(a), described(b)),
            };
            for (i, j) in pairs {
                let item = |list: &Side<'a>, items: &'a [Tree], at: Option<usize>| match at {
                    Some(at) => list.child(Segment::Index(at), items.get(at)),
                    None => Side { path: list.path.clone(), value: None },
                };
                let ty = child(&Segment::Index(i.unwrap_or(usize::MAX)));
                self.compare(ty, item(&ours, a, i), item(&theirs, b, j), found);
            }
        } else if let (Some(a), Some(b)) = (entries(&ours), entries(&theirs)) {
            let mut others: HashMap<_, _> = b.iter().map(|(key, value)| (key, value)).collect();
            let mut entries: Vec<_> =
                a.iter().map(|(key, value)| (key, Some(value), others.remove(key))).collect();
            entries.extend(
                b.iter().filter_map(|(key, _)| Some((key, None, Some(others.remove(key)?)))),
            );
            for (key, a, b) in entries {
                let key = || Segment::Key(key.clone());
                let ty = child(&key());
                // A key that the type lacks is no part of the value.
                if ty.is_none() && a.is_none() && matches!(kind, Some(Kind::Object(_))) {
                    continue;
                }
                self.compare(ty, ours.child(key(), a), theirs.child(key(), b), found);
            }
        } else {
            let is_same = |(a, b): (&Tree, &Tree)| match kind {
                Some(Kind::Labels(_)) => a == b,
                _ => {
                    let is_numeric = matches!(kind, Some(Kind::Number | Kind::Integer));
                    meaning(a, is_numeric) == meaning(b, is_numeric)
                }
            };
            if !ours.value.zip(theirs.value).is_some_and(is_same) {
                found.push(Difference { ours, theirs });
            }
        }
    }
}
