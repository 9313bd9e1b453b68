//! Builds the type graph of a Rust type from its shape.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::annotate::{add_json_rules, annotate};
use super::constraint::Constraint;
use super::graph::{Kind, Label, Object, Property, Type, TypeGraph, plain_name};
use crate::dialect::{Dialect, Problem};
use crate::json::Tree;
use crate::shape::{
    Body, Bound, Details, Enum, Field, Named, Presence, Rule, Shape, Tagging, Variant,
};

pub(super) fn build(name: &'static str, shape: &'static Shape) -> TypeGraph {
    let mut builder = Builder { name, ..Builder::default() };
    let root = builder.shape(shape);
    builder.finish(name, root)
}

#[derive(Clone, Default)]
pub(super) struct Builder {
    name: &'static str,
    /// The types being built.
    stack: Vec<u64>,
    /// The id of each definition.
    ids: Vec<u64>,
    definitions: Vec<(String, Type)>,
    /// How deeply nested the flattened type that is being built is.
    merging: usize,
    pub defect: Option<String>,
}

impl Builder {
    pub fn finish(self, name: &str, root: Type) -> TypeGraph {
        let Self { definitions, defect, .. } = self;
        let (name, dialect) = (name.to_owned(), Dialect::JsonSchema);
        TypeGraph {
            name,
            root,
            definitions,
            dialect,
            wrapped: false,
            asks_for_quotes: false,
            is_loaded: false,
            defect,
        }
    }

    /// Builds a type that may contain itself. If it does, it becomes a definition.
    pub fn define_if_recursive(
        &mut self,
        id: u64,
        name: &str,
        build: impl FnOnce(&mut Self) -> Type,
    ) -> Type {
        let index = |builder: &Self| builder.ids.iter().position(|&known| known == id);
        if index(self).is_none() && self.stack.contains(&id) {
            let name = plain_name(name);
            let is_taken = self.definitions.iter().any(|(taken, _)| *taken == name);
            let name = if is_taken { format!("{name}{}", self.ids.len()) } else { name };
            self.ids.push(id);
            self.definitions.push((name, Kind::Any.into()));
        }
        if let Some(index) = index(self) {
            return Kind::Reference(index).into();
        }
        self.stack.push(id);
        let ty = build(self);
        self.stack.pop();
        let Some(index) = index(self) else { return ty };
        self.definitions[index].1 = ty;
        Kind::Reference(index).into()
    }

    fn refuse(&mut self, problem: Problem<'_>, path: &str) {
        self.defect.get_or_insert_with(|| problem.message(None, path).as_str().to_owned());
    }

    fn shape(&mut self, shape: &'static Shape) -> Type {
        match *shape {
            Shape::Null => Kind::Null.into(),
            Shape::Bool => Kind::Bool.into(),
            Shape::Integer { min, max, zero } => integer(min, max, zero),
            Shape::Float => Kind::Number.into(),
            Shape::Text => Kind::Text.into(),
            Shape::Char => with_length(Kind::Text.into(), 1),
            Shape::Any => Kind::Any.into(),
            Shape::Option(inner) => self.shape(inner).or_null(),
            Shape::List { item, len, unique } => {
                let mut list = Type::from(Kind::List(Box::new(self.shape(item))));
                list.constraints.extend(unique.then(|| Constraint::of(&Rule::Unique, &list.kind)));
                len.into_iter().fold(list, with_length)
            }
            Shape::Map { key, value } => {
                let key = self.shape(key);
                if matches!(
                    key.kind,
                    Kind::Object(_) | Kind::List(_) | Kind::Tuple(_) | Kind::Map(..)
                ) {
                    self.refuse(Problem::CompoundKey, self.name);
                }
                Kind::Map(Box::new(key), Box::new(self.shape(value))).into()
            }
            Shape::Tuple(items) => {
                Kind::Tuple(items.iter().map(|i| self.shape(i)).collect()).into()
            }
            Shape::Foreign(foreign) => super::import::import(self, foreign.schema),
            Shape::Named(ref named) => {
                let id = BuildHasherDefault::<DefaultHasher>::new().hash_one(named.type_id);
                self.define_if_recursive(id, named.name, |builder| builder.named(named))
            }
        }
    }

    fn named(&mut self, named: &'static Named) -> Type {
        let mut ty = self.body(&named.body);
        self.annotate(&mut ty, named.doc, named.details);
        ty
    }

    fn annotate(&self, ty: &mut Type, doc: &str, fill: Option<fn(&mut Details)>) {
        let mut details = Details::of(fill);
        let samples = std::mem::take(&mut details.samples);
        annotate(ty, doc, details);
        for sample in samples.iter().filter_map(|json| Tree::parse(json)) {
            let graph = self.clone().finish(self.name, ty.clone());
            let is_valid = graph.fits(ty, &sample, false, 16)
                && graph.violations(&sample, &mut |_, _| false).is_empty();
            ty.subject().examples.extend(is_valid.then_some(sample));
        }
    }

    fn body(&mut self, body: &'static Body) -> Type {
        match body {
            Body::Unit => Kind::Null.into(),
            Body::Newtype(field) | Body::Transparent(field) | Body::Converted(field) => {
                self.field(field)
            }
            Body::Tuple(fields) => {
                Kind::Tuple(fields.iter().map(|f| self.field(f)).collect()).into()
            }
            Body::Object(object) => {
                let empty = Object { deny_unknown: object.deny_unknown, ..Object::default() };
                let mut objects = vec![Kind::Object(empty).into()];
                for field in object.fields.iter().filter(|field| !field.hidden) {
                    let more = match field.is_flatten() {
                        true => self.flattened(field),
                        false => vec![Type::object([self.property(field)])],
                    };
                    objects = product(&objects, &more);
                }
                Type::union(objects)
            }
            Body::Enum(body) => self.variants(body),
        }
    }

    fn field(&mut self, field: &Field) -> Type {
        let mut ty = self.shape(field.shape());
        if matches!(field.presence, Presence::Value | Presence::FlattenValue) {
            ty = ty.subject().clone();
        }
        field.json_rules.iter().for_each(|json_rules| add_json_rules(&mut ty, &json_rules()));
        self.annotate(&mut ty, field.doc, field.details);
        ty.mark(field.marks);
        ty
    }

    fn property(&mut self, field: &Field) -> Property {
        let is_option = matches!(field.shape().bare(), Shape::Option(_));
        let absent_is_null = match field.presence {
            Presence::ByType => field.shape().may_be_absent(),
            Presence::Default => is_option,
            _ => false,
        };
        let required = !absent_is_null && !field.has_default();
        let (mut ty, is_patch) = (self.field(field), matches!(field.presence, Presence::Patch));
        if is_patch {
            let words = "leave the key out if it is not mentioned; null clears it".to_owned();
            ty.subject().constraints.push(Constraint { keyword: None, words });
        }
        Property { name: field.name.to_owned(), ty, required, absent_is_null, is_patch }
    }

    /// The objects that a flattened field may add to its struct. An enum or an `Option` gives
    /// several.
    fn flattened(&mut self, field: &Field) -> Vec<Type> {
        // A `$ref` has no keys to merge, so a type that contains itself is built again in full.
        let ty = match field.shape() {
            Shape::Named(named) if self.merging < 8 => {
                self.merging += 1;
                let mut ty = self.named(named);
                self.merging -= 1;
                self.annotate(&mut ty, field.doc, field.details);
                ty
            }
            _ => self.field(field),
        };
        self.objects(ty, field.name)
    }

    /// Splits a flattened type into one object for each of its alternatives. Each has the type's
    /// description and constraints.
    fn objects(&mut self, ty: Type, name: &str) -> Vec<Type> {
        let open = |rest| Kind::Object(Object { rest: Some(rest), ..Object::default() }).into();
        if ty.marks.is_quoted {
            self.refuse(Problem::NotAnObject, &format!("{}.{name}", self.name));
        }
        let mut objects = match ty.kind {
            Kind::Object(object) => vec![Kind::Object(object).into()],
            Kind::Null => vec![Type::object([])],
            Kind::Map(_, value) => vec![open(value)],
            Kind::Any => vec![open(Box::new(Kind::Any.into()))],
            Kind::Nullable(inner) => [self.objects(*inner, name), vec![Type::object([])]].concat(),
            Kind::Union(choices) => {
                choices.into_iter().flat_map(|c| self.objects(c, name)).collect()
            }
            Kind::Labels(labels) if labels.iter().all(|l| matches!(l.value, Tree::Text(_))) => {
                let as_key = |label: Label| match label.value {
                    Tree::Text(key) => Some(Property::required(key, Kind::Null.into())),
                    _ => None,
                };
                labels.into_iter().map(as_key).map(Type::object).collect()
            }
            Kind::Reference(index) if !self.stack.contains(&self.ids[index]) => {
                self.stack.push(self.ids[index]);
                let objects = self.objects(self.definitions[index].1.clone(), name);
                self.stack.pop();
                objects
            }
            _ => {
                self.refuse(Problem::NotAnObject, &format!("{}.{name}", self.name));
                vec![Type::object([])]
            }
        };
        // The keys join another object, so each of them takes the marks of this one.
        objects.iter_mut().flat_map(Type::children_mut).for_each(|value| value.mark(ty.marks));
        // The rules are only described, since a keyword such as `maxProperties` would count the
        // keys of the enclosing struct too.
        let in_words = |rule: Constraint| Constraint { keyword: None, ..rule };
        let constraints = ty.constraints.into_iter().map(in_words).collect();
        product(&objects, &[Type { doc: ty.doc, constraints, ..Type::object([]) }])
    }

    fn variants(&mut self, body: &'static Enum) -> Type {
        let (labels, others): (Vec<_>, Vec<_>) = body
            .variants
            .iter()
            .filter(|variant| !variant.hidden)
            .partition(|variant| body.is_label(variant));
        let label = |v: &Variant| Label { value: v.name.into(), doc: v.doc.to_owned() };
        let mut choices = Vec::new();
        if !labels.is_empty() {
            choices.push(Kind::Labels(labels.into_iter().map(label).collect()).into());
        }
        for variant in others {
            let mut ty = self.variant(body, variant);
            ty.describe(variant.doc);
            choices.push(ty);
        }
        Type::union(choices)
    }

    fn variant(&mut self, body: &Enum, variant: &'static Variant) -> Type {
        let label = Label { value: variant.name.into(), doc: String::new() };
        let tag = |tag: &str| Property::required(tag, Kind::Labels(vec![label]).into());
        let (properties, content) = match body.tagging {
            _ if variant.untagged => return self.body(&variant.body),
            Tagging::External => {
                (vec![Property::required(variant.name, self.body(&variant.body))], None)
            }
            Tagging::Adjacent { tag: key, .. } if variant.is_unit() => (vec![tag(key)], None),
            Tagging::Adjacent { tag: key, content } => {
                (vec![tag(key), Property::required(content, self.body(&variant.body))], None)
            }
            Tagging::Internal { tag: key } => (vec![tag(key)], Some(&variant.body)),
        };
        let deny_unknown = body.deny_unknown || matches!(body.tagging, Tagging::External);
        let content = match content.map(|content| (content, content.inner())) {
            None => vec![Type::object([])],
            Some((_, Some(field))) => self.flattened(field),
            Some((content, None)) => {
                let ty = self.body(content);
                self.objects(ty, variant.name)
            }
        };
        let tagged = Kind::Object(Object { properties, rest: None, deny_unknown }).into();
        Type::union(product(&[tagged], &content))
    }
}

/// Each object of `left` joined with each of `right`.
fn product(left: &[Type], right: &[Type]) -> Vec<Type> {
    let join = |a: &Type, b: &Type| {
        let mut joined = a.clone();
        if let (Kind::Object(object), Kind::Object(more)) = (&mut joined.kind, &b.kind) {
            object.properties.extend_from_slice(&more.properties);
            object.rest = object.rest.take().or(more.rest.clone());
        }
        joined.doc = [&*a.doc, &b.doc].join("\n").trim().to_owned();
        joined.constraints.extend_from_slice(&b.constraints);
        joined
    };
    left.iter().flat_map(|a| right.iter().map(move |b| join(a, b))).collect()
}

fn with_length(mut ty: Type, len: usize) -> Type {
    let rules = [Rule::MinLength(len as u64), Rule::MaxLength(len as u64)];
    ty.constraints.extend(rules.iter().map(|rule| Constraint::of(rule, &ty.kind)));
    ty
}

fn integer(min: i128, max: u128, zero: bool) -> Type {
    let mut ty = Type::from(Kind::Integer);
    for (rule, size) in [
        (Rule::Min(Bound::Signed(min)), min.unsigned_abs()),
        (Rule::Max(Bound::Unsigned(max)), max),
    ] {
        let mut constraint = Constraint::of(&rule, &ty.kind);
        if size > u16::MAX.into() {
            constraint.words.clear();
        }
        ty.constraints.extend((size <= u64::MAX.into()).then_some(constraint));
    }
    if !zero && min < 0 {
        let zero = Tree::object([("const", Tree::Number("0".to_owned()))]);
        ty.constraints.push(Constraint::new("not", zero, "not 0"));
    }
    ty
}
