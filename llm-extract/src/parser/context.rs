//! Whether a JSON value is only mentioned, or only shows the format.

use crate::json::{Candidate, Doc, Kind, is_general_lead_in, is_space};
use crate::read::is_placeholder;

/// A form in which JSON occurs in prose without being an answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mention {
    /// As in `not even {}`.
    Empty,
    /// As in `the policy [2, 3]`.
    Citation,
    /// A list that touches a word, as in `Card[]` or `Final["a"]`.
    Attached,
    /// As in `- [ ] task` or `print(data["items"])`. It can never be a rival of the answer.
    Notation,
}

pub(super) struct Context<'a> {
    doc: Doc<'a>,
    root: usize,
    before: &'a str,
    after: &'a str,
}

impl<'a> Context<'a> {
    pub fn new(doc: Doc<'a>, candidate: &Candidate) -> Self {
        let (before, after) = candidate.near(doc);
        Self { doc, root: candidate.root, before, after }
    }

    /// If the value is only mentioned in the prose, the form of that mention.
    pub fn mention(&self, wants_numbers: bool) -> Option<Mention> {
        let (doc, root) = (self.doc, self.root);
        let is_attached = doc.kind(root) == Kind::List
            && self.before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
            && !["json", "JSON", "json5"].iter().any(|label| self.before.ends_with(label));
        let is_code = || {
            self.after.starts_with([')', '`', ';', '['])
                || [" =", "\n```"].iter().any(|next| self.after.starts_with(next))
        };
        if is_attached && is_code() {
            Some(Mention::Notation)
        } else if self.is_citation(wants_numbers) {
            Some(Mention::Citation)
        } else if is_attached {
            Some(Mention::Attached)
        } else if doc.kind(root + 1) != Kind::Close || self.is_presented() {
            None
        } else {
            Some(if &doc.text[doc.span(root)] == "[ ]" {
                Mention::Notation
            } else {
                Mention::Empty
            })
        }
    }

    /// A list of small numbers outside a fence is a citation. If the answer may itself be a list of
    /// numbers, only a single number such as `[1]` in running text counts as a citation.
    fn is_citation(&self, wants_numbers: bool) -> bool {
        let (doc, root) = (self.doc, self.root);
        let is_small = |item| {
            let token = doc.token(item);
            token.kind() == Kind::Number
                && token.size() <= 3
                && doc.bytes(token).iter().all(u8::is_ascii_digit)
        };
        if doc.kind(root) != Kind::List
            || doc.kind(root + 1) == Kind::Close
            || !doc.items(root).all(is_small)
        {
            return false;
        }
        let lead = self.before.trim_ascii_end();
        let is_fenced =
            || lead.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).ends_with("```");
        let is_footnote = || doc.only_child(root).is_some() && !self.is_presented();
        if wants_numbers { is_footnote() } else { !is_fenced() }
    }

    /// Whether the value follows a colon, or ends a line that only leads in to it.
    fn is_presented(&self) -> bool {
        let is_markup = |c| c != '\n' && is_space(c) || matches!(c, '`' | '*');
        let (before, after) =
            (self.before.trim_end_matches(is_markup), self.after.trim_start_matches(is_markup));
        let ends = after.is_empty() || after.starts_with(['\n', '<', '.', '。']);
        let lead = before.rsplit(['\n', '>', '=']).next().unwrap_or_default();
        before.ends_with([':', '：']) || ends && is_general_lead_in(lead)
    }

    /// Whether an object only shows the format: each of its strings is a placeholder.
    pub fn is_template(&self) -> bool {
        let (doc, root) = (self.doc, self.root);
        let mut strings = doc.keys(root).filter(|key| doc.kind(key + 1).is_text()).peekable();
        doc.kind(root) == Kind::Object
            && strings.peek().is_some()
            && strings.all(|key| is_placeholder(doc.raw(key + 1), doc.raw(key)))
    }
}
