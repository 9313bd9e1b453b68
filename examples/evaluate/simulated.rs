//! A stand-in for a language model. It gives each document's label, with seeded mistakes of the
//! kinds that models make. It pays no heed to examples.

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;
use llm_extract::{Finish, Model, Reply, Request, providers};
use serde_json::Value;

use crate::data::{Document, Split, seed};

/// The chance of a mistake in each value, and of an item missing from each list.
const RATE: f64 = 1.0 / 6.0;

pub fn model(split: &Split) -> impl Model {
    let all: Vec<_> = split.tested.iter().chain(&split.others).collect();
    let keys = all.iter().filter_map(|it| it.value.as_object()).flat_map(|object| object.keys());
    let is_optional = |key: &&String| all.iter().any(|it| it.value.get(key).is_none());
    let optional: Vec<_> = keys.collect::<BTreeSet<_>>().into_iter().filter(is_optional).collect();
    let answer = |document: &Document| {
        let mut rng = Rng::with_seed(seed(&document.text));
        let mut value = document.value.clone();
        Mistakes { document, all: &all, optional: &optional, rng: &mut rng }.make(&mut value);
        (format!("<document>\n{}\n</document>", document.text), value.to_string())
    };
    let answers: Vec<_> = split.tested.iter().map(answer).collect();
    providers::from_fn(move |request: Request| {
        let mut turns = request.messages.iter().rev().map(|message| message.text());
        let answer = turns.find_map(|turn| answers.iter().find(|(text, _)| *text == turn));
        std::future::ready(Ok(Reply::new(answer.map_or("", |it| &it.1), Finish::Stop)))
    })
}

struct Mistakes<'a> {
    document: &'a Document,
    all: &'a [&'a Document],
    /// The keys that only some documents have.
    optional: &'a [&'a String],
    rng: &'a mut Rng,
}

impl Mistakes<'_> {
    fn make(&mut self, value: &mut Value) {
        match value {
            Value::Array(items) => {
                if !items.is_empty() && self.rng.f64() < RATE {
                    items.remove(self.rng.usize(..items.len()));
                }
                items.iter_mut().for_each(|item| self.make(item));
            }
            Value::Object(object) => {
                for key in object.keys().cloned().collect::<Vec<_>>() {
                    self.make(&mut object[&key]);
                    // It is left out, or put in another field.
                    if self.optional.contains(&&key) && self.rng.f64() < RATE {
                        let (moved, to) = (object.remove(&key), self.rng.choice(self.optional));
                        if let Some((moved, to)) = moved.zip(to).filter(|_| self.rng.bool()) {
                            object.entry(*to).or_insert(moved);
                        }
                    }
                }
            }
            _ if self.rng.f64() >= RATE => {}
            _ => *value = self.wrong(value).unwrap_or(value.clone()),
        }
    }

    fn wrong(&mut self, value: &Value) -> Option<Value> {
        if self.document.value.get("topic").is_some() {
            return self.neighbouring_topic(value);
        }
        let printed = value.as_f64().map(|amount| format!("{amount:.2}"));
        let printed = printed.as_deref().or(value.as_str())?;
        let words: Vec<_> = self.document.text.split_whitespace().collect();
        // Another amount or date: a word with the same marks among its digits.
        if !printed.contains(char::is_alphabetic) {
            let marks = |word: &str| word.replace(char::is_numeric, "");
            let alike = words.iter().filter(|it| **it != printed && marks(it) == marks(printed));
            if let Some(word) = self.rng.choice(alike.collect::<Vec<_>>()) {
                return if value.is_number() { word.parse().ok() } else { Some((*word).into()) };
            }
        }
        // A span that is cut short, or that runs over.
        let own: Vec<_> = value.as_str()?.split_whitespace().collect();
        let at = words.windows(own.len().max(1)).position(|it| it == own);
        let longer = match at {
            Some(at) if self.rng.bool() => words.get(at..at + own.len() + 1),
            Some(at @ 1..) => words.get(at - 1..at + own.len()),
            _ => None,
        };
        let shorter = if self.rng.bool() { own.get(1..) } else { own.split_last().map(|it| it.1) };
        let shorter = shorter.filter(|it| !it.is_empty() && (longer.is_none() || self.rng.bool()));
        Some(shorter.or(longer)?.join(" ").into())
    }

    /// The topic of the request that shares the most words, of those with another topic.
    fn neighbouring_topic(&self, topic: &Value) -> Option<Value> {
        let own: HashSet<_> = self.document.text.split_whitespace().collect();
        let likeness = |other: &&&Document| {
            let words: HashSet<_> = other.text.split_whitespace().collect();
            1000 * words.intersection(&own).count() / words.union(&own).count().max(1)
        };
        let others = self.all.iter().filter(|it| it.value["topic"] != *topic);
        Some(others.max_by_key(likeness)?.value["topic"].clone())
    }
}
