//! Gives each field of a result its confidence.
//!
//! `Judge` scores each field from the document's text. This module adds the signals from the
//! extraction itself. Their weights are chosen and not fitted, which is why only a calibration can
//! promise a precision.

use std::collections::{BTreeMap, HashMap, HashSet};

use llm_extract_learn::confidence::Document;

use super::entries::entries;
use super::lessons::Lessons;
use crate::json::{Tree, without_padding};
use crate::protocol::Reply;
use crate::report::{Doubt, DoubtKind, Path, Segment};
use crate::schema::{self, Field};

/// What each signal adds to a field's log odds.
const DISAGREED: f64 = -2.5;
const AGREED: f64 = 1.0;
const DOUBTED: f64 = -1.0;
const REASKED: f64 = -0.5;

/// The facts about an extraction that affect its confidences.
pub(crate) struct Circumstances<'a> {
    pub id: &'a str,
    pub text: &'a str,
    pub doubts: &'a [Doubt],
    pub has_second_opinion: bool,
    pub was_reasked: bool,
    /// The reply that the whole value was read from, if it has token probabilities.
    pub reply: Option<&'a Reply>,
}

impl Lessons {
    /// The confidence at each path of `value`.
    pub fn confidences(
        &self,
        schema: &schema::TypeGraph,
        value: &Tree,
        how: &Circumstances<'_>,
    ) -> BTreeMap<String, f64> {
        let fields = schema.fields(value);
        let answer = Document::new(how.text, entries(how.text.into(), &fields));
        let judged = self.judge_for(how.id, how.text).log_odds(&answer);

        let mut doubted = HashMap::new();
        for doubt in how.doubts {
            let weight = if doubt.kind() == DoubtKind::Disagreement { DISAGREED } else { DOUBTED };
            let known = doubted.entry(doubt.path()).or_insert(weight);
            *known = weight.min(*known);
        }
        let undoubted = if how.has_second_opinion { AGREED } else { 0.0 };
        let mut searched_to = 0;
        let confidence = |(field, judged): (&Field<'_>, f64)| {
            let holders =
                (0..=field.path.0.len()).map(|steps| Path(field.path.0[..steps].to_vec()));
            let doubts = holders.filter_map(|path| doubted.get(&*path.to_string()).copied());
            let tokens =
                how.reply.and_then(|reply| least_probable_token(reply, field, &mut searched_to));
            let log_odds = judged
                + doubts.reduce(f64::min).unwrap_or(undoubted)
                + if how.was_reasked { REASKED } else { 0.0 }
                + tokens.map_or(0.0, weight_of_token);
            (field.path.to_string(), probability(log_odds))
        };
        fields.iter().zip(judged).map(confidence).collect()
    }

    /// The paths of the values whose field is empty in every checked document.
    pub fn unlabelled_paths(&self, schema: &schema::TypeGraph, value: &Tree) -> HashSet<String> {
        let is_filled = |field: &Field<'_>| match field.value {
            Tree::Text(text) => !text.trim().is_empty(),
            value => matches!(value, Tree::Number(_) | Tree::Bool(_)),
        };
        let filled = schema.fields(value).into_iter().filter(is_filled);
        let unlabelled = filled.filter(|field| !self.labelled_fields.contains(&field.name));
        unlabelled.map(|field| field.path.to_string()).collect()
    }
}

/// Models give most tokens a high probability, wrong ones included. So only a probability above 97%
/// raises the confidence.
fn weight_of_token(probability: f64) -> f64 {
    0.5 * ((probability / (1.0 - probability)).ln().clamp(-3.0, 6.0) - 3.5)
}

fn probability(log_odds: f64) -> f64 {
    // The signals are not independent, so high odds are discounted.
    let log_odds = log_odds.min(3.0) + 0.7 * (log_odds - 3.0).max(0.0);
    // It is rounded, so that it is stored and read back exactly.
    (1e4 / (1.0 + (-log_odds).exp())).round().clamp(1.0, 9999.0) / 1e4
}

/// The lowest probability among the tokens of a field's value. Keys and punctuation do not count,
/// since a grammar forces them. It is `None` if the reply does not have the value as it was read.
fn least_probable_token(reply: &Reply, field: &Field<'_>, searched_to: &mut usize) -> Option<f64> {
    let written = match field.value {
        Tree::Text(text) if crate::json::is_number(text) => without_padding(text).to_owned(),
        Tree::Text(_) => field.value.to_string().strip_prefix('"')?.strip_suffix('"')?.to_owned(),
        Tree::Number(number) => without_padding(number).to_owned(),
        Tree::Bool(_) | Tree::Null => field.value.to_string(),
        Tree::List(_) | Tree::Object(_) => return None,
    };
    let after =
        |from: usize, words: &str| Some(from + reply.text[from..].find(words)? + words.len());
    // A model may write the keys of an object in any order, but it writes a list's items in theirs.
    let mut from = if field.item.is_some() { *searched_to } else { 0 };
    let steps =
        if field.item.is_some() { &field.path.0[field.path.0.len() - 1..] } else { &field.path.0 };
    for step in steps {
        if let Segment::Key(key) = step {
            from = after(from, &format!("\"{key}\""))?;
        }
    }
    if field.marks.is_quoted {
        from = after(from, "\"value\"").unwrap_or(from);
    }
    let end = after(from, &written)?;
    let between = &reply.text[from..end - written.len()];
    if matches!(steps.last(), Some(Segment::Key(_))) && between.contains(char::is_alphanumeric) {
        return None;
    }
    *searched_to = end;
    let tokens = reply.tokens_in(end - written.len()..end).iter();
    tokens.map(|token| f64::from(token.logprob.min(0.0)).exp()).reduce(f64::min)
}
