//! Comments, and whether one may stand in place of data that was left out.
//!
//! `// 498 more rows` can be said in any words and any language, so a comment is judged by its
//! position. Here a "note" is a comment after a value on the same line, and a "heading" is any
//! other.

use super::machine::{Machine, Want};
use super::mend::{ascii, is_space};
use super::{Cause, Fault, Tape, says_shortened, starts_with_ellipsis};
use crate::report::RepairKind;

impl Machine {
    #[cold]
    pub(super) fn comment(&mut self, text: &str, tape: &mut Tape) -> Result<(), Fault> {
        let (before, rest) = text.split_at(self.pos);
        let len = match rest.as_bytes() {
            [b'/', b'*', body @ ..] => memchr::memmem::find(body, b"*/").map(|end| end + 4),
            [b'/', b'/', ..] => rest.find(['\n', '\r']),
            // In `{"colour": #fff}`, the `#` starts the value and not a comment.
            [b'#', next, ..] if self.want == Want::Value && !next.is_ascii_whitespace() => {
                return self.unexpected();
            }
            [b'#', ..] if before.ends_with(is_space) => rest.find(['\n', '\r']),
            [b'/'] => None,
            _ => return self.unexpected(),
        };
        let Some(len) = len else { return Cause::Open.at(self.pos) };
        let (comment, after) = rest.split_at(len);
        // In `["a 24" # of them"]`, what looks like a comment may be the rest of the string.
        if self.want == Want::Comma
            && let Some(quote @ ('"' | '\'')) = before.trim_end_matches(' ').chars().next_back()
            && comment.matches(quote).count() % 2 == 1
            && comment.trim_end_matches([' ', ',', '}', ']']).ends_with(quote)
        {
            return Cause::Quote.at(self.pos);
        }
        let is_at_list = !self.in_object || before.trim_end_matches([' ', ',']).ends_with(']');
        let admits_gap = starts_with_ellipsis(comment) || is_at_list && says_shortened(comment);
        if self.depth > 0 && (admits_gap || !self.is_harmless(before, after, tape.tokens.len())?) {
            return Cause::Elision.at(self.pos);
        }
        self.skip(RepairKind::Comment, len, tape);
        Ok(())
    }

    /// Whether the comment between `before` and `after` is in a place where nothing can be missing.
    fn is_harmless(&mut self, before: &str, after: &str, tokens: usize) -> Result<bool, Fault> {
        let Some(gap) = after.find(|c| !is_space(c) && ascii(c) != ',') else {
            return Cause::Open.at(self.pos);
        };
        let is_last = after[gap..].starts_with(|c| matches!(ascii(c), ']' | '}'));
        let is_heading = self.want == Want::FirstItem
            || before.trim_end_matches([' ', '\t']).ends_with(['\n', '\r'])
            || self.want == Want::Item && !is_last && !after[..gap].contains(['\n', '\r']);
        if self.in_object || is_heading && is_last {
            return Ok(!(is_heading && is_last));
        }
        // A model that annotates a list does so from its start. A single comment at the end, or a
        // single heading in the middle, usually marks omitted items.
        let first = *self.comments.entry((self.open, is_heading)).or_insert(tokens);
        let has_precedent = first < tokens;
        Ok(has_precedent || if is_heading { self.want == Want::FirstItem } else { !is_last })
    }
}
