//! Compares results with their labels, field by field.
//!
//! ```
//! use llm_extract::scoring::{Answer, Score};
//! use serde_json::json;
//!
//! let label = json!({"shop": "Acme, Ltd.", "total": 1.5});
//! let answer = Answer::new("a", Some(json!({"shop": "ACME LTD", "total": 150})));
//! let score = Score::new([("a", &label)], &[answer])?;
//! assert_eq!((score.overall.right, score.mistakes[0].path.as_str()), (1, "total"));
//! # Ok::<(), llm_extract::Failure>(())
//! ```

mod compare;
mod figures;
mod leaf;
mod pairing;
mod table;
mod tree;

use std::collections::{BTreeMap, HashMap};

use llm_extract_learn::statistics::paired_test;
use serde::Serialize;
use serde_json::Value;

pub(crate) use self::compare::{Compared, Verdict};
pub use self::figures::Figures;
use self::figures::share;
pub(crate) use self::leaf::Leaf;
use self::tree::Survey;
use crate::failure::Failure;
use crate::report::FailureKind;

/// What a run gave for one document.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Answer {
    /// The document's id.
    pub id: String,
    /// The value, or `None` if the extraction failed.
    pub value: Option<Value>,
    /// The path of each doubt.
    pub doubts: Vec<String>,
    /// The confidence at each path that has one.
    pub confidence: HashMap<String, f64>,
    /// How many calls it took.
    pub calls: usize,
}

impl Answer {
    /// An answer with no doubts, confidences or calls.
    pub fn new(id: impl Into<String>, value: Option<Value>) -> Self {
        Self { id: id.into(), value, ..Self::default() }
    }
}

/// A field that is wrong or missing.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mistake {
    /// The document's id.
    pub id: String,
    /// The field's path in the result. An item that is missing has `[]` in place of an index.
    pub path: String,
    /// The label, or null if there is none.
    pub label: Value,
    /// The result's value, or null if there is none.
    pub value: Value,
    /// Whether it has a doubt, and so would have been looked at.
    pub doubted: bool,
}

/// How a run did against its labels. `Display` gives it as a table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// How many documents have a label.
    pub documents: usize,
    /// How many of them have no field that is wrong or missing.
    pub documents_right: usize,
    /// The same as a share.
    pub document_accuracy: Option<f64>,
    /// How many of them failed. Their fields count as missing and not covered.
    pub failed: usize,
    /// The calls that they took.
    pub calls: usize,
    /// The figures of all fields together.
    pub overall: Figures,
    /// The figures of each field, by its path without indexes, as `lines[].price`.
    pub fields: BTreeMap<String, Figures>,
    /// Each field that is wrong or missing, but for those of documents that have no value.
    pub mistakes: Vec<Mistake>,
    /// The ids whose fields count as missing, since they have no result.
    pub labels_without_results: Vec<String>,
    /// The ids that were not scored, since they have no label.
    pub results_without_labels: Vec<String>,
    /// The fields that were not scored, since no label has them.
    pub fields_without_labels: Vec<String>,
    /// Each labelled document's id and fields.
    #[serde(skip)]
    pub(crate) compared: Vec<(String, Vec<Compared>)>,
}

/// How one run did beside another on the same documents. `Display` says it in words.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The documents in which this run has fewer fields that are wrong or missing.
    pub better: usize,
    /// Those in which it has more.
    pub worse: usize,
    /// This run's wrong and missing fields.
    pub mistakes: usize,
    /// The other run's.
    pub other_mistakes: usize,
    /// The chance of so large a difference between two runs that are equally good. It comes from a
    /// paired sign-flip test, with the document as the unit.
    pub p_value: f64,
}

fn mistakes_in(fields: &[Compared]) -> usize {
    fields.iter().filter(|field| field.verdict != Verdict::Right).count()
}

/// The name of a field in a table.
pub(crate) fn name_of(field: &Compared) -> &str {
    if field.place.field.is_empty() { "(value)" } else { &field.place.field }
}

impl Score {
    /// Scores `answers` against each id's label.
    ///
    /// # Errors
    ///
    /// If more than 5,000 items of one list differ from their labels.
    pub fn new<'a>(
        labels: impl IntoIterator<Item = (&'a str, &'a Value)>,
        answers: &[Answer],
    ) -> Result<Self, Failure> {
        let labels: Vec<_> = labels.into_iter().collect();
        let mut survey = Survey::default();
        labels.iter().for_each(|(_, label)| survey.add(label, ""));
        let mut unscored: HashMap<_, _> = answers.iter().map(|it| (it.id.as_str(), it)).collect();

        let (mut compared, mut mistakes, mut labels_without_results) =
            (Vec::new(), Vec::new(), Vec::new());
        let (absent, mut failed, mut calls) = (Answer::default(), 0, 0_usize);
        for (id, label) in labels {
            let answer = unscored.remove(id);
            labels_without_results.extend(answer.is_none().then(|| id.to_owned()));
            failed += usize::from(answer.is_some_and(|answer| answer.value.is_none()));
            let answer = answer.unwrap_or(&absent);
            calls = calls.saturating_add(answer.calls);
            let value = answer.value.as_ref().map(|value| survey.tree(value, ""));
            let mut fields = compare::compare(&survey.tree(label, ""), value.as_ref(), answer)
                .map_err(|why| {
                    Failure::new(FailureKind::InvalidRequest, format!("document {id:?}: {why}"))
                })?;
            for Compared { place, mistake, .. } in fields.iter_mut().filter(|_| value.is_some()) {
                let Some((label, value)) = mistake.take().map(|pair| *pair) else { continue };
                let (id, path) = (id.to_owned(), place.path.clone());
                mistakes.push(Mistake { id, path, label, value, doubted: place.is_doubted });
            }
            compared.push((id.to_owned(), fields));
        }

        let all = compared.iter().enumerate();
        let all: Vec<_> = all
            .flat_map(|(number, (_, fields))| fields.iter().map(move |it| (number, it)))
            .collect();
        let mut by_field = BTreeMap::<_, Vec<_>>::new();
        all.iter().for_each(|&field| by_field.entry(name_of(field.1)).or_default().push(field));
        let documents_right =
            compared.iter().filter(|(_, fields)| mistakes_in(fields) == 0).count();
        let ids = answers.iter().map(|answer| &answer.id);
        Ok(Self {
            documents: compared.len(),
            documents_right,
            document_accuracy: share(documents_right, compared.len()),
            failed,
            calls,
            overall: Figures::of(&all),
            fields: by_field.iter().map(|(name, it)| (name.to_string(), Figures::of(it))).collect(),
            mistakes,
            labels_without_results,
            results_without_labels: ids
                .filter(|id| unscored.contains_key(id.as_str()))
                .cloned()
                .collect(),
            fields_without_labels: survey.unlabelled.into_iter().collect(),
            compared,
        })
    }

    /// Compares this run with another, on the documents that both were scored on.
    pub fn against(&self, other: &Self) -> Comparison {
        let others: HashMap<_, _> =
            other.compared.iter().map(|(id, it)| (id, mistakes_in(it))).collect();
        let pairs =
            self.compared.iter().filter_map(|(id, it)| Some((mistakes_in(it), *others.get(id)?)));
        let gains: Vec<_> =
            pairs.clone().map(|(ours, theirs)| theirs as i64 - ours as i64).collect();
        Comparison {
            better: gains.iter().filter(|gain| gain.is_positive()).count(),
            worse: gains.iter().filter(|gain| gain.is_negative()).count(),
            mistakes: pairs.clone().map(|pair| pair.0).sum(),
            other_mistakes: pairs.map(|pair| pair.1).sum(),
            p_value: paired_test(&gains),
        }
    }
}
