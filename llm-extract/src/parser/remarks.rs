//! The words around an answer that are not known to be harmless.
//!
//! They are not interpreted. They come with the value as a `remark` doubt, unless the reply's
//! structure shows that the value is not the answer, or not all of it.

use std::ops::Range;

use super::failures::Objection;
use super::harmless::Harmless;
use super::{aside, noise, rival};
use crate::grounding::{Evidence, Sought, SoughtKind, Source};
use crate::json::{
    Doc, Kind, Tag, from_next_word, is_courtesy, says_shortened, starts_with_ellipsis,
};
use crate::read::{Chosen, Leaf};
use crate::report::{Doubt, DoubtKind, Path, Repair, RepairKind};
use crate::text::quoted;

/// At most this many comments become doubts. More would tell a reviewer nothing new.
const MOST_COMMENTS: usize = 5;

/// The spans of the sentences before and after an answer, and of the comments inside it. On each
/// side, the list starts at the first sentence that is not harmless.
#[derive(Default)]
pub(super) struct Remarks {
    pub before: Vec<Range<usize>>,
    pub after: Vec<Range<usize>>,
    comments: Vec<Range<usize>>,
}

impl Remarks {
    /// Finds the remarks in the text that `repairs` logs as skipped around the answer at `span`.
    #[inline]
    pub fn find(
        doc: Doc<'_>,
        span: Range<usize>,
        repairs: &[Repair],
        harmless: &Harmless<'_>,
    ) -> Result<Self, Objection> {
        let (text, mut remarks) = (doc.text, Self::default());
        if repairs.is_empty() {
            return Ok(remarks);
        }
        let count = || {
            let is_list =
                |&at: &usize| doc.kind(at) == Kind::List && span.contains(&doc.span(at).start);
            (0..doc.tokens.len()).find(is_list).map(|list| doc.items(list).count())
        };
        let count = std::cell::LazyCell::new(count);
        for Repair { kind, span: skipped } in repairs {
            if *kind == RepairKind::Comment && remarks.comments.len() < MOST_COMMENTS {
                remarks.comments.push(skipped.clone());
            }
            if *kind != RepairKind::Prose {
                continue;
            }
            let (is_before, is_led_in) = (skipped.end <= span.start, remarks.before.is_empty());
            let is_harmless = |sentence: &Range<usize>| {
                let words = &text[sentence.clone()];
                // `as requested` may end the sentence that led in to the answer.
                let ends_lead_in = || {
                    is_led_in
                        && text[span.end..sentence.start].trim_end_matches(' ').is_empty()
                        && from_next_word(words).starts_with(char::is_lowercase)
                };
                let has_tag = words.contains('<') && Tag::all(words).next().is_some();
                !has_tag
                    && !starts_with_ellipsis(words)
                    && ((is_before || ends_lead_in()) && harmless.is_lead_in(words, || *count)
                        || is_courtesy(words)
                        || from_next_word(words).is_empty())
            };
            let side = if is_before { &mut remarks.before } else { &mut remarks.after };
            side.extend(noise::sentences(text, skipped.clone(), harmless).skip_while(is_harmless));
        }
        aside::check(text, span, repairs, &remarks, harmless).map(|()| remarks)
    }

    pub fn is_empty(&self) -> bool {
        !self.has_prose() && self.comments.is_empty()
    }

    pub fn has_prose(&self) -> bool {
        !self.before.is_empty() || !self.after.is_empty()
    }

    /// Turns the remarks on a valid answer at `span` into doubts, or returns the reason to refuse
    /// the answer.
    #[cold]
    pub fn judge(
        &self,
        text: &str,
        span: Range<usize>,
        chosen: &Chosen,
        source: Option<&Source>,
    ) -> Result<Vec<Doubt>, Objection> {
        // Earlier sentences may be the model's reasoning, so only the last before a list counts.
        let inside = chosen.remarks.iter().map(|remark| &remark.span);
        let mut about_list = self.before.last().into_iter().chain(&self.after).chain(inside);
        if chosen.tree.has_items()
            && let Some(sentence) = about_list.find(|&it| says_shortened(&text[it.clone()]))
        {
            return Err(Objection::Shortened(sentence.clone()));
        }
        if let Some(sentence) = rival::figure(text, &self.after, &chosen.tree) {
            return Err(Objection::Ambiguous(span, sentence));
        }
        if let Some(sentence) = self.before.first().or(self.after.first())
            && source.is_some_and(|source| shares_nothing(&chosen.leaves, source))
        {
            return Err(Objection::Aside("has nothing from the document", sentence.clone()));
        }

        let doubt = |path: Path, what: &str, words: &str| {
            Doubt::of(DoubtKind::Remark, path, format!("{what}: {}", quoted(words, 400)))
        };
        let sides =
            [(&self.before, "the reply says before its value"), (&self.after, "the reply adds")];
        let prose = sides.into_iter().filter(|(side, _)| !side.is_empty()).map(|(side, what)| {
            let sentences: Vec<_> = side.iter().take(50).map(|it| &text[it.clone()]).collect();
            doubt(Path::default(), what, &sentences.join(" "))
        });
        let comments = self.comments.iter().map(|it| &text[it.clone()]);
        let comments = comments.map(|it| doubt(Path::default(), "the reply has a comment", it));
        let inside = chosen.remarks.iter();
        let inside = inside.map(|it| doubt(it.path.clone(), it.what, &text[it.span.clone()]));
        Ok(prose.chain(comments).chain(inside).collect())
    }
}

/// True if the value has at least one string, and none of its strings or numbers is in the
/// document. Enum labels and numbers may have been inferred, so their absence alone proves nothing.
fn shares_nothing(leaves: &[Leaf], source: &Source) -> bool {
    let facts = || {
        leaves.iter().filter(|leaf| !leaf.is_label && !leaf.is_inferred).map(|leaf| &leaf.sought)
    };
    let is_found = |value: &str, kind| {
        let sought = Sought { path: Path::default(), value: value.to_owned(), kind };
        source.locate(&[sought]) != [Evidence::Absent]
    };
    let is_shared = |value: &str| {
        // A sentence may be a summary, so one of its longer words is enough.
        let is_sentence = value.split_whitespace().nth(3).is_some();
        let mut words = value.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 4);
        is_found(value, SoughtKind::TextOrDate)
            || is_sentence && words.any(|word| is_found(word, SoughtKind::Text))
    };
    !source.is_partly_searchable()
        && facts().any(|fact| fact.kind != SoughtKind::Number)
        && !facts().any(|fact| match fact.kind {
            SoughtKind::Number => is_found(&fact.value, fact.kind),
            _ => is_shared(&fact.value),
        })
}
