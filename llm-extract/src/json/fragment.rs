//! Detects, from the text around a JSON value, that it is only a part of something larger.

use super::{Candidate, Cause, Doc, Fault, is_general_lead_in, is_space};

/// How many bytes around a value the checks look at. The limit keeps the total time linear.
const NEAR: usize = 120;

impl Candidate {
    /// The text just before the value, and just after it.
    #[inline]
    pub fn near<'a>(&self, doc: Doc<'a>) -> (&'a str, &'a str) {
        let (text, span) = (doc.text, doc.span(self.root));
        let start = text.floor_char_boundary(span.start.saturating_sub(NEAR));
        let end = text.floor_char_boundary(span.end + NEAR);
        (&text[start.max(self.prose_start)..span.start], &text[span.end..end])
    }

    /// A fault, if the text around the value shows that it is only a part of something larger.
    pub fn fragment(&self, doc: Doc<'_>, wants_list: bool) -> Option<Fault> {
        let (span, (near_before, near_after)) = (doc.span(self.root), self.near(doc));
        let (before, after) =
            (near_before.trim_end_matches(is_space), near_after.trim_start_matches(is_space));
        let fault = |cause, at| Some(Fault { cause, at });
        // In `{"a": "use "}" here"}`, the first brace seems to close the value. The quote right
        // after it shows that the string went on.
        if ['"', '\'']
            .iter()
            .any(|&quote| near_after.starts_with(quote) && !before.ends_with(quote))
        {
            return fault(Cause::Quote, span.end);
        }
        // In `{"a": "ends in "}, and then`, the last quote follows a space as an opening one does,
        // and the sentence goes on. So the brace was probably quoted.
        let goes_on_in_line =
            near_after.trim_start_matches([' ', ',', '"']).starts_with(char::is_alphabetic);
        let last = doc.text[span.clone()].trim_end_matches(['}', ']']);
        if goes_on_in_line && last.ends_with(" \"") {
            return fault(Cause::Quote, span.end);
        }
        if ends_with_key(before)
            || is_argument(before, after)
            || is_entry(before, after)
            || self.enclosed && before.ends_with(',')
        {
            return fault(Cause::Start, span.start);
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
        let stray = self.stray_closer.filter(|&at| {
            let lead = doc.text[..at].trim_end_matches(is_space);
            after.starts_with(',')
                || lead.ends_with(|c: char| c.is_ascii_digit() || "\"'”}],".contains(c))
                || ["true", "false", "null"].iter().any(|word| lead.ends_with(word))
        });
        stray.or(goes_on.then_some(span.end)).and_then(|at| fault(Cause::End, at))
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
        && lines.next().and_then(key).is_some_and(|own| !is_general_lead_in(own))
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
