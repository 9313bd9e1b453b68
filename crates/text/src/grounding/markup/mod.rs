//! Renders inline HTML and Markdown to the text that a reader sees, so that markup cannot hide a
//! sign, a prefix or an exponent: `-<b>45</b>` becomes `-45`, and `10<sup>3</sup>` becomes `10³`.

mod html;
mod markdown;

use std::ops::Range;

pub(super) use self::html::tag_len;
use self::markdown::OpenMarks;
use super::chars::{head, is_digit, is_letter, plain};
use super::numbers::surroundings::is_currency;
use super::raised;
use super::rewritten::{Change, Edit, Rewritten};

/// One piece of markup, with the text that is shown in its place.
struct Markup {
    edit: Edit,
    edge: Option<Edge>,
}

/// The edge of an element whose text may be set apart from the text that it touches.
#[derive(Clone, Copy, PartialEq)]
enum Edge {
    /// The start of a `span` or a link. A style sheet often places these like the cells of a row.
    Start,
    /// The end of a `span` or a link.
    End,
    /// The start or the end of a subscript.
    Subscript,
    /// The start of a superscript that is not a number.
    Superscript,
}

impl Markup {
    fn shown_as(span: Range<usize>, text: impl Into<String>) -> Self {
        Self { edit: Edit::new(span, text.into()), edge: None }
    }

    fn hidden(span: Range<usize>, edge: Option<Edge>) -> Self {
        Self { edit: Edit::new(span, ""), edge }
    }
}

/// The text without its inline markup. `None` if it has none.
pub(super) fn render(source: &str) -> Option<Rewritten> {
    let mut all = scan(source);
    if all.is_empty() {
        return None;
    }
    let joined = Rewritten::new(source, all.iter().map(|markup| &markup.edit));
    let edges = all.iter().zip(&joined.changes).enumerate();
    let edges = edges.filter_map(|(index, (it, change))| Some((change.new.start, it.edge?, index)));
    let edges: Vec<_> = edges.collect();
    let mut groups = edges.chunk_by(|a, b| a.0 == b.0).peekable();
    while let Some(group) = groups.next() {
        let (at, _, index) = group[0];
        let end = groups.peek().map_or(joined.text.len(), |next| next[0].0);
        let (before, after) = (&joined.text[..at], &joined.text[at..end]);
        if group.iter().any(|&(_, edge, _)| edge.separates(before, after)) {
            all[index].edit.text = " ".into();
        }
    }
    Some(Rewritten::new(source, all.iter().map(|markup| &markup.edit)))
}

/// Whether a match at `span` of the source is evidence although the rendered text does not have it.
/// That is so if the value copies the markup, or is inside it, as a link's address is.
pub(super) fn is_match_of_markup(
    source: &str,
    rendered: &Rewritten,
    span: &Range<usize>,
    value: &str,
) -> bool {
    rendered.changes_at(span).iter().any(|Change { new, old }| {
        let is_hidden = matches!(&rendered.text[new.clone()], "" | " ");
        is_hidden && old.start < span.start && span.end <= old.end
            || old.len() <= value.len() && value.contains(&source[old.clone()])
    })
}

/// All the markup of a text, in order.
fn scan(source: &str) -> Vec<Markup> {
    let (mut all, mut open, mut at) = (Vec::new(), OpenMarks::default(), 0);
    let may_start = |byte: &u8| b"<&^\\*_`[]\n".contains(byte);
    while let Some(skipped) = source.as_bytes()[at..].iter().position(may_start) {
        at += skipped;
        let markup = match source.as_bytes()[at] {
            b'<' => html::tag(source, at),
            b'&' => html::entity(source, at),
            b'^' => raised::caret(source, at).map(|edit| Markup { edit, edge: None }),
            b'\\' => markdown::escape(source, at),
            _ => {
                at = open.read(source, at, &mut all);
                continue;
            }
        };
        at = markup.as_ref().map_or(at + 1, |markup| markup.edit.span.end);
        all.extend(markup);
    }
    all.sort_unstable_by_key(|markup| markup.edit.span.start);
    all
}

impl Edge {
    /// Whether the texts on the two sides are separate words. `after` ends at the next edge.
    fn separates(self, before: &str, after: &str) -> bool {
        match self {
            Self::Start | Self::End => {
                let ends_word = before.ends_with(|c: char| c.is_alphanumeric() || c == '%')
                    || before.strip_suffix(':').is_some_and(|label| label.ends_with(is_letter));
                ends_word
                    && (starts_value(before, after) || self == Self::Start && is_amount(after))
            }
            Self::Subscript => before.ends_with(is_digit) && after.starts_with(is_digit),
            Self::Superscript => {
                after.starts_with(char::is_alphanumeric) && !html::is_word_ending(before, after)
            }
        }
    }
}

/// Whether `after` starts with a number or a capitalized word, and so does not continue `before`.
fn starts_value(before: &str, after: &str) -> bool {
    let word = head(after, is_letter);
    let is_capitalized = word.starts_with(char::is_uppercase) && word.chars().count() > 1;
    let continues_capitals =
        before.ends_with(char::is_uppercase) && !word.contains(char::is_lowercase);
    after.starts_with(is_digit) || is_capitalized && !continues_capitals
}

/// Whether the text starts with a number, perhaps after a sign and a currency.
fn is_amount(text: &str) -> bool {
    let lead = head(text, |c| !is_digit(c));
    text[lead.len()..].starts_with(is_digit)
        && is_currency(lead.trim_matches(|c| matches!(plain(c), '-' | '+' | '(')))
}
