//! Writes the type graph as JSON Schema.

use super::graph::{Kind, Label, Object, Type, TypeGraph};
use super::notation::{remarks, sentence};
use crate::json::Tree;

type Entries = Vec<(String, Tree)>;

pub(super) fn emit(graph: &TypeGraph) -> Tree {
    let (Tree::Object(mut root), definitions) = parts(graph, "#/$defs/") else {
        return Tree::Null;
    };
    if !graph.is_lowered() {
        let draft = "https://json-schema.org/draft/2020-12/schema";
        root.splice(
            ..0,
            [entry("$schema", draft.into()), entry("title", graph.name.as_str().into())],
        );
    }
    if !definitions.is_empty() {
        root.push(entry("$defs", Tree::Object(definitions)));
    }
    Tree::Object(root)
}

/// The schemas of the root and of the definitions. Each `$ref` is `prefix` followed by a
/// definition's name.
pub(crate) fn parts(graph: &TypeGraph, prefix: &str) -> (Tree, Entries) {
    let emitter = Emitter { graph, prefix };
    let definitions = graph.definitions.iter().map(|(name, ty)| entry(name, emitter.ty(ty)));
    (emitter.ty(graph.top()), definitions.collect())
}

fn entry(key: &str, value: Tree) -> (String, Tree) {
    (key.to_owned(), value)
}

fn typed(name: &str) -> Entries {
    vec![entry("type", name.into())]
}

struct Emitter<'a> {
    graph: &'a TypeGraph,
    prefix: &'a str,
}

impl Emitter<'_> {
    fn ty(&self, ty: &Type) -> Tree {
        let (subject, nullable) = match &ty.kind {
            Kind::Nullable(inner) => (&**inner, true),
            _ => (ty, false),
        };
        let mut schema = self.kind(subject);
        let description = self.constrain(subject, &mut schema);
        let is_reference = matches!(subject.kind, Kind::Reference(_));
        // Providers refuse anything beside `$ref`.
        if nullable || is_reference && self.graph.is_lowered() && !description.is_empty() {
            let mut choices = match schema.as_slice() {
                [(key, Tree::List(choices))] if key == "anyOf" => choices.clone(),
                _ => vec![Tree::Object(schema)],
            };
            choices.extend(nullable.then(|| Tree::Object(typed("null"))));
            schema = vec![entry("anyOf", Tree::List(choices))];
        }
        if !description.is_empty() {
            schema.insert(0, entry("description", Tree::Text(description)));
        }
        Tree::Object(schema)
    }

    /// Adds the keywords that the dialect accepts. Returns the description, which states the other
    /// rules.
    fn constrain(&self, ty: &Type, schema: &mut Entries) -> String {
        let dialect = self.graph.dialect;
        let mut words = Vec::new();
        for constraint in &ty.constraints {
            let is_free = |keyword: &str| {
                let exclusive_keywords = dialect.profile().exclusive;
                let exclusive = exclusive_keywords.contains(&keyword);
                schema.iter().all(|(k, _)| {
                    k != keyword && !(exclusive && exclusive_keywords.contains(&k.as_str()))
                })
            };
            match constraint.keyword_in(dialect, &ty.kind) {
                Some((keyword, value)) if is_free(keyword) => {
                    schema.push(entry(keyword, value.clone()))
                }
                _ => words.push(constraint.words.clone()),
            }
        }
        if self.graph.is_lowered() {
            words.extend(self.graph.examples(ty));
        } else if !ty.examples.is_empty() {
            let examples = ty.examples.iter().map(|example| self.graph.lower_value(ty, example));
            schema.push(entry("examples", Tree::List(examples.collect())));
        }
        let mut lines = vec![ty.doc.clone(), sentence(&words)];
        lines.extend(remarks(ty));
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }

    fn kind(&self, ty: &Type) -> Entries {
        let list = |item: &Type| [typed("array"), vec![entry("items", self.ty(item))]].concat();
        let all = |types: &[Type]| Tree::List(types.iter().map(|ty| self.ty(ty)).collect());
        let lowered = ty.as_entry().filter(|_| self.graph.is_lowered());
        match (&ty.kind, lowered) {
            (Kind::Map(..), Some(pair)) => list(&pair),
            (_, Some(object)) => self.kind(&object),
            (Kind::Null, _) => typed("null"),
            (Kind::Bool, _) => typed("boolean"),
            (Kind::Integer, _) => typed("integer"),
            (Kind::Number, _) => typed("number"),
            (Kind::Text, _) => typed("string"),
            (Kind::Any | Kind::Nullable(_), _) => Vec::new(),
            (Kind::Labels(labels), _) => enumeration(labels),
            (Kind::List(item), _) => list(item),
            (Kind::Tuple(items), _) => {
                let len = || Tree::Number(items.len().to_string());
                let rest = [
                    entry("prefixItems", all(items)),
                    entry("minItems", len()),
                    entry("maxItems", len()),
                ];
                // `prefixItems` may not be empty.
                [typed("array"), rest[usize::from(items.is_empty())..].to_vec()].concat()
            }
            (Kind::Map(key, value), _) => self.map(key, value),
            (Kind::Object(object), _) => self.object(object),
            (Kind::Union(choices), _) => vec![entry("anyOf", all(choices))],
            (Kind::Reference(index), _) => {
                let name = &self.graph.definitions[*index].0;
                vec![entry("$ref", Tree::Text(format!("{}{name}", self.prefix)))]
            }
        }
    }

    fn map(&self, key: &Type, value: &Type) -> Entries {
        let mut schema = typed("object");
        let names = match key.kind {
            Kind::Integer => Some(Tree::object([("pattern", "^-?[0-9]+$".into())])),
            Kind::Labels(_) => Some(self.ty(key)),
            Kind::Text if !key.constraints.is_empty() => Some(self.ty(key)),
            _ => None,
        };
        schema.extend(names.map(|names| entry("propertyNames", names)));
        schema.push(entry("additionalProperties", self.ty(value)));
        schema
    }

    fn object(&self, object: &Object) -> Entries {
        let names = |all: bool| {
            let chosen = object.properties.iter().filter(|property| all || property.required);
            Tree::List(chosen.map(|property| property.name.as_str().into()).collect())
        };
        let properties = object.properties.iter().map(|p| entry(&p.name, self.ty(&p.ty)));
        let mut schema = typed("object");
        schema.push(entry("properties", Tree::Object(properties.collect())));
        schema.push(entry("required", names(false)));
        let closed = (object.deny_unknown || self.graph.is_lowered()).then_some(Tree::Bool(false));
        let others = object.rest.as_ref().map(|rest| self.ty(rest)).or(closed);
        schema.extend(others.map(|others| entry("additionalProperties", others)));
        if self.graph.dialect.profile().states_order {
            schema.push(entry("propertyOrdering", names(true)));
        }
        schema
    }
}

fn enumeration(labels: &[Label]) -> Entries {
    let name = |label: &Label| match label.value {
        Tree::Text(_) => "string",
        Tree::Bool(_) => "boolean",
        _ => "number",
    };
    let shared = labels.first().map(name).filter(|&first| labels.iter().all(|l| name(l) == first));
    let values = Tree::List(labels.iter().map(|label| label.value.clone()).collect());
    [shared.map(typed).unwrap_or_default(), vec![entry("enum", values)]].concat()
}
