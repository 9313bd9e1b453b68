//! Gathers the labels of each field, and chooses how the field is judged.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::classifier::Classifier;
use super::document::{Content, Document};
use super::tagger::{Sample, Tagger};

/// Stands for the value of a field that is empty.
pub(super) const EMPTY: u64 = 0;
/// A map may have any number of keys. Only the commonest fields are learnt, so that time and memory
/// stay linear.
const MOST_FIELDS: usize = 200;
/// A classifier learns from no more words of a passage than this.
const MOST_WORDS: usize = 2000;

pub(super) enum Method {
    /// Its labels are mostly copied from the text, so the tagger judges it. This is its index in
    /// the tagger.
    Tagged(usize),
    Classified(Classifier),
}

pub(super) struct Field {
    pub method: Method,
    pub is_repeated: bool,
    /// The hashes of its labels.
    pub values: HashSet<u64>,
    /// How many labels it has, and how many of those are in their texts.
    filled: usize,
    pub found: usize,
    /// How many labels are at each distance in lines from the first field of their item.
    offsets: HashMap<isize, usize>,
}

impl Field {
    pub fn share_not_found(&self) -> f64 {
        ((self.filled - self.found) as f64 + 0.25) / (self.filled + 1) as f64
    }

    pub fn share_at(&self, offset: isize) -> f64 {
        let count = self.offsets.get(&offset).map_or(0.0, |&count| count as f64);
        (count + 0.5) / (self.offsets.values().sum::<usize>() + 1) as f64
    }
}

/// Where one field has a value or is empty: the number of a document, and of an entry in it.
type Labels = Vec<(usize, usize)>;

fn value_of(document: &Document, entry: usize) -> u64 {
    match document.entries[entry].content {
        Content::Value { hash, .. } => hash,
        Content::Empty | Content::List => EMPTY,
    }
}

pub(super) fn fit(checked: &[&Document]) -> (BTreeMap<String, Field>, Tagger) {
    let mut by_field = BTreeMap::<_, Labels>::new();
    for (number, document) in checked.iter().enumerate() {
        for (index, entry) in document.entries.iter().enumerate() {
            by_field.entry(entry.field.as_str()).or_default().push((number, index));
        }
    }
    let mut by_field = Vec::from_iter(by_field);
    by_field.retain(|(_, labels)| {
        labels.iter().any(|&(it, entry)| value_of(checked[it], entry) != EMPTY)
    });
    by_field.sort_by_key(|(_, labels)| std::cmp::Reverse(labels.len()));
    by_field.truncate(MOST_FIELDS);

    let mut samples: Vec<_> =
        checked.iter().map(|it| Sample { layout: &it.layout, spans: Vec::new() }).collect();
    let (mut fields, mut repeated) = (BTreeMap::new(), Vec::new());
    for (name, labels) in by_field {
        let filled = labels.iter().map(|&(it, entry)| (checked[it], entry));
        let filled = filled.filter(|&(document, entry)| value_of(document, entry) != EMPTY);
        let found = filled.clone().filter(|(it, entry)| !it.spans[*entry].is_empty()).count();
        let is_repeated = filled.clone().any(|(it, entry)| it.entries[entry].item.is_some());
        let mut offsets = HashMap::new();
        for offset in filled.clone().filter_map(|(document, entry)| document.offset(entry)) {
            *offsets.entry(offset).or_default() += 1;
        }
        let values = filled.clone().map(|(document, entry)| value_of(document, entry)).collect();
        let filled = filled.count();
        let method = if 3 * found >= 2 * filled {
            add_spans(&mut samples, checked, &labels);
            repeated.push(is_repeated);
            Method::Tagged(repeated.len() - 1)
        } else {
            Method::Classified(classify(checked, &labels))
        };
        fields
            .insert(name.to_owned(), Field { method, is_repeated, values, filled, found, offsets });
    }
    (fields, Tagger::fit(repeated, &samples))
}

/// Gives each sample the spans of one more field.
fn add_spans(samples: &mut [Sample<'_>], checked: &[&Document], labels: &Labels) {
    let mut of_each = vec![(Vec::new(), 0, 0); samples.len()];
    for &(number, entry) in labels.iter().filter(|it| value_of(checked[it.0], it.1) != EMPTY) {
        let (spans, (all, filled, lost)) = (&checked[number].spans[entry], &mut of_each[number]);
        all.extend_from_slice(spans);
        (*filled, *lost) = (*filled + 1, *lost + usize::from(spans.is_empty()));
    }
    // A label that was not found is probably in the text anyway. So the text is not used as a
    // negative example for this field, unless the label is one of many in a list.
    for (sample, (spans, filled, lost)) in samples.iter_mut().zip(of_each) {
        sample.spans.push((5 * lost <= filled).then_some(spans));
    }
}

fn classify(checked: &[&Document], labels: &Labels) -> Classifier {
    let sample = |&(number, entry): &(usize, usize)| {
        let (document, words) = (checked[number], checked[number].passage(entry));
        let words = words.start..words.end.min(words.start + MOST_WORDS);
        (document.layout.passage_features(words), value_of(document, entry))
    };
    Classifier::fit(&labels.iter().map(sample).collect::<Vec<_>>())
}
