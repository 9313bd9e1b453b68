//! One passage of text. Values are looked for in what a reader sees of it, without its markup.

use std::sync::{Arc, OnceLock};

use super::chars::lines;
use super::index::Index;
use super::locale::Locale;
use super::markup::{is_match_of_markup, render};
use super::place::Place;
use super::raised::without_carets;
use super::rewritten::Rewritten;
use super::sought::SoughtKind;

/// What decides how a passage's numbers and dates are read: all of the input's passages, and its
/// locale.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub passages: &'a [Passage],
    pub locale: Locale,
}

impl<'a> Context<'a> {
    /// The index of what a reader sees of each passage.
    pub fn indexes(self) -> impl Iterator<Item = &'a Index> {
        self.passages.iter().map(|it| it.rendered().map_or(&it.as_written, |(_, index)| index))
    }
}

pub(super) struct Passage {
    pub text: Arc<str>,
    /// The passage's offset in the whole input. It is `None` for text outside the input, such as an
    /// earlier turn of a conversation.
    pub offset: Option<usize>,
    line_starts: OnceLock<Vec<usize>>,
    as_written: Index,
    /// `None` if the text has no markup.
    rendered: OnceLock<Option<(Rewritten, Index)>>,
}

impl Passage {
    pub fn new(text: Arc<str>, offset: Option<usize>) -> Self {
        // A byte order mark is not part of the first line. It is replaced by as many bytes of line
        // breaks, so that offsets do not change.
        let text = match text.strip_prefix('\u{feff}') {
            Some(rest) => ["\n\n\n", rest].concat().into(),
            None => text,
        };
        let as_written = Index::new(Arc::clone(&text));
        Self { text, offset, line_starts: OnceLock::new(), as_written, rendered: OnceLock::new() }
    }

    pub fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| lines(&self.text).map(|(start, _)| start).collect())
    }

    pub fn find(&self, value: &str, kind: SoughtKind, context: Context<'_>) -> Vec<Place> {
        let raised = without_carets(value);
        let shown = raised.as_ref().map_or(value, |raised| &raised.text);
        let mut places = match self.rendered() {
            None => self.as_written.find(shown, kind, context),
            Some((rendered, index)) => {
                let places = index.find(shown, kind, context).into_iter();
                places.map(|place| place.moved(|span| rendered.in_original(span))).collect()
            }
        };
        if places.is_empty()
            && let Some((rendered, _)) = self.rendered()
        {
            places = self.as_written.find(value, kind, context);
            places.retain(|place| is_match_of_markup(&self.text, rendered, &place.span, value));
        }
        places
    }

    fn rendered(&self) -> Option<&(Rewritten, Index)> {
        let with_index = |rendered: Rewritten| {
            let index = Index::new(Arc::clone(&rendered.text));
            (rendered, index)
        };
        self.rendered.get_or_init(|| render(&self.text).map(with_index)).as_ref()
    }
}
