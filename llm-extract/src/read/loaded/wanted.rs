//! Describes a loaded type for the coercions and for the text of an issue.

use crate::json::{Exact, Tree};
use crate::read::expected::names;
use crate::read::{Outline, Wanted};
use crate::schema::{Kind, Type, TypeGraph};

/// A type, with the definitions that it refers to.
#[derive(Clone, Copy)]
pub(crate) struct Typed<'d> {
    pub graph: &'d TypeGraph,
    pub ty: &'d Type,
}

impl<'d> Typed<'d> {
    /// The types that a value may have, found by following references and unions. Null is left out.
    pub fn kinds(self) -> Vec<&'d Type> {
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![self.ty], Vec::new());
        while let Some(ty) = pending.pop() {
            match &ty.kind {
                Kind::Nullable(inner) => pending.push(inner),
                Kind::Union(choices) => pending.extend(choices.iter().rev()),
                Kind::Reference(index) if seen.contains(index) => {}
                Kind::Reference(index) => {
                    seen.push(*index);
                    pending.push(self.graph.definition(*index));
                }
                _ => found.push(ty),
            }
        }
        found
    }

    /// Its outline. Unlike that of [`Wanted::outline`], it borrows from the graph and not from
    /// `self`.
    pub fn own_outline(self) -> Outline<'d> {
        let mut outline = outline(self.kinds());
        outline.naming.type_names.push(self.graph.name());
        outline
    }

    /// Its outline, and that of the items of its lists.
    pub fn outlines(self) -> [Outline<'d>; 2] {
        let items = self.kinds().into_iter().flat_map(|ty| match &ty.kind {
            Kind::List(item) => std::slice::from_ref(&**item),
            Kind::Tuple(items) => items,
            Kind::Any => std::slice::from_ref(ty),
            _ => &[],
        });
        let items = items.flat_map(|ty| Self { ty, ..self }.kinds()).collect();
        [self.kinds(), items].map(|kinds| {
            let is_quoted = self.ty.marks.is_quoted || kinds.iter().any(|ty| ty.marks.is_quoted);
            let mut outline = if is_quoted { Outline::default() } else { outline(kinds) };
            if is_quoted {
                outline.add_quoted();
            }
            outline.naming.type_names.push(self.graph.name());
            outline
        })
    }

    /// Describes the type. `depth` ends the description of a type that contains itself.
    fn words_at(self, depth: usize) -> String {
        let words = |ty| Self { ty, ..self }.words_at(depth + 1);
        match (&self.ty.kind, &self.ty.from_schema.tag) {
            _ if depth > 4 => "a value".to_owned(),
            (Kind::Null, _) => "null".to_owned(),
            (Kind::Bool, _) => "true or false".to_owned(),
            (Kind::Integer, _) => "a whole number".to_owned(),
            (Kind::Number, _) => "a number".to_owned(),
            (Kind::Text, _) => "a string".to_owned(),
            (Kind::Any, _) => "a value".to_owned(),
            (Kind::Labels(labels), _) => {
                let texts = outline(vec![self.ty]).labels;
                let others = labels.iter().filter(|it| !matches!(it.value, Tree::Text(_))).take(30);
                let mut all: Vec<_> = others.map(|label| label.value.to_string()).collect();
                all.extend((!texts.is_empty()).then(|| names(texts.iter().map(|(text, _)| *text))));
                format!("one of {}", all.join(", "))
            }
            (Kind::Nullable(inner), _) => format!("{} or null", words(inner)),
            (Kind::List(_), _) => "a list".to_owned(),
            (Kind::Tuple(items), _) => format!("a list of {} items", items.len()),
            (Kind::Object(object), _) if !object.properties.is_empty() => {
                let keys = object.properties.iter().map(|property| property.name.as_str());
                format!("an object with the keys {}", names(keys))
            }
            (Kind::Object(_) | Kind::Map(..), _) => "an object".to_owned(),
            (Kind::Union(_), Some(tag)) => {
                let values = names(tag.values.iter().map(|(value, _)| value.as_str()));
                format!("an object whose {:?} is one of {values}", tag.key)
            }
            (Kind::Union(choices), None) => {
                choices.iter().take(8).map(words).collect::<Vec<_>>().join(", or ")
            }
            (Kind::Reference(index), _) => words(self.graph.definition(*index)),
        }
    }
}

impl Wanted for Typed<'_> {
    fn outline(&self) -> Outline<'_> {
        self.own_outline()
    }

    fn words(&self) -> String {
        self.words_at(0)
    }
}

fn outline(kinds: Vec<&Type>) -> Outline<'_> {
    let mut outline = Outline::default();
    for ty in kinds {
        match &ty.kind {
            Kind::Bool => outline.boolean = true,
            Kind::Integer => outline.integer = true,
            Kind::Number => outline.float = true,
            Kind::Text => outline.text = true,
            Kind::Any => {
                (outline.object, outline.any_key, outline.list) = (true, true, true);
                (outline.text, outline.float) = (true, true);
            }
            Kind::Labels(labels) => labels.iter().for_each(|label| match &label.value {
                Tree::Text(text) => outline.labels.push((text, text)),
                Tree::Number(number) if Exact::new(number).exponent >= 0 => outline.integer = true,
                Tree::Number(_) => outline.float = true,
                _ => outline.boolean = true,
            }),
            Kind::List(_) | Kind::Tuple(_) => outline.list = true,
            Kind::Map(..) => (outline.object, outline.any_key) = (true, true),
            Kind::Object(object) => {
                (outline.object, outline.any_key) =
                    (true, outline.any_key || object.rest.is_some());
                outline
                    .keys
                    .extend(object.properties.iter().map(|property| property.name.as_str()));
            }
            Kind::Null | Kind::Nullable(_) | Kind::Union(_) | Kind::Reference(_) => {}
        }
    }
    outline
}
