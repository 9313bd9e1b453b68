//! Finds the target of each `$ref` within the schema itself. Nothing is ever fetched.

use std::collections::HashMap;

use super::keywords::{self, AppliesTo, Holds};
use super::survey::{Id, Member, Survey};
use crate::schema::SchemaError;

/// Resolves a relative URI against a base. Returns `None` if the result is invalid or too long.
pub type Join = fn(base: &str, relative: &str) -> Option<String>;

/// The URIs and anchors by which the subschemas can be referred to.
struct Names<'t> {
    join: Join,
    /// The URI and the root of each document. The whole schema is one, and so is each part of it
    /// that has an `$id`.
    documents: Vec<(String, Id)>,
    /// The index of the document that each subschema is in.
    document_of: Vec<usize>,
    /// The subschemas of each URI and anchor. A document's root has the empty anchor.
    all: HashMap<(String, &'t str), Vec<Id>>,
    /// How many subschemas have each `$dynamicAnchor`. A `$recursiveAnchor` counts as the empty
    /// one.
    dynamic: HashMap<&'t str, usize>,
}

impl<'t> Survey<'t> {
    /// Marks the subschemas that the root uses, and finds the targets of their references.
    pub(super) fn resolve_references(&mut self, join: Join) -> Result<(), SchemaError> {
        let (names, mut pending) = (self.names(join), vec![0]);
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut self.all[id].is_used, true) {
                continue;
            }
            let keys = self.entries(id).iter().map(|(keyword, _)| keyword.as_str());
            for keyword in keys.filter(|it| keywords::holds(it) == Some(Holds::Reference)) {
                let reference = self.text(id, keyword);
                let reference =
                    reference.ok_or_else(|| self.refuse(id, keyword, "it is no string"))?;
                let target = self
                    .target(id, keyword, reference, &names)
                    .map_err(|why| self.refuse(id, keyword, &format!("{reference:?} {why}")))?;
                if self.all[id].target.replace(target).is_some_and(|other| other != target) {
                    return Err(self.refuse(id, keyword, "put two references in an `allOf`"));
                }
                self.all[id].applies.push((target, AppliesTo::SameValue));
            }
            pending.extend(self.all[id].applies.iter().map(|(next, _)| next));
        }
        Ok(())
    }

    fn names(&self, join: Join) -> Names<'t> {
        let (document_of, all, dynamic) = Default::default();
        let documents = vec![("json-schema:///".to_owned(), 0)];
        let mut names = Names { join, documents, document_of, all, dynamic };
        for id in 0..self.all.len() {
            let mut document = self.all[id].place.map_or(0, |it| names.document_of[it.parent]);
            let (own, anchor) = split(self.text(id, "$id").or(self.text(id, "id")).unwrap_or(""));
            let base = &names.documents[document].0;
            if let Some(uri) = join(base, own).filter(|uri| !own.is_empty() && uri != base) {
                document = names.documents.len();
                names.documents.push((uri, id));
            }
            names.document_of.push(document);
            let (uri, root) = &names.documents[document];
            let dynamic = self.text(id, "$dynamicAnchor");
            let anchors =
                [Some(anchor).filter(|it| !it.is_empty()), self.text(id, "$anchor"), dynamic];
            for anchor in anchors.into_iter().chain([(*root == id).then_some("")]).flatten() {
                names.all.entry((uri.clone(), anchor)).or_default().push(id);
            }
            for anchor in dynamic.into_iter().chain(self.get(id, "$recursiveAnchor").map(|_| "")) {
                *names.dynamic.entry(anchor).or_default() += 1;
            }
        }
        names
    }

    fn target(
        &self,
        id: Id,
        keyword: &str,
        reference: &'t str,
        names: &Names<'t>,
    ) -> Result<Id, &'static str> {
        let (document, fragment) = split(reference);
        if keyword != "$ref" && names.dynamic.get(fragment).is_some_and(|&count| count > 1) {
            return Err("has a target that depends on the value; use `$ref`");
        }
        let named = |uri: &str, anchor| match names.all.get(&(uri.to_owned(), anchor)) {
            Some(all) if all.iter().any(|&id| self.all[id].tree != self.all[all[0]].tree) => {
                Err("is the name of several schemas; rename all but one")
            }
            all => Ok(all.map(|all| all[0])),
        };
        let within = |(uri, root): &(String, Id)| match fragment.strip_prefix('/') {
            _ if fragment.is_empty() || fragment == "/" => Ok(Some(*root)),
            Some(pointer) => Ok(decoded(pointer).and_then(|pointer| self.follow(*root, &pointer))),
            None => named(uri, fragment),
        };
        let own = &names.documents[names.document_of[id]];
        let found = if document.is_empty() {
            // Generators put an `id` on every part, and still mean `#/definitions` of the whole
            // file.
            let whole = &names.documents[names.document_of[0]];
            within(own)?.map_or_else(|| within(whole), |found| Ok(Some(found)))?
        } else {
            let elsewhere = "is in another document, which is never fetched; copy it into `$defs`";
            let uri = (names.join)(&own.0, document).ok_or(elsewhere)?;
            let root = named(&uri, "")?.ok_or(elsewhere)?;
            within(&(uri, root))?
        };
        found.ok_or("leads to no schema")
    }

    fn follow(&self, mut id: Id, pointer: &str) -> Option<Id> {
        let mut steps = pointer.split('/').map(|step| step.replace("~1", "/").replace("~0", "~"));
        while let Some(keyword) = steps.next() {
            id = self.child(id, &keyword).or_else(|| {
                let step = steps.next()?;
                self.member(id, &keyword, Member::Name(&step))
                    .or_else(|| self.member(id, &keyword, Member::Index(step.parse().ok()?)))
            })?;
        }
        Some(id)
    }
}

fn split(uri: &str) -> (&str, &str) {
    uri.split_once('#').unwrap_or((uri, ""))
}

/// Decodes the `%XX` escapes in a URI's fragment.
fn decoded(text: &str) -> Option<String> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.as_bytes());
    }
    String::from_utf8(bytes).ok()
}
