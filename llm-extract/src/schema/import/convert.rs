//! Builds the type graph from the subschemas that `survey` has listed.
//!
//! Each type is built from all the subschemas that apply to one value. So `allOf` and `$ref` need
//! no merging of types, and a type is recursive if the same set of subschemas comes up again. The
//! graph may allow more than the schema does, and the validator refuses the rest.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::keywords::{self, COMPARE, GROUNDED, Holds, SCALE};
use super::survey::{Id, Member, Survey};
use super::{MAX_DEPTH, MAX_SCHEMA_BYTES, MAX_SCHEMAS};
use crate::json::Tree;
use crate::schema::SchemaError;
use crate::schema::build::Builder;
use crate::schema::graph::{Kind, Label, Type};
use crate::shape::Marks;

pub type Built<T = Type> = Result<T, SchemaError>;

/// One condition that a value must meet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Condition {
    /// A subschema's own keywords, apart from `allOf`, `anyOf` and `oneOf`.
    Own(Id),
    /// One of the schemas in its `anyOf` or `oneOf`.
    Choice(Id, &'static str),
}

pub struct Converter<'s, 't> {
    pub(super) survey: &'s Survey<'t>,
    /// For the schema of another crate's type, an id that keeps its definitions apart from those of
    /// other types in the same document.
    pub(super) foreign: Option<u64>,
    /// The subschemas whose marks have been applied to some type.
    pub marked: HashSet<Id>,
    /// How many subschemas have been expanded so far, and how many bytes that has produced.
    schemas: usize,
    bytes: usize,
    depth: usize,
}

/// What a subschema's `x-grounded`, `x-scale` and `x-compare` say.
pub fn marks(survey: &Survey<'_>, id: Id) -> Marks {
    let (is_soft, is_quoted) = match survey.text(id, GROUNDED) {
        Some(how) => (how == "soft", how == "quote"),
        None => (false, false),
    };
    let is_copied = is_soft || survey.get(id, GROUNDED) == Some(&Tree::Bool(true));
    let decimals = survey.get(id, SCALE).filter(|_| is_copied).and_then(keywords::decimals);
    let is_compared = survey.get(id, COMPARE) != Some(&Tree::Bool(false));
    Marks { is_copied, is_quoted, is_soft, decimals: decimals.unwrap_or(0), is_compared }
}

/// A subschema's name under `$defs`.
pub fn defined_name<'t>(survey: &Survey<'t>, id: Id) -> Option<&'t str> {
    let place = survey.all[id].place.filter(|it| matches!(it.keyword, "$defs" | "definitions"))?;
    if let Member::Name(name) = place.member { Some(name) } else { None }
}

/// The type that allows no value, as the schema `false` does.
pub(super) fn never() -> Type {
    Kind::Union(Vec::new()).into()
}

pub fn is_never(ty: &Type) -> bool {
    matches!(&ty.kind, Kind::Union(choices) if choices.is_empty())
}

impl<'s, 't> Converter<'s, 't> {
    pub fn new(survey: &'s Survey<'t>, foreign: Option<u64>) -> Self {
        Self { survey, foreign, marked: HashSet::new(), schemas: 0, bytes: 0, depth: 0 }
    }

    /// The type of a value to which all of `schemas` apply.
    pub fn ty(&mut self, builder: &mut Builder, schemas: &[Id]) -> Built {
        self.with(builder, Vec::new(), schemas)
    }

    /// `schemas`, each followed by those that its `$ref` and `allOf` add.
    pub fn all_that_apply(&mut self, schemas: &[Id]) -> Built<Vec<Id>> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        let mut pending: Vec<_> = schemas.iter().rev().copied().collect();
        while let Some(id) = pending.pop() {
            self.spend(id, 1, 0)?;
            if seen.insert(id) {
                found.push(id);
                pending.extend(self.survey.listed(id, "allOf").into_iter().rev());
                pending.extend(self.survey.all[id].target);
            }
        }
        Ok(found)
    }

    /// Adds to the size of the expanded schema, and fails if it is over a limit. References let a
    /// small schema expand to a huge one.
    pub fn spend(&mut self, id: Id, schemas: usize, bytes: usize) -> Built<()> {
        (self.schemas, self.bytes) = (self.schemas + schemas, self.bytes + bytes);
        if self.bytes > 4 * MAX_SCHEMA_BYTES {
            let why = format!(
                "with each `$ref` and union written out, it is over {} MiB",
                MAX_SCHEMA_BYTES >> 18
            );
            return Err(self.survey.refuse_whole(id, &why));
        }
        if self.schemas > MAX_SCHEMAS { Err(self.survey.too_large(id)) } else { Ok(()) }
    }

    /// The type of a value that must satisfy both `conditions` and `schemas`.
    fn with(
        &mut self,
        builder: &mut Builder,
        mut conditions: Vec<Condition>,
        schemas: &[Id],
    ) -> Built {
        let (survey, first) = (self.survey, schemas.first().copied().unwrap_or(0));
        self.spend(first, conditions.len(), 0)?;
        if self.depth > MAX_DEPTH {
            return Err(survey.too_deep(first));
        }
        // An annotation beside a `$ref` is about this use of the type, so it is kept out of the
        // definition.
        let (mut defining, mut annotating) = (Vec::new(), Vec::new());
        let mut seen: HashSet<_> = conditions.iter().copied().collect();
        let all = self.all_that_apply(schemas)?;
        for &id in &all {
            let own = self.conditions_of(id);
            if own.is_empty() { &mut annotating } else { &mut defining }.push(id);
            conditions.extend(own.into_iter().filter(|&condition| seen.insert(condition)));
        }
        let name = all.iter().find_map(|&id| defined_name(survey, id).or(survey.text(id, "title")));
        let key = BuildHasherDefault::<DefaultHasher>::new().hash_one((self.foreign, &conditions));
        let mut error = None;
        let build = |builder: &mut Builder| {
            self.depth += 1;
            let ty =
                self.satisfying(builder, conditions).and_then(|ty| self.annotate(ty, &defining));
            self.depth -= 1;
            ty.map_err(|found| error = Some(found)).unwrap_or_else(|_| never())
        };
        let ty = builder.define_if_recursive(key, name.unwrap_or("Value"), build);
        error.map_or_else(|| self.annotate(ty, &annotating), Err)
    }

    fn conditions_of(&self, id: Id) -> Vec<Condition> {
        let is_own = |(keyword, _): &(String, Tree)| {
            let holds = keywords::holds(keyword);
            !["allOf", "anyOf", "oneOf"].contains(&keyword.as_str())
                && matches!(holds, Some(Holds::Rule | Holds::Schemas(_) | Holds::NamedSchemas(_)))
        };
        let has_own = *self.survey.all[id].tree == Tree::Bool(false)
            || self.survey.entries(id).iter().any(is_own);
        let choices = ["anyOf", "oneOf"].into_iter().filter(|it| self.survey.get(id, it).is_some());
        let own = has_own.then_some(Condition::Own(id));
        own.into_iter().chain(choices.map(|keyword| Condition::Choice(id, keyword))).collect()
    }

    /// The type that satisfies all `conditions`. An `anyOf` or `oneOf` among them gives a union,
    /// and each of its choices must satisfy the other conditions too.
    fn satisfying(&mut self, builder: &mut Builder, mut conditions: Vec<Condition>) -> Built {
        let mut own = Vec::new();
        for (index, &condition) in conditions.iter().enumerate() {
            match condition {
                Condition::Own(id) => own.push(id),
                Condition::Choice(id, keyword) => {
                    conditions.remove(index);
                    let choices = self.survey.listed(id, keyword).into_iter();
                    let choices =
                        choices.map(|choice| self.with(builder, conditions.clone(), &[choice]));
                    return Ok(union(choices.collect::<Built<_>>()?));
                }
            }
        }
        self.typed(builder, &own)
    }

    /// Adds the descriptions, examples, defaults and marks of `schemas`. The first takes
    /// precedence.
    fn annotate(&mut self, mut ty: Type, schemas: &[Id]) -> Built {
        let survey = self.survey;
        if schemas.iter().any(|&id| survey.is_nullable(id)) {
            let default = ty.from_schema.default.take();
            ty = union(vec![ty, Kind::Null.into()]);
            ty.from_schema.default = default;
        }
        for &id in schemas.iter().rev() {
            let doc = survey.text(id, "description").unwrap_or_default();
            let examples = survey.get(id, "examples").filter(|it| matches!(it, Tree::List(_)));
            let examples = examples.map_or(Vec::new(), Tree::children);
            let default = survey.get(id, "default");
            let size =
                examples.iter().chain(&default).map(|it| it.to_string().len()).sum::<usize>();
            self.spend(id, 0, size + doc.len() + ty.subject().doc.len())?;
            ty.describe(doc);
            ty.subject().examples.extend(examples.into_iter().cloned());
            if let Some(default) = default.and_then(|default| serde_json::to_value(default).ok()) {
                ty.from_schema.default = Some(default);
            }
            ty.mark(marks(survey, id));
            self.marked.insert(id);
        }
        Ok(ty)
    }
}

/// Builds a simplified union: nested unions are flattened, labels are merged into one choice, and
/// null becomes `Nullable`.
pub(super) fn union(choices: Vec<Type>) -> Type {
    let mut pending: Vec<_> = choices.into_iter().filter(|ty| !is_never(ty)).rev().collect();
    if pending.len() == 1 {
        return pending.remove(0);
    }
    let all_marks = pending.iter().fold(Marks::NONE, |all, choice| all.and(choice.marks));
    let has_grounded = pending.iter().any(has_grounded_part);
    let (mut labels, mut others, mut is_nullable) = (None::<Type>, Vec::new(), false);
    while let Some(mut choice) = pending.pop() {
        let marks = choice.marks;
        let inherit = |mut inner: Type| {
            inner.mark(marks);
            inner
        };
        // The description of a choice with a single label moves to that label, so that it survives
        // the merge.
        if let Kind::Labels(own) = &mut choice.kind
            && let [Label { doc, .. }] = own.as_mut_slice()
            && doc.is_empty()
        {
            *doc = std::mem::take(&mut choice.doc);
        }
        match choice.kind {
            // A choice that allows any value makes the others needless, unless they are grounded.
            Kind::Any
                if choice.constraints.is_empty()
                    && marks == all_marks
                    && marks.is_grounded() == has_grounded =>
            {
                return choice;
            }
            Kind::Null => is_nullable = true,
            Kind::Nullable(inner) => pending.extend([Kind::Null.into(), inherit(*inner)]),
            Kind::Union(inner) if choice.doc.is_empty() => {
                pending.extend(inner.into_iter().rev().map(inherit))
            }
            Kind::Labels(more) => match &mut labels {
                Some(Type { kind: Kind::Labels(all), marks: own, .. }) if *own == marks => {
                    all.extend(more)
                }
                Some(_) => others.push(Type { kind: Kind::Labels(more), ..choice }),
                None => labels = Some(Type { kind: Kind::Labels(more), ..choice }),
            },
            _ => others.push(choice),
        }
    }
    others.splice(..0, labels);
    if has_grounded {
        // The reader takes the first choice that fits, and any value would fit this one.
        others
            .sort_by_key(|choice| matches!(choice.kind, Kind::Any) && !choice.marks.is_grounded());
    }
    match (others.is_empty(), is_nullable) {
        (true, true) => Kind::Null.into(),
        (false, true) => Type::union(others).or_null(),
        (_, false) => Type::union(others),
    }
}

fn has_grounded_part(ty: &Type) -> bool {
    ty.marks.is_grounded() || ty.children().into_iter().any(|(_, child)| has_grounded_part(child))
}
