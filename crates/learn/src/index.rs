//! Ranks texts by their likeness to a query, with BM25.

use std::collections::HashMap;

use crate::words;

/// How soon more occurrences of a word stop counting, and how much a text's length is held
/// against it. These are the usual values.
const K1: f32 = 1.2;
const B: f32 = 0.75;

/// A set of texts that can be searched. It does not keep the texts.
pub struct Index {
    /// For each word, the texts that have it, with its BM25 weight in each.
    postings: HashMap<u64, Vec<(u32, f32)>>,
    texts: usize,
}

impl Index {
    /// Indexes the texts, in time that is linear in their total length.
    pub fn new(texts: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let (mut postings, mut lengths) = (HashMap::<_, Vec<(u32, f32)>>::new(), Vec::new());
        for (number, text) in (0..).zip(texts) {
            let words = words::hashes(text.as_ref());
            lengths.push(words.len() as f32);
            for word in words {
                let texts = postings.entry(word).or_default();
                match texts.last_mut() {
                    Some((last, count)) if *last == number => *count += 1.0,
                    _ => texts.push((number, 1.0)),
                }
            }
        }
        let all = lengths.len() as f32;
        let mean_length = lengths.iter().sum::<f32>() / all;
        for texts in postings.values_mut() {
            let with_word = texts.len() as f32;
            let rarity = libm::logf(1.0 + (all - with_word + 0.5) / (with_word + 0.5));
            for (number, count) in texts {
                let length = 1.0 - B + B * lengths[*number as usize] / mean_length;
                *count = rarity * *count * (K1 + 1.0) / (*count + K1 * length);
            }
        }
        Self { postings, texts: lengths.len() }
    }

    /// Each text's score, in the order that they were given in. A text that shares no word with the
    /// query scores 0.
    pub fn scores(&self, query: &str) -> Vec<f32> {
        let mut words = words::hashes(query);
        words.sort_unstable();
        words.dedup();
        let mut scores = vec![0.0; self.texts];
        for &(number, weight) in words.iter().filter_map(|word| self.postings.get(word)).flatten() {
            scores[number as usize] += weight;
        }
        scores
    }

    /// The numbers of all the texts, the nearest first. Of two with one score, the earlier is first.
    pub fn nearest(&self, query: &str) -> Vec<usize> {
        let scores = self.scores(query);
        let mut order: Vec<_> = (0..self.texts).collect();
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        order
    }
}
