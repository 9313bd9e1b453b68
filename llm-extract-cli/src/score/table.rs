//! A score as a table for people.

use std::fmt::{self, Display, Formatter};

use super::Score;

fn percent(share: Option<f64>) -> String {
    share.map_or_else(|| "-".to_owned(), |share| format!("{:.1}%", share * 100.0))
}

impl Display for Score {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let fields = self.fields.iter().map(|(name, it)| (name.escape_debug().to_string(), it));
        let rows: Vec<_> = fields.chain([("overall".to_owned(), &self.overall)]).collect();
        let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(60);
        writeln!(
            f,
            "{:width$}  right  wrong  missing  coverage  precision  95% interval",
            "field"
        )?;
        for (name, figures) in rows {
            let (tally, [low, high]) =
                (figures.tally, [0, 1].map(|end| figures.interval.map(|it| it[end])));
            writeln!(
                f,
                "{name:width$}  {:>5}  {:>5}  {:>7}  {:>8}  {:>9}  {} to {}",
                tally.right,
                tally.wrong,
                tally.missing,
                percent(figures.coverage),
                percent(figures.precision),
                percent(low),
                percent(high),
            )?;
        }
        write!(f, "\n{} documents, {} failed, {} calls", self.documents, self.failed, self.calls)?;
        for (what, names) in [
            ("Labelled ids with no result, counted as missing", &self.labels_without_results),
            ("Results with no label, not scored", &self.results_without_labels),
            ("Fields that no label has, not scored", &self.fields_without_labels),
        ] {
            if !names.is_empty() {
                write!(f, "\n{what}: {names:?}")?;
            }
        }
        Ok(())
    }
}
