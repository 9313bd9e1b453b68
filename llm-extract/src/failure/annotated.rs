//! Formats a failure for a person: the reply's lines, with each issue underlined.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::Failure;
use crate::report::Issue;
use crate::text::Printable;

/// How many bytes of a line are shown before a span's start, and how many after it.
const BEFORE: usize = 40;
const AFTER: usize = 80;

/// The part of the reply's line that an issue starts in, made printable.
struct Excerpt {
    line: usize,
    text: String,
    span: std::ops::Range<usize>,
}

impl Excerpt {
    fn new(raw: &str, issue: &Issue) -> Self {
        let start = raw.floor_char_boundary(issue.span.start);
        let line_start = raw[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = raw[start..].find(['\r', '\n']).map_or(raw.len(), |len| start + len);
        // A short line is shown whole, so that its issues can share it.
        let (before, after) = if line_end - line_start <= BEFORE + AFTER {
            (line_end, line_end)
        } else {
            (BEFORE, AFTER)
        };
        let from = raw.ceil_char_boundary(start.saturating_sub(before)).max(line_start);
        let to = raw.floor_char_boundary(start + after).min(line_end);
        let end = raw.floor_char_boundary(issue.span.end).clamp(start, to);
        let shown = |text: &str| Printable(&text.replace('\t', " ")).to_string();
        let dots = |trimmed| if trimmed { "…" } else { "" };
        let mut text = format!("{}{}", dots(from > line_start), shown(&raw[from..start]));
        let span_start = text.len();
        text += &shown(&raw[start..end]);
        let span = span_start..text.len();
        text += &format!("{}{}", shown(&raw[end..to]), dots(to < line_end));
        Self { line: raw[..start].matches('\n').count() + 1, text, span }
    }
}

impl Failure {
    /// The reply's lines with each issue underlined, in the manner of rustc, and any doubts.
    ///
    /// Control characters are escaped and long lines are trimmed, so it is safe for a terminal.
    pub fn report(&self) -> String {
        let details = &self.0;
        let shown = &details.issues[..details.issues.len().min(details.issues_shown)];
        let title =
            Level::ERROR.primary_title(Printable(&self.full_message()).to_string()).id(self.code());
        let mut excerpts: Vec<_> =
            shown.iter().map(|issue| (Excerpt::new(&details.raw, issue), issue)).collect();
        excerpts.sort_by_key(|(excerpt, _)| excerpt.line);
        let lines = excerpts.chunk_by(|(a, _), (b, _)| a.line == b.line && a.text == b.text);
        let snippets = lines.map(|line| {
            let marks = line.iter().map(|(excerpt, issue)| {
                AnnotationKind::Primary.span(excerpt.span.clone()).label(issue.to_string())
            });
            Snippet::source(&line[0].0.text)
                .line_start(line[0].0.line)
                .fold(false)
                .annotations(marks)
        });
        let more = details.issues.len() - shown.len() + details.issues_dropped;
        let note = (more > 0).then(|| Level::NOTE.message(format!("and {more} more")));
        let doubts = self.doubts().iter().take(details.issues_shown);
        let doubts = doubts.map(|doubt| Level::NOTE.message(doubt.to_string()));
        let group = title.elements(snippets).elements(doubts).elements(note);
        Renderer::plain().term_width(400).render(&[group])
    }
}
