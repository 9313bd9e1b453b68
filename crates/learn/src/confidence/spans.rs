//! From the scores of single words to the chance of any span of words.
//!
//! A span's score is the sum of three parts: its first word's score as a start, each word's score
//! as an inside word, and its last word's score as an end. Having no span scores 0. A softmax over
//! all the choices gives their chances, and the forward-backward algorithm sums it in linear time.

use std::ops::Range;

/// A word's scores as the start, an inside and the end of a span.
pub(super) type Roles = [f64; 3];

/// The logarithm of `exp(a) + exp(b)`.
#[inline(always)]
pub(super) fn log_add(a: f64, b: f64) -> f64 {
    let (high, low) = if a > b { (a, b) } else { (b, a) };
    if low > high - 20.0 { high + (low - high).exp().ln_1p() } else { high }
}

/// Where in a text one field may be.
pub(super) struct Spans {
    scores: Vec<Roles>,
    /// The sum of the inside scores before each word.
    insides: Vec<f64>,
    /// The log weight of all the choices for the words before each position, and after it. They are
    /// 0 for a field that has at most one span.
    before: Vec<f64>,
    after: Vec<f64>,
    /// The log weight of all the choices.
    total: f64,
    /// The chance that each word has each role.
    pub chances: Vec<Roles>,
}

impl Spans {
    /// A field of a list's items is `repeated`: it may have any number of spans.
    pub fn new(scores: Vec<Roles>, repeated: bool) -> Self {
        let count = scores.len();
        let zeros = || vec![0.0; count + 1];
        let (mut insides, mut before, mut after, mut ending) = (zeros(), zeros(), zeros(), zeros());
        let (mut open, mut total) = (f64::NEG_INFINITY, 0.0);
        for (at, &[start, inside, end]) in scores.iter().enumerate() {
            insides[at + 1] = insides[at] + inside;
            open = inside + log_add(open, before[at] + start);
            ending[at] = open + end;
            total = log_add(total, ending[at]);
            before[at + 1] = if repeated { total } else { 0.0 };
        }
        let (mut chances, mut open, mut inside_chance) =
            (vec![[0.0; 3]; count], f64::NEG_INFINITY, 0.0);
        for (at, &[start, inside, end]) in scores.iter().enumerate().rev() {
            open = inside + log_add(open, end + after[at + 1]);
            if repeated {
                after[at] = log_add(after[at + 1], start + open);
            }
            let starts = (before[at] + start + open - total).exp();
            let ends = (ending[at] + after[at + 1] - total).exp();
            chances[at] = [starts, inside_chance + ends, ends];
            inside_chance += ends - starts;
        }
        Self { scores, insides, before, after, total, chances }
    }

    /// The logarithm of the chance that exactly these words are a span of the field.
    pub fn log_chance(&self, words: &Range<usize>) -> f64 {
        let inside = self.insides[words.end] - self.insides[words.start];
        let score = self.scores[words.start][0] + inside + self.scores[words.end - 1][2];
        self.before[words.start] + score + self.after[words.end] - self.total
    }

    pub fn log_chance_of_none(&self) -> f64 {
        -self.total
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chances_of_all_choices_add_up() {
        let scores = vec![[0.5, -1.0, 0.2], [-0.3, 0.7, 1.0], [1.5, -0.2, -2.0], [0.0, 0.1, 0.3]];
        for repeated in [false, true] {
            let spans = Spans::new(scores.clone(), repeated);
            let all = (0..4).flat_map(|start| (start + 1..=4).map(move |end| start..end));
            let chance = |has: &dyn Fn(&Range<usize>) -> bool| {
                all.clone().filter(has).map(|it| spans.log_chance(&it).exp()).sum::<f64>()
            };
            for (word, roles) in spans.chances.iter().enumerate() {
                assert!((chance(&|it| it.start == word) - roles[0]).abs() < 1e-9);
                assert!((chance(&|it| it.contains(&word)) - roles[1]).abs() < 1e-9);
                assert!((chance(&|it| it.end == word + 1) - roles[2]).abs() < 1e-9);
            }
            assert!(
                repeated
                    || (chance(&|_| true) + spans.log_chance_of_none().exp() - 1.0).abs() < 1e-9
            );
        }
    }
}
