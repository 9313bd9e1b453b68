//! What a check of a model found.

use std::fmt;

use serde::Serialize;

use crate::protocol::Usage;
use crate::text::Printable;

/// What a [`ModelCheck`](super::ModelCheck) found. `Display` gives a table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ModelReport {
    /// The model, as `provider/model`.
    pub model: String,
    /// One for each feature.
    pub findings: Vec<Finding>,
    /// How many calls were made.
    pub calls: usize,
    /// The tokens that they took.
    pub usage: Usage,
}

/// Whether one feature works.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// Such as `native mode` or `images`.
    pub feature: &'static str,
    /// `None` if it was not tried, or if the call did not show.
    pub works: Option<bool>,
    /// Whether the model's [`ModelInfo`](crate::ModelInfo) counts on it.
    pub is_expected: bool,
    /// Why it failed or is unknown. It may quote a server's error, and never quotes a reply.
    pub note: Option<String>,
}

impl Finding {
    /// Whether the model's description counts on the feature, and it was seen not to work.
    pub fn differs(&self) -> bool {
        self.is_expected && self.works == Some(false)
    }
}

impl ModelReport {
    /// Whether every feature that the model's description counts on was seen to work.
    pub fn is_as_expected(&self) -> bool {
        self.findings.iter().all(|finding| !finding.is_expected || finding.works == Some(true))
    }
}

impl fmt::Display for ModelReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:<22} {:<8} {:<9} Note", "Feature", "Works", "Expected")?;
        for finding in &self.findings {
            let works = finding.works.map_or("unknown", |works| if works { "yes" } else { "no" });
            let expected = if finding.is_expected { "yes" } else { "-" };
            let note = Printable(finding.note.as_deref().unwrap_or_default());
            let row = format!("{:<22} {works:<8} {expected:<9} {note}", finding.feature);
            writeln!(f, "{}", row.trim_end())?;
        }
        let Usage { input_tokens, output_tokens, .. } = self.usage;
        writeln!(f, "\n{} calls, {input_tokens} tokens in and {output_tokens} out.", self.calls)?;

        let expected_with = |works| {
            let found = self.findings.iter().filter(|it| it.is_expected && it.works == works);
            found.map(|finding| finding.feature).collect::<Vec<_>>().join(", ")
        };
        match (Printable(&self.model), expected_with(Some(false)), expected_with(None)) {
            (model, missing, _) if !missing.is_empty() => {
                write!(f, "{model} differs from its preset in: {missing}.")
            }
            (model, _, unknown) if !unknown.is_empty() => {
                write!(f, "{model} may differ from its preset. The calls did not show: {unknown}.")
            }
            (model, ..) => write!(f, "{model} does all that its preset counts on."),
        }
    }
}
