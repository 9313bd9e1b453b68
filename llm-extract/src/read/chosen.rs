//! The answer after all coercions: its JSON as serde would write it, and the strings and numbers to
//! look for in the document.
//!
//! The reader leaves a note on each token that it coerces, ignores or must find in the document. A
//! clean reply needs none. The tree is the tape with those notes applied, and is built only on
//! demand.

use std::collections::HashSet;
use std::ops::Range;

use crate::grounding::{Sought, SoughtKind};
use crate::json::{Doc, Kind, Tree};
use crate::report::{Doubt, Path, Segment};

/// How one token was interpreted.
pub(crate) enum Note {
    /// A scalar or a key was read as this value: `"42"` as `42`, or `Total_Cents` as `totalCents`.
    Means(Tree),
    /// The object's entry with this value was left out.
    Ignored,
    /// The entry was left out although it held data, which gives a `remark` doubt.
    Dropped,
    /// The wrapper at this token has an unexpected key, which gives a `remark` doubt.
    OddWrapper,
    /// The value is a wrapper, and the real one is at this token.
    Inside(usize),
    /// The value was read as the only item of a list.
    Listed,
    /// A list was read as a map, whose keys and values are at these tokens.
    Entries(Vec<(usize, usize)>),
    /// An object was read as a tuple, whose items are at these tokens.
    Items(Vec<usize>),
    /// A string held JSON, which was read as this.
    Decoded(Chosen),
    /// The JSON that was passed to serde code for this value. It overrides the other notes.
    Given(Tree),
    Role(Role),
    Grounded(Grounded),
    /// The object holds an inferred value, and the quote at this token is its evidence.
    Quoted(usize, Grounded),
    /// A doubt of the user's own, with a path that starts at this value.
    Doubt(Doubt),
}

/// What the strings in a value represent, if they are not plain text. It decides how they are
/// looked for in the document.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// The tag of an enum with data. It does not come from the document, so it is not looked for.
    Tag,
    /// A variant of an enum that has only unit variants.
    Label,
    #[cfg(feature = "decimal")]
    Number,
    /// A string that serde code reads. It may be a date.
    Foreign,
}

/// How a grounded field is to be looked for in the document.
#[derive(Clone, Copy)]
pub(crate) struct Grounded {
    pub is_soft: bool,
    /// The value is the printed number times ten to this power.
    pub decimals: u32,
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
    /// Whether it is in a value that has a quote, and so need not be in the document itself.
    pub is_inferred: bool,
}

/// Text inside the answer's JSON that was left out of the value, such as an unknown key.
#[derive(Clone)]
pub(crate) struct Remark {
    pub path: Path,
    /// Where the text is in the reply.
    pub span: Range<usize>,
    /// A description of it, for the doubt's message.
    pub what: &'static str,
}

/// The answer with all notes applied.
pub(crate) struct Chosen {
    pub remarks: Vec<Remark>,
    pub tree: Tree,
    /// In the reply's order. Empty unless the notes were for grounding.
    pub leaves: Vec<Leaf>,
    /// What the user's `doubt` functions returned.
    pub doubts: Vec<Doubt>,
}

/// The notes of one read, each with the index of its token.
#[derive(Default)]
pub(crate) struct Notes {
    all: Vec<(usize, Note)>,
    /// Whether the leaves are needed. Roles and grounded fields are noted only then.
    pub are_for_grounding: bool,
    pub grounded_fields: usize,
    /// Whether a doubt may have been noted, so that the notes must be applied to find its path.
    pub has_doubts: bool,
}

impl Notes {
    /// An empty set of notes, for JSON that is encoded inside a string of this reply.
    pub fn inner(&self) -> Self {
        Self { all: Vec::new(), ..*self }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn add(&mut self, token: usize, note: Note) {
        self.has_doubts |= match &note {
            Note::Decoded(inner) => !inner.doubts.is_empty(),
            other => matches!(other, Note::Doubt(_)),
        };
        self.all.push((token, note));
    }

    #[inline]
    pub fn add_role(&mut self, token: usize, role: Role) {
        if self.are_for_grounding {
            self.add(token, Note::Role(role));
        }
    }

    #[cfg(feature = "runtime")]
    pub fn forget_doubts(&mut self) {
        self.all.retain_mut(|(_, note)| {
            if let Note::Decoded(inner) = note {
                inner.doubts.clear();
            }
            !matches!(note, Note::Doubt(_))
        });
    }

    /// Whether [`Self::choose`] would find a remark.
    #[inline]
    pub fn have_remarks(&self) -> bool {
        self.all.iter().any(|(_, note)| match note {
            Note::Decoded(inner) => !inner.remarks.is_empty(),
            _ => matches!(note, Note::Dropped | Note::OddWrapper),
        })
    }

    pub fn rewind(&mut self, len: usize) {
        self.all.truncate(len);
    }

    /// The value at `root`, with the notes applied.
    pub fn choose(mut self, doc: Doc<'_>, root: usize) -> Chosen {
        self.all.sort_by_key(|(token, _)| *token);
        Walk::run(doc, &self, root)
    }

    /// The value at `root`, with only those notes applied that were added after the first `len`.
    pub fn tree_since(&mut self, len: usize, doc: Doc<'_>, root: usize) -> Tree {
        if self.len() == len {
            return Tree::read(doc, root);
        }
        let mut recent = Self { all: self.all.split_off(len), ..Self::default() };
        recent.all.sort_by_key(|(token, _)| *token);
        let tree = Walk::run(doc, &recent, root).tree;
        self.all.append(&mut recent.all);
        tree
    }

    /// The notes on a token, the newest first.
    fn on(&self, token: usize) -> impl Iterator<Item = &Note> + Clone {
        let end = self.all.partition_point(|(at, _)| *at <= token);
        self.all[..end].iter().rev().take_while(move |(at, _)| *at == token).map(|(_, note)| note)
    }
}

/// The notes that apply to a value and to everything inside it.
#[derive(Clone, Copy, Default)]
struct Scope {
    grounded: Option<Grounded>,
    role: Option<Role>,
    is_inferred: bool,
}

/// Builds a [`Chosen`] from the tape and the notes.
struct Walk<'a> {
    doc: Doc<'a>,
    notes: &'a Notes,
    path: Path,
    leaves: Vec<Leaf>,
    remarks: Vec<Remark>,
    doubts: Vec<Doubt>,
}

impl<'a> Walk<'a> {
    fn run(doc: Doc<'a>, notes: &'a Notes, root: usize) -> Chosen {
        let (path, leaves, remarks, doubts) = Default::default();
        let mut walk = Self { doc, notes, path, leaves, remarks, doubts };
        let tree = walk.value(root, Scope::default());
        // A value that was unwrapped is read once as the wrapper and once as itself.
        let mut seen = HashSet::new();
        walk.doubts.retain(|doubt| seen.insert(doubt.to_string()));
        Chosen { tree, leaves: walk.leaves, remarks: walk.remarks, doubts: walk.doubts }
    }

    fn remark(&mut self, span: Range<usize>, what: &'static str) {
        self.remarks.push(Remark { path: self.path.clone(), span, what });
    }

    /// Collects the user's doubts about the value or key at `at`, in the order they were raised.
    fn collect_doubts(&mut self, at: usize) {
        let earlier = self.doubts.len();
        for note in self.notes.on(at) {
            if let Note::Doubt(doubt) = note {
                self.doubts.insert(earlier, doubt.clone().under(&self.path));
            }
        }
    }

    fn value(&mut self, at: usize, outer: Scope) -> Tree {
        let (mut scope, mut given, mut is_listed) = (outer, None, false);
        for note in self.notes.on(at) {
            match note {
                Note::Grounded(grounded) => scope.grounded = Some(*grounded),
                Note::Role(role) => scope.role = Some(*role),
                Note::Given(tree) => given = given.or(Some(tree)),
                Note::Listed => is_listed = true,
                Note::OddWrapper => {
                    self.remark(self.doc.span(at + 1), "the value came under another key");
                }
                _ => {}
            }
        }
        let tree = match is_listed {
            true => Tree::List(vec![self.under(Segment::Index(0), |walk| walk.content(at, scope))]),
            false => self.content(at, scope),
        };
        given.cloned().unwrap_or(tree)
    }

    fn content(&mut self, at: usize, mut scope: Scope) -> Tree {
        let doc = self.doc;
        self.collect_doubts(at);
        for note in self.notes.on(at) {
            if let Note::Quoted(quote, grounded) = note {
                self.quote(*quote, *grounded);
                scope = Scope { grounded: None, is_inferred: true, ..scope };
            }
        }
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

    fn object(
        &mut self,
        entries: impl Iterator<Item = (usize, usize)> + Clone,
        scope: Scope,
    ) -> Tree {
        let (doc, notes) = (self.doc, self.notes);
        let has = |at, wanted: fn(&Note) -> bool| notes.on(at).any(wanted);
        for (key, at) in entries.clone() {
            if has(at, |note| matches!(note, Note::Dropped)) {
                self.remark(doc.span(key).start..doc.span(at).end, "an unknown key was left out");
            }
        }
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
            let value = self.under(Segment::Key(name.clone()), |walk| {
                walk.collect_doubts(key);
                walk.value(at, scope)
            });
            (name, value)
        };
        Tree::Object(entries.map(entry).collect())
    }

    fn quote(&mut self, at: usize, grounded: Grounded) {
        if self.notes.are_for_grounding {
            let value = self.doc.string(at).trim().to_owned();
            let sought = Sought { path: self.path.clone(), value, kind: SoughtKind::Quote };
            let (span, grounded) = (self.doc.span(at), Some(grounded));
            self.leaves.push(Leaf { sought, span, grounded, is_label: false, is_inferred: false });
        }
    }

    fn scalar(&mut self, at: usize, tree: Tree, scope: Scope) -> Tree {
        let Scope { grounded, role, is_inferred } = scope;
        let (kind, value) = match (&tree, role) {
            _ if !self.notes.are_for_grounding => return tree,
            (_, Some(Role::Tag)) => return tree,
            // The model may have copied an alias from the document.
            (_, Some(Role::Label)) => (SoughtKind::Label, self.doc.string(at)),
            #[cfg(feature = "decimal")]
            (Tree::Text(text), Some(Role::Number)) => (SoughtKind::Number, text.into()),
            (Tree::Text(text), Some(Role::Foreign)) => (SoughtKind::TextOrDate, text.into()),
            (Tree::Text(text), _) => (SoughtKind::Text, text.into()),
            (Tree::Number(number), _) => (SoughtKind::Number, number.into()),
            _ => return tree,
        };
        let value = match grounded.map(|grounded| grounded.decimals) {
            Some(decimals @ 1..) if kind == SoughtKind::Number => unscaled(&value, decimals).into(),
            _ => value,
        };
        if !value.trim().is_empty() || grounded.is_some() {
            let sought = Sought { path: self.path.clone(), value: value.trim().to_owned(), kind };
            let (span, is_label) = (self.doc.span(at), role == Some(Role::Label));
            self.leaves.push(Leaf { sought, span, grounded, is_label, is_inferred });
        }
        tree
    }

    fn decoded(&mut self, inner: &Chosen, scope: Scope) -> Tree {
        for mut leaf in inner.leaves.iter().cloned() {
            leaf.sought.path.0.splice(..0, self.path.0.iter().cloned());
            leaf.grounded = leaf.grounded.or(scope.grounded.filter(|_| !leaf.is_inferred));
            self.leaves.push(Leaf { is_inferred: leaf.is_inferred || scope.is_inferred, ..leaf });
        }
        self.doubts.extend(inner.doubts.iter().map(|doubt| doubt.clone().under(&self.path)));
        for mut remark in inner.remarks.iter().cloned() {
            remark.path.0.splice(..0, self.path.0.iter().cloned());
            self.remarks.push(remark);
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

/// A number with its point moved `decimals` places to the left: `26500` and 2 give `265.00`.
pub(crate) fn unscaled(number: &str, decimals: u32) -> String {
    let (number, exponent) = number.split_at(number.find(['e', 'E']).unwrap_or(number.len()));
    let (sign, number) = number.split_at(usize::from(number.starts_with('-')));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let whole = format!("{whole:0>width$}", width = decimals as usize + 1);
    let (whole, moved) = whole.split_at(whole.len() - decimals as usize);
    format!("{sign}{whole}.{moved}{fraction}{exponent}")
}
