//! Imports the schema that schemars gives for another crate's type.

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::json;

use super::convert::Converter;
use super::keywords::LIMITS;
use super::survey::Survey;
use crate::json::Tree;
use crate::schema::build::Builder;
use crate::schema::graph::{Kind, Type};
use crate::shape::hash;

pub(in crate::schema) fn import(
    builder: &mut Builder,
    schema: fn(&mut SchemaGenerator) -> schemars::Schema,
) -> Type {
    let mut generator = SchemaSettings::draft2020_12().for_deserialize().into_generator();
    let root = schema(&mut generator);
    let mut tree = Tree::from(&json!({"allOf": [root], "$defs": generator.definitions()}));
    restore_order(&mut tree);
    let id = hash(&tree.to_string());
    let convert = |survey| Converter::new(&survey, Some(id)).ty(builder, &[0]);
    Survey::new(&tree, |_, _| None).and_then(convert).unwrap_or_else(|error| {
        builder.defect.get_or_insert(error.to_string());
        Kind::Any.into()
    })
}

/// schemars' maps may have sorted their keys, but `required` is in the order of declaration.
fn restore_order(schema: &mut Tree) {
    let required = schema.get("required").map(Tree::scalars).unwrap_or_default();
    let required: Vec<_> = required.into_iter().map(str::to_owned).collect();
    let is_empty_struct = schema.get("type") == Some(&"object".into())
        && ["properties", "additionalProperties", "patternProperties"]
            .iter()
            .all(|keyword| schema.get(keyword).is_none());
    let Tree::Object(entries) = schema else { return };
    entries.extend(is_empty_struct.then(|| ("properties".to_owned(), Tree::Object(Vec::new()))));
    entries.sort_by_key(|(keyword, _)| LIMITS.iter().position(|limit| limit == keyword));
    for (keyword, value) in entries {
        match (keyword.as_str(), value) {
            ("default" | "examples" | "const" | "enum", _) => {}
            ("properties" | "$defs", Tree::Object(named)) => {
                named.sort_by_key(|(name, _)| {
                    required.iter().position(|key| key == name).unwrap_or(usize::MAX)
                });
                named.iter_mut().for_each(|(_, schema)| restore_order(schema));
            }
            (_, Tree::List(schemas)) => schemas.iter_mut().for_each(restore_order),
            (_, schema) => restore_order(schema),
        }
    }
}
