//! The straight lines (rules) on a page, which separate cells and rows where spacing alone does
//! not.

use std::ops::RangeInclusive;

use hayro::kurbo::{Affine, Line};

/// A horizontal rule is at a `y` and runs from one `x` to another. A vertical one is the reverse.
struct Rule {
    at: f64,
    from: f64,
    to: f64,
}

pub struct Rules {
    vertical: Vec<Rule>,
    horizontal: Vec<Rule>,
}

impl Rules {
    /// The rules as they lie when text at `angle` is turned upright.
    pub fn new(lines: &[Line], angle: f64) -> Self {
        let (mut vertical, mut horizontal) = (Vec::new(), Vec::new());
        for line in lines {
            let Line { p0: a, p1: b } = Affine::rotate(-angle) * *line;
            let (width, height) = ((a.x - b.x).abs(), (a.y - b.y).abs());
            if width < 0.05 * height {
                vertical.push(Rule { at: a.x.midpoint(b.x), from: a.y.min(b.y), to: a.y.max(b.y) });
            } else if height < 0.05 * width {
                let (from, to) = (a.x.min(b.x), a.x.max(b.x));
                horizontal.push(Rule { at: a.y.midpoint(b.y), from, to });
            }
        }
        Self { vertical: joined(vertical), horizontal: joined(horizontal) }
    }

    /// Whether a vertical rule runs between `left` and `right`, at the height `y`.
    pub fn has_vertical(&self, left: f64, right: f64, y: f64) -> bool {
        find(&self.vertical, left, right, y).is_some()
    }

    /// Whether a horizontal rule runs between `top` and `bottom`, and reaches over `x`.
    pub fn has_horizontal(&self, top: f64, bottom: f64, x: f64) -> bool {
        self.horizontal(top, bottom, x).is_some()
    }

    /// Where the first such rule starts and ends.
    pub fn horizontal(&self, top: f64, bottom: f64, x: f64) -> Option<RangeInclusive<f64>> {
        find(&self.horizontal, top, bottom, x)
    }
}

/// Sorts the rules, and joins those that continue one another, as the borders of cells do.
fn joined(mut rules: Vec<Rule>) -> Vec<Rule> {
    rules.iter_mut().for_each(|rule| rule.at = (rule.at * 4.0).round() / 4.0);
    rules.sort_by(|a, b| a.at.total_cmp(&b.at).then(a.from.total_cmp(&b.from)));
    rules.dedup_by(|next, kept| {
        let continues = next.at == kept.at && next.from <= kept.to + 1.0;
        if continues {
            kept.to = kept.to.max(next.to);
        }
        continues
    });
    rules
}

fn find(rules: &[Rule], low: f64, high: f64, across: f64) -> Option<RangeInclusive<f64>> {
    let first = rules.partition_point(|rule| rule.at < low);
    // More rules than this in one gap are a drawing, and searching them all would be slow.
    let between = rules[first..].iter().take_while(|rule| rule.at <= high).take(200);
    between.map(|rule| rule.from..=rule.to).find(|rule| rule.contains(&across))
}
