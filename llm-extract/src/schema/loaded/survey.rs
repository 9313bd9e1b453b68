//! Lists every schema inside a schema, and refuses a keyword that would not be enforced.

use std::collections::{HashMap, HashSet};

use jsonschema::Draft;

use super::keywords::{self, AppliesTo, GROUNDED, Holds};
use crate::json::Tree;
use crate::schema::SchemaError;

/// An index into [`Survey::all`]. The root's is 0.
pub(super) type Id = usize;

pub(super) struct Survey<'t> {
    pub draft: Draft,
    /// Each comes after the one that it is in.
    pub all: Vec<Subschema<'t>>,
    by_place: HashMap<Place<'t>, Id>,
}

pub(super) struct Subschema<'t> {
    pub tree: &'t Tree,
    /// `None` for the root.
    pub place: Option<Place<'t>>,
    /// The schemas that it applies, its `$ref`'s among them.
    pub applies: Vec<(Id, AppliesTo)>,
    /// Where its `$ref` leads.
    pub target: Option<Id>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place<'t> {
    pub parent: Id,
    pub keyword: &'t str,
    pub member: Member<'t>,
}

/// Which of a keyword's schemas is meant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Member<'t> {
    Only,
    Index(usize),
    Name(&'t str),
}

impl<'t> Survey<'t> {
    pub fn new(root: &'t Tree, draft: Draft) -> Result<Self, SchemaError> {
        let root = Subschema { tree: root, place: None, applies: Vec::new(), target: None };
        let mut survey = Self { draft, all: vec![root], by_place: HashMap::new() };
        let mut id = 0;
        while id < survey.all.len() {
            survey.visit(id)?;
            id += 1;
        }
        survey.resolve_references()?;
        survey.check_growth()?;
        Ok(survey)
    }

    fn visit(&mut self, id: Id) -> Result<(), SchemaError> {
        let entries = match self.all[id].tree {
            Tree::Object(entries) => entries,
            Tree::Bool(_) => return Ok(()),
            _ => return Err(self.refuse_whole(id, "a schema is an object, true or false")),
        };
        let mut seen = HashSet::new();
        for (keyword, value) in entries {
            let refuse = |why: &str| self.refuse(id, keyword, why);
            let holds = keywords::holds(keyword, self.draft).map_err(refuse)?;
            if !seen.insert(keyword) {
                return Err(refuse("it is there twice"));
            }
            self.objection(id, keyword, holds, value).map_or(Ok(()), |why| Err(refuse(why)))?;
            let (members, applies): (Vec<_>, _) = match (holds, value) {
                (Holds::Schemas(to), Tree::List(all)) => (
                    all.iter().enumerate().map(|(i, it)| (Member::Index(i), it)).collect(),
                    Some(to),
                ),
                (Holds::Schemas(to), _) => (vec![(Member::Only, value)], Some(to)),
                (Holds::NamedSchemas(to), Tree::Object(all)) => (named(keyword, all), Some(to)),
                (Holds::Definitions, Tree::Object(all)) => (named(keyword, all), None),
                _ => continue,
            };
            for (member, tree) in members {
                let (place, new) = (Place { parent: id, keyword, member }, self.all.len());
                self.all.push(Subschema {
                    tree,
                    place: Some(place),
                    applies: Vec::new(),
                    target: None,
                });
                self.all[id].applies.extend(applies.map(|to| (new, to)));
                if self.by_place.insert(place, new).is_some() {
                    return Err(self.refuse_whole(new, "its name is there twice"));
                }
            }
        }
        Ok(())
    }

    /// Why a known keyword cannot be honoured as it is written.
    fn objection(&self, id: Id, keyword: &str, holds: Holds, value: &Tree) -> Option<&'static str> {
        let is_draft_7 = self.draft == Draft::Draft7;
        match (keyword, value) {
            ("$schema", Tree::Text(uri)) if keywords::draft(uri) == Some(self.draft) => None,
            ("$schema", _) => Some("the whole schema must be of draft 7, or of draft 2020-12"),
            (GROUNDED, Tree::Bool(_)) => None,
            (GROUNDED, Tree::Text(how)) if how == "soft" || how == "quote" => None,
            (GROUNDED, _) => Some("it is true, false, \"soft\" or \"quote\""),
            ("items", Tree::List(_)) if !is_draft_7 => {
                Some("in draft 2020-12 a list of schemas is `prefixItems`")
            }
            ("format", Tree::Text(name)) if name.starts_with("idn-") => {
                Some("international host names cannot be checked; use a `pattern`")
            }
            _ if matches!(holds, Holds::Remark | Holds::Reference | Holds::Definitions) => None,
            ("$id", _) if id == 0 => None,
            _ => (is_draft_7 && self.get(id, "$ref").is_some())
                .then_some("draft 7 ignores it beside `$ref`; put the two in an `allOf`"),
        }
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

    /// The schema of a keyword that has one.
    pub fn child(&self, parent: Id, keyword: &str) -> Option<Id> {
        self.member(parent, keyword, Member::Only)
    }

    /// The schemas of a keyword that has a list of them.
    pub fn listed(&self, parent: Id, keyword: &str) -> Vec<Id> {
        (0..).map_while(|index| self.member(parent, keyword, Member::Index(index))).collect()
    }

    /// The schemas of a keyword that has them by name, in the order written.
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

fn named<'t>(keyword: &str, entries: &'t [(String, Tree)]) -> Vec<(Member<'t>, &'t Tree)> {
    // `dependencies` holds lists of keys too.
    let is_schema = |tree: &Tree| keyword != "dependencies" || !matches!(tree, Tree::List(_));
    let schemas = entries.iter().filter(|(_, tree)| is_schema(tree));
    schemas.map(|(name, tree)| (Member::Name(name), tree)).collect()
}
