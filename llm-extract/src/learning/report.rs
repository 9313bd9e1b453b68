//! A calibration in words and tables.

use std::fmt::{self, Display, Formatter};

use super::calibration::{Calibration, Evidence, Row};
use crate::text::Printable;

fn percent(part: usize, all: usize) -> String {
    if all == 0 { "-".to_owned() } else { format!("{:.1}%", 100.0 * part as f64 / all as f64) }
}

/// A precision with as many decimals as it has.
fn exactly(precision: f64) -> String {
    format!("{}%", (precision * 1e8).round() / 1e6)
}

impl Display for Calibration {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.row() {
            Some(row) => write!(
                f,
                "With 95% confidence, at least {} of the fields that pass are right; {} of fields and {} of documents pass.",
                exactly(self.precision),
                percent(row.passed, row.fields),
                percent(row.documents_passed, self.evidence.documents),
            )?,
            None => self.write_what_is_missing(f)?,
        }
        self.evidence.write_counts(f)?;
        self.write_tables(f)
    }
}

impl Calibration {
    fn write_what_is_missing(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Evidence { documents, best_precision, documents_needed, .. } = self.evidence;
        let wanted = exactly(self.precision);
        write!(f, "A precision of {wanted} cannot be shown. ")?;
        match best_precision {
            Some(best) => write!(f, "These {documents} documents show at most {}.", exactly(best))?,
            None => write!(f, "These {documents} documents show no precision worth promising.")?,
        }
        match documents_needed.map(|needed| (needed, needed.saturating_sub(documents))) {
            Some((needed, more)) => write!(
                f,
                "\n{wanted} needs about {needed} checked documents like these, which is {more} more."
            ),
            None if documents == 0 => {
                write!(f, "\nIt needs checked documents that were taken at random.")
            }
            None => write!(
                f,
                "\nMore documents like these would not show {wanted}: too many of even the most confident fields \
                 are wrong. Check the labels, or try a stronger model."
            ),
        }
    }

    fn write_tables(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Evidence { documents, thresholds, fields, .. } = &self.evidence;
        let cells = |row: &Row| {
            let (coverage, precision) = (
                percent(row.passed, row.fields),
                percent(row.passed - row.wrong.min(row.passed), row.passed),
            );
            format!("{coverage:>8}  {precision:>9}  {:>5}", row.wrong)
        };
        write!(f, "\n\nthreshold  coverage  precision  wrong  documents that pass")?;
        // Where several thresholds let the same fields pass, show only the chosen one, or else the
        // lowest.
        for alike in
            thresholds.chunk_by(|a, b| a.passed == b.passed).filter(|rows| rows[0].passed > 0)
        {
            let chosen = alike.iter().find(|row| Some(row.threshold) == self.threshold);
            let (row, mark) =
                chosen.map_or((&alike[alike.len() - 1], ""), |row| (row, "  <- chosen"));
            write!(
                f,
                "\n{:>9}  {}  {:>19}{mark}",
                row.threshold,
                cells(row),
                percent(row.documents_passed, *documents)
            )?;
        }
        let Some(first) = fields.values().next() else { return Ok(()) };
        let heading = format!("field, at {}", first.threshold);
        let width =
            fields.keys().map(|name| name.chars().count()).fold(heading.len(), usize::max).min(60);
        write!(f, "\n\n{heading:width$}  coverage  precision  wrong")?;
        fields.iter().try_for_each(|(name, row)| {
            write!(f, "\n{:width$}  {}", Printable(name).to_string(), cells(row))
        })?;
        write!(
            f,
            "\n\nThe tables show what was observed. A promise is for all fields together, and not for each."
        )
    }
}

impl Evidence {
    fn write_counts(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "\n\nChecked documents that are the evidence: {}", self.documents)?;
        for (count, what) in [
            (self.failed, "Of those, with no value from the model"),
            (self.picked, "Not evidence, since they were picked for being unsure"),
            (self.repeated, "Not evidence, since they repeat another's text"),
            (self.skipped, "Not learnt from, since they have no text or do not fit the type"),
        ] {
            if count > 0 {
                write!(f, "\n{what}: {count}")?;
            }
        }
        if !self.fields_without_labels.is_empty() {
            write!(
                f,
                "\nNothing is shown for the fields that no label has, so a value there is unsure: {:?}",
                self.fields_without_labels
            )?;
        }
        Ok(())
    }
}
