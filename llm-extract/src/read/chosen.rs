//! The answer as it was understood: a tree in serde's shape, and the leaves that can be grounded.
//!
//! A read leaves a note wherever it takes the tape otherwise than as written, which a clean reply
//! never needs. The tree is the tape with those notes applied, and is built only on demand.

use std::ops::Range;

use crate::grounding::{Sought, SoughtKind};
use crate::json::{Doc, Kind, Tree};
use crate::report::{Path, Segment};

/// What a read made of one token.
pub(crate) enum Note {
    /// A scalar or a key stands for this: `"42"` for `42`, or `Total_Cents` for `totalCents`.
    Means(Tree),
    /// The object's entry with this value was left out.
    Ignored,
    /// The value is a wrapper, and the real one is at this token.
    Inside(usize),
    /// The value is the only item of a list.
    Listed,
    /// A list stands for a map, with keys and values at these tokens.
    Entries(Vec<(usize, usize)>),
    /// An object stands for a tuple, with items at these tokens.
    Items(Vec<usize>),
    /// A string held JSON, which was read as this.
    Decoded(Chosen),
    /// serde code was given this for the value, whatever the other notes say.
    Given(Tree),
    Role(Role),
    Grounded(Grounded),
}

/// What the strings in a value are, where they are more than text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// It names a variant of an enum with data, and so is no fact from the document.
    Tag,
    /// It names a variant of an enum that has only labels.
    Label,
    #[cfg(feature = "decimal")]
    Number,
    /// serde code reads it, perhaps as a date.
    Foreign,
}

#[derive(Clone, Copy)]
pub(crate) struct Grounded {
    pub is_soft: bool,
    pub is_optional: bool,
    /// How many grounded fields were read before this one.
    pub rank: usize,
}

/// A string or number of the answer, other than a key or a tag.
#[derive(Clone)]
pub(crate) struct Leaf {
    pub sought: Sought,
    /// Where it is in the reply.
    pub span: Range<usize>,
    pub grounded: Option<Grounded>,
    pub is_label: bool,
}

pub(crate) struct Chosen {
    pub tree: Tree,
    /// In the reply's order. Empty unless the notes were for grounding.
    pub leaves: Vec<Leaf>,
}

#[derive(Default)]
pub(crate) struct Notes {
    all: Vec<(usize, Note)>,
    /// Whether leaves are wanted, and so roles and grounded fields are noted.
    pub are_for_grounding: bool,
    pub grounded_fields: usize,
}

impl Notes {
    /// No notes, for a text inside this one.
    pub fn inner(&self) -> Self {
        Self { all: Vec::new(), ..*self }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn add(&mut self, token: usize, note: Note) {
        self.all.push((token, note));
    }

    #[inline]
    pub fn add_role(&mut self, token: usize, role: Role) {
        if self.are_for_grounding {
            self.add(token, Note::Role(role));
        }
    }

    pub fn rewind(&mut self, len: usize) {
        self.all.truncate(len);
    }

    /// The value at `root`, with the notes applied.
    pub fn choose(mut self, doc: Doc<'_>, root: usize) -> Chosen {
        self.all.sort_by_key(|(token, _)| *token);
        let mut walk = Walk { doc, notes: &self, path: Path::default(), leaves: Vec::new() };
        let tree = walk.value(root, Scope::default());
        Chosen { tree, leaves: walk.leaves }
    }

    /// The value at `root`, with the notes applied that were added since there were `len`.
    pub fn tree_since(&mut self, len: usize, doc: Doc<'_>, root: usize) -> Tree {
        if self.len() == len {
            return Tree::read(doc, root);
        }
        let mut recent = Self { all: self.all.split_off(len), ..Self::default() };
        recent.all.sort_by_key(|(token, _)| *token);
        let mut walk = Walk { doc, notes: &recent, path: Path::default(), leaves: Vec::new() };
        let tree = walk.value(root, Scope::default());
        self.all.append(&mut recent.all);
        tree
    }

    /// The notes on a token, the newest first.
    fn on(&self, token: usize) -> impl Iterator<Item = &Note> + Clone {
        let end = self.all.partition_point(|(at, _)| *at <= token);
        self.all[..end].iter().rev().take_while(move |(at, _)| *at == token).map(|(_, note)| note)
    }
}

/// What holds for a value and for all that is in it.
#[derive(Clone, Copy, Default)]
struct Scope {
    grounded: Option<Grounded>,
    role: Option<Role>,
}

struct Walk<'a> {
    doc: Doc<'a>,
    notes: &'a Notes,
    path: Path,
    leaves: Vec<Leaf>,
}

impl Walk<'_> {
    fn value(&mut self, at: usize, outer: Scope) -> Tree {
        let (mut own, mut given, mut is_listed) = (Scope::default(), None, false);
        for note in self.notes.on(at) {
            match note {
                Note::Grounded(grounded) => own.grounded = Some(*grounded),
                Note::Role(role) => own.role = Some(*role),
                Note::Given(tree) => given = given.or(Some(tree)),
                Note::Listed => is_listed = true,
                _ => {}
            }
        }
        let scope =
            Scope { grounded: own.grounded.or(outer.grounded), role: own.role.or(outer.role) };
        let tree = match is_listed {
            true => Tree::List(vec![self.under(Segment::Index(0), |walk| walk.content(at, scope))]),
            false => self.content(at, scope),
        };
        given.cloned().unwrap_or(tree)
    }

    fn content(&mut self, at: usize, scope: Scope) -> Tree {
        let doc = self.doc;
        for note in self.notes.on(at) {
            match note {
                Note::Means(tree) => return self.scalar(at, tree.clone(), scope),
                Note::Inside(inner) => return self.value(*inner, scope),
                Note::Entries(entries) => return self.object(entries.iter().copied(), scope),
                Note::Items(items) => return self.list(items.iter().copied(), scope),
                Note::Decoded(inner) => return self.decoded(inner, scope),
                _ => {}
            }
        }
        match doc.kind(at) {
            Kind::List => self.list(doc.items(at), scope),
            Kind::Object => self.object(doc.keys(at).map(|key| (key, key + 1)), scope),
            _ => self.scalar(at, Tree::read(doc, at), scope),
        }
    }

    fn list(&mut self, items: impl Iterator<Item = usize>, scope: Scope) -> Tree {
        let item = |(index, at)| self.under(Segment::Index(index), |walk| walk.value(at, scope));
        Tree::List(items.enumerate().map(item).collect())
    }

    fn object(&mut self, entries: impl Iterator<Item = (usize, usize)>, scope: Scope) -> Tree {
        let (doc, notes) = (self.doc, self.notes);
        let has = |at, wanted: fn(&Note) -> bool| notes.on(at).any(wanted);
        let entries = entries.filter(|&(_, at)| {
            !has(at, |note| matches!(note, Note::Ignored))
                || has(at, |note| matches!(note, Note::Given(_)))
        });
        let entry = |(key, at)| {
            let name = match notes.on(key).find(|note| matches!(note, Note::Means(_))) {
                Some(Note::Means(Tree::Text(name))) => name.clone(),
                _ if doc.kind(key).is_text() => doc.string(key).into_owned(),
                _ => Tree::read(doc, key).to_string(),
            };
            let value = self.under(Segment::Key(name.clone()), |walk| walk.value(at, scope));
            (name, value)
        };
        Tree::Object(entries.map(entry).collect())
    }

    fn scalar(&mut self, at: usize, tree: Tree, Scope { grounded, role }: Scope) -> Tree {
        let (kind, value) = match (&tree, role) {
            _ if !self.notes.are_for_grounding => return tree,
            (_, Some(Role::Tag)) => return tree,
            // The model may have copied an alias from the document.
            (_, Some(Role::Label)) => (SoughtKind::Text, self.doc.string(at)),
            #[cfg(feature = "decimal")]
            (Tree::Text(text), Some(Role::Number)) => (SoughtKind::Number, text.into()),
            (Tree::Text(text), Some(Role::Foreign)) => (SoughtKind::TextOrDate, text.into()),
            (Tree::Text(text), _) => (SoughtKind::Text, text.into()),
            (Tree::Number(number), _) => (SoughtKind::Number, number.into()),
            _ => return tree,
        };
        if !value.trim().is_empty() {
            let sought = Sought { path: self.path.clone(), value: value.trim().to_owned(), kind };
            let (span, is_label) = (self.doc.span(at), role == Some(Role::Label));
            self.leaves.push(Leaf { sought, span, grounded, is_label });
        }
        tree
    }

    fn decoded(&mut self, inner: &Chosen, scope: Scope) -> Tree {
        for mut leaf in inner.leaves.iter().cloned() {
            leaf.sought.path.0.splice(..0, self.path.0.iter().cloned());
            self.leaves.push(Leaf { grounded: leaf.grounded.or(scope.grounded), ..leaf });
        }
        inner.tree.clone()
    }

    fn under(&mut self, segment: Segment, walk: impl FnOnce(&mut Self) -> Tree) -> Tree {
        self.path.0.push(segment);
        let tree = walk(self);
        self.path.0.pop();
        tree
    }
}
