//! A JSON Schema that is known only at run time.
//!
//! `survey` refuses what could not be enforced, `validator` compiles the check that has the last
//! word, and `convert` makes the same [`Document`] that a derived type has.

mod check;
mod convert;
mod growth;
mod keywords;
mod object;
mod references;
mod survey;
mod tags;
mod typed;
mod validator;

use std::sync::Arc;

pub(crate) use check::Check;
use jsonschema::{Draft, Validator};
use serde_json::Value;
use survey::Survey;
pub(crate) use tags::Tag;

use super::model::{Document, Kind, Type};
use super::{Described, SchemaError};
use crate::json::Tree;
use crate::shape::Marks;

const MOST_BYTES: usize = 4 << 20;
/// With each reference written out.
const MOST_SCHEMAS: usize = 100_000;
const MOST_DEPTH: usize = 128;

/// What a schema says of a type that a derived type says in its code.
#[derive(Clone, Default)]
pub(crate) struct Given {
    pub default: Option<Value>,
    pub checks: Vec<Arc<Check>>,
    pub tag: Option<Arc<Tag>>,
}

pub(crate) struct Loaded {
    pub one: Described,
    pub list: Described,
    /// Of one value.
    pub validator: Validator,
}

pub(crate) fn load(json: &str) -> Result<Loaded, SchemaError> {
    let json = json.trim_start_matches('\u{feff}');
    if json.len() > MOST_BYTES {
        return Err(SchemaError::new(format!("the schema is over {} MiB", MOST_BYTES >> 20)));
    }
    let not_json =
        |why: String| SchemaError::new(format!("the schema cannot be read as JSON: {why}"));
    let mut value: Value =
        serde_json::from_str(json).map_err(|error| not_json(error.to_string()))?;
    // A `Value` has lost the order of its keys.
    let tree = Tree::parse(json).ok_or_else(|| not_json("it is nested too deeply".to_owned()))?;
    let survey = match value["$schema"].as_str().and_then(keywords::draft) {
        Some(draft) => Survey::new(&tree, draft)?,
        // Pydantic names no draft, and wrote draft 7 before its version 2.
        None => Survey::new(&tree, Draft::Draft202012)
            .or_else(|error| Survey::new(&tree, Draft::Draft7).map_err(|_| error))?,
    };
    survey.encode_references(&mut value);
    let validator = validator::compile(value, survey.draft)?;
    let mut document = convert::convert(&survey)?;
    tags::find_tags(&mut document);
    let list =
        Document { root: Kind::List(Box::new(document.root.clone())).into(), ..document.clone() };
    let mut one = describe(document);
    one.written = Some(tree);
    Ok(Loaded { one, list: describe(list), validator })
}

impl Document {
    pub fn root(&self) -> &Type {
        &self.root
    }

    pub fn definition(&self, index: usize) -> &Type {
        &self.definitions[index].1
    }

    pub fn is_recursive(&self) -> bool {
        !self.definitions.is_empty()
    }

    /// The keys of its objects, at any depth.
    pub fn all_keys(&self) -> Vec<&str> {
        let objects = self.types().filter_map(|ty| match &ty.kind {
            Kind::Object(object) => Some(object),
            _ => None,
        });
        objects.flat_map(|object| &object.properties).map(|it| it.name.as_str()).collect()
    }
}

fn describe(document: Document) -> Described {
    let mut grounded = Vec::new();
    find_grounded(&document.root, "", &mut grounded);
    document.definitions.iter().for_each(|(_, ty)| find_grounded(ty, "", &mut grounded));
    Described::new(document, grounded)
}

/// The name of the property that each grounded type is in.
fn find_grounded(ty: &Type, name: &str, found: &mut Vec<(String, Marks)>) {
    found.extend(ty.marks.is_grounded().then(|| (name.to_owned(), ty.marks)));
    let properties = if let Kind::Object(object) = &ty.kind { &object.properties[..] } else { &[] };
    for (index, (_, child)) in ty.children().into_iter().enumerate() {
        find_grounded(child, properties.get(index).map_or(name, |it| &it.name), found);
    }
}
