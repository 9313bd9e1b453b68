//! Finds the passages that best match a field's name and description, by BM25.

use std::ops::Range;

use llm_extract_learn::Index;

use crate::chunk::{Chunk, Units, united};
use crate::schema::TypeGraph;

/// The size of the passages that are chosen for reading: about one clause of a contract.
const PASSAGE_CHARS: usize = 1_200;
/// Only so many letters of a word are compared, so that `renews` matches `renewal`.
const STEM_LETTERS: usize = 5;

/// Some stretches of a text, which can be ranked.
pub(super) struct Passages {
    chunks: Vec<Chunk>,
    index: Index,
}

impl Passages {
    pub fn new(units: &Units, chunks: Vec<Chunk>) -> Self {
        Self { index: Index::new(chunks.iter().map(|it| stems(units.text(it)))), chunks }
    }

    /// Cuts the `stretches` into passages of about `chars` characters.
    pub fn cut(units: &Units, stretches: &[Chunk], chars: usize) -> Self {
        let mut chunks = Vec::new();
        for mut rest in stretches.iter().cloned() {
            while !rest.is_empty() {
                let chunk = units.first_chunk(&rest, chars, usize::MAX);
                rest.start = chunk.end;
                chunks.push(chunk);
            }
        }
        Self::new(units, chunks)
    }

    /// The passages that share a word with `query`, the best first.
    pub fn matching(&self, query: &str) -> Vec<Chunk> {
        let scores = self.index.scores(&stems(query));
        let mut ranked: Vec<_> = self.chunks.iter().zip(scores).filter(|it| it.1 > 0.0).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked.into_iter().map(|(chunk, _)| chunk.clone()).collect()
    }
}

/// The bytes of the `count` best passages for each field, in the text's order. The first passage is
/// always among them, since a document names itself, its date and its parties there.
pub(super) fn best_passages(units: &Units, graph: &TypeGraph, count: usize) -> Vec<Range<usize>> {
    let passages = Passages::cut(units, &Vec::from_iter(Some(0..units.len())), PASSAGE_CHARS);
    let best = |query: String| passages.matching(&query).into_iter().take(count);
    let chosen = graph.field_descriptions().into_iter().flat_map(best);
    united(chosen.chain(passages.chunks.first().cloned()).map(|it| units.bytes(&it)).collect())
}

/// The start of each word. A name in `camelCase` is several words.
fn stems(text: &str) -> String {
    let (mut stems, mut letters, mut previous) = (String::new(), 0, ' ');
    for c in text.chars() {
        if !c.is_alphabetic() || (previous.is_lowercase() && c.is_uppercase()) {
            stems.extend(c.is_alphabetic().then_some(' '));
            letters = 0;
        }
        // Scripts with no letter case may have no spaces either, so their words are left whole.
        letters += usize::from(c.is_lowercase() || c.is_uppercase());
        stems.extend((letters <= STEM_LETTERS).then_some(c));
        previous = c;
    }
    stems
}
