//! Builds the type that a set of subschemas describes, once `convert` has split their unions.

use std::collections::HashSet;

use super::convert::{Built, Converter, is_never, never, union};
use super::survey::{Id, Member};
use super::words;
use crate::json::{Exact, Tree};
use crate::schema::build::Builder;
use crate::schema::constraint::Constraint;
use crate::schema::graph::{Kind, Label, Type};
use crate::schema::rules::canonical;

/// The keywords that the type graph cannot express, such as an `enum` of objects. The model is
/// shown their JSON in the description.
const SHOWN_AS_JSON: [&str; 14] = [
    "enum",
    "const",
    "not",
    "if",
    "then",
    "else",
    "contains",
    "minContains",
    "maxContains",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "patternProperties",
    "unevaluatedItems",
];

fn is_of(value: &Tree, name: &str) -> bool {
    match value {
        Tree::Null => name == "null",
        Tree::Bool(_) => name == "boolean",
        Tree::Number(text) => {
            name == "number" || name == "integer" && Exact::new(text).exponent >= 0
        }
        Tree::Text(_) => name == "string",
        Tree::List(_) => name == "array",
        Tree::Object(_) => name == "object",
    }
}

impl<'t> Converter<'_, 't> {
    pub fn typed(&mut self, builder: &mut Builder, schemas: &[Id]) -> Built {
        let survey = self.survey;
        // Zod 3 writes `{"not": {}}` for `undefined`.
        let is_false = |id: Id| {
            *survey.all[id].tree == Tree::Bool(false)
                || survey.get(id, "not") == Some(&Tree::Object(Vec::new()))
        };
        if schemas.iter().any(|&id| is_false(id)) {
            return Ok(never());
        }
        let names = self.type_names(schemas);
        if let Some(labels) = self.labels(schemas, names.as_deref())? {
            return Ok(labels);
        }
        let has = |keywords: &[&str]| {
            schemas.iter().any(|&id| keywords.iter().any(|it| survey.get(id, it).is_some()))
        };
        // In JSON Schema, `properties` without a `type` allows any value that is not an object.
        // Authors do not mean that, so the type is inferred from the keywords.
        let implied = [
            (
                "object",
                has(&["properties", "additionalProperties", "patternProperties"])
                    || schemas.iter().any(|&id| !survey.required(id).is_empty()),
            ),
            ("array", has(&["items", "prefixItems"])),
        ];
        let implied: Vec<_> = implied.iter().filter(|(_, is)| *is).map(|(name, _)| *name).collect();
        let names = names.unwrap_or(if implied.is_empty() { vec!["any"] } else { implied });
        let mut choices = Vec::new();
        for name in names {
            let ty = match name {
                "object" => self.object(builder, schemas)?,
                "array" => self.list(builder, schemas)?,
                "null" => Kind::Null.into(),
                "boolean" => Kind::Bool.into(),
                "integer" => Kind::Integer.into(),
                "number" => Kind::Number.into(),
                "string" => Kind::Text.into(),
                _ => Kind::Any.into(),
            };
            choices.push(self.constrain(ty, schemas)?);
        }
        Ok(union(choices))
    }

    /// The type names that all the `type` keywords allow, or `None` if there is no such keyword.
    fn type_names(&self, schemas: &[Id]) -> Option<Vec<&'t str>> {
        let lists = schemas.iter().filter_map(|&id| self.survey.types(id));
        let all = lists.reduce(|ours, theirs| {
            let shared = |name: &'t str| match name {
                _ if theirs.contains(&name) => Some(name),
                "integer" if theirs.contains(&"number") => Some("integer"),
                "number" if theirs.contains(&"integer") => Some("integer"),
                _ => None,
            };
            ours.into_iter().filter_map(shared).collect()
        })?;
        let is_covered = |name: &str| name == "integer" && all.contains(&"number");
        Some(all.iter().copied().filter(|name| !is_covered(name)).collect())
    }

    /// The values that all the `enum` and `const` keywords allow. Returns `None` if there is no
    /// such keyword with only scalars.
    fn labels(&mut self, schemas: &[Id], names: Option<&[&str]>) -> Built<Option<Type>> {
        let (survey, mut allowed) = (self.survey, None::<Vec<&Tree>>);
        for &id in schemas {
            let lists = [
                survey.get(id, "enum").map(Tree::children),
                survey.get(id, "const").map(|it| vec![it]),
            ];
            for values in lists.into_iter().flatten() {
                let mut own: HashSet<_> = values.iter().copied().map(canonical).collect();
                self.spend(id, 0, own.iter().map(|value| value.len() + 16).sum())?;
                if values.iter().any(|value| matches!(value, Tree::List(_) | Tree::Object(_))) {
                    continue;
                }
                allowed.get_or_insert(values).retain(|value| own.remove(&canonical(value)));
            }
        }
        let Some(mut values) = allowed else { return Ok(None) };
        values
            .retain(|value| names.is_none_or(|names| names.iter().any(|name| is_of(value, name))));
        let label = |value: &Tree| match value {
            Tree::Null => Kind::Null.into(),
            _ => Kind::Labels(vec![Label { value: value.clone(), doc: String::new() }]).into(),
        };
        Ok(Some(union(values.into_iter().map(label).collect())))
    }

    fn list(&mut self, builder: &mut Builder, schemas: &[Id]) -> Built {
        let survey = self.survey;
        let rest_of = |id| match survey.get(id, "items") {
            Some(Tree::List(_)) => survey.child(id, "additionalItems"),
            _ => survey.child(id, "items"),
        };
        let mut first = Vec::new();
        loop {
            let member = Member::Index(first.len());
            let own = |id| {
                survey.member(id, "prefixItems", member).or(survey.member(id, "items", member))
            };
            if schemas.iter().all(|&id| own(id).is_none()) {
                break;
            }
            let all: Vec<_> = schemas.iter().filter_map(|&id| own(id).or(rest_of(id))).collect();
            first.push(self.ty(builder, &all)?);
        }
        let rest: Vec<_> = schemas.iter().filter_map(|&id| rest_of(id)).collect();
        let (has_rest, rest) = (!rest.is_empty(), self.ty(builder, &rest)?);
        let bounds = |keyword| {
            let bounds = schemas.iter().filter_map(move |&id| survey.get(id, keyword));
            bounds.filter_map(|bound| bound.to_string().parse::<usize>().ok())
        };
        // A tuple with no stated length is taken to have just its items, as Zod means it.
        let is_tuple = !first.is_empty()
            && !first.iter().any(is_never)
            && bounds("minItems").max().is_none_or(|min| min == first.len())
            && bounds("maxItems")
                .min()
                .map_or(!has_rest || is_never(&rest), |max| max == first.len());
        if is_tuple {
            return Ok(Kind::Tuple(first).into());
        }
        first.push(rest);
        let item = Some(union(first)).filter(|item| !is_never(item));
        Ok(Kind::List(Box::new(item.unwrap_or(Kind::Any.into()))).into())
    }

    fn constrain(&mut self, mut ty: Type, schemas: &[Id]) -> Built {
        let survey = self.survey;
        if is_never(&ty) || matches!(ty.kind, Kind::Null) {
            return Ok(ty);
        }
        for &id in schemas {
            let limits = survey.limits(id);
            let has_format = limits.iter().any(|(keyword, value)| {
                *keyword == "format" && words::of_limit(keyword, value).is_some()
            });
            for (keyword, value) in limits {
                let said = match self.foreign {
                    _ if !words::applies_to(keyword, &ty.kind) => None,
                    Some(_) => words::of_foreign_limit(keyword, &value),
                    None if words::is_left_out_of_prompt(keyword, &value, has_format) => {
                        Some(String::new())
                    }
                    None => words::of_limit(keyword, &value),
                };
                let Some(words) = said else { continue };
                self.spend(id, 0, words.len())?;
                // A dialect sends `minProperties` as `minItems`. That suits a map, which becomes a
                // list, but not an object.
                let is_keyword = !matches!(ty.kind, Kind::Object(_) | Kind::Any);
                let keyword = is_keyword.then(|| (keyword.to_owned(), value));
                ty.constraints.push(Constraint { keyword, words });
            }
            // Only a loaded schema has a validator that checks these.
            let others = survey.entries(id).iter().filter(|_| self.foreign.is_none());
            let others = others.filter(|(keyword, _)| SHOWN_AS_JSON.contains(&keyword.as_str()));
            let others: Vec<_> = others.cloned().collect();
            self.spend(id, 0, others.iter().map(|(_, value)| value.to_string().len()).sum())?;
            ty.constraints.extend(words::of_others(others));
        }
        Ok(ty)
    }
}
