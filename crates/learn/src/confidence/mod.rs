//! Estimates how likely each part of a model's answer is to be right, from checked documents of the
//! same kind.

mod classifier;
mod document;
mod fields;
mod layout;
mod regression;
mod signs;
mod spans;
mod tagger;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

pub use self::document::{Content, Document, Entry};
use self::fields::{EMPTY, Field, Method};
use self::signs::Signs;
use self::spans::Spans;
use self::tagger::Tagger;

/// A model of where the fields of one kind of document stand, and of the values that they take.
pub struct Judge {
    fields: BTreeMap<String, Field>,
    tagger: Tagger,
    documents: usize,
}

impl Judge {
    /// Fits it to checked documents, in time that is linear in their total length.
    pub fn fit(checked: &[&Document]) -> Self {
        let (fields, tagger) = fields::fit(checked);
        Self { fields, tagger, documents: checked.len() }
    }

    /// For each entry of `answer`, the log odds that it is right. They mean little if the judge was
    /// fitted on this same document.
    pub fn log_odds(&self, answer: &Document) -> Vec<f64> {
        let mut reading = Reading::new(self, answer);
        (0..answer.entries.len())
            .map(|entry| reading.signs(entry).log_odds(self.documents))
            .collect()
    }
}

/// The judge's working state for one answer.
struct Reading<'a> {
    fields: &'a BTreeMap<String, Field>,
    answer: &'a Document,
    /// Where the tagger puts each of its fields.
    tagged: Vec<Spans>,
    /// For each tagged field and each word: the expected number of the field's spans that start
    /// before that word and that the answer lacks.
    unclaimed: Vec<Vec<f64>>,
    /// For each, how many values the answer has in places where the tagger expects none.
    misplaced: Vec<f64>,
    /// The spans that earlier items of a list have taken, by field.
    taken: HashSet<(usize, Range<usize>)>,
    /// The features of each passage that a classifier has read.
    passages: HashMap<Range<usize>, Vec<u64>>,
}

impl<'a> Reading<'a> {
    fn new(judge: &'a Judge, answer: &'a Document) -> Self {
        let tagged = judge.tagger.tag(&answer.layout);
        let starts = |spans: &Spans| spans.chances.iter().map(|roles| roles[0]).collect::<Vec<_>>();
        let mut unclaimed: Vec<_> = tagged.iter().map(starts).collect();
        let mut misplaced = vec![0.0; tagged.len()];
        for (entry, spans) in answer.entries.iter().zip(&answer.spans) {
            if let Some(Method::Tagged(column)) =
                judge.fields.get(&entry.field).map(|it| &it.method)
            {
                let words = spans.iter().flat_map(Range::clone);
                let claimed: f64 =
                    words.map(|it| std::mem::take(&mut unclaimed[*column][it])).sum();
                if matches!(entry.content, Content::Value { .. }) {
                    misplaced[*column] += (1.0 - claimed.min(1.0)).powi(4);
                }
            }
        }
        for starts in &mut unclaimed {
            starts.insert(0, 0.0);
            (1..starts.len()).for_each(|word| starts[word] += starts[word - 1]);
        }
        let (taken, passages) = Default::default();
        Self { fields: &judge.fields, answer, tagged, unclaimed, misplaced, taken, passages }
    }

    fn signs(&mut self, number: usize) -> Signs {
        let entry = &self.answer.entries[number];
        let field = self.fields.get(&entry.field);
        let value = match entry.content {
            Content::Value { hash, .. } => hash,
            Content::Empty => EMPTY,
            Content::List => return self.nothing_missing(number),
        };
        let Some(field) = field else {
            return if value == EMPTY { self.nothing_missing(number) } else { Signs::NeverFilled };
        };
        match &field.method {
            Method::Tagged(_) if value == EMPTY => self.nothing_missing(number),
            Method::Tagged(column) => self.copied(number, field, *column, value),
            Method::Classified(classifier) => {
                let features = self.passages.entry(self.answer.passage(number));
                let features = features
                    .or_insert_with_key(|it| self.answer.layout.passage_features(it.clone()));
                let unseen = classifier.unseen;
                match classifier.judge(features, value) {
                    Some((chance, entropy)) => Signs::Class { chance, entropy, unseen },
                    None => Signs::NewClass { unseen },
                }
            }
        }
    }

    /// The signals for a value of a field whose labels are mostly copied from the text.
    fn copied(&mut self, number: usize, field: &Field, column: usize, value: u64) -> Signs {
        let (places, is_known) = (&self.answer.spans[number], field.values.contains(&value));
        let in_list = self.answer.entries[number].item.is_some();
        let is_repeat = |place: &Range<usize>| !self.taken.insert((column, place.clone()));
        if places.is_empty() || (in_list && places.first().is_some_and(is_repeat)) {
            return Signs::NotInText { share_of_labels: field.share_not_found() };
        }
        let chance =
            |spans: &Spans| places.iter().map(|it| spans.log_chance(it).exp()).sum::<f64>();
        let others = self.tagged.iter().enumerate().filter(|&(other, _)| other != column);
        Signs::Copied {
            chance: chance(&self.tagged[column]).min(1.0),
            rival: others.map(|(_, spans)| chance(spans)).fold(0.0, f64::max).min(1.0),
            is_known,
            labels: field.found,
            offset_share: self.answer.offset(number).map(|offset| field.share_at(offset)),
        }
    }

    /// The signals that nothing is missing from an empty field, an empty object or a list.
    fn nothing_missing(&self, number: usize) -> Signs {
        let (entry, passage) = (&self.answer.entries[number], self.answer.passage(number));
        let is_within = |name: &str| {
            let rest = name.strip_prefix(&entry.field);
            rest.is_some_and(|it| {
                it.is_empty() || entry.field.is_empty() || it.starts_with(['.', '['])
            })
        };
        let within = self.fields.iter().filter(|(name, _)| is_within(name)).map(|(_, field)| field);
        // The mean number of spans that are missing, over the fields, by how often each is filled.
        let (mut sum, mut labels) = (0.0, 0.0);
        for field in within.clone() {
            let Method::Tagged(column) = field.method else { continue };
            let unclaimed =
                self.unclaimed[column][passage.end] - self.unclaimed[column][passage.start];
            let missing = match (field.is_repeated, entry.item) {
                (false, _) => -self.tagged[column].log_chance_of_none(),
                (true, Some(_)) => unclaimed,
                // An item with a wrong value leaves its true place unclaimed, but should not also
                // count as missing.
                (true, None) => (unclaimed - self.misplaced[column]).max(0.05 * unclaimed),
            };
            (sum, labels) =
                (sum + missing.max(0.0) * field.found as f64, labels + field.found as f64);
        }
        let mean = sum / labels;
        let is_list = |(name, _): (&String, _)| {
            is_within(name) && name[entry.field.len()..].starts_with("[]")
        };
        match () {
            () if within.count() == 0 => Signs::AlwaysEmpty,
            () if labels == 0.0 => Signs::Unknown,
            () if self.fields.iter().any(is_list) => Signs::WholeList { missing: mean },
            () => Signs::Empty { chance: (-mean).exp() },
        }
    }
}
