//! Finds the values of `#[llm(grounded)]` fields in the text that they were read from.

mod numbers;
mod surroundings;
mod words;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use numbers::Numbers;
use words::Words;

use crate::json::is_number;

/// Where the grounded fields of a value are in its source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grounding {
    pub(crate) checked: bool,
    pub(crate) spans: Vec<(String, Range<usize>)>,
}

impl Grounding {
    /// Whether the fields were looked for. They are not without a source text, as with an image.
    pub fn is_checked(&self) -> bool {
        self.checked
    }

    /// The bytes of the source at which a field first occurs by itself. `path` is as in `lines[2].total`.
    pub fn span(&self, path: &str) -> Option<Range<usize>> {
        self.iter().find(|(known, _)| *known == path).map(|(_, span)| span)
    }

    /// Each grounded field's path and span.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.spans.iter().map(|(path, span)| (path.as_str(), span.clone()))
    }
}

/// A source text, indexed on first use.
pub(crate) struct Source {
    text: Arc<str>,
    words: OnceLock<Words>,
    numbers: OnceLock<Numbers>,
}

impl Source {
    pub fn new(text: Arc<str>) -> Self {
        Self { text, words: OnceLock::new(), numbers: OnceLock::new() }
    }

    /// `number` is in JSON's syntax.
    pub fn find_number(&self, number: &str) -> Option<Range<usize>> {
        self.numbers.get_or_init(|| Numbers::new(&self.text)).find(number)
    }

    pub fn find_text(&self, text: &str) -> Option<Range<usize>> {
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
        write!(f, "Source({} bytes)", self.text.len())
    }
}
