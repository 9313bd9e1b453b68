//! Makes one value of the parts' values.
//!
//! The root and maps are merged key by key, and lists item by item. The plain fields of a struct
//! inside the root stay together as one reply gave them. Anything else is one value.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::conflict::{Conflict, ConflictKey};
use super::earlier::doubt_repeats;
use super::join::{join, without_mentions};
use super::node::{Node, Value, under};
use super::part::{Part, Prompt};
use super::places::{own_units, taken_units};
use super::seam::{ItemKey, Seams};
use super::text::Text;
use super::{checks, coverage, skipped, state};
use crate::exchange::Task;
use crate::json::Tree;
use crate::report::{Doubt, DoubtKind, Path};
use crate::schema::{Merging, Type, TypeGraph};

/// The most distinct values of one field that a conflict keeps. Beyond that, it keeps the first
/// ones and the last.
const READINGS: usize = 30;

/// All that the model has given so far.
#[derive(Default)]
pub(super) struct Replies {
    /// In the order in which they came.
    pub parts: Vec<Part>,
    /// The indexes of the parts that read a chunk.
    pub chunks: Vec<usize>,
    /// For each follow-up call, the index of its part, or `None` if it failed. These calls read a
    /// split or skipped item, or settle a conflict.
    pub completions: HashMap<ItemKey, Option<usize>>,
    pub decisions: HashMap<ConflictKey, Option<usize>>,
}

pub(super) struct Merged {
    /// The merged value. A field with an unsettled conflict is left out.
    pub value: Node,
    /// The follow-up calls that are still needed.
    pub unfinished: Vec<(ItemKey, Prompt)>,
    pub conflicts: Vec<Conflict>,
}

/// `task` is what a chunk is asked. `is_keyed` says that the model was told to leave out repeats.
pub(super) fn merge(
    replies: &Replies,
    text: &Text,
    graph: &TypeGraph,
    task: &Task,
    is_keyed: bool,
) -> Merged {
    let mut chunks: Vec<_> = replies.chunks.iter().map(|&index| &replies.parts[index]).collect();
    chunks.sort_by_key(|part| (part.prompt.chunk.start, part.prompt.only.clone()));
    let values = chunks.iter().map(|part| &part.value).collect();
    let (taken, unfinished, conflicts, doubts) = Default::default();
    let mut merger = Merger {
        replies,
        chunks,
        text,
        graph,
        task,
        is_keyed,
        taken,
        unfinished,
        conflicts,
        doubts,
    };
    let root = graph.top();
    let value = merger.merge(root, &Path::default(), values);
    let mut value = value.unwrap_or_else(|| Node::of_tree(root.empty().unwrap_or(Tree::Null)));
    let Merger { unfinished, conflicts, doubts, .. } = merger;
    if replies.parts.iter().any(|part| part.prompt.is_blind) {
        let lists = lists(root, &Path::default(), &value);
        let distant = state::doubts(text, &replies.parts, &state::items(&value, &lists));
        value.add_doubts(distant);
    }
    let mut seen = HashSet::new();
    value.doubts.extend(doubts.into_iter().filter(|doubt| seen.insert(doubt.to_string())));
    Merged { value, unfinished, conflicts }
}

/// The paths of the lists in `value` whose items are joined in order. `value` is a `ty` at `path`.
pub(super) fn lists(ty: &Type, path: &Path, value: &Node) -> Vec<Path> {
    match (ty.merging(), &value.value) {
        (Merging::List, Value::List(_)) => vec![path.clone()],
        (Merging::ByKey(keys), Value::Object(entries)) => {
            let inner =
                |(key, node): &(String, Node)| Some(lists(keys.get(key)?, &under(path, key), node));
            entries.iter().filter_map(inner).flatten().collect()
        }
        _ => Vec::new(),
    }
}

struct Merger<'a> {
    replies: &'a Replies,
    /// The parts that read a chunk, in the text's order.
    chunks: Vec<&'a Part>,
    text: &'a Text,
    graph: &'a TypeGraph,
    task: &'a Task,
    is_keyed: bool,
    /// The units that any chunk's values came from.
    taken: OnceCell<HashSet<usize>>,
    unfinished: Vec<(ItemKey, Prompt)>,
    conflicts: Vec<Conflict>,
    /// The doubts whose own nodes were dropped in the merge, with their paths from the root.
    doubts: Vec<Doubt>,
}

impl<'a> Merger<'a> {
    fn merge(&mut self, ty: &Type, path: &Path, values: Vec<&Node>) -> Option<Node> {
        let (nulls, values): (Vec<_>, Vec<_>) =
            values.into_iter().partition(|node| node.scalar() == Some(&Tree::Null));
        self.keep_doubts(path, &nulls);
        let all = |is: fn(&Value) -> bool| values.iter().all(|node| is(&node.value));
        match ty.merging() {
            _ if values.is_empty() => None,
            Merging::ByKey(_) if all(|it| matches!(it, Value::Object(_))) => {
                self.keep_doubts(path, &values);
                self.object(ty, path, &values)
            }
            Merging::List | Merging::Set if all(|it| matches!(it, Value::List(_))) => {
                self.keep_doubts(path, &values);
                self.list(matches!(ty.merging(), Merging::Set), path, &values)
            }
            _ => self.value(ty, path, &values),
        }
    }

    /// Keeps the doubts about the nodes themselves, such as a remark, or a second opinion that has a
    /// value where they have none.
    fn keep_doubts(&mut self, path: &Path, nodes: &[&Node]) {
        let doubts = nodes.iter().flat_map(|node| &node.doubts);
        self.doubts.extend(doubts.map(|doubt| doubt.clone().under(path)));
    }

    fn object(&mut self, ty: &Type, path: &Path, values: &[&Node]) -> Option<Node> {
        let Merging::ByKey(keys) = ty.merging() else { return None };
        let decided;
        let mut values = values.to_vec();
        if keys.is_struct && !path.0.is_empty() {
            let is_plain =
                |key: &str| keys.get(key).is_some_and(|it| matches!(it.merging(), Merging::Value));
            let graph = self.graph;
            let is_within = |part: &Node, whole: &Node| {
                part.entries().iter().filter(|(key, _)| is_plain(key)).all(|(key, field)| {
                    let other = whole.get(key).map_or(Tree::Null, Node::tree);
                    let agrees = |it| graph.agree(&under(path, key), [&field.tree(), it]);
                    agrees(&Tree::Null) || agrees(&other)
                })
            };
            let readings = readings(&values, is_within);
            if readings.len() > 1 {
                let mut answer = self.settle(ty, path, &readings)?.clone();
                if let Value::Object(entries) = &mut answer.value {
                    entries.retain(|(key, _)| is_plain(key));
                }
                decided = answer;
                values.retain(|value| is_within(value, &decided));
                values.push(&decided);
            }
        }

        let mut by_key: Vec<(&str, Vec<&Node>)> = keys.named().map(|it| (it, Vec::new())).collect();
        let mut indexes: HashMap<_, _> = keys.named().zip(0..).collect();
        for (key, node) in values.iter().flat_map(|value| value.entries()) {
            let index = *indexes.entry(key).or_insert_with(|| {
                by_key.push((key, Vec::new()));
                by_key.len() - 1
            });
            by_key[index].1.push(node);
        }
        let (mut entries, mut has_value) = (Vec::new(), false);
        for (key, values) in by_key {
            let Some(ty) = keys.get(key) else { continue };
            let value = self.merge(ty, &under(path, key), values);
            has_value |= value.is_some();
            let empty = || ty.empty().filter(|_| keys.is_required(key)).map(Node::of_tree);
            entries.extend(value.or_else(empty).map(|value| (key.to_owned(), value)));
        }
        let spans = values.iter().flat_map(|value| value.spans.clone()).collect();
        has_value.then(|| Node { spans, ..Node::new(Value::Object(entries)) })
    }

    fn list(&mut self, is_set: bool, path: &Path, values: &[&Node]) -> Option<Node> {
        let mut items = join(values.iter().map(|list| list.items().to_vec()).collect());
        if is_set {
            let mut seen = HashSet::new();
            items.retain(|item| seen.insert(item.tree().to_string()));
        } else {
            // Repeats are not removed from a root list, since its caller can use `unique_by`.
            if !path.0.is_empty() {
                items = without_mentions(self.text, items);
            }
            let Replies { parts, completions, .. } = self.replies;
            let seams = Seams { text: self.text, parts, path, task: self.task, completions };
            items = seams.check(items, &mut self.unfinished);
            let mut completed = seams.completed_places(&items);
            let mut own = own_units(self.text, &items);
            if !self.is_keyed {
                doubt_repeats(&mut items, parts);
                let values = || self.chunks.iter().map(|part| &part.value);
                let taken = || self.taken.get_or_init(|| taken_units(self.text, values()));
                let skips = skipped::find(self.text, &items, &own, taken);
                let filled = skipped::fill(&seams, items, skips);
                items = filled.items;
                if items.len() != own.len() {
                    own = own_units(self.text, &items);
                }
                completed.extend(filled.places);
                self.doubts.extend(filled.doubts);
                self.unfinished.extend(filled.calls);
            }
            for (index, doubt) in checks::misread(self.text, &items, &own) {
                items[index].doubts.push(doubt);
            }
            // Keep the doubts of a reply that read an item again, such as a remark or a
            // failed second opinion.
            let used: HashSet<_> = items.iter().map(|item| item.origin.part as usize).collect();
            let mut rereads: Vec<_> =
                completions.values().flatten().filter(|it| used.contains(it)).collect();
            rereads.sort_unstable();
            rereads
                .into_iter()
                .for_each(|part| self.keep_doubts(&Path::default(), &[&parts[*part].value]));
            self.doubts.extend(coverage::doubts(self.text, &self.chunks, path, completed));
        }
        (!items.is_empty()).then(|| Node::new(Value::List(items)))
    }

    fn value(&mut self, ty: &Type, path: &Path, values: &[&Node]) -> Option<Node> {
        let graph = self.graph;
        let agree = |a: &Node, b: &Node| graph.agree(path, [&a.tree(), &b.tree()]);
        // A chunk that has no value for a field may give an empty string.
        let is_stated = |it: &&Node| !graph.agree(path, [&it.tree(), &Tree::Null]);
        let (stated, unstated): (Vec<_>, Vec<_>) = values.iter().copied().partition(is_stated);
        let opinions = unstated
            .iter()
            .flat_map(|it| &it.doubts)
            .filter(|it| it.kind() == DoubtKind::Disagreement);
        self.doubts.extend(opinions.map(|doubt| doubt.clone().under(path)));
        let readings = readings(&stated, agree);
        let chosen = match &readings[..] {
            [] => values.iter().find(|it| !it.is_blank()).or(values.first()).copied()?,
            [only] => only[0],
            _ => {
                let answer = self.settle(ty, path, &readings)?;
                let known = readings.iter().map(|it| it[0]).find(|it| agree(it, answer));
                known.unwrap_or(answer)
            }
        };
        let mut chosen = chosen.clone();
        chosen.doubts.retain(|doubt| !stated.is_empty() || doubt.kind() != DoubtKind::Disagreement);
        Some(chosen)
    }

    /// The value that the model chose when it was shown all of the `readings`. It is `None` if the
    /// model has not been asked or gave no value, since we never pick one ourselves.
    fn settle(&mut self, ty: &Type, path: &Path, readings: &[Vec<&Node>]) -> Option<&'a Node> {
        let replies = self.replies;
        let conflict = Conflict::new(ty, path, readings, &replies.parts);
        let decision = replies.decisions.get(&conflict.key);
        let answer = decision.copied().flatten().and_then(|it| replies.parts[it].value.at(path));
        let answer = answer.filter(|it| !it.leaves().is_empty());
        self.doubts.push(conflict.doubt(self.text, answer));
        self.conflicts.extend(decision.is_none().then_some(conflict));
        answer
    }
}

/// Groups the values that are equal, or of which one `is_within` the other. The first of each group
/// is the most complete, and has the best evidence.
fn readings<'n>(
    values: &[&'n Node],
    is_within: impl Fn(&Node, &Node) -> bool,
) -> Vec<Vec<&'n Node>> {
    let evidence = |node: &Node| (node.doubts.is_empty(), !node.spans.is_empty());
    let mut readings: Vec<Vec<&Node>> = Vec::new();
    for &value in values {
        let is_match = |best: &Node| is_within(value, best) || is_within(best, value);
        let Some(group) = readings.iter_mut().find(|group| is_match(group[0])) else {
            readings.truncate(READINGS - 1);
            readings.push(vec![value]);
            continue;
        };
        let is_better = !is_within(value, group[0])
            || (is_within(group[0], value) && evidence(value) > evidence(group[0]));
        group.insert(if is_better { 0 } else { group.len() }, value);
    }
    readings
}
