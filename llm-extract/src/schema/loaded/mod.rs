//! A JSON Schema that is known only at run time.
//!
//! `lint` refuses what is likely a mistake, `validator` compiles the final check of a value,
//! and `import` makes the same [`TypeGraph`] that a derived type has.

mod lint;
mod pattern;
mod standard;
mod tags;
mod typos;
mod validator;

use jsonschema::uri;
pub(crate) use tags::Tag;
pub(crate) use validator::Validator;

use super::build::Builder;
use super::graph::{Kind, Type, TypeGraph};
use super::import::keywords::GROUNDED;
use super::import::survey::{Id, Survey};
use super::import::{Converter, MAX_SCHEMA_BYTES, defined_name, is_never, marks};
use super::{Described, SchemaError};
use crate::json::Tree;
use crate::shape::Marks;

/// The longest that an `$id` or a `$ref` may be once it is resolved. The limit bounds memory, since
/// each is stored in full.
const LONGEST_URI: usize = 1024;

pub(crate) struct Loaded {
    pub one: Described,
    pub list: Described,
    /// It checks a single value, and so each item of a list.
    pub validator: Validator,
}

pub(crate) fn load(json: &str) -> Result<Loaded, SchemaError> {
    let json = json.trim_start_matches('\u{feff}');
    if json.len() > MAX_SCHEMA_BYTES {
        return Err(SchemaError::new(format!("the schema is over {} MiB", MAX_SCHEMA_BYTES >> 20)));
    }
    let not_json =
        |why: String| SchemaError::new(format!("the schema cannot be read as JSON: {why}"));
    // serde_json names the line of an error, but its `Value` loses the order of keys.
    serde_json::from_str::<serde_json::Value>(json).map_err(|error| not_json(error.to_string()))?;
    let tree = Tree::parse(json).ok_or_else(|| not_json("it is nested too deeply".to_owned()))?;
    let survey = Survey::new(&tree, join)?;
    let remarks = lint::check(&survey)?;
    let mut graph = convert(&survey)?;
    let validator = Validator::new(&survey)?;
    tags::find_tags(&mut graph);
    let list = TypeGraph { root: Kind::List(Box::new(graph.root.clone())).into(), ..graph.clone() };
    let (mut one, list) = (describe(graph), describe(list));
    (one.written, one.remarks) = (Some(tree), remarks);
    Ok(Loaded { one, list, validator })
}

fn join(base: &str, relative: &str) -> Option<String> {
    let joined = uri::resolve_against(&uri::from_str(base).ok()?.borrow(), relative).ok()?;
    (joined.as_str().len() <= LONGEST_URI).then(|| joined.as_str().to_owned())
}

fn convert(survey: &Survey<'_>) -> Result<TypeGraph, SchemaError> {
    let (mut converter, mut builder) = (Converter::new(survey, None), Builder::default());
    let root = converter.ty(&mut builder, &[0])?;
    if is_never(&root) {
        return Err(survey.refuse_whole(0, "no value is valid under it"));
    }
    let is_lost = |id: &Id| marks(survey, *id).is_grounded() && !converter.marked.contains(id);
    if let Some(id) = survey.used().find(is_lost) {
        return Err(survey.refuse(id, GROUNDED, "it has no effect there; put it on a property"));
    }
    let target = survey.all[0].target;
    let title = [Some(0), target].into_iter().flatten().find_map(|id| survey.text(id, "title"));
    let name = title.or(target.and_then(|id| defined_name(survey, id)));
    let name = name.filter(|name| !name.is_empty()).unwrap_or("value");
    Ok(TypeGraph { is_loaded: true, ..builder.finish(name, root) })
}

impl TypeGraph {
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

fn describe(graph: TypeGraph) -> Described {
    let mut grounded = Vec::new();
    find_grounded(&graph.root, "", &mut grounded);
    graph.definitions.iter().for_each(|(_, ty)| find_grounded(ty, "", &mut grounded));
    Described::new(graph, grounded)
}

/// Collects the marks of each grounded type, with the name of the property that holds it.
fn find_grounded(ty: &Type, name: &str, found: &mut Vec<(String, Marks)>) {
    found.extend(ty.marks.is_grounded().then(|| (name.to_owned(), ty.marks)));
    let properties = if let Kind::Object(object) = &ty.kind { &object.properties[..] } else { &[] };
    for (index, (_, child)) in ty.children().into_iter().enumerate() {
        find_grounded(child, properties.get(index).map_or(name, |it| &it.name), found);
    }
}
