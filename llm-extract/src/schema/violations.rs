//! Checks a value that serde code has accepted against the schema that was sent for it.
//!
//! That code has checked the type of each value. This finds what it does not enforce: limits,
//! patterns, formats, lists of labels, and keys that are required or forbidden.

use std::collections::HashMap;

use super::formats::has_match;
use super::graph::{Kind, Label, Object, Type, TypeGraph};
use super::rules::canonical;
use crate::json::Tree;
use crate::report::{Path, Segment};
use crate::shape::{JsonRules, Rule};
use crate::text::excerpt;

/// A check stops at this many violations.
const MAX_VIOLATIONS: usize = 1000;
/// The limit on trials, each of which reads the whole value again. Past it, the schema alone
/// decides.
const MAX_TRIALS: usize = 64;

pub(crate) struct Violation {
    pub path: Path,
    pub code: &'static str,
    pub expected: String,
    /// `None` for a missing key.
    pub found: Option<String>,
}

/// Replaces the value at a path with garbage, and returns whether the type's own `Deserialize` then
/// fails.
///
/// That code may accept more than its schema lists, such as an alias or another spelling of a date.
/// If it refuses garbage, it checks that place itself, so we trust what it accepted there.
pub(crate) type Trial<'a> = &'a mut dyn FnMut(&Path, &Tree) -> bool;

impl TypeGraph {
    /// The rules that `value` breaks. It is JSON as serde writes it.
    pub fn violations(&self, value: &Tree, trial: Trial<'_>) -> Vec<Violation> {
        let mut check =
            Check { graph: self, found: Found::default(), trial, tried: HashMap::new() };
        check.value(&self.root, value);
        check.found.all
    }
}

impl JsonRules {
    /// The derive can check a pattern that is a literal, but not one that is a constant.
    pub(crate) fn has_invalid_regex(&self) -> bool {
        let is_invalid =
            |rule: &Rule| matches!(rule, Rule::Pattern(it) if has_match(it, "").is_none());
        self.0.iter().any(|(_, rule)| is_invalid(rule))
    }

    pub(crate) fn violations(&self, value: &Tree) -> Vec<Violation> {
        let mut found = Found::default();
        self.0.iter().for_each(|(depth, rule)| found.at_depth(*depth, rule, value));
        found.all
    }
}

#[derive(Default)]
struct Found {
    path: Path,
    all: Vec<Violation>,
}

impl Found {
    fn add(&mut self, code: &'static str, expected: String, value: Option<&Tree>) {
        if self.all.len() < MAX_VIOLATIONS {
            let found = value.map(|value| excerpt(&value.to_string(), 60));
            self.all.push(Violation { path: self.path.clone(), code, expected, found });
        }
    }

    fn broken(&mut self, rule: &Rule, value: &Tree) {
        let unit = match value {
            Tree::Text(_) => "character",
            Tree::Object(_) => "key",
            _ => "item",
        };
        self.add(rule.code(), rule.words(unit), Some(value));
    }

    fn at_depth(&mut self, depth: usize, rule: &Rule, value: &Tree) {
        let holds = || match (rule, value) {
            // The user wrote this pattern, so it must not pass merely because it cannot be
            // compiled.
            (Rule::Pattern(pattern), Tree::Text(text)) => has_match(pattern, text) == Some(true),
            _ => rule.holds(value),
        };
        match (depth, value) {
            (0, _) if !holds() => self.broken(rule, value),
            (1.., Tree::List(items)) => {
                for (index, item) in items.iter().enumerate() {
                    self.path.0.push(Segment::Index(index));
                    self.at_depth(depth - 1, rule, item);
                    self.path.0.pop();
                }
            }
            _ => {}
        }
    }
}

struct Check<'a> {
    graph: &'a TypeGraph,
    found: Found,
    trial: Trial<'a>,
    /// The result of each trial so far, by its place in the schema and, for an unknown key, by that
    /// key.
    tried: HashMap<(*const Type, Option<String>), bool>,
}

impl Check<'_> {
    fn under<T>(&mut self, segment: Segment, check: impl FnOnce(&mut Self) -> T) -> T {
        self.found.path.0.push(segment);
        let result = check(self);
        self.found.path.0.pop();
        result
    }

    fn refuses(&mut self, place: (*const Type, Option<String>), garbage: Tree) -> bool {
        match self.tried.get(&place) {
            Some(verdict) => *verdict,
            None if self.tried.len() == MAX_TRIALS => false,
            None => *self.tried.entry(place).or_insert((self.trial)(&self.found.path, &garbage)),
        }
    }

    /// Whether the type's `Deserialize` checks the content of this string itself.
    fn is_parsed(&mut self, ty: &Type, value: &Tree) -> bool {
        matches!(value, Tree::Text(_)) && self.refuses((ty, None), "qzx".into())
    }

    /// Whether the type's `Deserialize` reads a key that the schema of the object `ty` does not
    /// list.
    fn is_alias(&mut self, ty: &Type, key: &str) -> bool {
        let garbage = Tree::List(vec![Tree::List(vec![Tree::List(Vec::new())])]);
        self.under(Segment::Key(key.to_owned()), |it| {
            it.refuses((ty, Some(key.to_owned())), garbage)
        })
    }

    fn value(&mut self, ty: &Type, value: &Tree) {
        let ty = self.graph.resolve(ty, value);
        let keywords = ty.constraints.iter().filter_map(|it| it.keyword.as_ref());
        for rule in keywords.filter_map(|(keyword, limit)| Rule::of_keyword(keyword, limit)) {
            let is_format = matches!(rule, Rule::Format(_) | Rule::Email | Rule::Url);
            if !(rule.holds(value) || is_format && self.is_parsed(ty, value)) {
                self.found.broken(&rule, value);
            }
        }
        match (&ty.kind, value) {
            (Kind::Labels(labels), _) => self.label(ty, &Vec::from_iter(labels), value),
            (Kind::List(item), Tree::List(items)) => self.items(std::iter::repeat(&**item), items),
            (Kind::Tuple(types), Tree::List(items)) => self.items(types.iter(), items),
            (Kind::Map(_, ty), Tree::Object(entries)) => {
                for (key, value) in entries {
                    self.under(Segment::Key(key.clone()), |it| it.value(ty, value));
                }
            }
            (Kind::Object(object), Tree::Object(entries)) => self.object(ty, object, entries),
            (Kind::Union(choices), _) => self.intended_choice(ty, choices, value),
            _ => {}
        }
    }

    fn items<'t>(&mut self, types: impl Iterator<Item = &'t Type>, items: &[Tree]) {
        for (index, (ty, item)) in types.zip(items).enumerate() {
            self.under(Segment::Index(index), |it| it.value(ty, item));
        }
    }

    fn label(&mut self, ty: &Type, labels: &[&Label], value: &Tree) {
        let is_equal = |label: &&Label| match value {
            Tree::Text(_) => label.value == *value,
            _ => canonical(&label.value) == canonical(value),
        };
        if *value != Tree::Null && !labels.iter().any(is_equal) && !self.is_parsed(ty, value) {
            let names: Vec<_> = labels.iter().take(30).map(|it| it.value.to_string()).collect();
            let more = if labels.len() > names.len() { ", …" } else { "" };
            self.found.add("variant", format!("one of {}{more}", names.join(", ")), Some(value));
        }
    }

    fn object(&mut self, ty: &Type, object: &Object, entries: &[(String, Tree)]) {
        let mut has_alias = false;
        let is_missing = |name: &String| entries.iter().all(|(key, _)| key != name);
        let missing: Vec<_> =
            object.properties.iter().filter(|it| it.required && is_missing(&it.name)).collect();
        for (key, value) in entries {
            let step = || Segment::Key(key.clone());
            match (object.properties.iter().find(|it| it.name == *key), &object.rest) {
                (Some(it), _)
                    if it.required && *value == Tree::Null && !self.takes_null(&it.ty) =>
                {
                    let expected = "a value, not null".to_owned();
                    self.under(step(), |it| it.found.add("required", expected, Some(value)));
                }
                (Some(property), _) => self.under(step(), |it| it.value(&property.ty, value)),
                (None, Some(rest)) => self.under(step(), |it| it.value(rest, value)),
                _ if missing.is_empty() && !object.deny_unknown => {}
                _ if self.is_alias(ty, key) => has_alias = true,
                _ if object.deny_unknown => self.under(step(), |it| {
                    it.found.add("unknown_key", "no such key".to_owned(), Some(value));
                }),
                _ => {}
            }
        }
        for property in missing.into_iter().filter(|_| !has_alias) {
            let step = Segment::Key(property.name.clone());
            self.under(step, |it| it.found.add("missing", "a value".to_owned(), None));
        }
    }

    fn takes_null(&self, ty: &Type) -> bool {
        self.graph.resolve(ty, &Tree::Null).admits_null()
    }

    /// Checks a value that fits no choice of a union, against the choice that it seems to be meant
    /// for.
    fn intended_choice(&mut self, union: &Type, choices: &[Type], value: &Tree) {
        let tags: Vec<_> = choices.iter().filter_map(|ty| Some((ty, tag(ty, value)?))).collect();
        if let Some((_, (key, _, given))) = tags.first() {
            if let Some((ty, _)) = tags.iter().find(|(_, (_, tag, given))| tag.value == **given) {
                return self.value(ty, value);
            }
            let labels: Vec<_> = tags.iter().map(|(_, (_, label, _))| *label).collect();
            return self
                .under(Segment::Key((*key).to_owned()), |it| it.label(union, &labels, given));
        }
        let is_meant = |ty: &&Type| match (&ty.kind, value) {
            (Kind::Labels(_), Tree::Text(_)) | (Kind::List(_), Tree::List(_)) => true,
            (Kind::Object(object), _) => {
                object.properties.iter().any(|property| value.get(&property.name).is_some())
            }
            _ => false,
        };
        if let [only] = choices.iter().filter(is_meant).collect::<Vec<_>>()[..] {
            self.value(only, value);
        }
    }
}

/// The tag's key and label in the object `ty`, and the value that `value` has under that key.
fn tag<'a>(ty: &'a Type, value: &'a Tree) -> Option<(&'a str, &'a Label, &'a Tree)> {
    let Kind::Object(object) = &ty.kind else { return None };
    object.properties.iter().find_map(|property| match &property.ty.kind {
        Kind::Labels(labels) if labels.len() == 1 => {
            Some((property.name.as_str(), &labels[0], value.get(&property.name)?))
        }
        _ => None,
    })
}
