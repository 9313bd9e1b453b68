//! Limits one field to values that are known only at run time, whatever type reads it.

use std::collections::HashMap;

use super::coerce::spelling::{Match, find};
use super::coerce::structure::read_embedded;
use super::derived::variant::unknown_label_issue;
use super::{Node, Note, Reader};
use crate::grounding::SoughtKind;
use crate::json::{Exact, Tree};
use crate::report::{Issue, Path, Repair, RepairKind, Segment};
use crate::schema::{Form, Label};
use crate::text::excerpt;

pub(crate) struct Allowed {
    /// The keys that lead to the field. Where there is a list on the way, every item is checked.
    pub keys: Vec<String>,
    /// Either all are strings, or all are integers.
    pub values: Vec<Label>,
}

impl Allowed {
    /// Each value as it is written, without quotes.
    pub fn spellings(&self) -> impl Iterator<Item = &str> + Clone {
        self.values.iter().map(|label| match &label.value {
            Tree::Text(text) | Tree::Number(text) => text.as_str(),
            _ => "",
        })
    }

    /// Reads the value with `read`, and then checks the field against the allowed values. If a
    /// value was only spelled differently, it is corrected and the whole value is read again.
    pub fn read<T>(
        &self,
        reader: &mut Reader<'_>,
        node: Node,
        read: impl Fn(&mut Reader<'_>, Node) -> Option<T>,
    ) -> Option<T> {
        let (start, mut notes) = (reader.mark(), reader.notes.inner());
        // Collect the leaves, since they give each value's position in the reply.
        notes.are_for_grounding = true;
        let outer = std::mem::replace(&mut reader.notes, notes);
        let mut value = read(reader, node);
        let mut chosen =
            std::mem::replace(&mut reader.notes, outer).choose(reader.doc, node.index());

        let whole = reader.doc.span(node.index());
        let leaves = chosen.leaves.iter_mut().filter(|leaf| leaf.sought.kind != SoughtKind::Quote);
        let mut leaves: HashMap<_, _> = leaves.map(|it| (it.sought.path.clone(), it)).collect();
        let mut is_respelled = false;
        visit(&mut chosen.tree, &self.keys, &mut Path::default(), &mut |path, given| {
            let span = leaves.get_mut(path).map_or(whole.clone(), |leaf| {
                leaf.is_label = true;
                leaf.span.clone()
            });
            match self.find(given, reader.options.coerce) {
                Match::Exact(_) => {}
                Match::Alike(index) => {
                    reader.coercions.repairs.push(Repair { kind: RepairKind::Spelling, span });
                    given.clone_from(&self.values[index].value);
                    is_respelled = true;
                }
                Match::None | Match::Several => {
                    reader.report(|_| Issue { path: path.to_string(), span, ..self.issue(given) })
                }
            }
        });
        if is_respelled && reader.issues.count() == start.issues {
            let (options, repairs) = (reader.options, reader.coercions.repairs.len());
            (reader.options.form, reader.options.closest_variant) = (Form::Free, true);
            reader.options.is_stored = true;
            value = None;
            let json = chosen.tree.to_string();
            let again = read_embedded(reader, &json, whole, node, None, &mut |r, node| {
                value = read(r, node)
            });
            chosen.doubts = again.map(|again| again.doubts).unwrap_or_default();
            reader.options = options;
            reader.coercions.repairs.truncate(repairs);
        }
        if !reader.notes.are_for_grounding {
            chosen.leaves.clear();
        }
        reader.notes.add(node.index(), Note::Decoded(chosen));
        value
    }

    fn find(&self, given: &Tree, coerce: bool) -> Match {
        match given {
            Tree::Text(text) => {
                let names = self.spellings().enumerate().map(|(index, it)| (index, it, &[][..]));
                find(text, names, coerce)
            }
            _ => {
                let digits = Exact::new(&given.to_string()).scaled(0);
                let index = self.spellings().position(|id| Some(id) == digits.as_deref());
                index.map_or(Match::None, Match::Exact)
            }
        }
    }

    fn issue(&self, given: &Tree) -> Issue {
        let issue = Issue::new("variant", 0..0, "", excerpt(&given.to_string(), 60));
        match given {
            Tree::Text(text) => unknown_label_issue(issue, Some(text), self.spellings()),
            // For integer ids, a similar spelling means nothing, so none is suggested.
            _ => {
                let expected = match self.values.len() {
                    ..=30 => format!("one of {}", self.spellings().collect::<Vec<_>>().join(", ")),
                    count => format!("one of the {count} allowed ids"),
                };
                Issue { expected, ..issue }
            }
        }
    }
}

/// Calls `each` with every string and number under `keys`.
fn visit(
    tree: &mut Tree,
    keys: &[String],
    path: &mut Path,
    each: &mut dyn FnMut(&Path, &mut Tree),
) {
    let mut under = |segment, tree: &mut Tree, keys: &[String]| {
        path.0.push(segment);
        visit(tree, keys, path, each);
        path.0.pop();
    };
    match (tree, keys) {
        (Tree::List(items), _) => {
            for (index, item) in items.iter_mut().enumerate() {
                under(Segment::Index(index), item, keys);
            }
        }
        (Tree::Object(entries), [key, rest @ ..]) => {
            for (_, value) in entries.iter_mut().filter(|(name, _)| name == key) {
                under(Segment::Key(key.clone()), value, rest);
            }
        }
        (given @ (Tree::Text(_) | Tree::Number(_)), []) => each(path, given),
        _ => {}
    }
}
