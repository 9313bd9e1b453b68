//! Finds places to cut a long stretch that has no sentences and no rows, such as a transcript.

use super::block::RECORD_BYTES;
use super::layout::has_cells;
use super::pattern::{opening, records};
use super::sentence::{GUESS, Risk, ends_in_stop};

/// The longest stretch with no boundary that is left whole, unless it is a sentence or a row.
const STRETCH_BYTES: usize = 1_000;
/// How far apart the cuts are where no space is a better place to cut than another.
const STEP_BYTES: usize = 100;

/// Where `unit` may be cut, if it is too long. Every risk is above that of a sentence's end.
pub(super) fn cuts(unit: &str) -> Vec<(usize, Risk)> {
    let unit = unit.trim_end();
    if unit.len() <= STRETCH_BYTES
        || (unit.len() <= RECORD_BYTES && (ends_in_stop(unit) || has_cells(unit)))
    {
        return Vec::new();
    }
    let words: Vec<_> = unit.split_whitespace().collect();
    let start_of = |word: &str| word.as_ptr().addr() - unit.as_ptr().addr();
    let mut starts: Vec<_> =
        words.windows(2).filter(|it| it[0].ends_with(';')).map(|it| start_of(it[1])).collect();
    if starts.len() * STRETCH_BYTES < unit.len() {
        starts = records(&words).iter().map(|record| start_of(words[record.start])).collect();
    }
    let (mut cuts, mut at) = (Vec::new(), start_of(words[0]));
    for next in starts.into_iter().chain([unit.len()]) {
        while next - at > 4 * STEP_BYTES {
            let Some((step, risk)) = step(&unit[at..next]) else { break };
            at += step;
            cuts.push((at, risk));
        }
        cuts.extend((at < next && next < unit.len()).then_some((next, GUESS + 2)));
        at = next;
    }
    cuts
}

/// The length of the next piece of `text`. It ends at a space, or else after a comma, or else
/// between two letters, which keeps an accent with its letter.
fn step(text: &str) -> Option<(usize, Risk)> {
    let least = opening(text, STEP_BYTES).len();
    let window = opening(&text[least..], STRETCH_BYTES);
    let pairs = || window.chars().zip(window.char_indices().skip(1));
    let find = |is_cut: fn(char, char) -> bool| pairs().find(|&(a, (_, b))| is_cut(a, b));
    let gap = find(|a, b| a.is_whitespace() && !b.is_whitespace())
        .or_else(|| find(|a, b| ",;，、".contains(a) && !b.is_numeric()));
    match gap {
        Some((_, (at, _))) => Some((least + at, GUESS + 2)),
        None if least + window.len() == text.len() => None,
        None => {
            let letters = find(|a, b| a.is_alphabetic() && b.is_alphabetic());
            Some((least + letters.map_or(0, |(_, (at, _))| at), GUESS + 3))
        }
    }
}
