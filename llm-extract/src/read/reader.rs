//! The state of one read: its settings, and the issues, repairs and notes so far.

use super::chosen::Notes;
use super::derived::shared::Claims;
use super::derived::untagged::Trials;
use super::issues::Issues;
use super::partial::Progress;
use super::{Node, Note};
use crate::grounding::Source;
use crate::json::{Doc, Kind, Tree, leaked_string};
use crate::report::{Issue, Path, Rejection, Repair, RepairKind, Segment};
use crate::schema::Form;
use crate::text::excerpt;

/// One step into a value. It becomes a [`Segment`] only if an issue is found there.
#[derive(Clone, Copy)]
pub(crate) enum Step<'a> {
    Here,
    Name(&'a str),
    Index(usize),
    /// The key at this token.
    Key(usize),
}

/// How freely a reply is read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    pub strict: bool,
    pub coerce: bool,
    pub deny_unknown: bool,
    pub form: Form,
    /// Whether to prefer an untagged variant that uses every key and passes its rules to the first
    /// one that fits.
    pub closest_variant: bool,
    /// Whether the text is an answer from a journal. It is read leniently, whatever key wraps it,
    /// because it was accepted once and refusing it would cost another call.
    pub is_stored: bool,
}

/// The limits on the size of a reply and on the number of issues reported.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub bytes: usize,
    pub depth: usize,
    pub issues: usize,
    pub issues_shown: usize,
}

/// The coercions that have been applied so far.
#[derive(Default)]
pub(crate) struct Coercions {
    pub repairs: Vec<Repair>,
    /// How many times the JSON that is being read was encoded as a string.
    pub layers: u8,
    /// The names of the calls whose envelopes were opened.
    pub calls: Vec<String>,
    /// The sorted tokens of a tool call's arguments, if the call was written as markup. Strings
    /// have no quotes there, so any of these may be a string.
    pub untyped: Vec<usize>,
}

/// The business rules of values that `try_from` or `with` consumes. They can run only while those
/// values exist, but must wait until the whole answer is valid. So they run in a second read.
#[derive(Default)]
pub(crate) struct Conversions {
    /// Whether the first read converted any value.
    pub any: bool,
    /// The result of the rules so far. It is `Some` only during that second read.
    pub verdict: Option<Result<(), Rejection>>,
}

/// A checkpoint of what has been found so far, to which the reader can rewind.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub issues: usize,
    pub repairs: usize,
    pub claims: usize,
    notes: usize,
}

#[doc(hidden)]
pub struct Reader<'a> {
    pub(crate) doc: Doc<'a>,
    pub(crate) options: Options,
    pub(crate) limits: Limits,
    /// The document, which may really hold what looks like a placeholder.
    pub(crate) source: Option<&'a Source>,
    pub(crate) issues: Issues,
    pub(crate) coercions: Coercions,
    pub(crate) notes: Notes,
    pub(crate) conversions: Conversions,
    pub(crate) progress: Progress,
    pub(super) claims: Claims,
    pub(super) trials: Trials,
    /// The object whose missing field is being read.
    pub(super) owner: Node,
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn new(doc: Doc<'a>, options: Options, limits: Limits) -> Self {
        Self {
            doc,
            options,
            limits,
            source: None,
            issues: Issues::new(limits.issues),
            coercions: Coercions::default(),
            notes: Notes::default(),
            conversions: Conversions::default(),
            progress: Progress::default(),
            claims: Claims::default(),
            trials: Trials::default(),
            owner: Node::ABSENT,
        }
    }

    #[inline]
    pub(crate) fn kind(&self, node: Node) -> Kind {
        self.doc.kind(node.index())
    }

    /// How many issues have been found.
    #[inline]
    pub fn issue_count(&self) -> usize {
        self.issues.count()
    }

    /// The node at `path` below `node`. If the reply spells part of the path differently, it is the
    /// deepest node that does match.
    pub(crate) fn follow(&self, node: Node, path: &[Segment]) -> Node {
        let (doc, mut at) = (self.doc, node.index());
        for segment in path {
            let next = match (segment, doc.kind(at)) {
                (Segment::Index(index), Kind::List) => doc.items(at).nth(*index),
                (Segment::Key(key), Kind::Object) => doc.get(at, key),
                _ => None,
            };
            let Some(next) = next else { break };
            at = next;
        }
        Node::new(at)
    }

    pub(crate) fn log(&mut self, kind: RepairKind, at: usize) {
        self.coercions.repairs.push(Repair { kind, span: self.doc.span(at) });
    }

    /// Logs a repair by which the scalar at `at` was read as `meaning`.
    pub(crate) fn coerced(&mut self, kind: RepairKind, at: usize, meaning: Tree) {
        self.log(kind, at);
        self.notes.add(at, Note::Means(meaning));
    }

    /// Notes the proper name of a key or a label, if the reply used an alias or another spelling.
    #[inline]
    pub(crate) fn named(&mut self, at: usize, name: &str) {
        if self.doc.raw(at) != name {
            self.notes.add(at, Note::Means(name.into()));
        }
    }

    /// Counts an issue, and builds it only if it will be kept.
    #[cold]
    pub(crate) fn report(&mut self, issue: impl FnOnce(&Self) -> Issue) {
        let issue = self.issues.has_room().then(|| issue(self));
        self.issues.add(issue.map(|issue| (Path::from_text(&issue.path), issue)));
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

    /// Reports an issue about the value at `node`, and returns `None`.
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

    /// Reports the first string under `root` into which a tool call's markup has leaked.
    #[inline]
    pub(crate) fn refuse_leak(&mut self, root: usize) {
        if let Some(string) = leaked_string(self.doc, root) {
            let expected = || {
                "each value under its own key, in straight quotes and with no tool-call tags"
                    .to_owned()
            };
            self.refuse::<()>("markup", Node::new(string), expected);
        }
    }

    /// Runs `read`, and puts `step` before the path of each issue that it finds.
    #[inline(always)]
    pub(crate) fn under<T>(&mut self, step: Step<'_>, read: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.issues.count();
        let value = read(self);
        if self.issues.count() != before {
            self.prefix(before, step);
        }
        value
    }

    #[cold]
    pub(super) fn prefix(&mut self, issues: usize, step: Step<'_>) {
        let doc = self.doc;
        match step {
            Step::Here => {}
            Step::Name(name) => {
                self.issues.prefix(issues, || Segment::Field(name.to_owned().into()))
            }
            Step::Index(index) => self.issues.prefix(issues, || Segment::Index(index)),
            Step::Key(key) => self
                .issues
                .prefix(issues, || Segment::Key(doc.string(key).chars().take(61).collect())),
        }
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark {
            issues: self.issues.count(),
            repairs: self.coercions.repairs.len(),
            claims: self.claims.len(),
            notes: self.notes.len(),
        }
    }

    /// Forgets all that was found since `mark`.
    pub(crate) fn rewind(&mut self, mark: Mark) {
        self.issues.rewind(mark.issues);
        self.coercions.repairs.truncate(mark.repairs);
        self.notes.rewind(mark.notes);
        self.claims.release(mark.claims);
    }
}
