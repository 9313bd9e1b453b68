//! Builds the object or map that a set of subschemas describes.

use std::collections::{HashMap, HashSet};

use super::convert::{Built, Converter, is_never, never, union};
use super::survey::{Id, Member, texts};
use crate::json::Tree;
use crate::schema::build::Builder;
use crate::schema::graph::{Kind, Object, Property, Type};

impl<'t> Converter<'_, 't> {
    pub fn object(&mut self, builder: &mut Builder, schemas: &[Id]) -> Built {
        let survey = self.survey;
        let required = || schemas.iter().flat_map(|&id| survey.required(id));
        let listed =
            schemas.iter().flat_map(|&id| survey.named(id, "properties")).map(|(name, _)| name);
        let mut seen = HashSet::new();
        let names: Vec<_> = listed.chain(required()).filter(|name| seen.insert(*name)).collect();
        let required: HashSet<_> = required().collect();
        let mut conditional = self.conditional(schemas)?;
        conditional.retain(|(name, _)| !seen.contains(name));

        let mut properties = Vec::new();
        for (name, alternatives) in
            names.into_iter().map(|name| (name, Vec::new())).chain(conditional)
        {
            self.spend(schemas[0], 0, name.len() + schemas.len())?;
            let own = |&id: &Id| {
                let has_patterns = survey.get(id, "patternProperties").is_some();
                let other = survey.child(id, "additionalProperties").filter(|_| !has_patterns);
                survey.member(id, "properties", Member::Name(name)).or(other)
            };
            let all: Vec<_> = schemas.iter().filter_map(own).collect();
            let ty = match alternatives.is_empty() {
                true => self.ty(builder, &all)?,
                false => {
                    let each = alternatives
                        .iter()
                        .map(|&it| self.ty(builder, &[&all[..], &[it]].concat()));
                    union(each.collect::<Built<_>>()?)
                }
            };
            match (is_never(&ty), required.contains(name)) {
                (true, true) => return Ok(never()),
                (true, false) => {}
                (false, required) => properties.push(property(name, ty, required)),
            }
        }

        let rest = self.rest(builder, schemas)?;
        let has = |keyword| schemas.iter().any(|&id| survey.get(id, keyword).is_some());
        // Keys that are not among the properties are treated as unknown, unless the schema lists no
        // properties or has rules about other keys.
        let is_about_keys = !has("properties") || has("propertyNames") || has("minProperties");
        let (deny_unknown, rest) = match rest {
            Some(rest) if is_never(&rest) => (true, None),
            rest => (false, rest.or(is_about_keys.then(|| Kind::Any.into())).map(Box::new)),
        };
        Ok(match rest {
            Some(value) if properties.is_empty() => {
                Kind::Map(Box::new(self.key(builder, schemas)?), value)
            }
            rest => Kind::Object(Object { properties, rest, deny_unknown }),
        }
        .into())
    }

    /// The type of the values under keys that are not among the properties, if the schemas give
    /// one.
    fn rest(&mut self, builder: &mut Builder, schemas: &[Id]) -> Built<Option<Type>> {
        let survey = self.survey;
        let all = |keyword| -> Vec<_> {
            schemas.iter().filter_map(|&id| survey.child(id, keyword)).collect()
        };
        let others = Some(all("additionalProperties")).filter(|it| !it.is_empty());
        let others = others.unwrap_or_else(|| all("unevaluatedProperties"));
        let patterns: Vec<_> =
            schemas.iter().flat_map(|&id| survey.named(id, "patternProperties")).collect();
        if others.is_empty() && patterns.is_empty() {
            return Ok(None);
        }
        let mut choices = vec![self.ty(builder, &others)?];
        for (_, id) in patterns {
            choices.push(self.ty(builder, &[id])?);
        }
        Ok(Some(union(choices)))
    }

    fn key(&mut self, builder: &mut Builder, schemas: &[Id]) -> Built {
        let names = schemas.iter().filter_map(|&id| self.survey.child(id, "propertyNames"));
        let key = self.ty(builder, &names.collect::<Vec<_>>())?;
        Ok(match &key.kind {
            Kind::Labels(labels) if labels.iter().all(|it| matches!(it.value, Tree::Text(_))) => {
                key
            }
            Kind::Text | Kind::Any => Type { kind: Kind::Text, ..key },
            _ => Kind::Text.into(),
        })
    }

    /// The keys that appear only under a condition such as `if`, each with the schemas that it may
    /// have. They become optional properties, since otherwise they would be neither asked for nor
    /// kept.
    fn conditional(&mut self, schemas: &[Id]) -> Built<Vec<(&'t str, Vec<Id>)>> {
        let survey = self.survey;
        let (mut found, mut places) = (Vec::<(_, Vec<_>)>::new(), HashMap::new());
        let mut add = |name: &'t str, schema: Option<Id>| {
            let place = *places.entry(name).or_insert(found.len());
            found.extend((place == found.len()).then(|| (name, Vec::new())));
            found[place].1.extend(schema);
        };
        let (mut pending, mut seen): (Vec<_>, HashSet<_>) =
            (schemas.to_vec(), schemas.iter().copied().collect());
        let mut next = 0;
        while let Some(&id) = pending.get(next) {
            let mut branches: Vec<_> =
                ["then", "else", "if"].iter().filter_map(|it| survey.child(id, it)).collect();
            for keyword in ["dependencies", "dependentRequired", "dependentSchemas"] {
                let Some(Tree::Object(entries)) = survey.get(id, keyword) else { continue };
                for (name, needs) in entries {
                    texts(Some(needs)).chain([name.as_str()]).for_each(|name| add(name, None));
                }
                branches.extend(survey.named(id, keyword).into_iter().map(|(_, id)| id));
            }
            if next >= schemas.len() {
                survey
                    .named(id, "properties")
                    .into_iter()
                    .for_each(|(name, id)| add(name, Some(id)));
                survey.required(id).into_iter().for_each(|name| add(name, None));
                branches.extend(["anyOf", "oneOf"].iter().flat_map(|it| survey.listed(id, it)));
            }
            pending
                .extend(self.all_that_apply(&branches)?.into_iter().filter(|&id| seen.insert(id)));
            next += 1;
        }
        Ok(found)
    }
}

fn property(name: &str, mut ty: Type, required: bool) -> Property {
    // Pydantic writes a default of null for `name: str = None`, though null is not valid there.
    let takes_null = ty.admits_null();
    ty.from_schema.default.take_if(|default| default.is_null() && !takes_null);
    let is_nullable = takes_null && !matches!(ty.kind, Kind::Any);
    let absent_is_null =
        !required && is_nullable && ty.from_schema.default.as_ref().is_none_or(|it| it.is_null());
    Property { required, absent_is_null, ..Property::required(name, ty) }
}
