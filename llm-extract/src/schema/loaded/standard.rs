//! Rewrites a schema of any draft as draft 2020-12, for the validator.
//!
//! Only rules are written, and each reference points into one flat `$defs`. So the validator
//! enforces exactly what the survey found, and a malformed title or `id` cannot make it refuse the
//! schema.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::pattern;
use crate::json::Tree;
use crate::schema::import::keywords::{self, Holds, LIMITS};
use crate::schema::import::survey::{Id, Survey};

pub(super) fn write(survey: &Survey<'_>) -> Value {
    let targets = survey.used().filter_map(|id| survey.all[id].target).collect();
    let writer = Writer { survey, targets };
    let mut root = writer.schema(0);
    let definitions = writer.targets.iter().filter(|&&id| id != 0);
    let definitions: Map<_, _> =
        definitions.map(|id| (id.to_string(), writer.schema(*id))).collect();
    if let Some(root) = root.as_object_mut() {
        root.insert("$defs".to_owned(), definitions.into());
    }
    root
}

/// The keywords of a subschema that hold no further schema.
pub(super) fn rules(survey: &Survey<'_>, id: Id) -> Map<String, Value> {
    let mut rules = Map::new();
    for (keyword, value) in survey.entries(id) {
        match (keyword.as_str(), value) {
            ("required", Tree::Bool(_)) | ("type", _) => {}
            ("required", Tree::List(names))
                if names.iter().all(|it| matches!(it, Tree::Text(_))) => {}
            (keyword, _) if LIMITS.contains(&keyword) => {}
            _ if keywords::holds(keyword) == Some(Holds::Rule) => {
                rules.insert(keyword.clone(), json!(value));
            }
            _ => {}
        }
    }
    rules.extend(
        survey.limits(id).into_iter().map(|(name, it)| (name.to_owned(), limit(name, &it))),
    );
    rules.extend(survey.types(id).map(|names| ("type".to_owned(), json!(names))));
    let required = survey.required(id);
    if !required.is_empty() {
        rules.entry("required").or_insert(json!(required));
    }
    rules
}

/// The value of one of the [`LIMITS`], in the form that the validator accepts.
pub(super) fn limit(keyword: &str, value: &Tree) -> Value {
    match (keyword, value) {
        ("pattern", Tree::Text(text)) => pattern::escaped(text).into(),
        _ => json!(value),
    }
}

struct Writer<'s, 't> {
    survey: &'s Survey<'t>,
    targets: BTreeSet<Id>,
}

fn reference(id: Id) -> Value {
    if id == 0 { json!("#") } else { json!(format!("#/$defs/{id}")) }
}

impl Writer<'_, '_> {
    /// Writes a subschema where it stands. One that is also the target of a `$ref` is written once,
    /// under `$defs`, and referred to here.
    fn child(&self, id: Id) -> Value {
        if self.targets.contains(&id) { json!({"$ref": reference(id)}) } else { self.schema(id) }
    }

    fn schema(&self, id: Id) -> Value {
        let survey = self.survey;
        if let Tree::Bool(allows_all) = survey.all[id].tree {
            return json!(allows_all);
        }
        let mut schema = rules(survey, id);
        schema.extend(survey.all[id].target.map(|target| ("$ref".to_owned(), reference(target))));
        let has_tuple = matches!(survey.get(id, "items"), Some(Tree::List(_)));
        for (keyword, value) in survey.entries(id) {
            let written = match (keywords::holds(keyword), survey.child(id, keyword)) {
                (Some(Holds::Schemas(_)), Some(only)) => self.child(only),
                (Some(Holds::Schemas(_)), None) if value.children().is_empty() => continue,
                (Some(Holds::Schemas(_)), None) => {
                    survey.listed(id, keyword).into_iter().map(|id| self.child(id)).collect()
                }
                (Some(Holds::NamedSchemas(_)), _) => self.named(id, keyword, value),
                _ => continue,
            };
            let keyword = match keyword.as_str() {
                "items" if has_tuple => "prefixItems",
                "additionalItems" if has_tuple => "items",
                "additionalItems" => continue,
                other => other,
            };
            schema.insert(keyword.to_owned(), written);
        }
        match survey.is_nullable(id) {
            true => json!({"if": {"type": "null"}, "else": schema}),
            false => schema.into(),
        }
    }

    fn named(&self, id: Id, keyword: &str, value: &Tree) -> Value {
        let Tree::Object(entries) = value else { return json!({}) };
        let lists_of_keys = entries.iter().filter(|(_, it)| matches!(it, Tree::List(_)));
        let lists_of_keys = lists_of_keys.map(|(name, keys)| (name.clone(), json!(keys)));
        let schemas = self.survey.named(id, keyword).into_iter();
        let key = |name: &str| match keyword {
            "patternProperties" => pattern::escaped(name),
            _ => name.to_owned(),
        };
        lists_of_keys.chain(schemas.map(|(name, id)| (key(name), self.child(id)))).collect()
    }
}
