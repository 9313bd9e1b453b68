//! The text that values are looked for in.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::captions::best_captioned;
use super::locale::Locale;
use super::passage::{Context, Passage};
use super::place::{Fit, Place, Rival};
use super::placement::{self, Leaf};
use super::sought::{Sought, SoughtKind, Step, Steps};
use crate::printable::excerpt;

/// Whether a value was found, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// The value is not in the text.
    Absent,
    /// The value is in the text.
    Present {
        /// The byte range in the whole input. It is `None` if the match is in a passage outside the
        /// input, such as an earlier turn of a conversation.
        span: Option<Range<usize>>,
        /// Set if the matched text can also be read in another way, and nothing shows which is
        /// meant.
        other_reading: Option<OtherReading>,
    },
}

/// A second way to read the text at a value's place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OtherReading {
    /// The text that reads in two ways, shortened and safe to show.
    pub printed: String,
    /// What else it may mean, such as `2024-03-04` or `a part of a date`.
    pub meaning: String,
    /// Whether a [`Locale`] would choose between the two readings.
    pub is_regional: bool,
}

/// The passages that values may come from. The first is preferred.
///
/// A passage is indexed when it is first searched, and clones share the indexes.
#[derive(Clone)]
pub struct Source {
    passages: Arc<[Passage]>,
    locale: Locale,
    is_partly_searchable: bool,
}

impl Source {
    /// A source with one passage, which is the whole input.
    pub fn new(text: Arc<str>) -> Self {
        Self::of([(text, Some(0))])
    }

    /// A source with several passages. Each comes with its offset in the whole input, or `None` if
    /// it is not part of the input.
    pub fn of(passages: impl IntoIterator<Item = (Arc<str>, Option<usize>)>) -> Self {
        let passages = passages.into_iter().map(|(text, offset)| Passage::new(text, offset));
        Self {
            passages: passages.collect(),
            locale: Locale::default(),
            is_partly_searchable: false,
        }
    }

    /// Sets the locale, which decides how to read dates and decimals when the passages do not show
    /// that.
    #[must_use]
    pub fn locale(self, locale: Locale) -> Self {
        Self { locale, ..self }
    }

    /// Sets whether part of the input, such as a picture, is missing from the passages and so
    /// cannot be searched.
    #[must_use]
    pub fn partly_searchable(self, is_partly_searchable: bool) -> Self {
        Self { is_partly_searchable, ..self }
    }

    /// Whether a value that is [`Evidence::Absent`] may be in the input all the same.
    pub fn is_partly_searchable(&self) -> bool {
        self.is_partly_searchable
    }

    /// The text of the first passage.
    pub fn text(&self) -> &str {
        self.passages.first().map_or("", |passage| &passage.text)
    }

    /// Whether any passage contains exactly this text, including its case and punctuation.
    pub fn contains(&self, text: &str) -> bool {
        self.passages.iter().any(|passage| passage.text.contains(text))
    }

    /// Every place of one value, in order, as bytes of the whole input.
    pub fn spans(&self, value: &str, kind: SoughtKind) -> Vec<Range<usize>> {
        let joined = Joined::new(self);
        joined.find(value, kind).iter().filter_map(|place| joined.in_input(&place.span)).collect()
    }

    /// Finds the evidence for each leaf of one value. Pass the leaves in the order in which the
    /// value has them.
    pub fn locate(&self, leaves: &[Sought<impl Steps>]) -> Vec<Evidence> {
        if leaves.is_empty() {
            return Vec::new();
        }
        let (joined, mut ids, mut places) = (Joined::new(self), HashMap::new(), Vec::new());
        let leaves = leaves.iter().map(|Sought { path, value, kind }| {
            let value = *ids.entry((value, kind)).or_insert_with(|| {
                places.push(joined.find(value, *kind));
                places.len() - 1
            });
            let path: Vec<_> = path.steps().collect();
            // The fields of a list's item are kept together by their row, and have no captions.
            let is_in_list = path.iter().any(|step| matches!(step, Step::Index(_)));
            if let (Some(Step::Key(name)), false) = (path.last(), is_in_list)
                && let Some(best) =
                    best_captioned(name, &places[value], |place| joined.before(place))
            {
                places.push(best);
                return Leaf { path, value: places.len() - 1 };
            }
            Leaf { path, value }
        });
        let leaves: Vec<_> = leaves.collect();
        let chosen =
            placement::choose(&leaves, &places, &joined.line_starts(), joined.start_of_first());

        let mut taken: Vec<_> =
            chosen.iter().flatten().map(|it| (it.span.start, it.span.end)).collect();
        taken.sort_unstable();
        taken.dedup();
        let evidence = |place: &Place| {
            let is_still_possible = |rival: &&Rival| {
                let from = |at| taken[taken.partition_point(|&(start, _)| start < at)..].first();
                let has_sibling = from(rival.printed.start)
                    .is_some_and(|&(_, end)| end <= place.span.start)
                    || from(place.span.end).is_some_and(|&(start, _)| start < rival.printed.end);
                !(rival.yields_to_sibling && has_sibling)
            };
            let other_reading = place.rival.as_deref().filter(is_still_possible).map(|rival| {
                let (passage, printed) = joined.split(&rival.printed);
                OtherReading {
                    printed: excerpt(&passage.text[printed], 60),
                    meaning: rival.meaning.clone(),
                    is_regional: rival.is_regional,
                }
            });
            Evidence::Present { span: joined.in_input(&place.span), other_reading }
        };
        chosen.into_iter().map(|place| place.map_or(Evidence::Absent, evidence)).collect()
    }
}

/// Treats the passages as one text, in the input's order, so that an item's fields may be in
/// different passages.
struct Joined<'a> {
    passages: &'a [Passage],
    locale: Locale,
    /// Each passage's offset in the joined text, and its index.
    starts: Vec<(usize, usize)>,
}

impl<'a> Joined<'a> {
    fn new(source: &'a Source) -> Self {
        let passages = &source.passages[..];
        let mut starts: Vec<_> = (0..passages.len()).map(|index| (0, index)).collect();
        starts.sort_by_key(|&(_, index)| passages[index].offset);
        let mut end = 0;
        for (start, index) in &mut starts {
            (*start, end) = (end, end + passages[*index].text.len() + 1);
        }
        Self { passages, locale: source.locale, starts }
    }

    fn start_of_first(&self) -> usize {
        self.starts.iter().find(|&&(_, index)| index == 0).map_or(0, |&(start, _)| start)
    }

    fn line_starts(&self) -> Vec<usize> {
        let of = |&(start, index): &(usize, usize)| {
            self.passages[index].line_starts().iter().map(move |at| start + at)
        };
        self.starts.iter().flat_map(of).collect()
    }

    /// The places of a value, in order. Passages outside the input, such as earlier turns of a
    /// conversation, give no span, so they are searched only if the input does not have the value.
    fn find(&self, value: &str, kind: SoughtKind) -> Vec<Place> {
        let context = Context { passages: self.passages, locale: self.locale };
        let mut places = Vec::new();
        for has_span in [true, false] {
            for &(start, index) in &self.starts {
                let passage = &self.passages[index];
                if passage.offset.is_some() == has_span {
                    let least = if index == 0 { Fit::Plain } else { Fit::Loose };
                    places.extend(passage.find(value, kind, context).into_iter().map(|place| {
                        let place = place.moved(|span| start + span.start..start + span.end);
                        Place { fit: place.fit.max(least), ..place }
                    }));
                }
            }
            if !places.is_empty() {
                break;
            }
        }
        places.sort_by_key(|place| (place.span.start, place.rival.is_some(), place.fit));
        places.dedup_by_key(|place| place.span.start);
        places
    }

    /// The text of a place's passage, up to the place.
    fn before(&self, place: &Place) -> &'a str {
        let (passage, span) = self.split(&place.span);
        &passage.text[..span.start]
    }

    /// A span as bytes of the whole input, if its passage is a part of that.
    fn in_input(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let (passage, span) = self.split(span);
        passage.offset.map(|offset| offset + span.start..offset + span.end)
    }

    /// Converts a span of the joined text to its passage and the span within that passage.
    fn split(&self, span: &Range<usize>) -> (&'a Passage, Range<usize>) {
        let after = self.starts.partition_point(|&(start, _)| start <= span.start);
        let (start, index) = self.starts[after - 1];
        (&self.passages[index], span.start - start..span.end - start)
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Source({} bytes)",
            self.passages.iter().map(|passage| passage.text.len()).sum::<usize>()
        )
    }
}
