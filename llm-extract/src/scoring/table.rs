//! A score and a comparison, for people.

use std::fmt::{self, Display, Formatter};

use serde_json::Value;

use super::{Comparison, Score};
use crate::text::excerpt;

/// The table lists no more mistakes than this. The JSON has them all.
const MOST_MISTAKES: usize = 50;

fn percent(share: Option<f64>) -> String {
    share.map_or_else(|| "-".to_owned(), |share| format!("{:.1}%", share * 100.0))
}

impl Display for Score {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let fields = self.fields.iter().map(|(name, figures)| (name.as_str(), figures));
        let rows: Vec<_> = fields.chain([("overall", &self.overall)]).collect();
        let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(60);
        writeln!(
            f,
            "{:width$}  right  wrong  missing  coverage  precision  95% interval",
            "field"
        )?;
        for (name, figures) in rows {
            let [low, high] = [0, 1].map(|end| percent(figures.interval.map(|it| it[end])));
            writeln!(
                f,
                "{name:width$}  {:>5}  {:>5}  {:>7}  {:>8}  {:>9}  {low} to {high}",
                figures.right,
                figures.wrong,
                figures.missing,
                percent(figures.coverage),
                percent(figures.precision),
            )?;
        }
        writeln!(
            f,
            "\n{} documents, {} failed, {} calls",
            self.documents, self.failed, self.calls
        )?;
        let (fields, documents) = (percent(self.overall.accuracy), percent(self.document_accuracy));
        write!(f, "{fields} of fields are right, and {documents} of documents are wholly right")?;
        let mut all_fields = self.compared.iter().flat_map(|(_, fields)| fields);
        if let Some(auroc) =
            self.overall.auroc.filter(|_| all_fields.any(|it| it.place.confidence.is_some()))
        {
            let precision = percent(self.overall.precision_at_70);
            write!(f, "\n{precision} of the most confident 70% are right (AUROC {auroc:.2})")?;
        }
        for (what, names) in [
            ("Labelled ids with no result, counted as missing", &self.labels_without_results),
            ("Results with no label, not scored", &self.results_without_labels),
            ("Fields that no label has, not scored", &self.fields_without_labels),
        ] {
            if !names.is_empty() {
                write!(f, "\n{what}: {names:?}")?;
            }
        }
        self.list_mistakes(f)
    }
}

impl Score {
    /// Those with no doubt come first, since nobody would have looked at them.
    fn list_mistakes(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let shown = |value: &Value| match value {
            Value::Null => "nothing".to_owned(),
            value => excerpt(&value.to_string(), 100),
        };
        let mut mistakes: Vec<_> = self.mistakes.iter().collect();
        mistakes.sort_by_key(|mistake| mistake.doubted);
        for (number, it) in mistakes.iter().take(MOST_MISTAKES).enumerate() {
            let heading = if number == 0 { "\n\nWrong or missing:" } else { "" };
            let (id, value, label) = (excerpt(&it.id, 60), shown(&it.value), shown(&it.label));
            let doubted = if it.doubted { " (doubted)" } else { "" };
            write!(
                f,
                "{heading}\n  {id}  {}: {value}, where the label has {label}{doubted}",
                it.path
            )?;
        }
        match mistakes.len().saturating_sub(MOST_MISTAKES) {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more, which the JSON lists"),
        }
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { better, worse, mistakes, other_mistakes, p_value } = self;
        let verdict = match *p_value < 0.05 {
            true if mistakes < other_mistakes => "This run is better",
            true => "This run is worse",
            false => "The difference may be chance",
        };
        write!(
            f,
            "This run has {mistakes} wrong or missing fields, and the other has {other_mistakes}. It \
             does better on {better} documents and worse on {worse}.\n{verdict} (p = {p_value:.3})."
        )
    }
}
