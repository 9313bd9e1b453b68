//! A calibration: a confidence threshold, the evidence for it, and the setup that it is valid for.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::Path;

use llm_extract_learn::statistics::{self, Judged, Passed, THRESHOLDS};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::drift::Spread;
use super::labelled::read_text;
use super::lessons::Lessons;
use crate::failure::Failure;
use crate::json::Tree;
use crate::report::FailureKind;
use crate::schema;
use crate::scoring::{Answer, Score, name_of};
use crate::text::Printable;

/// The version of the file. It also rises whenever confidences are computed in a new way, since an
/// old threshold then says nothing about them.
const VERSION: u32 = 1;

/// A threshold above which fields need no review, with the evidence for it.
///
/// `Extractor::calibrate` makes one, and `Extractor::calibration` applies it. Store it with serde,
/// as JSON. It holds no document or value. `Display` says in words what can be promised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    version: u32,
    /// The precision that was asked for.
    pub(super) precision: f64,
    pub(super) threshold: Option<f64>,
    bound_to: Binding,
    pub(super) evidence: Evidence,
}

/// What the confidences depend on, apart from the document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Binding {
    /// A digest of the type.
    #[serde(rename = "type")]
    pub output: String,
    /// How the document is read, such as `whole` or `as a list`.
    pub reading: String,
    /// The first model, with its fallbacks and second opinions.
    pub models: String,
    /// A digest of the prompt and the settings that change it.
    pub prompt: String,
    /// A digest of the checked documents.
    pub labels: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Evidence {
    /// The documents that were tested on, and those of them that gave no value.
    pub documents: usize,
    pub failed: usize,
    /// How many checked documents were left out of the evidence for each of two reasons.
    pub picked: usize,
    pub repeated: usize,
    /// How many checked documents were not learnt from.
    pub skipped: usize,
    pub best_precision: Option<f64>,
    /// If the precision is not shown: about how many documents like these would show it.
    pub documents_needed: Option<usize>,
    /// The counts of what passes each threshold.
    pub thresholds: Vec<Row>,
    /// The counts for each field: at the chosen threshold or, if there is none, at the one with the
    /// best precision.
    pub fields: BTreeMap<String, Row>,
    pub fields_without_labels: Vec<String>,
    /// The share of a document's confidences that are below the threshold.
    pub unsure: Spread,
}

/// The counts of what passes one threshold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Row {
    pub threshold: f64,
    pub fields: usize,
    pub passed: usize,
    pub wrong: usize,
    /// The documents in which everything passes.
    pub documents_passed: usize,
}

impl Row {
    fn new(threshold: f64, documents: &[Vec<Judged>], documents_passed: usize) -> Self {
        let passed: Vec<_> = documents.iter().map(|fields| Passed::at(threshold, fields)).collect();
        let Passed { fields: passed, wrong } = Passed::total(&passed);
        Self {
            threshold,
            fields: documents.iter().map(Vec::len).sum(),
            passed,
            wrong,
            documents_passed,
        }
    }
}

/// A run of the model over the checked documents.
pub(crate) struct Trial<'a> {
    pub binding: Binding,
    pub schema: &'a schema::TypeGraph,
    pub answers: Vec<Answer>,
}

fn refusal(message: String) -> Failure {
    Failure::new(FailureKind::InvalidRequest, message)
}

fn json_of(tree: &Tree) -> Value {
    serde_json::to_value(tree).unwrap_or_default()
}

impl Lessons {
    /// Finds the lowest threshold at which the trial shows `precision`.
    pub fn calibrate(&self, trial: Trial<'_>, precision: f64) -> Result<Calibration, Failure> {
        let answers = trial.answers;
        let answered: HashSet<_> = answers.iter().map(|answer| &answer.id).collect();
        let labels = self.sample.labels.iter().filter(|(id, _)| answered.contains(id));
        let labels: Vec<_> = labels.map(|(id, label)| (id.as_str(), json_of(label))).collect();
        let mut score = Score::new(labels.iter().map(|(id, label)| (*id, label)), &answers)?;
        let is_compared = |path: &str| trial.schema.marks_at(&path_of(path)).is_compared;
        score
            .compared
            .iter_mut()
            .for_each(|(_, fields)| fields.retain(|it| is_compared(&it.place.field)));
        score.fields_without_labels.retain(|field| is_compared(field));
        let documents = score
            .compared
            .iter()
            .map(|(_, fields)| fields.iter().map(|it| it.for_threshold()).collect());
        let documents: Vec<Vec<_>> = documents.collect();

        let threshold = statistics::threshold(&documents, precision);
        let best = statistics::best_precision(&documents);
        let in_force = threshold.or(best.map(|(_, threshold)| threshold)).unwrap_or(0.5);
        let mut by_field = BTreeMap::<_, Vec<_>>::new();
        for field in score.compared.iter().flat_map(|(_, fields)| fields) {
            by_field.entry(name_of(field).to_owned()).or_default().push(field.for_threshold());
        }
        let with_values = answers.iter().filter(|answer| answer.value.is_some());
        let row = |threshold| {
            let passes = |it: &&Answer| {
                it.doubts.is_empty() && it.confidence.values().all(|&it| it >= threshold)
            };
            Row::new(threshold, &documents, with_values.clone().filter(passes).count())
        };
        let mut unsure = Spread::default();
        with_values
            .clone()
            .for_each(|answer| unsure.add(answer.confidence.values().copied(), in_force));
        let evidence = Evidence {
            documents: labels.len(),
            failed: score.failed,
            picked: self.sample.picked,
            repeated: self.sample.repeated,
            skipped: self.skipped.len(),
            best_precision: best.map(|(precision, _)| precision),
            documents_needed: threshold
                .is_none()
                .then(|| statistics::documents_needed(&documents, precision))
                .flatten(),
            thresholds: THRESHOLDS.map(row).into(),
            fields: by_field
                .into_iter()
                .map(|(name, it)| (name, Row::new(in_force, &[it], 0)))
                .collect(),
            fields_without_labels: score.fields_without_labels,
            unsure,
        };
        Ok(Calibration {
            version: VERSION,
            precision,
            threshold,
            bound_to: trial.binding,
            evidence,
        })
    }
}

/// The path of the first instance of a field such as `lines[].price`.
fn path_of(field: &str) -> crate::report::Path {
    use crate::report::Segment;
    let steps = field.replace("[]", ".[]");
    let step =
        |step: &str| if step == "[]" { Segment::Index(0) } else { Segment::Key(step.to_owned()) };
    crate::report::Path(steps.split('.').filter(|step| !step.is_empty()).map(step).collect())
}

impl Calibration {
    /// Reads a calibration from its JSON file.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is no calibration of a version that this release knows.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let text = read_text(path.as_ref())?;
        let json = serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}'));
        let read = match json {
            _ if text.trim().is_empty() => {
                Err("it is empty, as it is when `calibrate` could not show the precision"
                    .to_owned())
            }
            Ok(json) if json["version"].is_u64() && json["version"] != VERSION => {
                Err(other_version(&json["version"]))
            }
            json => json
                .and_then(serde_json::from_value)
                .map_err(|error| format!("it is not a calibration: {error}")),
        };
        read.map_err(|why| {
            let message = format!("{}: {why}", path.as_ref().display());
            io::Error::new(io::ErrorKind::InvalidData, Printable(&message).to_string())
        })
    }

    /// The confidence below which a field is `unsure`. It is `None` if the precision that was asked
    /// for could not be shown, and an extractor then refuses the calibration.
    pub fn threshold(&self) -> Option<f64> {
        self.threshold
    }

    /// The precision that was asked for.
    pub fn precision(&self) -> f64 {
        self.precision
    }

    /// The highest precision that these documents can show, if it is at least 50%.
    pub fn best_precision(&self) -> Option<f64> {
        self.evidence.best_precision
    }

    /// The share of fields that passed the threshold.
    pub fn coverage(&self) -> Option<f64> {
        self.row().map(|row| row.passed as f64 / row.fields.max(1) as f64)
    }

    pub(super) fn row(&self) -> Option<&Row> {
        self.evidence.thresholds.iter().find(|row| Some(row.threshold) == self.threshold)
    }

    /// The threshold, if the calibration is valid for the setup `now`.
    pub(crate) fn threshold_for(&self, now: &Binding) -> Result<f64, Failure> {
        let then = &self.bound_to;
        let why = if self.version != VERSION {
            other_version(&self.version)
        } else if now.labels.is_empty() {
            "it needs the checked documents that it was made with: give them to `learn_from`, or as `--examples`".to_owned()
        } else if let Some((.., what)) = [
            (&then.output, &now.output, "another type or schema".to_owned()),
            (
                &then.reading,
                &now.reading,
                format!("documents that are read {}", Printable(&then.reading)),
            ),
            (&then.models, &now.models, format!("the model {}", Printable(&then.models))),
            (&then.labels, &now.labels, "other checked documents".to_owned()),
            (&then.prompt, &now.prompt, "another prompt".to_owned()),
        ]
        .into_iter()
        .find(|(then, now, _)| then != now)
        {
            format!("it was made for {what}. Calibrate again")
        } else if let Some(threshold) = self.threshold {
            return Ok(threshold);
        } else {
            "it could not show the precision that was asked for".to_owned()
        };
        Err(refusal(format!("the calibration does not apply: {why}")))
    }
}

fn other_version(version: &impl std::fmt::Display) -> String {
    format!("it has version {version}, and this release reads version {VERSION}. Calibrate again")
}
