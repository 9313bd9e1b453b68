//! Finds the unions whose choices are told apart by one property, as a tagged enum's are.

use std::collections::HashSet;

use crate::json::Tree;
use crate::schema::graph::{Kind, Object, Type, TypeGraph};

/// The property that says which choice of a union is meant.
pub(crate) struct Tag {
    pub key: String,
    /// Each of its values, with the index of its choice.
    pub values: Vec<(String, usize)>,
}

pub(super) fn find_tags(graph: &mut TypeGraph) {
    let definitions: Vec<_> = graph.definitions.iter().map(|(_, ty)| ty.clone()).collect();
    let mut pending: Vec<_> = graph.definitions.iter_mut().map(|(_, ty)| ty).collect();
    pending.push(&mut graph.root);
    while let Some(ty) = pending.pop() {
        if let Kind::Union(choices) = &ty.kind {
            ty.from_schema.tag = tag(choices, &definitions).map(Into::into);
        }
        pending.extend(ty.children_mut());
    }
}

fn tag<'a>(choices: &'a [Type], definitions: &'a [Type]) -> Option<Tag> {
    let object = |choice: &'a Type| -> Option<&'a Object> {
        let ty =
            if let Kind::Reference(index) = choice.kind { &definitions[index] } else { choice };
        if let Kind::Object(object) = &ty.kind { Some(object) } else { None }
    };
    let objects: Vec<_> = choices.iter().map(object).collect::<Option<_>>()?;
    objects.first()?.properties.iter().find_map(|candidate| {
        let (mut values, mut seen) = (Vec::new(), HashSet::new());
        matches!(candidate.ty.kind, Kind::Labels(_)).then_some(())?;
        for (index, object) in objects.iter().enumerate() {
            let property = object.properties.iter().find(|it| it.name == candidate.name)?;
            let Kind::Labels(labels) = &property.ty.kind else { return None };
            for label in labels {
                let Tree::Text(text) = &label.value else { return None };
                values.push(seen.insert(text).then(|| (text.clone(), index))?);
            }
        }
        Some(Tag { key: candidate.name.clone(), values })
    })
}
