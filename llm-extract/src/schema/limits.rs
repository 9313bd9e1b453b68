//! Checks at run time that a lowered schema is within its provider's limits.

use super::SchemaError;
use super::graph::{Kind, Label, Type, TypeGraph};
use super::lower::is_union;
use crate::dialect::{Counted, LARGE_ENUM, Limit, Problem, Recursion};
use crate::json::Tree;

pub(super) fn check(graph: &TypeGraph) -> Result<(), SchemaError> {
    if let Some(defect) = &graph.defect {
        return Err(SchemaError::new(defect.clone()));
    }
    let mut tally = Tally { graph, counts: Vec::new() };
    match graph.root.children().first() {
        Some((_, inner)) if graph.wrapped => {
            tally.property(super::VALUE, inner, true, &graph.name);
            tally.walk(inner, &graph.name, 1)?;
        }
        _ => tally.walk(graph.top(), &graph.name, 0)?,
    }
    for (index, (name, ty)) in graph.definitions.iter().enumerate() {
        tally.add(Counted::NameLength, name.chars().count(), name);
        tally.walk(ty, name, 0)?;
        if graph.dialect.profile().recursion == Recursion::IfItCanEnd {
            tally.required_cycle(ty, name, index, &mut Vec::new())?;
        }
    }
    match tally.counts.iter().find(|count| count.total > count.limit.1) {
        Some(count) => tally.refuse(Problem::Over(count.limit, count.total), &count.first),
        None => Ok(()),
    }
}

struct Count {
    limit: &'static Limit,
    total: usize,
    /// The path of the first field that was over the limit.
    first: String,
}

struct Tally<'a> {
    graph: &'a TypeGraph,
    counts: Vec<Count>,
}

impl Tally<'_> {
    fn refuse(&self, problem: Problem<'_>, path: &str) -> Result<(), SchemaError> {
        let TypeGraph { dialect, is_loaded, .. } = *self.graph;
        Err(SchemaError::new(
            problem.message_for(Some(dialect), path, is_loaded).as_str().to_owned(),
        ))
    }

    fn update(&mut self, counted: Counted, path: &str, new: impl Fn(usize) -> usize) {
        let limits = self.graph.dialect.profile().limits;
        let Some(limit) = limits.iter().find(|limit| limit.0 == counted) else { return };
        let index =
            self.counts.iter().position(|count| count.limit.0 == counted).unwrap_or_else(|| {
                self.counts.push(Count { limit, total: 0, first: String::new() });
                self.counts.len() - 1
            });
        let count = &mut self.counts[index];
        count.total = new(count.total);
        if count.total > limit.1 && count.first.is_empty() {
            path.clone_into(&mut count.first);
        }
    }

    fn add(&mut self, counted: Counted, amount: usize, path: &str) {
        self.update(counted, path, |total| total + amount);
    }

    fn property(&mut self, name: &str, ty: &Type, required: bool, path: &str) {
        self.add(Counted::Properties, 1, path);
        self.add(Counted::NameLength, name.chars().count(), path);
        self.add(Counted::Unions, is_union(ty).into(), path);
        self.add(Counted::Optionals, (!required).into(), path);
    }

    fn labels(&mut self, labels: &[Label], path: &str) {
        let length = |label: &Label| match &label.value {
            Tree::Text(text) => text.chars().count(),
            other => other.to_string().len(),
        };
        let length: usize = labels.iter().map(length).sum();
        self.add(Counted::EnumValues, labels.len(), path);
        if labels.len() > LARGE_ENUM {
            self.update(Counted::EnumLength, path, |largest| largest.max(length));
        }
        self.add(Counted::NameLength, length, path);
    }

    fn walk(&mut self, ty: &Type, path: &str, depth: usize) -> Result<(), SchemaError> {
        let profile = self.graph.dialect.profile();
        if let Some(entry) = ty.as_entry() {
            let step = if matches!(ty.kind, Kind::Map(..)) { "[]" } else { "" };
            return self.walk(&entry, &format!("{path}{step}"), depth);
        }
        match &ty.kind {
            Kind::Any if !profile.has_free_form => return self.refuse(Problem::FreeForm, path),
            Kind::Reference(_) if profile.recursion == Recursion::Never => {
                return self.refuse(Problem::Recursive, path);
            }
            Kind::Labels(labels) => self.labels(labels, path),
            Kind::Object(object) if object.rest.is_some() && !profile.has_open_objects => {
                return self.refuse(Problem::OpenObject, path);
            }
            Kind::Object(object) => {
                self.update(Counted::Depth, path, |largest| largest.max(depth + 1));
                let mut names = std::collections::HashSet::new();
                for property in &object.properties {
                    let path = format!("{path}.{}", property.name);
                    if !names.insert(&property.name) {
                        return self.refuse(Problem::DuplicateKey, &path);
                    }
                    if property.is_patch && profile.requires_all {
                        return self.refuse(Problem::Patch, &path);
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

    /// Fails if the definition `goal` can be reached from `ty` through required fields alone, since
    /// such a value could never end.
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
                children.push((String::new(), &self.graph.definitions[*index].1));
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
