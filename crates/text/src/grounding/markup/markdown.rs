//! Reads Markdown's emphasis, code spans, links and escapes.
//!
//! A mark counts only if it has a partner in its paragraph, since plain text also has stars and
//! underscores: `5*3`, `snake_case`, `**** 4471`.

use std::ops::Range;

use super::{Edge, Markup};
use crate::grounding::chars::{is_blank, is_digit, is_word, without_head};

const MARKS: [u8; 3] = *b"*_`";
/// A longer run of marks is a rule, a blank to fill in, or hidden digits.
const LONGEST_RUN: usize = 3;

/// The escaped character at `at`, such as `\$`.
pub(super) fn escape(source: &str, at: usize) -> Option<Markup> {
    let c = source[at + 1..].chars().next().filter(|c| "*_$-".contains(*c))?;
    Some(Markup::shown_as(at..at + 2, c))
}

/// The marks of the current paragraph that wait for their partners.
#[derive(Default)]
pub(super) struct OpenMarks {
    /// For each mark and each length of a run, the last run that may open emphasis.
    runs: [[Option<Run>; LONGEST_RUN]; MARKS.len()],
    bracket: Option<usize>,
}

struct Run {
    span: Range<usize>,
    is_in_word: bool,
}

impl OpenMarks {
    /// Reads the mark, bracket or line break at `at`, and returns where it ends. If it completes a
    /// pair, both halves are added to `found`.
    pub fn read(&mut self, source: &str, at: usize, found: &mut Vec<Markup>) -> usize {
        let (byte, after) = (source.as_bytes()[at], &source[at + 1..]);
        if let Some(mark) = MARKS.iter().position(|&mark| mark == byte) {
            let end = at + 1 + after.bytes().take_while(|&next| next == byte).count();
            self.emphasis(source, mark, at..end, found);
            return end;
        }
        match byte {
            b'[' => self.bracket = Some(at),
            b']' => {
                if let Some((start, len)) = self.bracket.take().zip(address_len(after)) {
                    found.push(Markup::hidden(start..start + 1, Some(Edge::Start)));
                    found.push(Markup::hidden(at..at + 1 + len, Some(Edge::End)));
                    return at + 1 + len;
                }
            }
            _ if without_head(after, is_blank).starts_with(['\r', '\n']) => *self = Self::default(),
            _ => {}
        }
        at + 1
    }

    fn emphasis(&mut self, source: &str, mark: usize, span: Range<usize>, found: &mut Vec<Markup>) {
        let (before, after) = (&source[..span.start], &source[span.end..]);
        let is_in_word = before.ends_with(is_word) && after.starts_with(is_word);
        let is_product =
            span.len() == 1 && before.ends_with(is_digit) && after.starts_with(is_digit);
        if span.len() > LONGEST_RUN || is_product || is_in_word && MARKS[mark] == b'_' {
            return;
        }
        let is_visible = |c: char| !c.is_whitespace();
        // Two runs that are both inside words are operators, as in `a*b + c*d`.
        let is_partner =
            |run: &Run| before.ends_with(is_visible) && !(is_in_word && run.is_in_word);
        let open = &mut self.runs[mark];
        let partners = match open[span.len() - 1].take_if(|run| is_partner(run)) {
            Some(run) => [Some(run), None],
            // One run may close two, as in `**net *loss***`.
            None if span.len() == 3
                && open[..2].iter().all(|run| run.as_ref().is_some_and(is_partner)) =>
            {
                [open[0].take(), open[1].take()]
            }
            None => {
                if after.starts_with(is_visible) {
                    open[span.len() - 1] = Some(Run { span: span.clone(), is_in_word });
                }
                return;
            }
        };
        let spans = partners.into_iter().flatten().map(|run| run.span).chain([span]);
        found.extend(spans.map(|span| Markup::hidden(span, None)));
    }
}

/// The length of the link's address that `text` starts with, including its parentheses.
fn address_len(text: &str) -> Option<usize> {
    let rest = text.strip_prefix('(')?;
    let end = memchr::memchr3(b')', b']', b'\n', rest.as_bytes())?;
    rest[end..].starts_with(')').then_some(end + 2)
}
