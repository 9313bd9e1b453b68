//! Groups words by the direction of their baselines, and turns each group upright.
//!
//! That straightens a tilted page, and keeps a slanted watermark or a stamp in the margin out of
//! the lines that it crosses.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use hayro::kurbo::{Affine, Rect};

use super::word::{Cell, Extent, Word};

/// Words whose directions differ by less than this, in degrees, belong together.
const TOLERANCE: usize = 4;

pub struct Group {
    pub angle: f64,
    /// Turned upright, in their original order.
    pub words: Vec<Word>,
    /// Headings that are written vertically above the columns of a table.
    pub headings: Vec<Cell>,
}

/// The groups, with the one that has the most text first.
pub fn groups(mut words: Vec<Word>) -> Vec<Group> {
    let mut groups = Vec::new();
    while let Some(angle) = commonest_angle(&words) {
        let (mut upright, rest): (Vec<_>, Vec<_>) =
            words.into_iter().partition(|word| points(word, angle));
        words = rest;
        upright.iter_mut().for_each(|word| word.origin = Affine::rotate(-angle) * word.origin);
        let mut headings = Vec::new();
        if groups.is_empty() {
            for turn in [-FRAC_PI_2, FRAC_PI_2] {
                headings.extend(take_headings(&mut words, &upright, angle, turn));
            }
        }
        groups.push(Group { angle, words: upright, headings });
    }
    groups
}

/// How far `angle` is turned from `from`, between -π and π.
fn difference(angle: f64, from: f64) -> f64 {
    (angle - from + PI).rem_euclid(TAU) - PI
}

fn points(word: &Word, angle: f64) -> bool {
    difference(word.angle, angle).abs() <= (TOLERANCE as f64).to_radians()
}

fn commonest_angle(words: &[Word]) -> Option<f64> {
    let degree = |word: &Word| word.angle.to_degrees().round().rem_euclid(360.0) as usize % 360;
    let mut letters = [0; 360];
    words.iter().for_each(|word| letters[degree(word)] += word.text.len().max(1));
    let around = |at: usize| (at + 358..=at + 362).map(|at| letters[at % 360]).sum::<usize>();
    let peak = (0..360).rev().filter(|&at| letters[at] > 0).max_by_key(|&at| around(at))?;
    let peak = (peak as f64).to_radians();
    let near = words.iter().filter(|word| points(word, peak));
    let mut offsets: Vec<f64> = near.map(|word| difference(word.angle, peak)).collect();
    offsets.sort_by(f64::total_cmp);
    offsets.get(offsets.len() / 2).map(|offset| peak + offset)
}

/// Takes the words that are turned by `turn` from the upright ones, if they form rows of headings.
fn take_headings(words: &mut Vec<Word>, upright: &[Word], angle: f64, turn: f64) -> Vec<Cell> {
    let is_turned = |word: &Word| points(word, angle + turn);
    let mut phrases: Vec<Cell> = Vec::new();
    for mut word in words.iter().filter(|word| is_turned(word)).cloned() {
        word.origin = Affine::rotate(-angle - turn) * word.origin;
        match phrases.last_mut() {
            Some(last)
                if (word.origin.y - last.baseline).abs() < 0.3 * word.size
                    && (word.left() - last.extent.right).abs() < word.size =>
            {
                last.push(word);
            }
            _ => phrases.push(Cell::new(word)),
        }
    }
    for phrase in &mut phrases {
        let Cell { extent, baseline, size, .. } = *phrase;
        let own = Rect::new(extent.left, baseline - 0.7 * size, extent.right, baseline);
        let bounds = Affine::rotate(turn).transform_rect_bbox(own);
        phrase.extent = Extent { left: bounds.x0, right: bounds.x1 };
        (phrase.top, phrase.baseline) = (bounds.y0, bounds.y1);
    }

    // Headings stand side by side, over the upright text. A table on its side has many such rows.
    phrases.sort_by(|a, b| b.baseline.total_cmp(&a.baseline));
    let mut rows = 0;
    for at in 0..phrases.len() {
        match at.checked_sub(1).map(|at| (phrases[at].top, phrases[at].baseline)) {
            Some((top, baseline)) if phrases[at].baseline > top => {
                (phrases[at].top, phrases[at].baseline) = (top.min(phrases[at].top), baseline);
            }
            _ => rows += 1,
        }
    }
    let left = upright.iter().map(Word::left).fold(f64::INFINITY, f64::min);
    let right = upright.iter().map(Word::right).fold(f64::NEG_INFINITY, f64::max);
    let over_text = phrases.iter().filter(|it| it.extent.overlaps(Extent { left, right })).count();
    if rows > 3 || over_text < 2 * rows {
        return Vec::new();
    }
    words.retain(|word| !is_turned(word));
    phrases
}

/// Estimates the page's tilt from the positions of upright words, and applies it to them.
///
/// The text layer of a scan often has each word upright, at its place on the tilted page. The tilt
/// is the one at which the most words share a baseline or a left edge.
pub fn straighten(words: &mut [Word]) {
    if words.iter().any(|word| word.angle.abs() > 1e-4) {
        return;
    }
    let alignment = |angle: f64| {
        let turn = Affine::rotate(-angle);
        let places = words.iter().map(|word| (turn * word.origin, word.size));
        let (xs, ys) = places.map(|(at, size)| ((at.x, size), (at.y, size))).unzip();
        closeness(ys) + 0.25 * closeness(xs)
    };
    let (mut best, mut to_beat) = (0.0, alignment(0.0) * 1.05);
    for angle in (-60..=60).map(|step| f64::from(step) * 0.001) {
        let score = alignment(angle);
        if score > to_beat {
            (best, to_beat) = (angle, score);
        }
    }
    words.iter_mut().for_each(|word| word.angle = best);
}

/// Counts the pairs of places that nearly coincide. Each place comes with the size of its word.
fn closeness(mut places: Vec<(f64, f64)>) -> f64 {
    places.sort_by(|a, b| a.0.total_cmp(&b.0));
    let scores = places.iter().enumerate().flat_map(|(at, &(place, size))| {
        let later = places[at + 1..].iter().take(20);
        later.map(move |other| 1.0 - (other.0 - place) / (0.2 * size)).take_while(|&it| it > 0.0)
    });
    scores.sum()
}
