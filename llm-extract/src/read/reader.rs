//! The state of one read: its settings, and the issues, repairs and spans found so far.

use std::collections::BTreeMap;
use std::ops::Range;

use super::partial::Progress;
use crate::grounding::Source;
use crate::json::{Doc, Kind, Tree};
use crate::read::derived::untagged::Trial;
use crate::report::{Issue, Rejection, Repair, RepairKind};
use crate::schema::Form;
use crate::text::excerpt;

/// A value on the tape, with what is known of how it was reached.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node {
    index: u32,
    flags: u8,
}

impl Node {
    /// The whole answer.
    pub(crate) const ROOT: u8 = 1;
    /// The whole answer or an item of it, which a call envelope could stand for.
    pub(crate) const TOP: u8 = 2;
    /// Reached by a guess, so no second guess is allowed.
    pub(crate) const GUESSED: u8 = 4;
    /// An object whose keys several types divide.
    pub(crate) const SHARED: u8 = 8;
    /// A map's key, which is a string whatever its type.
    pub(crate) const KEY: u8 = 16;

    /// An item of a list. `[1, 2]` may be `[[1, 2]]` or `[[1], [2]]`, so it is never made a list.
    pub(crate) const ITEM: u8 = 32;

    pub(crate) const ABSENT: Self = Self { index: u32::MAX, flags: 0 };

    #[inline]
    pub(crate) fn new(index: usize) -> Self {
        Self { index: index as u32, flags: 0 }
    }

    pub(crate) fn root(index: usize) -> Self {
        Self::new(index).with(Self::ROOT | Self::TOP)
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.index as usize
    }

    #[inline]
    pub(crate) fn is(self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    #[inline]
    pub(crate) fn with(self, flags: u8) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    /// Another value that stands for this one.
    pub(crate) fn moved(self, index: usize) -> Self {
        Self { index: index as u32, ..self }
    }

    #[inline]
    pub(crate) fn is_absent(self) -> bool {
        self.index == u32::MAX
    }
}

/// One step of a path.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Here,
    Name(&'static str),
    Index(usize),
    /// The key at this token.
    Key(usize),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    pub strict: bool,
    pub coerce: bool,
    pub deny_unknown: bool,
    pub form: Form,
    /// Whether an untagged variant that takes every key and keeps its rules comes before the first that fits.
    pub closest_variant: bool,
    pub max_depth: usize,
    pub max_issues: usize,
}

/// How much had been found at some point.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    issues: usize,
    spans: usize,
    pub faults: usize,
    pub repairs: usize,
    pub claims: usize,
}

#[doc(hidden)]
pub struct Reader<'a> {
    pub(crate) doc: Doc<'a>,
    pub(crate) options: Options,
    pub(crate) source: Option<&'a Source>,
    pub(crate) issues: Vec<Issue>,
    /// How many issues there are, kept or not.
    pub(crate) faults: usize,
    pub(crate) ambiguous: bool,
    pub(crate) repairs: Vec<Repair>,
    pub(crate) spans: Vec<(String, Range<usize>)>,
    /// Whether issues are only counted.
    pub(crate) quiet: bool,
    /// How many texts this one is inside.
    pub(super) layers: u8,
    /// The object whose missing field is being read.
    pub(super) owner: Node,
    /// Which keys of shared objects are taken, by token, and in what order.
    pub(super) claimed: Vec<bool>,
    pub(super) claims: Vec<usize>,
    pub(super) trials: Vec<Trial>,
    pub(super) choices: BTreeMap<Trial, Option<usize>>,
    /// `Some` asks for the JSON that the root was read from.
    pub(crate) captured: Option<Tree>,
    /// `Some` asks for the verdict of the rules on converted types.
    pub(crate) verdict: Option<Result<(), Rejection>>,
    pub(crate) has_converted: bool,
    pub(crate) progress: Progress,
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn new(doc: Doc<'a>, options: Options, source: Option<&'a Source>) -> Self {
        Self {
            doc,
            options,
            source,
            issues: Vec::new(),
            faults: 0,
            ambiguous: false,
            repairs: Vec::new(),
            spans: Vec::new(),
            quiet: false,
            layers: 0,
            owner: Node::ABSENT,
            claimed: Vec::new(),
            claims: Vec::new(),
            trials: Vec::new(),
            choices: BTreeMap::new(),
            captured: None,
            verdict: None,
            has_converted: false,
            progress: Progress::default(),
        }
    }

    #[inline]
    pub(crate) fn kind(&self, node: Node) -> Kind {
        self.doc.kind(node.index())
    }

    pub(crate) fn log(&mut self, kind: RepairKind, at: usize) {
        self.repairs.push(Repair { kind, span: self.doc.span(at) });
    }

    /// Counts an issue, and builds it only if it will be kept.
    #[cold]
    pub(crate) fn report(&mut self, issue: impl FnOnce(&Self) -> Issue) {
        self.faults += 1;
        if !self.quiet && self.issues.len() < self.options.max_issues {
            let issue = issue(self);
            self.issues.push(issue);
        }
    }

    /// An issue about the value at `node`.
    pub(crate) fn issue(&self, code: &str, node: Node, expected: impl Into<String>) -> Issue {
        if node.is_absent() {
            return Issue::new(code, self.doc.span(self.owner.index()), expected, "nothing");
        }
        let span = self.doc.span(node.index());
        let found = match self.doc.text.get(span.clone()) {
            Some("") | None => "nothing".to_owned(),
            Some(text) if self.kind(node).is_container() => {
                let start = &text[..text.floor_char_boundary(400)];
                excerpt(&start.split_whitespace().collect::<Vec<_>>().join(" "), 60)
            }
            Some(text) => excerpt(text, 60),
        };
        Issue::new(code, span, expected, found)
    }

    /// Reports a wrong shape.
    #[cold]
    pub(crate) fn refuse<T>(
        &mut self,
        code: &str,
        node: Node,
        expected: impl FnOnce() -> String,
    ) -> Option<T> {
        self.report(|reader| reader.issue(code, node, expected()));
        None
    }

    /// Runs `read`, and puts `step` before the path of whatever it finds.
    #[inline(always)]
    pub(crate) fn under<T>(&mut self, step: Step, read: impl FnOnce(&mut Self) -> T) -> T {
        let place = self.place();
        let value = read(self);
        if self.place() != place {
            self.prefix(place, step);
        }
        value
    }

    /// How many issues and spans there are. Paths are built only when this changes.
    #[inline(always)]
    pub(super) fn place(&self) -> (usize, usize) {
        (self.issues.len(), self.spans.len())
    }

    #[cold]
    pub(super) fn prefix(&mut self, (issues, spans): (usize, usize), step: Step) {
        let step = match step {
            Step::Here => return,
            Step::Name(name) => name.to_owned(),
            Step::Index(index) => format!("[{index}]"),
            Step::Key(key) => excerpt(&self.doc.string(key), 60),
        };
        let issues = self.issues.iter_mut().skip(issues).map(|issue| &mut issue.path);
        for path in issues.chain(self.spans.iter_mut().skip(spans).map(|(path, _)| path)) {
            let dot = if path.is_empty() || path.starts_with('[') { "" } else { "." };
            *path = [&step, dot, path].concat();
        }
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark {
            issues: self.issues.len(),
            spans: self.spans.len(),
            faults: self.faults,
            repairs: self.repairs.len(),
            claims: self.claims.len(),
        }
    }

    /// Forgets all that was found since `mark`.
    pub(crate) fn rewind(&mut self, mark: Mark) {
        self.issues.truncate(mark.issues);
        self.spans.truncate(mark.spans);
        self.repairs.truncate(mark.repairs);
        self.faults = mark.faults;
        self.release(mark.claims);
    }

    /// Notes the JSON that the root is about to be read from, if that was asked for.
    pub(crate) fn capture(&mut self, node: Node) {
        if node.is(Node::ROOT) && self.captured.is_some() {
            self.captured = Some(Tree::read(self.doc, node.index()));
        }
    }
}
