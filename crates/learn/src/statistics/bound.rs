//! Tests whether the fields that pass one threshold are right often enough.
//!
//! It is a test by betting (Waudby-Smith and Ramdas, arXiv 2010.09686). A gambler starts with a
//! wealth of 1. On each document, the gambler bets a fixed part of it that the document's share of
//! wrong fields is below the allowed share. If the true share is not below it, the expected gain is
//! at most zero, however the errors cluster. So by Markov's inequality the chance of reaching a
//! wealth of 20 is at most 5%.

use std::collections::BTreeMap;

use super::Passed;

/// The documents that have a field that passes.
pub(super) struct Evidence {
    /// How many documents there are with each count of fields and of wrong ones.
    documents: BTreeMap<Passed, usize>,
    /// The most fields that one document counts for.
    most: usize,
    total: Passed,
}

impl Evidence {
    /// A bet needs a limit on what one document can lose. So a document with more than `most`
    /// fields that pass counts as `most` of them, with the wrong ones first.
    pub fn new(passed: &[Passed], most: usize) -> Self {
        let most = passed.iter().map(|it| it.fields).max().unwrap_or(0).min(most).max(1);
        let mut documents = BTreeMap::new();
        for it in passed.iter().filter(|it| it.fields > 0) {
            let counted = Passed { fields: it.fields.min(most), wrong: it.wrong.min(most) };
            *documents.entry(counted).or_default() += 1;
        }
        Self { documents, most, total: Passed::total(passed) }
    }

    /// What the gambler would win if no field were wrong. It measures how much evidence there is.
    pub fn most_winnings(&self, precision: f64) -> f64 {
        self.winnings(1.0, precision, |_| 0)
    }

    /// Whether `copies` times these documents would show `precision`, with this risk of being wrong.
    pub fn shows(&self, precision: f64, copies: f64, risk: f64) -> bool {
        // Check the uncapped totals first, so that the cap on a document's fields cannot hide a
        // precision that is plainly too low.
        if self.total.wrong as f64 >= (1.0 - precision) * self.total.fields as f64 {
            return false;
        }
        if self.most == 1 {
            let count = |wrong| self.documents.get(&Passed { fields: 1, wrong }).copied();
            let [right, wrong] = [0, 1].map(|it| (count(it).unwrap_or(0) as f64 * copies).round());
            return binomial_tail(wrong, right + wrong, 1.0 - precision) <= risk;
        }
        // Choose the stake at which the test would still pass with the most documents that are
        // wholly wrong.
        let survived = |stake: f64| {
            (copies * self.winnings(stake, precision, |_| 0) + risk.ln()) / -(1.0 - stake).ln()
        };
        let stakes = (1..50).map(|step| f64::from(step) / 50.0).map(|it| (survived(it), it));
        let best = stakes.filter(|it| it.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
        let stake = best.map_or(1.0, |it| it.1);
        copies * self.winnings(stake, precision, |it| it.wrong) >= -risk.ln()
    }

    /// The logarithm of the gambler's wealth. A wholly wrong document loses the whole stake.
    fn winnings(&self, stake: f64, precision: f64, wrong: impl Fn(&Passed) -> usize) -> f64 {
        let won = |(document, &count): (&Passed, &usize)| {
            let margin = (1.0 - precision) * document.fields as f64 - wrong(document) as f64;
            let factor = 1.0 + stake * margin / (precision * self.most as f64);
            count as f64 * factor.max(0.0).ln()
        };
        self.documents.iter().map(won).sum()
    }
}

/// The chance of at most `wrong` errors in `trials`. Where each document has one field, this exact
/// test needs fewer documents than a bet does.
fn binomial_tail(wrong: f64, trials: f64, rate: f64) -> f64 {
    let log_factorial = |n: f64| libm::lgamma(n + 1.0);
    let exactly = |k: f64| {
        let ways = log_factorial(trials) - log_factorial(k) - log_factorial(trials - k);
        (ways + k * rate.ln() + (trials - k) * (1.0 - rate).ln()).exp()
    };
    (0..=wrong as u64).map(|k| exactly(k as f64)).sum()
}
