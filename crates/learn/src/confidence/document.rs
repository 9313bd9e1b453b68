//! A text with a value, which may be its label or a model's answer.

use std::collections::HashMap;
use std::ops::Range;

use super::layout::Layout;

/// One part of a value.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its path without indexes, as `lines[].price`.
    pub field: String,
    /// The innermost list item that it is in. Entries of one item have the same number.
    pub item: Option<usize>,
    /// What it holds.
    pub content: Content,
}

/// What an [`Entry`] holds.
#[derive(Clone, Debug)]
pub enum Content {
    /// A string, a number or a `bool`.
    Value {
        /// The same for any two values that count as equal.
        hash: u64,
        /// Every place where the text has it, in bytes. In a list, only the item's own place.
        places: Vec<Range<usize>>,
    },
    /// Nothing: it is null, or was left out.
    Empty,
    /// A list, whose items are the entries that follow it. Its confidence is the chance that no
    /// item is missing.
    List,
}

/// A text, and a value for it.
pub struct Document {
    pub(super) layout: Layout,
    pub(super) entries: Vec<Entry>,
    /// The words of each entry's places.
    pub(super) spans: Vec<Vec<Range<usize>>>,
    /// For each list item, the first of its entries that has a place.
    anchors: HashMap<usize, usize>,
}

impl Document {
    /// Splits the text into words. The text itself is not kept.
    pub fn new(text: &str, entries: Vec<Entry>) -> Self {
        let layout = Layout::new(text);
        let spans = entries.iter().map(|entry| match &entry.content {
            Content::Value { places, .. } => {
                places.iter().filter_map(|it| layout.words_in(it)).collect()
            }
            Content::Empty | Content::List => Vec::new(),
        });
        let (mut spans, mut anchors): (Vec<Vec<_>>, _) = (spans.collect(), HashMap::new());
        for (number, (entry, spans)) in entries.iter().zip(&mut spans).enumerate() {
            spans.dedup();
            if let Some(item) = entry.item.filter(|_| !spans.is_empty()) {
                anchors.entry(item).or_insert(number);
            }
        }
        Self { layout, entries, spans, anchors }
    }

    fn anchor(&self, entry: usize) -> Option<usize> {
        self.anchors.get(&self.entries[entry].item?).copied()
    }

    /// The words that an entry is about: the lines of its item, or else the whole text.
    pub(super) fn passage(&self, entry: usize) -> Range<usize> {
        let of_item = self.anchor(entry).map(|it| self.layout.surroundings(&self.spans[it][0]));
        of_item.unwrap_or(0..self.layout.len())
    }

    /// How many lines an entry is below the first field of its item, from -3 to 3.
    pub(super) fn offset(&self, entry: usize) -> Option<isize> {
        let line =
            |entry: usize| Some(self.layout.line_of(self.spans[entry].first()?.start) as isize);
        let anchor = self.anchor(entry).filter(|&anchor| anchor != entry)?;
        Some((line(entry)? - line(anchor)?).clamp(-3, 3))
    }
}
