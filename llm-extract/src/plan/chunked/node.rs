//! A value in which each part carries its own evidence, so that the evidence goes wherever a merge
//! takes the part.

use std::ops::Range;

use crate::extracted::Extracted;
use crate::grounding::Grounding;
use crate::json::Tree;
use crate::report::{Doubt, Path, Segment};

#[derive(Clone)]
pub(super) struct Node {
    pub value: Value,
    pub origin: Origin,
    /// The spans of grounded fields, and the doubts. Their paths start at this node.
    pub spans: Vec<(Path, Range<usize>)>,
    pub doubts: Vec<Doubt>,
    /// Where a scalar is in the text, whether or not it is grounded.
    pub place: Option<Range<usize>>,
    /// Whether a scalar can only have come from the context around its chunk, and not from the
    /// chunk itself.
    pub is_borrowed: bool,
}

#[derive(Clone)]
pub(super) enum Value {
    Scalar(Tree),
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
}

/// Which reply a node is from, and which of that reply's nodes it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Origin {
    pub part: u32,
    serial: u32,
}

impl Origin {
    /// The origin of a node that the merge has made, and that is in no reply.
    pub const MERGE: Self = Self { part: u32::MAX, serial: 0 };
}

impl Node {
    pub fn new(value: Value) -> Self {
        let (spans, doubts, place) = Default::default();
        Self { value, origin: Origin::MERGE, spans, doubts, place, is_borrowed: false }
    }

    /// A value with no evidence.
    pub fn of_tree(tree: Tree) -> Self {
        Self::new(match tree {
            Tree::List(items) => Value::List(items.into_iter().map(Self::of_tree).collect()),
            Tree::Object(entries) => {
                Value::Object(entries.into_iter().map(|(k, v)| (k, Self::of_tree(v))).collect())
            }
            scalar => Value::Scalar(scalar),
        })
    }

    /// The value of the reply with the index `part`.
    pub fn of_reply(tree: Tree, grounding: Grounding, doubts: Vec<Doubt>, part: usize) -> Self {
        let mut root = Self::of_tree(tree);
        let mut serial = 0;
        root.visit_mut(&mut |node| {
            node.origin = Origin { part: part as u32, serial };
            serial += 1;
        });
        for (path, span) in grounding.into_spans() {
            let (node, rest) = root.deepest_mut(&path.0);
            node.spans.push((Path(rest.to_vec()), span));
        }
        root.add_doubts(doubts);
        root
    }

    /// Gives each of the `doubts` to the deepest node on its path.
    pub fn add_doubts(&mut self, doubts: Vec<Doubt>) {
        for doubt in doubts {
            let path = doubt.steps().clone();
            let (node, rest) = self.deepest_mut(&path.0);
            node.doubts.extend(doubt.moved(|_| Some(Path(rest.to_vec()))));
        }
    }

    /// The value, with its spans and doubts at their paths from the root.
    pub fn found(
        &self,
        is_grounded: bool,
        locate: impl Fn(&Range<usize>) -> Range<usize>,
    ) -> Extracted<()> {
        let (mut spans, mut doubts) = (Vec::new(), Vec::new());
        self.walk(&mut Path::default(), &mut |path, node| {
            let whole = |rest: &Path| Path([&path.0[..], &rest.0].concat());
            spans.extend(node.spans.iter().map(|(rest, span)| (whole(rest), locate(span))));
            doubts.extend(node.doubts.iter().map(|doubt| doubt.clone().under(path)));
        });
        let grounding = Grounding::new(is_grounded, spans);
        Extracted { grounding, doubts, ..Extracted::new((), self.tree()) }
    }

    pub fn tree(&self) -> Tree {
        match &self.value {
            Value::Scalar(tree) => tree.clone(),
            Value::List(items) => Tree::List(items.iter().map(Self::tree).collect()),
            Value::Object(entries) => Tree::object(entries.iter().map(|(k, v)| (k, v.tree()))),
        }
    }

    pub fn scalar(&self) -> Option<&Tree> {
        if let Value::Scalar(tree) = &self.value { Some(tree) } else { None }
    }

    /// Its items, if it is a list.
    pub fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    /// Its entries, if it is an object.
    pub fn entries(&self) -> &[(String, Self)] {
        if let Value::Object(entries) = &self.value { entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(name, _)| name == key).map(|(_, node)| node)
    }

    /// Whether it is null or a blank text.
    pub fn is_blank(&self) -> bool {
        match self.scalar() {
            Some(Tree::Text(text)) => text.trim().is_empty(),
            scalar => scalar == Some(&Tree::Null),
        }
    }

    /// The scalars in it that are not blank, in order.
    pub fn leaves(&self) -> Vec<&Self> {
        let mut leaves = Vec::new();
        self.visit(&mut |node| {
            leaves.extend((node.scalar().is_some() && !node.is_blank()).then_some(node));
        });
        leaves
    }

    pub fn places(&self) -> Vec<Range<usize>> {
        self.leaves().into_iter().filter_map(|leaf| leaf.place.clone()).collect()
    }

    /// The [leaves](Self::leaves) of an item that are not in a list inside it.
    pub fn fields(&self) -> Vec<&Self> {
        let Value::Object(entries) = &self.value else { return self.leaves() };
        let plain = entries.iter().filter(|(_, node)| !matches!(node.value, Value::List(_)));
        plain.flat_map(|(_, node)| node.fields()).collect()
    }

    /// The items of the lists inside an item.
    pub fn inner_items(&self) -> Vec<&Self> {
        let inner = self.entries().iter().map(|(_, node)| node);
        inner.flat_map(|node| node.items().iter().chain(node.inner_items())).collect()
    }

    pub fn child(&self, step: &Segment) -> Option<&Self> {
        match step {
            Segment::Index(index) => self.items().get(*index),
            Segment::Field(name) => self.get(name),
            Segment::Key(name) => self.get(name),
        }
    }

    pub fn at(&self, path: &Path) -> Option<&Self> {
        path.0.iter().try_fold(self, Self::child)
    }

    /// The deepest node that exists on `path`, and the remaining steps of the path.
    pub fn deepest_mut<'p>(&mut self, path: &'p [Segment]) -> (&mut Self, &'p [Segment]) {
        let index = path.first().and_then(|step| match step {
            Segment::Index(index) => (*index < self.items().len()).then_some(*index),
            Segment::Field(name) => self.entries().iter().position(|it| it.0 == **name),
            Segment::Key(name) => self.entries().iter().position(|it| it.0 == *name),
        });
        let Some(index) = index else { return (self, path) };
        match self.value {
            Value::List(ref mut items) => items[index].deepest_mut(&path[1..]),
            Value::Object(ref mut entries) => entries[index].1.deepest_mut(&path[1..]),
            Value::Scalar(_) => (self, path),
        }
    }

    /// Calls `see` with this node and each one in it.
    pub fn visit<'n>(&'n self, see: &mut dyn FnMut(&'n Self)) {
        see(self);
        self.items().iter().for_each(|item| item.visit(see));
        self.entries().iter().for_each(|(_, node)| node.visit(see));
    }

    pub fn visit_mut(&mut self, see: &mut dyn FnMut(&mut Self)) {
        see(self);
        match &mut self.value {
            Value::Scalar(_) => {}
            Value::List(items) => items.iter_mut().for_each(|item| item.visit_mut(see)),
            Value::Object(entries) => entries.iter_mut().for_each(|it| it.1.visit_mut(see)),
        }
    }

    /// As [`visit`](Self::visit), with each node's path. This node is at `path`.
    pub fn walk<'n>(&'n self, path: &mut Path, see: &mut dyn FnMut(&Path, &'n Self)) {
        see(path, self);
        let items = self.items().iter().enumerate().map(|(at, it)| (Segment::Index(at), it));
        let entries = self.entries().iter().map(|(key, it)| (Segment::Key(key.clone()), it));
        for (step, child) in items.chain(entries) {
            path.0.push(step);
            child.walk(path, see);
            path.0.pop();
        }
    }
}

/// The path of an object's entry.
pub(super) fn under(path: &Path, key: &str) -> Path {
    Path([&path.0[..], &[Segment::Key(key.to_owned())]].concat())
}
