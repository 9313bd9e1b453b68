//! Distinguishes the answer from the other JSON in a reply: citations, echoed schemas and
//! fragments.
//!
//! A value that looks like an attempt at the type is a rival. All rivals must agree, whether or
//! not they are valid: a bad second answer may be the model's correction of the first.

use std::ops::Range;

use super::context::{Context, Mention};
use super::failures::Objection;
use crate::json::{Broken, Candidate, Doc, Fault, Finder, Kind, is_space};
use crate::output::Expected;
use crate::read::{Outline, alike, is_schema};

pub(super) struct Candidates<'a> {
    doc: Doc<'a>,
    finder: &'a Finder,
    expected: &'a dyn Expected,
}

impl<'a> Candidates<'a> {
    pub fn new(text: &'a str, finder: &'a Finder, expected: &'a dyn Expected) -> Self {
        Self { doc: finder.tape.doc(text), finder, expected }
    }

    pub fn span(&self, value: &Candidate) -> Range<usize> {
        self.doc.span(value.root)
    }

    fn fragment(&self, value: &'a Candidate) -> Option<Fault> {
        value.fragment(self.doc, self.expected.is_list())
    }

    /// The fast path for the usual cases: the value is the whole reply, or it is the only object
    /// and a struct is wanted.
    pub fn evident(&self) -> Option<&'a Candidate> {
        let [value] = self.finder.values.as_slice() else { return None };
        let (text, span) = (self.doc.text, self.span(value));
        let (before, after) = (text[..span.start].trim_ascii(), text[span.end..].trim_ascii());
        let is_sure = || {
            self.expected.is_struct()
                && self.doc.kind(value.root) == Kind::Object
                && !before.starts_with('"')
                && self.finder.broken.is_empty()
                && self.finder.arguments.is_empty()
                && self.finder.fatal(text).is_none()
                && self.finder.open_reasoning().is_none()
                && self.fragment(value).is_none()
                && self.doc.kind(value.root + 1) != Kind::Close
        };
        (before.is_empty() && after.is_empty() || is_sure()).then_some(value)
    }

    /// The values that make the answer: none, one, or a run of objects that stands for a list.
    pub fn choose(&self, outline: &Outline, items: &Outline) -> Result<&'a [Candidate], Objection> {
        let values = self.finder.values.as_slice();
        let mut rivals = None::<Range<usize>>;
        let (mut differing, mut unrelated, mut cited, mut stray_part) = (None, None, None, None);
        let inner_keys = if values.len() > 1 { self.expected.keys() } else { Vec::new() };
        for (index, value) in values.iter().enumerate() {
            let context = Context::new(self.doc, value);
            if let Some(mention) = context.mention(items.takes_numbers()) {
                // A mention is never the answer, but it may contradict the answer.
                let is_empty = self.doc.kind(value.root + 1) == Kind::Close;
                let fits = match mention {
                    Mention::Notation => false,
                    Mention::Citation => items.takes_numbers(),
                    // Before the answer, `string[]` is its type. After it, `Final[]` may replace it.
                    Mention::Attached if is_empty && rivals.is_none() => false,
                    Mention::Attached | Mention::Empty => self.is_rival(value, outline, items),
                };
                cited = cited.or(fits.then_some(value));
            } else if values.len() > 1 && context.is_template() {
                continue;
            } else if !self.is_rival(value, outline, items) {
                stray_part = stray_part.or(self.is_part(value, &inner_keys).then_some(value));
                let is_empty = self.doc.kind(value.root + 1) == Kind::Close;
                if !is_empty && !is_schema(self.doc, value.root, outline) {
                    unrelated.get_or_insert(index);
                }
            } else {
                self.fragment(value).map_or(Ok(()), |fault| Err(Objection::Fault(fault)))?;
                let rivals = rivals.get_or_insert(index..index);
                let is_same = |first: &Candidate| {
                    first.root == value.root || self.doc.same(first.root, value.root)
                };
                differing =
                    differing.or_else(|| (!is_same(&values[rivals.start])).then_some(value));
                rivals.end = index + 1;
            }
        }
        let answer_start = rivals.as_ref().map(|rivals| self.span(&values[rivals.start]).start);
        if let Some(broken) = self.broken_rival(outline, items, answer_start) {
            return Err(Objection::Fault(broken.fault));
        }
        let Some(rivals) = rivals else {
            // JSON that shares no key with the type is read all the same, since the missing keys
            // tell the model more than "no answer" does.
            let value = unrelated
                .filter(|_| self.finder.broken.is_empty())
                .map_or(&[][..], |at| &values[at..=at]);
            return match value.first().and_then(|value| self.fragment(value)) {
                Some(fault) => Err(Objection::Fault(fault)),
                None => Ok(value),
            };
        };
        let first = &values[rivals.start];
        if outline.list
            && !outline.object
            && let Some(run) = self.run(rivals.clone(), items)
        {
            return Ok(run);
        }
        // The same item twice, with prose between, may be one item or two.
        let is_repeated_item = rivals.len() > 1 && !outline.object && self.is_item(first, items);
        let differing = differing.or(values.get(rivals.end - 1).filter(|_| is_repeated_item));
        let cited = cited.filter(|cited| !self.doc.same(first.root, cited.root));
        match differing.or(cited).or(stray_part) {
            Some(second) => Err(Objection::Ambiguous(self.span(first), self.span(second))),
            None => Ok(std::slice::from_ref(first)),
        }
    }

    /// The sequence of objects that includes `rivals`, if only whitespace and commas separate them.
    fn run(&self, rivals: Range<usize>, items: &Outline) -> Option<&'a [Candidate]> {
        let (values, doc) = (self.finder.values.as_slice(), self.doc);
        let follows = |index: usize| {
            let (Some(a), Some(b)) = (values.get(index.wrapping_sub(1)), values.get(index)) else {
                return false;
            };
            let gap = &doc.text[self.span(a).end..self.span(b).start];
            [a, b].iter().all(|value| doc.kind(value.root) == Kind::Object)
                && gap.chars().all(|c| c == ',' || is_space(c))
        };
        // In `{item} {"oops": 1} {item}` the middle object is a bad item, and must not be skipped.
        let start = (0..=rivals.start).rev().find(|&index| !follows(index))?;
        let end = (rivals.start + 1..=values.len()).find(|&index| !follows(index))?;
        let is_item = self.is_item(&values[rivals.start], items);
        (end - start > 1 && end >= rivals.end && is_item).then(|| &values[start..end])
    }

    /// Whether an object looks like a nested part of the type, such as an item outside its list.
    fn is_part(&self, value: &Candidate, keys: &[&str]) -> bool {
        let (doc, root) = (self.doc, value.root);
        let is_known = |key| keys.iter().any(|name| alike(name, &doc.string(key)));
        doc.kind(root) == Kind::Object
            && doc.kind(root + 1) != Kind::Close
            && doc.keys(root).all(is_known)
    }

    fn is_item(&self, value: &Candidate, items: &Outline) -> bool {
        let doc = self.doc;
        doc.kind(value.root) == Kind::Object
            && (items.any_key || doc.keys(value.root).any(|key| items.has_key(&doc.string(key))))
    }

    fn is_rival(&self, value: &Candidate, outline: &Outline, items: &Outline) -> bool {
        let (doc, root) = (self.doc, value.root);
        let is_empty = doc.kind(root + 1) == Kind::Close;
        let is_named = || outline.is_named_in(doc, root) || items.is_named_in(doc, root);
        match doc.kind(root) {
            Kind::Object if is_schema(doc, root, outline) => false,
            _ if outline.is_bare() || outline.text => !is_empty || outline.any_key,
            Kind::Object if is_empty => outline.object && self.expected.may_be_empty(),
            Kind::Object => {
                let wraps_list =
                    || doc.only_child(root).is_some_and(|key| doc.kind(key + 1) == Kind::List);
                outline.any_key
                    || items.any_key
                    || outline.list && !items.object && wraps_list()
                    || is_named()
            }
            _ if !outline.list => is_named(),
            _ => match doc.kind(root + 1) {
                Kind::Close => true,
                Kind::Object => items.object,
                _ => items.text || items.is_bare() || items.list || is_named(),
            },
        }
    }

    /// A broken value that may have been meant as the answer.
    fn broken_rival(
        &self,
        outline: &Outline,
        items: &Outline,
        answer_start: Option<usize>,
    ) -> Option<&'a Broken> {
        let keys = outline.keys.iter().chain(&items.keys);
        let odd_keys: Vec<_> = keys.filter(|key| !key.chars().all(is_word)).collect();
        let is_rival = |broken: &&Broken| {
            let text = &self.doc.text[broken.span.clone()];
            let rest = &self.doc.text[broken.fault.at..];
            let starts_with = |marks: &[&str]| marks.iter().any(|mark| rest.starts_with(mark));
            let is_notation = starts_with(&["|", "string", "number", "integer", "boolean"])
                || !broken.has_data && starts_with(&["<", "...", "…"]);
            let is_template =
                is_notation && answer_start.is_some_and(|start| broken.span.end <= start);
            let mut words = text.split(|c| !is_word(c));
            let is_key =
                |word: &str| !word.is_empty() && (outline.has_key(word) || items.has_key(word));
            let is_named = words.any(is_key) || odd_keys.iter().any(|key| text.contains(*key));
            let has_keys = !outline.keys.is_empty() || !items.keys.is_empty();
            !is_template && (is_named || outline.any_key || !has_keys && !outline.is_bare())
        };
        let [numbers, strings, _] = &self.finder.doubtful;
        let doubtful = numbers
            .iter()
            .filter(|_| items.takes_numbers() && !outline.any_key)
            .chain(strings.iter().filter(|_| items.text));
        self.finder.broken.iter().find(is_rival).or(doubtful.into_iter().next())
    }

    /// The syntax fault to report in place of "no answer", if the reply has a broken value that may
    /// have been the answer.
    pub fn damage(&self, outline: &Outline) -> Option<Objection> {
        let is_wanted = |broken: &&Broken| match self.doc.text.as_bytes()[broken.span.start] {
            b'[' => outline.list,
            _ => outline.object || outline.list,
        };
        let mut broken = self
            .finder
            .broken
            .iter()
            .chain(self.finder.doubtful.iter().flatten().filter(is_wanted));
        broken.next().map(|broken| Objection::Fault(broken.fault))
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}
