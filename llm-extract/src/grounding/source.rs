//! The text that values are looked for in.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::numbers::Numbers;
use super::words::Words;
use crate::json::is_number;
use crate::report::Path;

/// One string or number of a value, to be looked for.
#[derive(Clone, Debug)]
pub(crate) struct Sought {
    pub path: Path,
    pub value: String,
    pub kind: SoughtKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SoughtKind {
    Text,
    /// In JSON's syntax.
    Number,
    /// A string that serde code has read, so that `2024-03-05` in it may stand for a date.
    TextOrDate,
}

/// What the source says of one sought value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Evidence {
    Absent,
    Present {
        /// In bytes of the whole input. `None` in a passage that is no part of that.
        span: Option<Range<usize>>,
        /// If the place also reads in another way and nothing settles which: its text, and that
        /// other reading.
        other_reading: Option<(String, String)>,
    },
}

/// The passages that values may come from. The first is preferred.
pub(crate) struct Source(Vec<Passage>);

impl Source {
    pub fn new(text: Arc<str>) -> Self {
        Self::of([(text, Some(0))])
    }

    /// Takes each passage with the offset at which it starts in the whole input, if it is in it.
    pub fn of(passages: impl IntoIterator<Item = (Arc<str>, Option<usize>)>) -> Self {
        Self(passages.into_iter().map(|(text, offset)| Passage::new(text, offset)).collect())
    }

    /// The evidence for each leaf of one value. They come in the value's order.
    pub fn locate(&self, leaves: &[Sought]) -> Vec<Evidence> {
        let locate = |leaf: &Sought| {
            let found = self.0.iter().find_map(|passage| {
                let span = match leaf.kind {
                    SoughtKind::Number => passage.find_number(&leaf.value),
                    SoughtKind::Text | SoughtKind::TextOrDate => passage.find_text(&leaf.value),
                }?;
                let span = passage.offset.map(|offset| offset + span.start..offset + span.end);
                Some(Evidence::Present { span, other_reading: None })
            });
            found.unwrap_or(Evidence::Absent)
        };
        leaves.iter().map(locate).collect()
    }
}

/// A text, indexed on first use.
struct Passage {
    text: Arc<str>,
    offset: Option<usize>,
    words: OnceLock<Words>,
    numbers: OnceLock<Numbers>,
}

impl Passage {
    fn new(text: Arc<str>, offset: Option<usize>) -> Self {
        Self { text, offset, words: OnceLock::new(), numbers: OnceLock::new() }
    }

    /// `number` is in JSON's syntax.
    fn find_number(&self, number: &str) -> Option<Range<usize>> {
        self.numbers.get_or_init(|| Numbers::new(&self.text)).find(number)
    }

    fn find_text(&self, text: &str) -> Option<Range<usize>> {
        self.words.get_or_init(|| Words::new(&self.text)).find(&self.text, text).or_else(|| {
            // As text, `1234.5` may be `1,234.50`, but `7` is not `007` and `1.1` is not `1.10`.
            let span = is_number(text).then(|| self.find_number(text))??;
            self.text[span.clone()]
                .contains(|c: char| !c.is_ascii_digit() && c != '.' && c != '-')
                .then_some(span)
        })
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Source({} bytes)",
            self.0.iter().map(|passage| passage.text.len()).sum::<usize>()
        )
    }
}
