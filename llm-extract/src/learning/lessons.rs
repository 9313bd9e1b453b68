//! The checked documents parsed as one type, with the confidence models that are fitted on them.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use llm_extract_learn::Index;
use llm_extract_learn::confidence::{Content, Document, Judge};

use super::entries::entries;
use super::labelled::{Checked, Labelled, sorted};
use crate::failure::Failure;
use crate::json::{Tree, without_padding};
use crate::output::{LlmOutput, Output};
use crate::parser::Parser;
use crate::protocol::Finish;
use crate::report::{FailureKind, Path, Segment};
use crate::sync::lock;
use crate::text::{Printable, is_blank};

/// The number of cross-validation folds. A checked document is judged by a model that was fitted
/// without its fold.
const FOLDS: usize = 10;
/// A program may make a type for each document, so only the latest types are remembered.
const MOST_TYPES: usize = 8;

/// Checked documents, with their lessons for each type that has been extracted.
pub(crate) struct Learner {
    pub labelled: Labelled,
    pub digest: String,
    /// By the id of the type.
    lessons: Mutex<VecDeque<(u64, Arc<Lessons>)>>,
}

impl Learner {
    pub fn new(labelled: Labelled) -> Self {
        Self { digest: labelled.digest(), labelled, lessons: Mutex::default() }
    }

    /// The lessons for one type. `parser` reads stored values.
    pub fn lessons<T: LlmOutput>(
        &self,
        output: &dyn Output<T>,
        parser: &Parser,
    ) -> Result<Arc<Lessons>, Failure> {
        let id = output.expected().described().id;
        let mut known = lock(&self.lessons);
        let lessons =
            known.iter().find(|it| it.0 == id).map(|it| it.1.clone()).unwrap_or_else(|| {
                let lessons = Arc::new(Lessons::new(&self.labelled, output, parser));
                if let Some(skipped) = lessons.skipped_in_words() {
                    tracing::warn!("{skipped}");
                }
                known.truncate(MOST_TYPES - 1);
                known.push_front((id, lessons.clone()));
                lessons
            });
        if lessons.usable.is_empty() {
            let why = lessons.skipped_in_words().unwrap_or("none was given".to_owned());
            let message = format!("there is no checked document to learn from: {why}");
            return Err(Failure::new(FailureKind::InvalidRequest, message));
        }
        Ok(lessons)
    }
}

/// A checked document that fits the type.
pub(super) struct Lesson {
    /// The document, with its value normalised by parsing it as the type.
    pub checked: Checked,
    /// It is the same for two texts that differ only in their spacing and letter case.
    pub text_key: u64,
    /// The first place of each string and number of the value that is in the text.
    pub found: Vec<(String, Range<usize>)>,
    document: Document,
}

pub(crate) struct Lessons {
    /// In the order of their ids, so that the order of a file's lines makes no difference.
    pub(super) usable: Vec<Lesson>,
    /// The id of each document that cannot be used, with the reason.
    pub skipped: Vec<(String, String)>,
    pub(super) sample: Sample,
    /// The names of the fields that have a value in some checked document.
    pub(super) labelled_fields: HashSet<String>,
    /// The strings and numbers that are the right value for some checked document without occurring
    /// in its text.
    pub(super) inferred: HashSet<String>,
    pub(super) index: Index,
    text_keys: HashSet<u64>,
    by_id: HashMap<String, usize>,
    /// One for each fold, and last the one for new documents. Each is fitted when it is first needed.
    judges: [OnceLock<Judge>; FOLDS + 1],
}

/// The checked documents that a calibration is tested on.
///
/// A label that does not fit the type stays in the sample. The model cannot be right about such a
/// document, so leaving it out would overstate the precision.
#[derive(Default)]
pub(super) struct Sample {
    /// The id and the label of each.
    pub labels: Vec<(String, Tree)>,
    /// How many documents were left out for having been picked, and for repeating another.
    pub picked: usize,
    pub repeated: usize,
    seen: HashSet<(u64, u64)>,
}

impl Sample {
    fn add(&mut self, checked: &Checked, label: &Tree) {
        // Copies of one text and label are right or wrong together, so only one is evidence.
        let key = (text_key(&checked.text), llm_extract_learn::hash(&sorted(label).to_string()));
        if checked.is_picked {
            self.picked += 1;
        } else if self.seen.insert(key) {
            self.labels.push((checked.id.clone(), label.clone()));
        } else {
            self.repeated += 1;
        }
    }
}

/// Sets the key at `path` to null, if the object that it belongs in exists.
fn set_to_null(tree: &mut Tree, path: &[Segment]) -> Option<()> {
    let (step, rest) = path.split_first()?;
    let child = match (tree, step) {
        (Tree::List(items), Segment::Index(index)) => items.get_mut(*index)?,
        (Tree::Object(entries), Segment::Field(key)) if rest.is_empty() => {
            entries.push((key.to_string(), Tree::Null));
            return Some(());
        }
        (Tree::Object(entries), Segment::Field(key)) => {
            &mut entries.iter_mut().find(|entry| entry.0 == **key)?.1
        }
        _ => return None,
    };
    set_to_null(child, rest)
}

/// Reads a label that the type has refused again, with null for each key that it leaves out. That
/// is how `score` reads a label, and people seldom write the fields that are empty.
fn read_with_nulls(
    label: &Tree,
    refusal: &Failure,
    read: impl Fn(&Tree) -> Result<Tree, Failure>,
) -> Result<Tree, String> {
    let mut filled = label.clone();
    for issue in refusal.issues().iter().filter(|issue| issue.code == "missing") {
        set_to_null(&mut filled, &Path::from_text(&issue.path).0);
    }
    read(&filled).map_err(|failure| match failure.issues().first() {
        Some(issue) if !issue.path.is_empty() => format!(
            "its label does not fit the type: {} should be {}",
            Printable(&issue.path),
            Printable(&issue.expected)
        ),
        _ => "its label does not fit the type".to_owned(),
    })
}

pub(super) fn text_key(text: &str) -> u64 {
    llm_extract_learn::hash(
        &text.trim_start_matches('\u{feff}').split_whitespace().collect::<Vec<_>>().join(" "),
    )
}

fn fold_of(text_key: u64) -> usize {
    (text_key % FOLDS as u64) as usize
}

impl Lessons {
    fn new<T: LlmOutput>(labelled: &Labelled, output: &dyn Output<T>, parser: &Parser) -> Self {
        let (mut usable, mut skipped, mut inferred) = (Vec::new(), Vec::new(), HashSet::new());
        let (mut sample, mut labelled_fields) = (Sample::default(), HashSet::new());
        let parser = parser.clone().max_issues(usize::MAX);
        // Business rules are ignored here, since a label may hold facts that they would reject.
        let read = |label: &Tree| {
            parser.reading(output, &label.to_string(), Finish::Stop).map(|it| it.findings.tree)
        };
        for checked in labelled.by_id() {
            if is_blank(&checked.text) {
                skipped.push((checked.id.clone(), "it has no text".to_owned()));
                continue;
            }
            let value = read(&checked.value);
            sample.add(checked, value.as_ref().unwrap_or(&checked.value));
            let value = value.or_else(|refusal| read_with_nulls(&checked.value, &refusal, read));
            let value = match value {
                Ok(value) => value,
                Err(why) => {
                    skipped.push((checked.id.clone(), why));
                    continue;
                }
            };
            let fields = output.expected().described().graph.fields(&value);
            let (entries, mut found) = (entries(checked.text.clone(), &fields), Vec::new());
            for (field, entry) in fields.iter().zip(&entries) {
                if matches!(entry.content, Content::Value { .. }) {
                    labelled_fields.insert(field.name.clone());
                }
                if let (Tree::Text(value) | Tree::Number(value), Content::Value { places, .. }) =
                    (field.value, &entry.content)
                {
                    let value = without_padding(value).to_owned();
                    match places.first() {
                        Some(place) => found.push((value, place.clone())),
                        None => _ = inferred.insert(value),
                    }
                }
            }
            let (text_key, document) =
                (text_key(&checked.text), Document::new(&checked.text, entries));
            usable.push(Lesson {
                checked: Checked { value, ..checked.clone() },
                text_key,
                found,
                document,
            });
        }
        Self {
            index: Index::new(usable.iter().map(|it| &*it.checked.text)),
            text_keys: usable.iter().map(|it| it.text_key).collect(),
            by_id: usable.iter().map(|it| it.checked.id.clone()).zip(0..).collect(),
            judges: Default::default(),
            usable,
            skipped,
            sample,
            labelled_fields,
            inferred,
        }
    }

    /// A judge that has not seen this document, under its id or its text.
    pub(super) fn judge_for(&self, id: &str, text: &str) -> &Judge {
        let by_text = Some(text_key(text)).filter(|key| self.text_keys.contains(key));
        let key = by_text.or_else(|| Some(self.usable[*self.by_id.get(id)?].text_key));
        let fold = key.map_or(FOLDS, fold_of);
        self.judges[fold].get_or_init(|| {
            let others = self.usable.iter().filter(|it| fold_of(it.text_key) != fold);
            Judge::fit(&others.map(|it| &it.document).collect::<Vec<_>>())
        })
    }

    /// The ids of the documents that a calibration is tested on.
    pub fn sample_ids(&self) -> HashSet<String> {
        self.sample.labels.iter().map(|(id, _)| id.clone()).collect()
    }

    pub fn skipped_in_words(&self) -> Option<String> {
        let ((id, why), count) = (self.skipped.first()?, self.skipped.len());
        let (all, verb) = (count + self.usable.len(), if count == 1 { "was" } else { "were" });
        Some(format!(
            "{count} of {all} checked documents {verb} skipped. The first is {id:?}: {why}"
        ))
    }
}
