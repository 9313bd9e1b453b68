//! A text in which some parts were replaced, with the way back to the original's offsets.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

/// Replaces the original's bytes at `span` with `text`.
pub(super) struct Edit {
    pub span: Range<usize>,
    pub text: Cow<'static, str>,
}

impl Edit {
    pub fn new(span: Range<usize>, text: impl Into<Cow<'static, str>>) -> Self {
        Self { span, text: text.into() }
    }
}

/// Where one edit is in the new text, and where in the original.
pub(super) struct Change {
    pub new: Range<usize>,
    pub old: Range<usize>,
}

pub(super) struct Rewritten {
    pub text: Arc<str>,
    /// One for each edit, in order.
    pub changes: Vec<Change>,
}

impl Rewritten {
    /// The edits must be in order, and must not overlap.
    pub fn new<'a>(original: &str, edits: impl IntoIterator<Item = &'a Edit>) -> Self {
        let (mut text, mut changes, mut done) = (String::new(), Vec::new(), 0);
        for edit in edits {
            text.extend([&original[done..edit.span.start], &edit.text]);
            let new = text.len() - edit.text.len()..text.len();
            changes.push(Change { new, old: edit.span.clone() });
            done = edit.span.end;
        }
        text.push_str(&original[done..]);
        Self { text: text.into(), changes }
    }

    /// Converts a span of the new text, which must not be empty, to the original's offsets.
    pub fn in_original(&self, span: &Range<usize>) -> Range<usize> {
        self.origin(span.start).start..self.origin(span.end.saturating_sub(1)).end
    }

    /// The changes that overlap a span of the original.
    pub fn changes_at(&self, span: &Range<usize>) -> &[Change] {
        let rest = &self.changes[self.changes.partition_point(|it| it.old.end <= span.start)..];
        &rest[..rest.partition_point(|it| it.old.start < span.end)]
    }

    /// The bytes of the original that one byte of the new text came from.
    fn origin(&self, at: usize) -> Range<usize> {
        let started = self.changes.partition_point(|change| change.new.start <= at);
        match self.changes[..started].last() {
            Some(Change { new, old }) if at < new.end => old.clone(),
            Some(Change { new, old }) => old.end + at - new.end..old.end + at - new.end + 1,
            None => at..at + 1,
        }
    }
}
