//! Check boxes and radio buttons, which are written as `[x]` and `[ ]` beside their labels.
//!
//! In a form that was printed or flattened, they are no longer fields, but small drawings.

use hayro::kurbo::{BezPath, PathEl, Point, Rect};

use crate::layout::Word;

/// A page with more small drawings than this is a chart or a map.
const MOST_SHAPES: usize = 2000;

/// A small drawing, which may be a box or the mark in one.
pub struct Shape {
    bounds: Rect,
    /// Whether it is a square or a circle.
    is_box: bool,
    /// Whether it only blanks out what is behind it.
    is_blank: bool,
}

impl Shape {
    pub fn new(path: &BezPath, bounds: Rect, is_blank: bool) -> Option<Self> {
        let (short, long) = (bounds.size().min_side(), bounds.size().max_side());
        // All the corners of a square, and the control points of a circle, lie near its bounds.
        let is_on_edge = |at: Point| {
            let inset = (at.x - bounds.x0)
                .min(bounds.x1 - at.x)
                .min(at.y - bounds.y0)
                .min(bounds.y1 - at.y);
            inset < 0.17 * short
        };
        let corners = path.elements().iter().filter_map(PathEl::end_point);
        let is_box = short > 5.0
            && short > 0.85 * long
            && corners.clone().count() >= 4
            && corners.clone().all(is_on_edge);
        (short > 1.5 && long < 22.0).then_some(Self { bounds, is_box, is_blank })
    }
}

/// Adds a word for each drawn box that has a label, if any of them has a mark in it.
pub fn add(words: &mut Vec<Word>, shapes: Vec<Shape>) {
    if shapes.len() > MOST_SHAPES {
        return;
    }
    let is_within = |inner: &Shape, outer: &Shape| {
        outer.bounds.contains(inner.bounds.center())
            && inner.bounds.width() < 1.4 * outer.bounds.width()
    };
    let mut boxes: Vec<&Shape> = shapes.iter().filter(|shape| shape.is_box).collect();
    boxes.sort_by(|a, b| b.bounds.area().total_cmp(&a.bounds.area()));
    let mut found: Vec<(&Shape, bool)> = Vec::new();
    for shape in boxes {
        let is_mark = |mark: &Shape| {
            let is_border =
                mark.is_box && (mark.is_blank || mark.bounds.width() > 0.75 * shape.bounds.width());
            is_within(mark, shape) && !is_border
        };
        let has_label = nearest(shape.bounds, words)
            .is_some_and(|it| distance(it, shape.bounds) < 20.0 * it.size);
        let holds_text = words.iter().any(|word| word.bounds.contains(shape.bounds.center()));
        if has_label && !holds_text && !found.iter().any(|(outer, _)| is_within(shape, outer)) {
            found.push((shape, shapes.iter().any(is_mark)));
        }
    }
    if found.iter().any(|(_, is_on)| *is_on) {
        let ticks: Vec<Word> =
            found.iter().map(|(it, is_on)| word(*is_on, it.bounds, words)).collect();
        words.extend(ticks);
    }
}

/// `[x]` or `[ ]` for a box. It is widened towards the nearest label, so that the two form one cell.
pub fn word(is_on: bool, bounds: Rect, page: &[Word]) -> Word {
    let (mut origin, mut right, mut size) =
        (Point::new(bounds.x0, bounds.y1), bounds.x1, bounds.height());
    if let Some(label) = nearest(bounds, page) {
        (origin.y, size) = (label.origin.y, label.size);
        if distance(label, bounds) < 2.5 * size {
            match label.left() > bounds.center().x {
                true => right = (label.left() - 0.3 * size).max(origin.x),
                false => origin.x = (label.right() + 0.3 * size).min(right),
            }
        }
    }
    let text = if is_on { "[x]" } else { "[ ]" };
    Word { bounds, ..Word::new(text.into(), origin, 0.0, right - origin.x, size) }
}

/// The nearest upright word that is level with `bounds`.
pub fn nearest(bounds: Rect, page: &[Word]) -> Option<&Word> {
    let is_level = |word: &&Word| {
        let (middle, slack) = (word.bounds.center().y, 0.2 * word.size);
        word.angle.abs() < 0.1 && (bounds.y0 - slack..bounds.y1 + slack).contains(&middle)
    };
    page.iter().filter(is_level).min_by(|a, b| distance(a, bounds).total_cmp(&distance(b, bounds)))
}

fn distance(word: &Word, bounds: Rect) -> f64 {
    (word.bounds.x0 - bounds.x1).max(bounds.x0 - word.bounds.x1).max(0.0)
}
