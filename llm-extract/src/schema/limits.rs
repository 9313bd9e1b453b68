//! Checks a lowered schema against what its provider takes.

use super::SchemaError;
use super::lower::is_union;
use super::model::{Document, Kind, Label, Type};
use crate::json::Tree;
use crate::shape::{Dialect, Limit, Problem, anthropic, openai};

pub(super) fn check(document: &Document) -> Result<(), SchemaError> {
    if let Some(defect) = &document.defect {
        return Err(SchemaError(defect.clone()));
    }
    let mut tally = Tally { document, counts: Vec::new() };
    match document.root.children().first() {
        Some((_, inner)) if document.wrapped => {
            tally.property(super::VALUE, inner, true, document.name);
            tally.walk(inner, document.name, 1)?;
        }
        _ => tally.walk(document.top(), document.name, 0)?,
    }
    for (index, (name, ty)) in document.definitions.iter().enumerate() {
        tally.add(Dialect::OpenAi, &openai::NAME_LENGTH, name.chars().count(), name);
        tally.walk(ty, name, 0)?;
        if document.dialect == Dialect::Gemini {
            tally.required_cycle(ty, name, index, &mut Vec::new())?;
        }
    }
    match tally.counts.iter().find(|count| count.total > count.limit.most) {
        Some(count) => tally.refuse(Problem::Over(count.limit, count.total), &count.first),
        None => Ok(()),
    }
}

struct Count {
    limit: &'static Limit,
    total: usize,
    /// The path at which the limit was passed.
    first: String,
}

struct Tally<'a> {
    document: &'a Document,
    counts: Vec<Count>,
}

impl Tally<'_> {
    fn refuse(&self, problem: Problem<'_>, path: &str) -> Result<(), SchemaError> {
        Err(SchemaError(problem.message(Some(self.document.dialect), path).as_str().to_owned()))
    }

    fn update(
        &mut self,
        on: Dialect,
        limit: &'static Limit,
        path: &str,
        new: impl Fn(usize) -> usize,
    ) {
        if on != self.document.dialect {
            return;
        }
        let index =
            self.counts.iter().position(|count| count.limit.of == limit.of).unwrap_or_else(|| {
                self.counts.push(Count { limit, total: 0, first: String::new() });
                self.counts.len() - 1
            });
        let count = &mut self.counts[index];
        count.total = new(count.total);
        if count.total > limit.most && count.first.is_empty() {
            path.clone_into(&mut count.first);
        }
    }

    fn add(&mut self, on: Dialect, limit: &'static Limit, amount: usize, path: &str) {
        self.update(on, limit, path, |total| total + amount);
    }

    fn property(&mut self, name: &str, ty: &Type, required: bool, path: &str) {
        self.add(Dialect::OpenAi, &openai::PROPERTIES, 1, path);
        self.add(Dialect::OpenAi, &openai::NAME_LENGTH, name.chars().count(), path);
        self.add(Dialect::Anthropic, &anthropic::UNIONS, is_union(ty).into(), path);
        self.add(Dialect::Anthropic, &anthropic::OPTIONALS, (!required).into(), path);
    }

    fn labels(&mut self, labels: &[Label], path: &str) {
        let length = |label: &Label| match &label.value {
            Tree::Text(text) => text.chars().count(),
            other => other.to_string().len(),
        };
        let length: usize = labels.iter().map(length).sum();
        self.add(Dialect::OpenAi, &openai::ENUM_VALUES, labels.len(), path);
        if labels.len() > openai::LARGE_ENUM {
            self.update(Dialect::OpenAi, &openai::ENUM_LENGTH, path, |most| most.max(length));
        }
        self.add(Dialect::OpenAi, &openai::NAME_LENGTH, length, path);
    }

    fn walk(&mut self, ty: &Type, path: &str, depth: usize) -> Result<(), SchemaError> {
        let dialect = self.document.dialect;
        if let Some(entry) = ty.as_entry() {
            let step = if matches!(ty.kind, Kind::Map(..)) { "[]" } else { "" };
            return self.walk(&entry, &format!("{path}{step}"), depth);
        }
        match &ty.kind {
            Kind::Any if !dialect.has_free_form() => return self.refuse(Problem::FreeForm, path),
            Kind::Reference(_) if dialect == Dialect::Anthropic => {
                return self.refuse(Problem::Recursive, path);
            }
            Kind::Labels(labels) => self.labels(labels, path),
            Kind::Object(object) if object.rest.is_some() && !dialect.has_open_objects() => {
                return self.refuse(Problem::OpenObject, path);
            }
            Kind::Object(object) => {
                self.update(Dialect::OpenAi, &openai::DEPTH, path, |most| most.max(depth + 1));
                let mut names = std::collections::HashSet::new();
                for property in &object.properties {
                    let path = format!("{path}.{}", property.name);
                    if !names.insert(&property.name) {
                        return self.refuse(Problem::DuplicateKey, &path);
                    }
                    self.property(&property.name, &property.ty, property.required, &path);
                    self.walk(&property.ty, &path, depth + 1)?;
                }
                return object.rest.iter().try_for_each(|rest| self.walk(rest, path, depth + 1));
            }
            _ => {}
        }
        let mut children = ty.children().into_iter();
        children.try_for_each(|(step, child)| self.walk(child, &format!("{path}{step}"), depth))
    }

    /// Refuses a way from `ty` to the definition `goal` that has no list and no optional field.
    fn required_cycle(
        &self,
        ty: &Type,
        path: &str,
        goal: usize,
        seen: &mut Vec<usize>,
    ) -> Result<(), SchemaError> {
        let mut children = ty.children();
        match &ty.kind {
            Kind::Reference(index) if *index == goal => {
                return self.refuse(Problem::AlwaysRecursive, path);
            }
            Kind::Reference(index) if !seen.contains(index) => {
                seen.push(*index);
                children.push((String::new(), &self.document.definitions[*index].1));
            }
            Kind::List(_) | Kind::Map(..) => children.clear(),
            Kind::Object(object) => {
                let mut required = object.properties.iter().map(|property| property.required);
                children.retain(|_| required.next() == Some(true));
            }
            _ => {}
        }
        let mut children = children.into_iter();
        children.try_for_each(|(step, child)| {
            self.required_cycle(child, &format!("{path}{step}"), goal, seen)
        })
    }
}
