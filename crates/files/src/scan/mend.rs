//! Corrects Tesseract's common mistakes, by looking at the pixels of each word again.

use std::ops::Range;

use hayro::kurbo::{Line, Rect};
use image::GrayImage;

use super::clean;
use crate::layout::Word;

/// Replaces words of the first reading with those of the second, where Tesseract was more confident
/// of the second.
pub fn take_more_confident(first: &mut Vec<(Word, f64)>, mut second: Vec<(Word, f64)>) {
    let overlap = |a: &Word, b: &Word| {
        a.bounds.intersect(b.bounds).area() > 0.25 * a.bounds.area().min(b.bounds.area())
    };
    second.retain(|(word, confidence)| {
        let mut rivals = first.iter().filter(|(other, _)| overlap(word, other));
        *confidence > 70.0 && rivals.all(|(_, other)| *other < confidence - 15.0)
    });
    first.retain(|(word, _)| !second.iter().any(|(other, _)| overlap(word, other)));
    first.extend(second);
}

/// Removes stray marks from the words of an upright picture, and marks raised footnote numbers.
pub fn words(words: &mut Vec<(Word, f64)>, image: &GrayImage, rules: &[Line]) {
    let (_, ink) = clean::shades(image);
    words.retain_mut(|(word, _)| {
        // A wide gap, or what is left of a rule, is often read as bars, underscores and dashes.
        let kept = word.text.trim_matches('|');
        let end = kept.trim_start_matches(['_', '—', '=', '~']);
        let kept = if kept[..kept.len() - end.len()].contains('_') { end } else { kept };
        word.text = kept.trim_end_matches('_').to_owned();
        let letters = letters(image, ink, word.bounds);
        mark_raised_end(word, &letters);
        let is_on_rule = |rule: &Line| {
            let reach =
                Rect::from_points(rule.p0, rule.p1).inflate(0.2 * word.size, 0.2 * word.size);
            reach.contains(word.bounds.center())
        };
        word.text.contains(char::is_alphanumeric)
            || !(word.text.is_empty() || letters.is_empty() || rules.iter().any(is_on_rule))
    });
    add_margins(words);
}

/// The rows that each run of inked columns covers, from left to right. Most runs are one letter.
fn letters(image: &GrayImage, ink: u8, bounds: Rect) -> Vec<Range<u32>> {
    let rows = bounds.y0 as u32..(bounds.y1 as u32).min(image.height());
    let (mut letters, mut is_open) = (Vec::<Range<u32>>::new(), false);
    for x in bounds.x0 as u32..(bounds.x1 as u32).min(image.width()) {
        let is_ink =
            |y: &u32| image.as_raw()[*y as usize * image.width() as usize + x as usize] < ink;
        let inked = rows.clone().find(is_ink).zip(rows.clone().rfind(is_ink));
        match (inked, letters.last_mut().filter(|_| is_open)) {
            (Some((top, bottom)), Some(last)) => {
                *last = last.start.min(top)..last.end.max(bottom + 1)
            }
            (Some((top, bottom)), None) => letters.push(top..bottom + 1),
            (None, _) => {}
        }
        is_open = inked.is_some();
    }
    letters
}

/// Puts a `^` before a footnote's number, which Tesseract reads as one more digit of an amount.
fn mark_raised_end(word: &mut Word, letters: &[Range<u32>]) {
    let ([.., digit, last], [.., b'0'..=b'9', b'0'..=b'9' | b'?']) =
        (letters, word.text.as_bytes())
    else {
        return;
    };
    let height = digit.len() as u32;
    // If there are more marks than letters, the raised one was not read at all.
    let is_read = letters.len() <= word.text.chars().count();
    if is_read && last.end + height / 4 < digit.end && last.len() as u32 > height / 3 {
        word.text.insert(word.text.len() - 1, '^');
    }
}

/// Widens each word's box. OCR's boxes fit the ink tightly, whereas the layout expects the margins
/// that letters have in a font. Those are widest in a monospaced font, so they are estimated from
/// the usual space between words.
fn add_margins(words: &mut [(Word, f64)]) {
    let gaps = words.windows(2).map(|it| (it[1].0.left() - it[0].0.right()) / it[0].0.size);
    let mut spaces: Vec<f64> = gaps.filter(|gap| (0.1..1.2).contains(gap)).collect();
    spaces.sort_by(f64::total_cmp);
    let margin =
        spaces.get(spaces.len() / 3).map_or(0.1, |space| ((space - 0.25) / 2.0).clamp(0.05, 0.3));
    for (word, _) in words {
        word.origin.x -= margin * word.size;
        word.width += 2.0 * margin * word.size;
    }
}
