//! Asks for an inferred value together with the words of the document that show it.
//!
//! The type graph describes the plain value. The `{"quote", "value"}` object is added only by
//! lowering, so the code that compares, merges and stores values never sees one.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::graph::{Kind, Property, QUOTE, Type, TypeGraph, VALUE};
use crate::json::Tree;
use crate::shape::Marks;

/// A worked example's document of up to this many bytes can be quoted whole.
const LONGEST_QUOTE: usize = 400;

/// The quote of a worked example when no sentence is known to show the value. An unrelated sentence
/// would teach the model to cite anything. If the model copies this text, it is not found in the
/// document, so the model is asked again.
const UNKNOWN_QUOTE: &str = "<the words of the document that show it>";

impl TypeGraph {
    /// Wraps each `grounded(quote)` type in a `{"quote", "value"}` object, and moves its marks to
    /// that object.
    pub(super) fn ask_for_quotes(&mut self) {
        let quoted: Vec<_> = self.definitions.iter().map(|(_, ty)| ty.marks.is_quoted).collect();
        let definitions = self.definitions.iter_mut().map(|(_, ty)| ty);
        definitions.chain([&mut self.root]).for_each(|ty| wrap(ty, &quoted));
        self.asks_for_quotes = true;
    }
}

fn wrap(ty: &mut Type, quoted_definitions: &[bool]) {
    if let (Kind::Union(choices), true) = (&mut ty.kind, ty.marks.is_quoted) {
        // One value has one quote, even if the choice that it takes asks for a quote too.
        choices.iter_mut().for_each(|choice| choice.subject().marks.is_quoted = false);
    }
    ty.children_mut().into_iter().for_each(|child| wrap(child, quoted_definitions));
    if matches!(ty.kind, Kind::Reference(index) if quoted_definitions[index]) {
        ty.marks.is_quoted = false;
    }
    if ty.marks.is_quoted {
        let mut value = std::mem::replace(ty, Kind::Null.into());
        // The model needs to know what the field means before it chooses the quote.
        let doc = std::mem::take(&mut value.doc);
        let marks = std::mem::replace(&mut value.marks, Marks::NONE);
        let quote = Type { doc: "Copied from the document.".to_owned(), ..Kind::Text.into() };
        let both = [Property::required(QUOTE, quote), Property::required(VALUE, value)];
        *ty = Type { doc, marks, ..Type::object(both) };
    }
}

/// The type of the `value` in an object that [`TypeGraph::ask_for_quotes`] made.
pub(super) fn quoted_value(ty: &Type) -> Option<&Type> {
    let Kind::Object(object) = &ty.kind else { return None };
    object.properties.last().filter(|_| ty.marks.is_quoted).map(|property| &property.ty)
}

/// A quote for a worked example, which has only the plain `value`. It is the sentence of `text`
/// that has the most words of the value, and among those the most words of the field's name and
/// doc.
pub(super) fn choose<'t>(text: &'t str, name: &str, doc: &str, value: &Tree) -> &'t str {
    let (of_value, of_name, of_doc) = (stems(&value.scalars().join(" ")), stems(name), stems(doc));
    let score = |sentence: &str| {
        let own = stems(sentence);
        let shared = |wanted: &HashSet<String>| own.intersection(wanted).count();
        // A doc comment has many common words, so sharing just one of them is not enough.
        let is_relevant = shared(&of_value) + shared(&of_name) > 0 || shared(&of_doc) > 1;
        is_relevant.then(|| 2 * (shared(&of_value) + shared(&of_name)) + shared(&of_doc))
    };
    let scored = sentences(text).filter_map(|sentence| Some((score(sentence)?, sentence)));
    let best = scored.min_by_key(|(score, _)| Reverse(*score)).map(|(_, sentence)| sentence);
    let whole = Some(text.trim()).filter(|text| (1..=LONGEST_QUOTE).contains(&text.len()));
    best.or(whole).unwrap_or(UNKNOWN_QUOTE)
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let sentences = text.lines().flat_map(|line| line.split_inclusive(". "));
    sentences.map(str::trim).filter(|sentence| sentence.len() <= LONGEST_QUOTE)
}

/// The numbers in a text and the first five letters of its longer words, so that `renews` matches
/// `Renewal`.
fn stems(text: &str) -> HashSet<String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    let distinctive = words.filter(|word| word.len() > 3 || word.starts_with(char::is_numeric));
    distinctive.map(|word| word.to_lowercase().chars().take(5).collect()).collect()
}
