//! A text that identifies a type, for files that must notice when the user changes it.
//!
//! It holds only what the user wrote: the structure, names, doc comments, labels, limits and
//! examples. It holds none of our wording, so a new release does not outdate stored results. For
//! the same reason, **this format must not change**. A test pins it.

use super::Described;
use super::graph::{Kind, Type};
use crate::json::Tree;

impl Described {
    pub fn fingerprint(&self) -> String {
        let graph = &self.graph;
        let definitions = graph.definitions.iter().map(|(_, ty)| of_type(ty)).collect();
        let written = self.written.clone().unwrap_or(Tree::Null);
        let name = graph.name.as_str().into();
        Tree::List(vec![name, of_type(&graph.root), Tree::List(definitions), written]).to_string()
    }
}

fn of_type(ty: &Type) -> Tree {
    let children = || ty.children().into_iter().map(|(_, child)| of_type(child)).collect();
    let (kind, parts): (_, Vec<_>) = match &ty.kind {
        Kind::Null => ("null", Vec::new()),
        Kind::Bool => ("boolean", Vec::new()),
        Kind::Integer => ("integer", Vec::new()),
        Kind::Number => ("number", Vec::new()),
        Kind::Text => ("string", Vec::new()),
        Kind::Any => ("any", Vec::new()),
        Kind::Nullable(_) => ("nullable", children()),
        Kind::List(_) => ("list", children()),
        Kind::Tuple(_) => ("tuple", children()),
        Kind::Map(..) => ("map", children()),
        Kind::Union(_) => ("union", children()),
        Kind::Reference(index) => ("reference", vec![Tree::Number(index.to_string())]),
        Kind::Labels(labels) => {
            let labels = labels.iter().map(|it| vec![it.value.clone(), it.doc.as_str().into()]);
            ("labels", labels.map(Tree::List).collect())
        }
        Kind::Object(object) => {
            let keys = object.properties.iter().map(|it| (&it.name, Tree::Bool(it.required)));
            let kind = if object.deny_unknown { "closed object" } else { "object" };
            (kind, [vec![Tree::object(keys)], children()].concat())
        }
    };
    let limits = ty.constraints.iter().filter_map(|constraint| constraint.keyword.clone());
    let entries = [
        (kind, Some(Tree::List(parts))),
        ("doc", (!ty.doc.is_empty()).then(|| ty.doc.as_str().into())),
        ("limits", Some(Tree::object(limits)).filter(|limits| !limits.children().is_empty())),
        ("examples", (!ty.examples.is_empty()).then(|| Tree::List(ty.examples.clone()))),
        ("quoted", ty.marks.is_quoted.then_some(Tree::Bool(true))),
    ];
    Tree::object(entries.into_iter().filter_map(|(key, value)| Some((key, value?))))
}
