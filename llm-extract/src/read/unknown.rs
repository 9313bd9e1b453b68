//! Keys that the type has no field for. Their data is never dropped silently.
//!
//! If a field is absent, an unknown key may be that field under another name, so the key is an
//! issue. Otherwise it gives a `remark` doubt.

use super::coerce::naming::{is_word_of, name_words};
use super::coerce::spelling::nearest;
use super::expected::names;
use super::{Node, Note, Outline, Reader, Step, Wanted};
use crate::json::{Doc, Kind, is_number};
use crate::report::{Issue, RepairKind};
use crate::shape::Field;

/// How many absent fields an unknown key is compared with. The limit keeps the work linear.
const MAX_COMPARED: usize = 64;

/// An optional field that the reply left out.
pub(super) struct Absent<'a> {
    pub name: &'a str,
    pub outline: Outline<'a>,
}

impl Absent<'_> {
    pub fn of(field: &'static Field) -> Self {
        Self { name: field.name, outline: Outline::of(field.shape()) }
    }

    /// Whether the value at `at` is of a kind that the field takes.
    fn takes(&self, doc: Doc<'_>, at: usize) -> bool {
        let outline = &self.outline;
        let takes_text = outline.text || !outline.labels.is_empty();
        match doc.kind(at) {
            Kind::True | Kind::False => outline.boolean,
            Kind::Number => outline.takes_numbers(),
            Kind::List => outline.list,
            Kind::Object => outline.object || outline.list,
            _ => takes_text || outline.takes_numbers() && is_number(doc.raw(at)),
        }
    }

    /// Whether `key` is a misspelling of the field's name, or shares a word with it.
    fn is_like(&self, key: &str) -> bool {
        nearest(key, [self.name].into_iter()).is_some()
            || name_words(key).any(|word| word.len() > 2 && is_word_of(self.name, word))
    }
}

/// Whether the value at `at` is more than null, `""`, `[]` or `{}`.
fn holds_data(doc: Doc<'_>, at: usize) -> bool {
    match doc.kind(at) {
        Kind::Null => false,
        Kind::List | Kind::Object => doc.kind(at + 1) != Kind::Close,
        _ => !doc.raw(at).trim().is_empty(),
    }
}

/// Handles the `keys` of one object that match no field. Returns false if that gave an issue.
///
/// `deny` says that the type refuses any such key.
pub(super) fn drop_keys<'a>(
    reader: &mut Reader<'_>,
    keys: &[usize],
    absent: impl Iterator<Item = Absent<'a>>,
    wanted: &dyn Wanted,
    deny: bool,
) -> bool {
    let (doc, options) = (reader.doc, reader.options);
    if keys.is_empty() {
        return true;
    } else if deny || options.deny_unknown {
        keys.iter().for_each(|&key| report(reader, key, wanted, &[]));
        return false;
    }
    let is_checked = !options.strict && !options.is_stored;
    let is_data = |key: usize| is_checked && holds_data(doc, key + 1) && doc.raw(key) != "$schema";
    let absent: Vec<_> = absent.take(MAX_COMPARED).collect();
    // If some unknown key's value fits none of the absent fields, the model is adding keys of its
    // own. Another unknown key is then taken for a field only if their names are similar.
    let could_be_field = |&key: &usize| absent.iter().any(|field| field.takes(doc, key + 1));
    let all_could_be_fields = keys.iter().filter(|&&key| is_data(key)).all(could_be_field);
    for &key in keys {
        reader.log(RepairKind::UnknownKey, key);
        reader.notes.add(key + 1, Note::Ignored);
        reader.trials.note_dropped(key);
        if !is_data(key) {
            continue;
        }
        match all_could_be_fields || absent.iter().any(|field| field.is_like(&doc.string(key))) {
            true => report(reader, key, wanted, &absent),
            false => reader.notes.add(key + 1, Note::Dropped),
        }
    }
    true
}

#[cold]
fn report(reader: &mut Reader<'_>, key: usize, wanted: &dyn Wanted, absent: &[Absent<'_>]) {
    let issue = |reader: &Reader<'_>| {
        let (keys, name) = (wanted.outline().keys, reader.doc.string(key));
        let expected = format!("only the keys {}", names(keys.iter().copied()));
        let like = absent.iter().find(|field| field.is_like(&name)).map(|field| field.name);
        let message = match nearest(&name, keys.into_iter()).or(like) {
            Some(near) => Some(format!("did you mean {near:?}?")),
            None if absent.is_empty() => None,
            None => Some("put its data under one of those, or leave it out".to_owned()),
        };
        Issue { message, ..reader.issue("unknown_key", Node::new(key), expected) }
    };
    reader.under(Step::Key(key), |reader| reader.report(issue));
}
