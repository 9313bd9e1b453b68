//! Compares two runs over the same documents.

/// The exact test is used while it takes no more steps than this.
const MOST_STEPS: u64 = 20_000_000;

/// The two-sided p-value of a sign-flip test: the chance that the differences would add up to so
/// much, if each document were as likely to favour one run as the other.
pub fn paired_test(differences: &[i64]) -> f64 {
    let sizes: Vec<_> =
        differences.iter().map(|it| it.unsigned_abs()).filter(|&it| it > 0).collect();
    let (observed, most) =
        (differences.iter().sum::<i64>().unsigned_abs(), sizes.iter().sum::<u64>());
    if most.saturating_mul(sizes.len() as u64) > MOST_STEPS {
        let variance: f64 = sizes.iter().map(|&size| (size as f64).powi(2)).sum();
        return libm::erfc(observed as f64 / (2.0 * variance).sqrt());
    }
    // The chance of each sum of the differences that favour the first run.
    let mut chances = vec![0.0; most as usize + 1];
    chances[0] = 1.0;
    for size in sizes {
        for sum in (0..chances.len()).rev() {
            let with_it = sum.checked_sub(size as usize).map_or(0.0, |rest| chances[rest]);
            chances[sum] = (chances[sum] + with_it) / 2.0;
        }
    }
    let as_large = (0_u64..).zip(chances).filter(|(sum, _)| (2 * sum).abs_diff(most) >= observed);
    as_large.map(|(_, chance)| chance).sum::<f64>().min(1.0)
}
