//! Where the grounded fields of a value were found. `llm-extract-text` does the finding.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

pub(crate) use llm_extract_text::grounding::{
    Evidence, Locale, LocaleError, OtherReading, SoughtKind, Source,
};
use llm_extract_text::grounding::{Pages, Step, Steps};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::report::{Path, Segment, ShownPath};

pub(crate) type Sought = llm_extract_text::grounding::Sought<Path>;

impl Steps for Path {
    fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        self.0.iter().map(|segment| match segment {
            Segment::Field(name) => Step::Key(name),
            Segment::Key(key) => Step::Key(key),
            Segment::Index(index) => Step::Index(*index),
        })
    }
}

/// Where the grounded fields of a value are in its source.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Grounding {
    checked: bool,
    spans: Vec<(ShownPath, Range<usize>)>,
    /// The page of each span.
    pages: Vec<usize>,
    /// The indexes of `spans`, in the order of their paths' text.
    by_path: Vec<usize>,
}

impl Grounding {
    pub(crate) fn new(checked: bool, spans: Vec<(Path, Range<usize>)>) -> Self {
        let spans: Vec<(ShownPath, _)> =
            spans.into_iter().map(|(path, span)| (path.into(), span)).collect();
        let mut by_path: Vec<_> = (0..spans.len()).collect();
        by_path.sort_by_key(|&index| spans[index].0.as_str());
        Self { checked, spans, pages: Vec::new(), by_path }
    }

    /// Finds the page of each span. `text` is the whole input, which the spans are bytes of.
    pub(crate) fn find_pages(&mut self, text: &str) {
        if !self.spans.is_empty() {
            let pages = Pages::new(text);
            self.pages = self.spans.iter().map(|(_, span)| pages.at(span.start)).collect();
        }
    }

    /// A grounding with no spans, for a value that has no grounded field.
    #[inline]
    pub(crate) fn empty(checked: bool) -> Self {
        Self { checked, ..Self::default() }
    }

    /// Whether the grounded fields were searched for. This is false when there was no text to
    /// search, as when the only input is an image.
    pub fn is_checked(&self) -> bool {
        self.checked
    }

    /// The byte range in the source text where a field's value was found. `path` uses the names in
    /// the JSON, as in `lines[2].total`.
    pub fn span(&self, path: &str) -> Option<Range<usize>> {
        Some(self.spans[self.index_of(path)?].1.clone())
    }

    /// The page on which a field's span starts, counted from 1. In a text, a form feed ends a page.
    pub fn page(&self, path: &str) -> Option<usize> {
        self.pages.get(self.index_of(path)?).copied()
    }

    fn index_of(&self, path: &str) -> Option<usize> {
        let first = self.by_path.partition_point(|&index| self.spans[index].0.as_str() < path);
        self.by_path.get(first).copied().filter(|&index| self.spans[index].0.as_str() == path)
    }

    /// Each grounded field's path and span.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.spans.iter().map(|(path, span)| (path.as_str(), span.clone()))
    }

    /// Serializes as an object of `path: [start, end]`, in the value's order.
    pub(crate) fn by_name(&self) -> impl Serialize {
        struct Spans<'a>(&'a Grounding);
        impl Serialize for Spans<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.iter().map(|(path, at)| (path, [at.start, at.end])))
            }
        }
        Spans(self)
    }

    #[cfg(feature = "runtime")]
    pub(crate) fn into_spans(self) -> impl Iterator<Item = (Path, Range<usize>)> {
        self.spans.into_iter().map(|(path, span)| (path.into_path(), span))
    }
}

impl fmt::Debug for Grounding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { checked, spans, .. } = self;
        f.debug_struct("Grounding").field("checked", checked).field("spans", spans).finish()
    }
}

/// Serializes as `{"checked": true, "spans": {"total": [7, 11]}, "pages": {"total": 2}}`. `pages`
/// is left out if every span is on the first page.
impl Serialize for Grounding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct PagesByPath<'a>(&'a Grounding);
        impl Serialize for PagesByPath<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.iter().map(|(path, _)| path).zip(&self.0.pages))
            }
        }
        let has_pages = self.pages.iter().any(|&page| page > 1);
        let mut grounding = serializer.serialize_struct("Grounding", 2 + usize::from(has_pages))?;
        grounding.serialize_field("checked", &self.checked)?;
        grounding.serialize_field("spans", &self.by_name())?;
        if has_pages {
            grounding.serialize_field("pages", &PagesByPath(self))?;
        }
        grounding.end()
    }
}

impl<'de> Deserialize<'de> for Grounding {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        struct Stored {
            checked: bool,
            #[serde(deserialize_with = "in_order")]
            spans: Vec<(Path, Range<usize>)>,
            #[serde(default)]
            pages: HashMap<String, usize>,
        }
        let Stored { checked, spans, pages } = Stored::deserialize(deserializer)?;
        let grounding = Self::new(checked, spans);
        let pages = grounding.iter().map(|(path, _)| pages.get(path).copied().unwrap_or(1));
        Ok(Self { pages: pages.collect(), ..grounding })
    }
}

/// Reads an object of `path: [start, end]`, and keeps its order.
fn in_order<'de, D: Deserializer<'de>>(map: D) -> Result<Vec<(Path, Range<usize>)>, D::Error> {
    struct Spans;
    impl<'de> Visitor<'de> for Spans {
        type Value = Vec<(Path, Range<usize>)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object of paths and spans")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut spans = Vec::new();
            while let Some((path, [start, end])) = map.next_entry::<String, [usize; 2]>()? {
                spans.push((Path::from_text(&path), start..end));
            }
            Ok(spans)
        }
    }
    map.deserialize_map(Spans)
}
