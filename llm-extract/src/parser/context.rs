//! What the text around a JSON value says about it: that it is a mention, or a fragment.

use std::ops::Range;

use crate::json::{Candidate, Cause, Doc, Fault, Kind, is_space};
use crate::read::{Naming, alike};

/// How far the checks look around a value. It keeps them linear.
const NEAR: usize = 120;

/// A way in which JSON is only spoken of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mention {
    /// As in `not even {}`.
    Empty,
    /// As in `the policy [2, 3]`.
    Citation,
    /// A list that touches a word, as in `Card[]` or `Final["a"]`.
    Attached,
    /// As in `- [ ] task` or `print(data["items"])`. It cannot be an answer that was misplaced.
    Notation,
}

pub(super) struct Context<'a> {
    doc: Doc<'a>,
    candidate: &'a Candidate,
    span: Range<usize>,
    before: &'a str,
    after: &'a str,
}

impl<'a> Context<'a> {
    pub fn new(doc: Doc<'a>, candidate: &'a Candidate) -> Self {
        let (text, span) = (doc.text, doc.span(candidate.root));
        let start = text.floor_char_boundary(span.start.saturating_sub(NEAR));
        let before = &text[start.max(candidate.prose_start)..span.start];
        let after = &text[span.end..text.floor_char_boundary(span.end + NEAR)];
        Self { doc, candidate, span, before, after }
    }

    pub fn is_mention(&self, wants_numbers: bool) -> bool {
        self.mention(wants_numbers).is_some()
    }

    /// How the value is only spoken of, if it is.
    pub fn mention(&self, wants_numbers: bool) -> Option<Mention> {
        let (doc, root) = (self.doc, self.candidate.root);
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
            Some(if &doc.text[self.span.clone()] == "[ ]" {
                Mention::Notation
            } else {
                Mention::Empty
            })
        }
    }

    /// Unless `wants_numbers`, a list of small numbers anywhere outside a fence is a citation.
    fn is_citation(&self, wants_numbers: bool) -> bool {
        let (doc, root) = (self.doc, self.candidate.root);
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
        let is_source = || {
            let word =
                lead.trim_end_matches([':', '*']).rsplit(|c: char| !c.is_alphabetic()).next();
            ["source", "sources", "reference", "references", "see"]
                .iter()
                .any(|known| word.is_some_and(|word| word.eq_ignore_ascii_case(known)))
        };
        if wants_numbers { !self.is_presented() || is_source() } else { !is_fenced() }
    }

    /// Whether the value is led in as an answer, or has a line to itself.
    fn is_presented(&self) -> bool {
        let is_markup = |c| c != '\n' && is_space(c) || matches!(c, '`' | '*');
        let (before, after) =
            (self.before.trim_end_matches(is_markup), self.after.trim_start_matches(is_markup));
        let ends = after.is_empty() || after.starts_with(['\n', '<', '.', '。']);
        let leads_in =
            [":", "：", " is", " are", " be", " gives"].iter().any(|end| before.ends_with(end));
        leads_in
            || ends
                && (before.is_empty()
                    || before.ends_with(['\n', '>', '='])
                    || before.ends_with("json"))
    }

    /// Whether an object only shows the format: each of its strings is `...`, a type or its own key.
    pub fn is_template(&self) -> bool {
        let (doc, root) = (self.doc, self.candidate.root);
        let is_placeholder = |key: usize| match doc.raw(key + 1) {
            "..." | "…" | "string" => true,
            text => text
                .strip_prefix('<')
                .and_then(|t| t.strip_suffix('>'))
                .is_some_and(|name| alike(name, doc.raw(key))),
        };
        let mut strings = doc.keys(root).filter(|key| doc.kind(key + 1).is_text()).peekable();
        doc.kind(root) == Kind::Object && strings.peek().is_some() && strings.all(is_placeholder)
    }

    /// The sign that the value is only a part of something larger.
    pub fn fragment(&self, wants_list: bool) -> Option<Fault> {
        let (before, after) =
            (self.before.trim_end_matches(is_space), self.after.trim_start_matches(is_space));
        let fault = |cause, at| Some(Fault { cause, at });
        // In `{"a": "use "}" here"}`, the first brace seems to close the value. The quote right
        // after it shows that the string went on.
        if ['"', '\'']
            .iter()
            .any(|&quote| self.after.starts_with(quote) && !before.ends_with(quote))
        {
            return fault(Cause::Quote, self.span.end);
        }
        // In `{"a": "ends in "}, and then`, the last quote follows a space as an opening one does,
        // and the sentence goes on. So the brace was probably quoted.
        let goes_on_in_line =
            self.after.trim_start_matches([' ', ',', '"']).starts_with(char::is_alphabetic);
        let last = self.doc.text[self.span.clone()].trim_end_matches(['}', ']']);
        if goes_on_in_line && last.ends_with(" \"") {
            return fault(Cause::Quote, self.span.end);
        }
        if ends_with_key(before)
            || is_argument(before, after)
            || is_entry(before, after)
            || self.candidate.enclosed && before.ends_with(',')
        {
            return fault(Cause::Start, self.span.start);
        }
        let goes_on =
            match after.strip_prefix([',', '，']).map(|rest| rest.trim_start_matches(is_space)) {
                Some("") => wants_list,
                Some(rest) => rest.starts_with(['}', ']', '.', '…']) || starts_with_key(rest),
                // In `\boxed{{"a": 1}}` the outer braces hold only the value, so nothing is lost.
                None if after.starts_with(['}', ']']) => !before.ends_with(['{', '[']),
                None => starts_with_key(after),
            };
        // The last brace of `{"a": 1} "b": 2}` follows JSON, so the value closed too early. That
        // of `{"a": 1} Hope that helps :-}` is prose.
        let stray = self.candidate.stray_closer.filter(|&at| {
            let lead = self.doc.text[..at].trim_end_matches(is_space);
            after.starts_with(',')
                || lead.ends_with(|c: char| c.is_ascii_digit() || "\"'”}],".contains(c))
                || ["true", "false", "null"].iter().any(|word| lead.ends_with(word))
        });
        stray.or(goes_on.then_some(self.span.end)).and_then(|at| fault(Cause::End, at))
    }
}

/// Whether the value between `before` and `after` is one argument of a call, as in
/// `Profile(name="Ada", employer={…})`, `f({…}, 3)` or `<profile name="Ada" employer='{…}'/>`.
fn is_argument(before: &str, after: &str) -> bool {
    let unquoted = before.strip_suffix(['"', '\'']).unwrap_or(before);
    match unquoted.strip_suffix('=') {
        Some(name) => {
            let lead = name.trim_end().trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
            lead.trim_end().ends_with(['(', ',', '"', '\''])
        }
        None if after.starts_with(')') => before.ends_with(','),
        None => after.starts_with(',') && before.ends_with('('),
    }
}

/// Whether the value is one entry among lines of YAML, as in `name: Ada⏎employer: {…}`.
fn is_entry(before: &str, after: &str) -> bool {
    fn key(line: &str) -> Option<&str> {
        let (key, _) = line.trim_start().split_once(':')?;
        let is_name = key.chars().all(|c| c.is_alphanumeric() || c == '_');
        (is_name && key.starts_with(char::is_lowercase)).then_some(key)
    }
    let mut lines = before.rsplit('\n');
    before.ends_with(':')
        && lines.next().and_then(key).is_some_and(|own| !Naming::default().accepts(own))
        && lines.next().into_iter().chain(after.lines().next()).any(|line| key(line).is_some())
}

fn starts_with_key(text: &str) -> bool {
    let rest =
        text.strip_prefix(['"', '\'', '“']).and_then(|rest| rest.split_once(['"', '\'', '”']));
    rest.is_some_and(|(_, rest)| rest.trim_start().starts_with([':', '：']))
}

/// Whether `text` ends in a quoted key that starts a line or follows a comma.
fn ends_with_key(text: &str) -> bool {
    let key = text
        .strip_suffix([':', '：'])
        .and_then(|rest| rest.trim_end().strip_suffix(['"', '\'', '”']));
    key.and_then(|rest| rest.rsplit_once(['"', '\'', '“'])).is_some_and(|(before, _)| {
        let before = before.trim_end_matches([' ', '\t', '\\']);
        before.is_empty() || before.ends_with(['\n', ',', '{'])
    })
}
