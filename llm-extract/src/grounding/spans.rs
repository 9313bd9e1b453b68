//! Where the grounded fields of a value were found.

use std::ops::Range;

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
