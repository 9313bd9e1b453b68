//! Lists every schema inside a schema, and reads the keywords that the drafts spell differently.

use std::collections::{HashMap, HashSet};

use super::keywords::{self, AppliesTo, Holds, LIMITS};
use super::references::Join;
use crate::json::Tree;
use crate::schema::SchemaError;

/// An index into [`Survey::all`]. The root's is 0.
pub type Id = usize;

pub struct Survey<'t> {
    /// Every subschema. Each comes after its parent.
    pub all: Vec<Subschema<'t>>,
    by_place: HashMap<Place<'t>, Id>,
    /// Whether the formats `time` and `date-time` also allow a time with no zone.
    has_local_times: bool,
}

pub struct Subschema<'t> {
    pub tree: &'t Tree,
    /// `None` for the root.
    pub place: Option<Place<'t>>,
    /// The subschemas that it applies to the value or to its parts, including the target of its
    /// `$ref`.
    pub applies: Vec<(Id, AppliesTo)>,
    /// Where its `$ref` leads.
    pub target: Option<Id>,
    /// Whether it can be reached from the root. A definition that nothing refers to cannot.
    pub is_used: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place<'t> {
    pub parent: Id,
    pub keyword: &'t str,
    pub member: Member<'t>,
}

/// Selects one of the schemas under a keyword, which may hold a single schema, a list or a map.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Member<'t> {
    Only,
    Index(usize),
    Name(&'t str),
}

impl<'t> Survey<'t> {
    pub fn new(root: &'t Tree, join: Join) -> Result<Self, SchemaError> {
        let mut survey = Self { all: Vec::new(), by_place: HashMap::new(), has_local_times: false };
        survey.add(root, None);
        let mut id = 0;
        while id < survey.all.len() {
            survey.add_children(id)?;
            id += 1;
        }
        survey.has_local_times = survey.is_from_pydantic();
        survey.resolve_references(join)?;
        survey.check_growth()?;
        Ok(survey)
    }

    fn add(&mut self, tree: &'t Tree, place: Option<Place<'t>>) -> Id {
        self.all.push(Subschema { tree, place, applies: Vec::new(), target: None, is_used: false });
        self.all.len() - 1
    }

    fn add_children(&mut self, id: Id) -> Result<(), SchemaError> {
        let mut seen = HashSet::new();
        for (keyword, value) in self.entries(id) {
            let holds = keywords::holds(keyword);
            if !seen.insert(keyword) {
                let is_harmless = matches!(holds, None | Some(Holds::Annotation));
                if is_harmless || self.get(id, keyword) == Some(value) {
                    continue;
                }
                return Err(self.refuse(id, keyword, "it is there twice"));
            }
            let (members, applies): (Vec<_>, _) = match (holds, value) {
                (Some(Holds::Schemas(to)), _) => (listed(value), Some(to)),
                (Some(Holds::NamedSchemas(to)), _) => (named(keyword, value), Some(to)),
                (Some(Holds::Definitions), _) => (named(keyword, value), None),
                // A `$ref` may lead anywhere, as it does to OpenAPI's `#/components/schemas/Pet`.
                (None, Tree::List(_)) | (_, Tree::Object(_)) => (listed(value), None),
                _ => continue,
            };
            for (member, tree) in members {
                let place = Place { parent: id, keyword, member };
                let new = self.add(tree, Some(place));
                self.all[id].applies.extend(applies.map(|to| (new, to)));
                if self.by_place.insert(place, new).is_some() {
                    return Err(self.refuse_whole(new, "its name is there twice"));
                }
            }
        }
        Ok(())
    }

    /// Pydantic writes `time` and `date-time` for Python's types, which need no zone. Its schemas
    /// name no draft, have a title, and give each plain property its own name as a title.
    fn is_from_pydantic(&self) -> bool {
        let is_titled = |id: Id| match (self.all[id].place, self.text(id, "title")) {
            (
                Some(Place { keyword: "properties", member: Member::Name(name), .. }),
                Some(title),
            ) => {
                title.starts_with(char::is_uppercase)
                    && title.eq_ignore_ascii_case(name.replace('_', " ").trim())
            }
            _ => false,
        };
        self.get(0, "$schema").is_none()
            && self.get(0, "title").is_some()
            && (0..self.all.len()).any(is_titled)
    }

    /// The subschemas that can be reached from the root.
    pub fn used(&self) -> impl Iterator<Item = Id> {
        (0..self.all.len()).filter(|&id| self.all[id].is_used)
    }

    /// A subschema's [`LIMITS`], as draft 2020-12 writes them.
    pub fn limits(&self, id: Id) -> Vec<(&'t str, Tree)> {
        // In draft 4, `exclusiveMinimum` is a flag that changes the meaning of `minimum`.
        let is_set = |flag| self.get(id, flag) == Some(&Tree::Bool(true));
        let limit = |(keyword, value): &'t (String, Tree)| match (keyword.as_str(), value) {
            ("exclusiveMinimum" | "exclusiveMaximum", Tree::Bool(_)) => None,
            ("minimum", _) if is_set("exclusiveMinimum") => {
                Some(("exclusiveMinimum", value.clone()))
            }
            ("maximum", _) if is_set("exclusiveMaximum") => {
                Some(("exclusiveMaximum", value.clone()))
            }
            ("format", Tree::Text(name))
                if self.has_local_times && ["time", "date-time"].contains(&name.as_str()) =>
            {
                Some(("format", Tree::Text(format!("iso-{name}"))))
            }
            (keyword, _) => LIMITS.contains(&keyword).then(|| (keyword, value.clone())),
        };
        self.entries(id).iter().filter_map(limit).collect()
    }

    /// The keys that a subschema requires. Draft 3 says so in the property's own schema.
    pub fn required(&self, id: Id) -> Vec<&'t str> {
        let is_flagged =
            |&(_, id): &(&str, Id)| self.get(id, "required") == Some(&Tree::Bool(true));
        let flagged = self.named(id, "properties").into_iter().filter(is_flagged);
        let (listed, mut seen) = (texts(self.get(id, "required")), HashSet::new());
        listed.chain(flagged.map(|(name, _)| name)).filter(|name| seen.insert(*name)).collect()
    }

    /// The names in a subschema's `type`, unless it allows every value.
    pub fn types(&self, id: Id) -> Option<Vec<&'t str>> {
        let (mut names, mut seen) = (self.get(id, "type")?.scalars(), HashSet::new());
        names.retain(|name| seen.insert(*name));
        (!names.contains(&"any")).then_some(names)
    }

    /// Whether it has OpenAPI's `nullable` or Swagger's `x-nullable`, which allow null whatever its
    /// other rules are.
    pub fn is_nullable(&self, id: Id) -> bool {
        ["nullable", "x-nullable"].iter().any(|it| self.get(id, it) == Some(&Tree::Bool(true)))
    }

    pub fn get(&self, id: Id, keyword: &str) -> Option<&'t Tree> {
        self.all[id].tree.get(keyword)
    }

    pub fn text(&self, id: Id, keyword: &str) -> Option<&'t str> {
        if let Tree::Text(text) = self.get(id, keyword)? { Some(text) } else { None }
    }

    pub fn entries(&self, id: Id) -> &'t [(String, Tree)] {
        if let Tree::Object(entries) = self.all[id].tree { entries } else { &[] }
    }

    pub fn member(&self, parent: Id, keyword: &str, member: Member<'_>) -> Option<Id> {
        self.by_place.get(&Place { parent, keyword, member }).copied()
    }

    /// The subschema under a keyword that holds a single schema, such as `not`.
    pub fn child(&self, parent: Id, keyword: &str) -> Option<Id> {
        self.member(parent, keyword, Member::Only)
    }

    /// The subschemas under a keyword that holds a list, such as `anyOf`.
    pub fn listed(&self, parent: Id, keyword: &str) -> Vec<Id> {
        (0..).map_while(|index| self.member(parent, keyword, Member::Index(index))).collect()
    }

    /// The subschemas under a keyword that holds them by name, such as `properties`, in the order
    /// written.
    pub fn named(&self, parent: Id, keyword: &str) -> Vec<(&'t str, Id)> {
        let Some(Tree::Object(entries)) = self.get(parent, keyword) else { return Vec::new() };
        let names = entries.iter().map(|(name, _)| name.as_str());
        names
            .filter_map(|name| Some((name, self.member(parent, keyword, Member::Name(name))?)))
            .collect()
    }

    /// Where a subschema is, as a JSON Pointer.
    pub fn pointer(&self, id: Id) -> String {
        let Some(Place { parent, keyword, member }) = self.all[id].place else {
            return "#".to_owned();
        };
        let member = match member {
            Member::Only => String::new(),
            Member::Index(index) => format!("/{index}"),
            Member::Name(name) => format!("/{}", name.replace('~', "~0").replace('/', "~1")),
        };
        format!("{}/{keyword}{member}", self.pointer(parent))
    }

    pub fn refuse(&self, id: Id, keyword: &str, why: &str) -> SchemaError {
        SchemaError::at(Some(keyword), self.pointer(id), why)
    }

    pub fn refuse_whole(&self, id: Id, why: &str) -> SchemaError {
        SchemaError::at(None, self.pointer(id), why)
    }
}

/// The strings in a list.
pub fn texts(list: Option<&Tree>) -> impl Iterator<Item = &str> {
    let items = if let Some(Tree::List(items)) = list { items.as_slice() } else { &[] };
    items
        .iter()
        .filter_map(|item| if let Tree::Text(text) = item { Some(text.as_str()) } else { None })
}

fn listed(value: &Tree) -> Vec<(Member<'_>, &Tree)> {
    match value {
        Tree::List(all) => all.iter().enumerate().map(|(i, it)| (Member::Index(i), it)).collect(),
        _ => vec![(Member::Only, value)],
    }
}

fn named<'t>(keyword: &str, value: &'t Tree) -> Vec<(Member<'t>, &'t Tree)> {
    let Tree::Object(entries) = value else { return Vec::new() };
    // `dependencies` holds lists of keys too.
    let is_schema = |tree: &Tree| keyword != "dependencies" || !matches!(tree, Tree::List(_));
    let schemas = entries.iter().filter(|(_, tree)| is_schema(tree));
    schemas.map(|(name, tree)| (Member::Name(name), tree)).collect()
}
