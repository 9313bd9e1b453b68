//! Holds one field to values that are known only at run time, whatever type reads it.

use std::collections::HashMap;

use super::coerce::spelling::{Match, find};
use super::derived::variant::among;
use super::{Node, Note, Reader};
use crate::json::Tree;
use crate::report::{Issue, Path, Repair, RepairKind, Segment};
use crate::schema::Form;
use crate::text::excerpt;

pub(crate) struct Allowed {
    /// The way to the field. Lists on it are passed through.
    pub keys: Vec<String>,
    pub values: Vec<String>,
}

impl Allowed {
    /// Has `read` read the value, and then matches the field in the tree that it chose.
    pub fn read<T>(
        &self,
        reader: &mut Reader<'_>,
        node: Node,
        read: impl Fn(&mut Reader<'_>, Node) -> Option<T>,
    ) -> Option<T> {
        let (start, mut notes) = (reader.mark(), reader.notes.inner());
        // The leaves say where each string is in the reply.
        notes.are_for_grounding = true;
        let outer = std::mem::replace(&mut reader.notes, notes);
        let mut value = read(reader, node);
        let mut chosen =
            std::mem::replace(&mut reader.notes, outer).choose(reader.doc, node.index());

        let whole = reader.doc.span(node.index());
        let mut leaves: HashMap<_, _> =
            chosen.leaves.iter_mut().map(|leaf| (leaf.sought.path.clone(), leaf)).collect();
        let (known, mut is_respelled) = (self.values.iter().map(String::as_str), false);
        visit(&mut chosen.tree, &self.keys, &mut Path::default(), &mut |path, text| {
            let span = leaves.get_mut(path).map_or(whole.clone(), |leaf| {
                leaf.is_label = true;
                leaf.span.clone()
            });
            let names = known.clone().enumerate().map(|(index, name)| (index, name, &[][..]));
            match find(text, names, reader.options.coerce) {
                Match::Exact(_) => {}
                Match::Alike(index) => {
                    reader.coercions.repairs.push(Repair { kind: RepairKind::Spelling, span });
                    text.clone_from(&self.values[index]);
                    is_respelled = true;
                }
                Match::None | Match::Several => reader.report(|_| {
                    let issue =
                        Issue::new("variant", span, "", format!("\"{}\"", excerpt(text, 60)));
                    among(Issue { path: path.to_string(), ..issue }, Some(text), known.clone())
                }),
            }
        });
        if is_respelled && reader.issues.count() == start.issues {
            let (options, repairs) = (reader.options, reader.coercions.repairs.len());
            (reader.options.form, reader.options.closest_variant) = (Form::Free, true);
            value = None;
            let json = chosen.tree.to_string();
            reader.within(&json, whole, node, None, &mut |reader, node| value = read(reader, node));
            reader.options = options;
            reader.coercions.repairs.truncate(repairs);
        }
        if !reader.notes.are_for_grounding {
            chosen.leaves.clear();
        }
        reader.notes.add(node.index(), Note::Decoded(chosen));
        value
    }
}

/// Calls `each` with every string under `keys`.
fn visit(
    tree: &mut Tree,
    keys: &[String],
    path: &mut Path,
    each: &mut dyn FnMut(&Path, &mut String),
) {
    let mut under =
        |segment, tree: &mut Tree, keys: &[String], each: &mut dyn FnMut(&Path, &mut String)| {
            path.0.push(segment);
            visit(tree, keys, path, each);
            path.0.pop();
        };
    match (tree, keys) {
        (Tree::List(items), _) => {
            for (index, item) in items.iter_mut().enumerate() {
                under(Segment::Index(index), item, keys, each);
            }
        }
        (Tree::Object(entries), [key, rest @ ..]) => {
            for (_, value) in entries.iter_mut().filter(|(name, _)| name == key) {
                under(Segment::Key(key.clone()), value, rest, each);
            }
        }
        (Tree::Text(text), []) => each(path, text),
        _ => {}
    }
}
