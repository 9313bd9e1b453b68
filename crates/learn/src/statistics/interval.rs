//! An interval for the share of fields that are right.

use super::Passed;

const Z: f64 = 1.959_964;

/// A 95% interval for the share of right fields, or `None` if there are no fields.
///
/// It is Wilson's interval, for the number of independent fields that would vary as much as these
/// documents do. A sample may by luck hold none of the documents that fail as a whole, so the
/// variation is estimated as if it held one more of those.
pub fn interval(documents: &[Passed]) -> Option<[f64; 2]> {
    let total = Passed::total(documents);
    let (fields, wrong) = (total.fields as f64, total.wrong as f64);
    let with_fields = documents.iter().filter(|it| it.fields > 0);
    let count = Some(with_fields.clone().count() as f64).filter(|&count| count > 0.0)?;

    let size = fields / count;
    let rate = (wrong + size) / (fields + size);
    let squares = with_fields.map(|it| (it.wrong as f64 - rate * it.fields as f64).powi(2));
    let squares = squares.sum::<f64>() + (size * (1.0 - rate)).powi(2);
    let design_effect = match total.wrong == total.fields {
        true => size,
        false => squares / (rate * (1.0 - rate) * (fields + size)),
    };
    Some(wilson(1.0 - wrong / fields, fields / design_effect.max(1.0)))
}

fn wilson(share: f64, n: f64) -> [f64; 2] {
    let middle = share + Z * Z / (2.0 * n);
    let half = Z * (share * (1.0 - share) / n + Z * Z / (4.0 * n * n)).sqrt();
    [middle - half, middle + half].map(|end| (end / (1.0 + Z * Z / n)).clamp(0.0, 1.0))
}
