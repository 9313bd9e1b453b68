//! Compares the spacing and punctuation of a value with those of a run of the source that has the
//! same letters.

use std::ops::Range;

use super::pieces::Pieces;
use crate::grounding::chars::{is_digit, is_hyphen, is_invisible, is_letter, is_word, plain};

/// A number with at least this many digits is an account or a telephone number, and may be grouped
/// in any way.
const LONG_NUMBER: usize = 7;

pub(super) struct Wanted<'a> {
    value: &'a str,
    pieces: &'a Pieces,
    /// Whether the value has both letters and digits, like `500 mg`. Spaces then matter little.
    is_mixed: bool,
    /// Whether the value has letters and digits, and is more than a number and its unit.
    is_address_or_code: bool,
    /// Whether the value has no letters and more digits than a date, like a telephone number.
    is_long_number: bool,
}

/// The punctuation of a gap, converted to ASCII, without its spaces.
fn marks(gap: &str) -> impl DoubleEndedIterator<Item = char> {
    let visible = gap.chars().filter(|&c| !c.is_whitespace() && !is_invisible(c));
    visible.flat_map(|c| {
        if c == '…' { std::iter::repeat_n('.', 3) } else { std::iter::repeat_n(plain(c), 1) }
    })
}

fn is_emphasis(c: char) -> bool {
    matches!(c, '*' | '_' | '`')
}

fn has_space(gap: &str) -> bool {
    gap.contains(char::is_whitespace)
}

/// Whether the gap is a hyphen at the end of a line.
pub(super) fn is_hyphenation(gap: &str) -> bool {
    let rest = gap.strip_prefix(|c| is_hyphen(c) || c == '\u{ad}');
    rest.is_some_and(|rest| rest.contains('\n') && rest.trim().is_empty())
}

/// How many bytes at the start of `printed` match the punctuation in `wanted`. It is `None` if they
/// do not match.
fn reach(
    mut wanted: impl Iterator<Item = char>,
    printed: impl Iterator<Item = char>,
) -> Option<usize> {
    let (mut next, mut bytes) = (wanted.next(), 0);
    for c in printed {
        if next.is_none() {
            break;
        }
        bytes += c.len_utf8();
        for mark in marks(c.encode_utf8(&mut [0; 4])) {
            match next == Some(mark) {
                true => next = wanted.next(),
                false if is_emphasis(mark) => {}
                false => return None,
            }
        }
    }
    next.is_none().then_some(bytes)
}

impl<'a> Wanted<'a> {
    pub fn new(value: &'a str, pieces: &'a Pieces) -> Self {
        let is_text = |index: &usize| pieces.piece(*index).starts_with(char::is_alphabetic);
        let words = (0..pieces.len()).filter(is_text).count();
        let is_mixed = words > 0 && value.contains(is_digit);
        let is_address_or_code = is_mixed && (words > 1 || is_text(&0));
        let is_long_number = words == 0 && value.matches(is_digit).count() > 8;
        Self { value, pieces, is_mixed, is_address_or_code, is_long_number }
    }

    /// If the pieces in `run` match the value, returns the span in `text`, and whether the value
    /// joins digits that the text separates.
    pub fn span_in(
        &self,
        text: &str,
        source: &Pieces,
        run: Range<usize>,
    ) -> Option<(Range<usize>, bool)> {
        let (base, letters) = (source.offset(run.start), self.pieces.letters());
        // The indexes of the next piece in the value, and in the source.
        let (mut ours, mut theirs) = (1, run.start + 1);
        let (mut is_regrouped, mut joins_digits) = (false, false);
        loop {
            let at = self.pieces.offset(ours).min(source.offset(theirs) - base);
            if at == letters.len() {
                break;
            }
            let (is_ours, is_theirs) =
                (self.pieces.offset(ours) == at, source.offset(theirs) - base == at);
            let wanted = if is_ours { self.pieces.gap_before(self.value, ours) } else { "" };
            let printed = if is_theirs { source.gap_before(text, theirs) } else { "" };
            let sides = (letters[..at].chars().next_back()?, letters[at..].chars().next()?);
            let agrees = match (is_digit(sides.0) && is_digit(sides.1), is_ours, is_theirs) {
                (true, false, _) => {
                    let (digits, groups) = (
                        self.pieces.piece(ours - 1),
                        (source.piece(theirs - 1), source.piece(theirs)),
                    );
                    // A British sort code has only six digits, but is printed in three groups.
                    let is_long = digits.len() >= LONG_NUMBER - usize::from(run.len() > 2);
                    is_regrouped |= is_long;
                    joins_digits = true;
                    let dots = || {
                        text[source.span(run.start).start..source.span(run.end - 1).end]
                            .matches('.')
                            .nth(1)
                    };
                    self.may_regroup(printed, groups)
                        || is_long && is_joint(printed, || dots().is_some())
                }
                (true, _, false) => {
                    let groups = (self.pieces.piece(ours - 1), self.pieces.piece(ours));
                    let is_long = source.piece(theirs - 1).len() >= LONG_NUMBER;
                    self.may_regroup(wanted, groups) || is_long && marks(wanted).next().is_none()
                }
                _ => self.agree(wanted, printed, sides),
            };
            if !agrees {
                return None;
            }
            (ours, theirs) = (ours + usize::from(is_ours), theirs + usize::from(is_theirs));
        }

        let (before, after) =
            (source.gap_before(text, run.start), source.gap_before(text, run.end));
        // Digits alone must be all of the number: `411111111111` is not in `4111 1111 1111 1111`.
        let goes_on = |gap: &str, inner: usize, outer: usize| {
            let is_digits = |index: usize| source.piece(index).starts_with(is_digit);
            outer < source.len()
                && is_digits(inner)
                && is_digits(outer)
                && gap.len() == 1
                && is_joint(gap, || true)
        };
        if is_regrouped
            && (goes_on(before, run.start, run.start.wrapping_sub(1))
                || goes_on(after, run.end - 1, run.end))
        {
            return None;
        }
        let lead = reach(marks(self.pieces.gap_before(self.value, 0)).rev(), before.chars().rev())?;
        let trail =
            reach(marks(self.pieces.gap_before(self.value, self.pieces.len())), after.chars())?;
        let span = source.span(run.start).start - lead..source.span(run.end - 1).end + trail;
        Some((span, joins_digits))
    }

    /// Whether two groups of digits may have `gap` between them in the value and not in the text, or
    /// the other way round.
    fn may_regroup(&self, gap: &str, (left, right): (&str, &str)) -> bool {
        let is_thousands =
            gap.chars().count() == 1 && gap != "\n" && left.len() <= 3 && right.len() == 3;
        // A wider gap separates two cells.
        let is_narrow = gap.contains('\n') || gap.chars().count() == 1 && gap != "\t";
        let is_code = self.is_address_or_code && !has_space(self.value) && is_narrow;
        marks(gap).next().is_none() && (!has_space(gap) || is_code || is_thousands && self.is_mixed)
    }

    fn agree(&self, wanted: &str, printed: &str, (left, right): (char, char)) -> bool {
        let (in_words, in_digits) =
            (is_word(left) && is_word(right), is_digit(left) && is_digit(right));
        if wanted == printed
            || self.is_long_number
                && in_digits
                && [wanted, printed].iter().all(|it| is_joint(it, || false))
            || wanted.is_empty() && is_letter(left) && is_letter(right) && is_hyphenation(printed)
        {
            return true;
        }
        // A lone `*` or `_` between words is a multiplication sign or part of a name, and not
        // emphasis.
        let is_operator = in_words && matches!(printed, "*" | "_" | " * ");
        // When a model joins two lines, it may add a comma or drop the one at the line's end.
        let is_optional = |c| c == ',' && printed.contains('\n') && has_space(wanted);
        let kept =
            |gap| marks(gap).filter(|&c| !is_optional(c) && (is_operator || !is_emphasis(c)));
        if !kept(wanted).eq(kept(printed)) {
            return false;
        }
        let is_spaced_alike = has_space(wanted) == has_space(printed)
            || !has_space(printed) && printed.contains(is_invisible);
        is_spaced_alike
            || match kept(wanted).next() {
                None => !in_words || self.is_mixed && !in_digits,
                Some('.' | ',') => !in_digits || self.is_address_or_code,
                Some(_) => true,
            }
    }
}

/// Whether `gap` may group the digits of a long number. A single dot is a decimal point.
fn is_joint(gap: &str, has_more_dots: impl Fn() -> bool) -> bool {
    let is_short =
        gap.chars().filter(|c| c.is_whitespace()).count() <= 1 && gap.chars().count() <= 3;
    is_short
        && !gap.contains(['\n', '\r', '\t'])
        && marks(gap).all(|c| "-/()".contains(c) || c == '.' && has_more_dots())
}
