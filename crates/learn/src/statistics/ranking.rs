//! How well confidences tell right fields from wrong ones.

use super::Judged;

/// The counts of right and of wrong fields at each confidence, from the highest.
fn levels(fields: &[Judged]) -> Vec<(f64, f64)> {
    let mut fields = fields.to_vec();
    fields.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    let count = |level: &[Judged]| {
        let right = level.iter().filter(|field| field.is_right).count();
        (right as f64, (level.len() - right) as f64)
    };
    fields.chunk_by(|a, b| a.confidence == b.confidence).map(count).collect()
}

/// The chance that a right field has a higher confidence than a wrong one, with a tie as a half.
/// It is `None` unless there are fields of both kinds.
pub fn auroc(fields: &[Judged]) -> Option<f64> {
    let (mut all_right, mut all_wrong, mut pairs) = (0.0, 0.0, 0.0);
    for (right, wrong) in levels(fields) {
        pairs += wrong * (all_right + right / 2.0);
        (all_right, all_wrong) = (all_right + right, all_wrong + wrong);
    }
    (all_right * all_wrong > 0.0).then(|| pairs / (all_right * all_wrong))
}

/// The share that is right, of the most confident `coverage` of the fields. Fields that tie at the
/// cut count in proportion.
pub fn precision_at(fields: &[Judged], coverage: f64) -> Option<f64> {
    let wanted = coverage * fields.len() as f64;
    let (mut left, mut right_in_all) = (wanted, 0.0);
    for (right, wrong) in levels(fields) {
        let taken = left.min(right + wrong);
        right_in_all += taken * right / (right + wrong);
        left -= taken;
    }
    (wanted > 0.0).then(|| right_in_all / wanted)
}
