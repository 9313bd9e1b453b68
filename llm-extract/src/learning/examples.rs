//! Chooses the checked documents that a model is shown as examples.

use std::ops::Range;

use super::lessons::{Lesson, Lessons, text_key};
use crate::json::Tree;

const MOST_EXAMPLES: usize = 6;
/// How many of the nearest documents are considered. Any beyond these are too dissimilar to be
/// useful, even if nearer ones did not fit the budget.
const MOST_TRIED: usize = 24;
/// Stands for the text that was cut from a long example.
const CUT: &str = "\n[…]\n";

/// A checked document as it is shown.
pub(crate) struct Shown {
    pub text: String,
    pub value: Tree,
    /// The strings and numbers that a model could wrongly copy from it.
    pub copied: Vec<String>,
}

impl Lessons {
    /// The nearest documents whose texts and values fit in `budget` bytes. The nearest comes last,
    /// beside the document itself. None has the document's id or its text.
    pub fn examples(&self, id: &str, text: &str, budget: usize) -> Vec<Shown> {
        let (mut shown, mut left, mut text_keys) = (Vec::new(), budget, vec![text_key(text)]);
        let nearest = self.index.nearest(text).into_iter().map(|number| &self.usable[number]);
        let own_key = text_keys[0];
        let others = nearest.filter(|it| it.checked.id != id && it.text_key != own_key);
        for lesson in others.take(MOST_TRIED) {
            if shown.len() == MOST_EXAMPLES || text_keys.contains(&lesson.text_key) {
                continue;
            }
            let (whole, value) = (&*lesson.checked.text, &lesson.checked.value);
            let value_bytes = format!("{value:#}").len();
            // A document is shortened only if it exceeds the whole budget. It may then take half of
            // the budget.
            let text = match whole.len() + value_bytes {
                bytes if bytes <= left => Some(whole.to_owned()),
                bytes if bytes <= budget => None,
                _ => lesson
                    .passages(left.min(budget / 2).saturating_sub(value_bytes))
                    .or_else(|| lesson.passages(left.saturating_sub(value_bytes))),
            };
            let Some(text) = text else { continue };
            left -= text.len() + value_bytes;
            text_keys.push(lesson.text_key);
            let found = lesson.found.iter().map(|(value, _)| value.clone());
            let copied = found.filter(|value| !self.inferred.contains(value)).collect();
            shown.push(Shown { text, value: value.clone(), copied });
        }
        shown.reverse();
        shown
    }
}

impl Lesson {
    /// The start of the text and the passages around the labels, as wide as fits in `most` bytes.
    fn passages(&self, most: usize) -> Option<String> {
        let text = &*self.checked.text;
        let mut places: Vec<_> = self.found.iter().map(|(_, place)| place.clone()).collect();
        places.push(0..0);
        places.sort_by_key(|place| place.start);
        [1600, 800, 400, 200, 100, 50].into_iter().find_map(|margin| {
            let mut passages = Vec::<Range<usize>>::new();
            for passage in places.iter().map(|place| widened(text, place, margin)) {
                match passages.last_mut() {
                    Some(last) if passage.start <= last.end + CUT.len() => {
                        last.end = last.end.max(passage.end)
                    }
                    _ => passages.push(passage),
                }
            }
            let bytes: usize = passages.iter().map(|passage| passage.len() + CUT.len()).sum();
            (bytes <= most).then(|| {
                passages.into_iter().map(|it| text[it].trim()).collect::<Vec<_>>().join(CUT)
            })
        })
    }
}

/// `place` with up to `margin` bytes on each side. It is cut at a line's end, or else at a space.
fn widened(text: &str, place: &Range<usize>, margin: usize) -> Range<usize> {
    let start = text.ceil_char_boundary(place.start.saturating_sub(margin));
    let end = text.floor_char_boundary(place.end + margin);
    let (before, after) = (&text[start..place.start], &text[place.end..end]);
    let skipped = before.find('\n').or_else(|| before.find(' ')).filter(|_| start > 0);
    let kept = after.rfind('\n').or_else(|| after.rfind(' ')).filter(|_| end < text.len());
    start + skipped.unwrap_or(0)..place.end + kept.unwrap_or(after.len())
}
