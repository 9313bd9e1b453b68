//! Finds a number in the prose after an answer that may be a correction of one of the answer's
//! numbers.

use std::collections::HashSet;
use std::ops::Range;

use crate::json::{Tree, ungrouped};
use crate::read::is_word_of;

/// How many of the answer's numbers are compared with each figure. The limit keeps the work linear.
const MOST_NUMBERS: usize = 64;

/// The first of `sentences` with a figure that the answer lacks, and that is given for one of its
/// keys or is between half and twice one of its numbers.
///
/// A list's numbers do not count, since their sum or their count may well follow it.
pub(super) fn figure(text: &str, sentences: &[Range<usize>], tree: &Tree) -> Option<Range<usize>> {
    let scalars = tree.scalars().into_iter().map(|scalar| scalar.trim_start_matches('-'));
    // The answer may hold an amount in cents.
    let cents = |figure| (amount(figure) * 100.0).round() as u64;
    let own = scalars.flat_map(figures).flat_map(|(_, it)| [cents(it), amount(it) as u64]);
    let own: HashSet<_> = own.collect();
    let others = |sentence: &Range<usize>| {
        figures(&text[sentence.clone()]).filter(|(_, figure)| !own.contains(&cents(figure)))
    };
    // Figures that add up to a number of the answer only explain it.
    let sum: f64 = sentences.iter().flat_map(others).map(|(_, figure)| amount(figure)).sum();
    let is_sum = sentences.iter().flat_map(others).nth(1).is_some();
    let mut numbers = single_numbers("", tree);
    numbers.truncate(MOST_NUMBERS);
    numbers.retain(|(_, number)| !is_sum || (number - sum).abs() > 0.005);
    let competes = |(lead, figure): (&str, &str)| {
        // Single digits and years are common in prose, so being close in size does not make them
        // rivals.
        let is_year = figure.len() == 4 && (1900.0..2100.0).contains(&amount(figure));
        let is_near = |number| (0.5..=2.0).contains(&(amount(figure) / number));
        numbers.iter().any(|&(key, number)| {
            figure.len() > 1 && !is_year && is_near(number) || is_given_for(key, lead)
        })
    };
    sentences.iter().find(|sentence| others(sentence).any(competes)).cloned()
}

/// Each figure with the text before it. Digits in a date, a code or a percentage are no figure.
fn figures(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut end = 0;
    let tokens = text.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && !".,-/".contains(c));
    tokens.filter_map(move |token| {
        let lead = &text[..end];
        end += token.len();
        let figure = token.trim_end_matches(|c: char| !c.is_ascii_alphanumeric() && c != '%');
        let is_figure = figure.starts_with(|c: char| c.is_ascii_digit())
            && figure.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte));
        is_figure.then_some((lead, figure))
    })
}

/// Whether `lead` ends by introducing a value for `key`, as `the total is` or `total:` does for
/// `total`.
fn is_given_for(key: &str, lead: &str) -> bool {
    let mut words = lead.rsplit(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    match words.next() {
        Some(last) if is_word_of(key, last) => lead.trim_end().ends_with([':', '=']),
        Some("is" | "be") => words.take(2).any(|word| is_word_of(key, word)),
        _ => false,
    }
}

/// The key and the absolute value of each number that is outside all lists.
fn single_numbers<'t>(key: &'t str, tree: &'t Tree) -> Vec<(&'t str, f64)> {
    match tree {
        Tree::Number(text) => text.parse().map(|it: f64| (key, it.abs())).into_iter().collect(),
        Tree::Object(all) => all.iter().flat_map(|(key, it)| single_numbers(key, it)).collect(),
        _ => Vec::new(),
    }
}

fn amount(figure: &str) -> f64 {
    ungrouped(figure).unwrap_or_else(|| figure.replace([',', '.'], "")).parse().unwrap_or(0.0)
}
