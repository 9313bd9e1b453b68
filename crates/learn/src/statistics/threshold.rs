//! Finds the lowest threshold at which a precision can be shown.
//!
//! The thresholds are tested from strict to lax, and the first that fails ends the search. That
//! keeps the risk of the whole search at the risk of one test (Learn then Test, arXiv 2110.01052).

use super::bound::Evidence;
use super::{Judged, Passed};

/// The allowed chance of claiming a precision that does not hold.
const RISK: f64 = 0.05;
/// The part of it that a second search may take.
const LAX_RISK: f64 = 0.01;

/// The thresholds that are tested, in order.
pub const THRESHOLDS: [f64; 18] = [
    0.999, 0.998, 0.995, 0.99, 0.985, 0.98, 0.97, 0.96, 0.95, 0.93, 0.9, 0.85, 0.8, 0.7, 0.5, 0.3,
    0.1, 0.0,
];

/// What passes one threshold.
struct Step {
    threshold: f64,
    evidence: Evidence,
    /// The share that passes, of the fields that can pass.
    coverage: f64,
}

fn steps(documents: &[Vec<Judged>]) -> Vec<Step> {
    let passed = |threshold| {
        documents.iter().map(|fields| Passed::at(threshold, fields)).collect::<Vec<_>>()
    };
    let can_pass = Passed::total(&passed(0.0)).fields.max(1);
    // The mean size of the document that a field is in. For a type with no lists, it is exact.
    let sum = |power| documents.iter().map(|it| (it.len() as f64).powi(power)).sum::<f64>();
    let most = (sum(2) / sum(1).max(1.0)).round() as usize;
    let step = |threshold| {
        let passed = passed(threshold);
        let coverage = Passed::total(&passed).fields as f64 / can_pass as f64;
        Step { threshold, evidence: Evidence::new(&passed, most), coverage }
    };
    THRESHOLDS.map(step).into()
}

/// A threshold that too few fields pass would fail for lack of evidence, and end the search. So the
/// search skips such thresholds. Where it starts depends on how many fields pass, and never on
/// which are wrong.
fn search(steps: &[Step], precision: f64, copies: f64) -> Option<f64> {
    // The size of the evidence, as a multiple of the least that could show the precision.
    let strength =
        |step: &Step, risk: f64| copies * step.evidence.most_winnings(precision) / -risk.ln();
    // Start where there is enough evidence to tolerate some errors, or else where the confidences
    // themselves predict the precision. The fewer fields pass, the more is gained by starting at a
    // laxer threshold.
    let needed = |step: &Step| match step.threshold <= precision {
        true => 1.0,
        false => (4.0 * (1.0 - step.coverage)).max(1.5),
    };
    let strict = |risk| steps.iter().position(|step| strength(step, risk) >= needed(step));
    // The model may be better than its confidences say. With documents to spare, a part of the risk
    // goes to a second search, from where nearly all fields pass.
    let lax = steps.iter().position(|step| step.coverage >= 0.9);
    let lax = lax
        .filter(|&lax| strength(&steps[lax], RISK) >= 2.0 && Some(lax) > strict(RISK - LAX_RISK));
    let risk = if lax.is_some() { RISK - LAX_RISK } else { RISK };
    let lowest_shown = |(start, risk): (Option<usize>, f64)| {
        let shown =
            steps[start?..].iter().take_while(|it| it.evidence.shows(precision, copies, risk));
        // Go below a threshold of 0.5 only if that lets more of the observed fields pass.
        shown.reduce(
            |last, it| if it.threshold >= 0.5 || it.coverage > last.coverage { it } else { last },
        )
    };
    [(lax, LAX_RISK), (strict(risk), risk)]
        .into_iter()
        .find_map(lowest_shown)
        .map(|it| it.threshold)
}

/// The lowest of [`THRESHOLDS`] at which, with 95% confidence, at least `precision` of the fields
/// that pass are right. No document's confidences may come from a model that was fitted on it.
pub fn threshold(documents: &[Vec<Judged>], precision: f64) -> Option<f64> {
    search(&steps(documents), precision, 1.0)
}

/// The highest precision, from 50% and in steps of 0.1%, for which [`threshold`] finds a threshold.
/// It comes with that threshold.
pub fn best_precision(documents: &[Vec<Judged>]) -> Option<(f64, f64)> {
    let steps = steps(documents);
    let mut precisions = (500..1000).rev().map(|permille| f64::from(permille) / 1000.0);
    precisions.find_map(|precision| Some((precision, search(&steps, precision, 1.0)?)))
}

/// About how many documents like these would show `precision`. It is `None` if even a million
/// would not, since too many of the fields are wrong at every threshold.
pub fn documents_needed(documents: &[Vec<Judged>], precision: f64) -> Option<usize> {
    let steps = steps(documents);
    let counts = std::iter::successors(Some(documents.len().max(1)), |n| Some(n + 1 + n / 300));
    let mut counts = counts.take_while(|&count| count <= 1_000_000);
    counts.find(|&count| {
        search(&steps, precision, count as f64 / documents.len().max(1) as f64).is_some()
    })
}
