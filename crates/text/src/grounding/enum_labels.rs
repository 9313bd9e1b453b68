//! Distinguishes an enum label that a document gives as a value from the same word in an ordinary
//! sentence.
//!
//! A model that knows no better label picks `Other`, and most texts have the word "other".

use std::ops::Range;

use super::chars::{head, is_blank, is_digit, tail};

/// Whether the label at `span` is printed as a value: as a code such as `USD`, as a name of several
/// words, after a colon, or alone in a table's cell.
pub(super) fn is_given_as_value(text: &str, span: &Range<usize>) -> bool {
    let printed = &text[span.clone()];
    let is_code = printed.contains(is_digit)
        || matches!(printed.len(), 2 | 3) && printed.chars().all(|c| c.is_ascii_uppercase());
    let is_name = printed.split_whitespace().filter(|word| word.starts_with(char::is_uppercase));
    if is_code || is_name.count() > 1 {
        return true;
    }

    let is_padding = |c| is_blank(c) || matches!(c, '*' | '"' | '\'');
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let (left, right) = (tail(before, is_padding), head(after, is_padding));
    let (before, after) = (&before[..before.len() - left.len()], &after[right.len()..]);
    let is_wide = |gap: &str| gap.contains('\t') || gap.contains("  ");
    let starts_line = before.is_empty() || before.ends_with('\n');
    let ends_line = after.is_empty() || after.starts_with(['\r', '\n']);

    let follows_border = before.ends_with([':', '：', '=', '|'])
        || before.ends_with([',', ';']) && !left.contains(' ')
        || is_wide(left) && !starts_line && !before.ends_with('.');
    let is_field = before.ends_with([':', '：', '=']) && after.starts_with(['.', ',', ';', '(']);
    let has_border_after = after.starts_with('|')
        || after
            .strip_prefix([',', ';'])
            .is_some_and(|rest| !rest.starts_with(char::is_whitespace))
        || is_wide(right) && !ends_line;
    is_field || follows_border && (ends_line || has_border_after) || starts_line && has_border_after
}
