//! Finds where sentences end, and says how risky each end is.
//!
//! No list holds every abbreviation, so a full stop is also judged by the shape of the words around
//! it, and by how the same text uses them elsewhere.

use std::collections::HashSet;

/// How unsure a boundary is. 0 is certain, and each step up is less sure.
pub(super) type Risk = u8;

/// The most risk at which a cut is made merely to keep a chunk to its size.
pub(super) const LIKELY: Risk = 2;
/// The most risk at which a cut is made at all.
pub(super) const GUESS: Risk = 4;

/// These lead into the next word, so they never end a sentence.
const TITLES: &str = "Adm Capt Cllr Cmdr Col Dr Fr Gen Gov Hon Hr Insp Lt Maj Messrs Mlle Mme Mr Mrs \
    Ms Mt Pres Prof Rep Rev Sen Sgt Sra Srta Supt dr mr mrs prof bzw cf vs viz e.g E.g i.e I.e z.B \
    проф Проф доц акад";
/// These end a sentence only if the text gives some other sign of it.
const ABBREVIATIONS: &str = "abs apr approx art assoc aug ave bros ca co corp dec dept eq est etc \
    excl feb fig inc incl jan jul jun mar max min misc no nov oct ref sec sep sept tel univ vol \
    им руб см стр ул";

/// With a capital, these open a sentence in any text.
const OPENERS: &str =
    "But He Her His If It Its Our She That The Their Then There These They This We";

/// The words that are seen to open and to close sentences in one text.
#[derive(Default)]
pub(super) struct Usage<'t> {
    openers: HashSet<&'t str>,
    closers: HashSet<&'t str>,
}

impl<'t> Usage<'t> {
    pub fn learn(&mut self, paragraph: &'t str) {
        self.openers.insert(first_word(paragraph));
        let certain = stops(paragraph).filter(|stop| stop.doubt_of_word() == Some(0));
        self.openers.extend(certain.map(|stop| first_word(stop.next)));
        if let Some(sentence) = without_closers(paragraph).strip_suffix('.') {
            self.closers.insert(as_closer(last_word(sentence)));
        }
    }

    /// Where each sentence but the first starts.
    pub fn sentences(&self, prose: &str) -> Vec<(usize, Risk)> {
        let has_capitals = !first_word(prose).starts_with(char::is_lowercase);
        let judge = |stop: Stop| {
            let risk = self.risk(&stop, has_capitals).filter(|&risk| risk <= GUESS)?;
            Some((prose.len() - stop.next.len(), risk))
        };
        without_stray_guesses(stops(prose).filter_map(judge).collect())
    }

    fn risk(&self, stop: &Stop, has_capitals: bool) -> Option<Risk> {
        let (by_word, next) = (stop.doubt_of_word()?, first_word(stop.next));
        let closes = Risk::from(self.closers.contains(as_closer(last_word(stop.before))));
        if has_capitals && next.starts_with(char::is_lowercase) {
            let goes_on = stop.is_enclosed || stop.before.ends_with('.') || by_word > GUESS;
            return (!goes_on).then_some(GUESS - closes);
        }
        // A quoted question or cry is often only part of a sentence.
        if stop.is_enclosed && matches!(stop.mark, '?' | '!') {
            return Some(LIKELY);
        }
        if stop.mark == '；' {
            return Some(LIKELY);
        }
        let opens =
            Risk::from(self.openers.contains(next) || OPENERS.split(' ').any(|it| it == next));
        let risk = by_word + if stop.mark == '.' && next == NUMBER { 2 } else { 0 };
        // The text's use of these words elsewhere can make an end likely, but never certain.
        Some(risk.saturating_sub(2 * opens + closes).max(risk.min(1)))
    }
}

/// Drops the guessed ends if there are only one or two. Those are more likely abbreviations than
/// the writer's style.
pub(super) fn without_stray_guesses(mut ends: Vec<(usize, Risk)>) -> Vec<(usize, Risk)> {
    if ends.iter().filter(|&&(_, risk)| risk == GUESS).count() < 3 {
        ends.retain(|&(_, risk)| risk < GUESS);
    }
    ends
}

/// A mark that may end a sentence, with more text after it.
struct Stop<'t> {
    before: &'t str,
    mark: char,
    /// Whether a quotation or bracket closes after the mark.
    is_enclosed: bool,
    next: &'t str,
}

fn stops(prose: &str) -> impl Iterator<Item = Stop<'_>> {
    prose.char_indices().filter(|&(_, mark)| is_stop(mark)).filter_map(|(at, mark)| {
        let rest = &prose[at + mark.len_utf8()..];
        let mut after = rest.trim_start_matches(is_closer);
        while let Some(note) = after.strip_prefix('[') {
            let Some(past) = note.trim_start_matches(is_in_note).strip_prefix(']') else { break };
            after = past.trim_start_matches(is_closer);
        }
        let next = after.trim_start();
        let is_point = mark == '．'
            && prose[..at].ends_with(char::is_numeric)
            && rest.starts_with(char::is_numeric);
        let is_apart = (!mark.is_ascii() && !is_point) || next.len() < after.len();
        let is_enclosed = rest.starts_with(is_closer) && !rest.starts_with(['*', '_']);
        let stop = Stop { before: &prose[..at], mark, is_enclosed, next };
        (is_apart && next.starts_with(|c| !is_stop(c))).then_some(stop)
    })
}

impl Stop<'_> {
    /// How likely the mark is to belong to the word before it. `None` if it surely does.
    fn doubt_of_word(&self) -> Option<Risk> {
        let word = last_word(self.before);
        if self.mark != '.' || word.is_empty() {
            return Some(if self.before.ends_with('.') { 3 } else { 0 });
        }
        let letters = word.chars().count();
        if word.bytes().all(|b| b.is_ascii_digit()) {
            let earlier = self.before[..self.before.len() - word.len()].trim_end_matches(' ');
            let numbers_an_item = earlier.is_empty() || earlier.ends_with(is_stop);
            return (!numbers_an_item).then_some(if letters <= 2 { 3 } else { 0 });
        }
        if TITLES.split(' ').any(|title| title == word) {
            return None;
        }
        let is_cased = |c: char| c.is_lowercase() || c.is_uppercase();
        let is_initials =
            word.split('.').all(|it| it.chars().count() == 1 && it.contains(is_cased));
        let lacks_vowels = word.contains(char::is_lowercase)
            && word.chars().all(|c| c.is_ascii_alphabetic() && !"aeiouyAEIOUY".contains(c));
        let small = word.to_lowercase();
        Some(if is_initials || lacks_vowels || ABBREVIATIONS.split(' ').any(|it| it == small) {
            GUESS + 1
        } else if letters > 5 || word.contains(char::is_numeric) {
            0
        } else if word.starts_with(char::is_uppercase) {
            3
        } else {
            2
        })
    }
}

/// Stands for any word that starts with a digit.
const NUMBER: &str = "0";

pub(super) fn first_word(text: &str) -> &str {
    let text = text.trim_start().trim_start_matches(is_opener);
    let word = text.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    if word.starts_with(char::is_numeric) { NUMBER } else { word }
}

/// With its inner full stops, as in `e.g`. Only a short word matters, so a long one is clipped.
fn last_word(text: &str) -> &str {
    let letters = text.char_indices().rev().take(24);
    let start = letters.take_while(|&(_, c)| c.is_alphanumeric() || c == '.').last();
    let word = start.map_or("", |(at, _)| &text[at..]);
    if word.ends_with('.') { "" } else { word }
}

/// If `grade A.` closes a sentence, so may `grade B.`
fn as_closer(word: &str) -> &str {
    if word.chars().count() == 1 && word.starts_with(char::is_uppercase) { "A" } else { word }
}

pub(super) fn ends_in_stop(text: &str) -> bool {
    without_closers(text).ends_with(is_stop)
}

/// The word before the full stop that ends `text`, if it may be an abbreviation.
pub(super) fn final_abbreviation(text: &str) -> Option<&str> {
    let before = text.strip_suffix('.')?;
    let stop = Stop { before, mark: '.', is_enclosed: false, next: "" };
    (stop.doubt_of_word() != Some(0)).then(|| last_word(before))
}

fn without_closers(mut text: &str) -> &str {
    while let Some(note) = text.strip_suffix(']') {
        let Some(rest) = note.trim_end_matches(is_in_note).strip_suffix('[') else { break };
        text = rest;
    }
    text.trim_end_matches(is_closer)
}

fn is_stop(c: char) -> bool {
    matches!(c, '.' | '!' | '?') || (!c.is_ascii() && "。｡．；！？؟۔।॥։።፧။។៕།᠃᙮".contains(c))
}

fn is_opener(c: char) -> bool {
    "\"'([“‘„«¿¡「『（*_`".contains(c)
}

fn is_closer(c: char) -> bool {
    "\"')]”’»」』）*_`~⁰¹²³⁴⁵⁶⁷⁸⁹†".contains(c)
}

/// What a footnote's mark holds, as in `[1]`, `[^a]` or `[2, 3]`.
fn is_in_note(c: char) -> bool {
    c.is_ascii_alphanumeric() || "^,-– ".contains(c)
}
