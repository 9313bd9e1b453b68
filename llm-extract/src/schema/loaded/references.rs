//! Finds the target of each `$ref` within the schema itself. Nothing is ever fetched.

use std::collections::HashMap;

use jsonschema::uri;
use serde_json::Value;

use super::keywords::AppliesTo;
use super::survey::{Id, Member, Survey};
use crate::schema::SchemaError;

/// The longest URI that an `$id` or a `$ref` may come to. Each is kept in full.
const LONGEST_URI: usize = 1024;

/// Each schema that has a name, by its document's URI and its anchor, which is empty for a root.
type Names<'t> = HashMap<(String, &'t str), Id>;

impl<'t> Survey<'t> {
    pub(super) fn resolve_references(&mut self) -> Result<(), SchemaError> {
        // Each `$id` starts a document of its own, against which the references in it are read.
        let (mut uris, mut document_of) = (vec!["json-schema:///".to_owned()], Vec::new());
        let mut names = Names::new();
        for id in 0..self.all.len() {
            let mut document = self.all[id].place.map_or(0, |place| document_of[place.parent]);
            let (own, anchor) = split(self.text(id, "$id").unwrap_or_default());
            if !own.is_empty() {
                let uri = join(&uris[document], own);
                uris.push(
                    uri.ok_or_else(|| self.refuse(id, "$id", "it is no URI of up to 1 KiB"))?,
                );
                document = uris.len() - 1;
            }
            document_of.push(document);
            for (keyword, name) in [
                ("$id", (id == 0 || !own.is_empty()).then_some("")),
                ("$id", Some(anchor).filter(|anchor| !anchor.is_empty())),
                ("$anchor", self.text(id, "$anchor")),
                ("$dynamicAnchor", self.text(id, "$dynamicAnchor")),
            ] {
                let earlier =
                    name.and_then(|name| names.insert((uris[document].clone(), name), id));
                if earlier.is_some_and(|earlier| earlier != id) {
                    return Err(self.refuse(id, keyword, "another schema has the same name"));
                }
            }
        }
        for (id, document) in document_of.into_iter().enumerate() {
            let Some(reference) = self.text(id, "$ref") else { continue };
            let target = self
                .target(reference, &uris[document], &names)
                .map_err(|why| self.refuse(id, "$ref", &format!("{reference:?} {why}")))?;
            self.all[id].target = Some(target);
            self.all[id].applies.push((target, AppliesTo::SameValue));
        }
        Ok(())
    }

    /// Makes a URI of each reference such as `#/$defs/Line item`, which people and tools do write.
    pub(super) fn encode_references(&self, schema: &mut Value) {
        let is_plain =
            |byte: u8| byte.is_ascii_alphanumeric() || b"-._~!$&'()*+,;=:@/?%".contains(&byte);
        for id in 0..self.all.len() {
            let (document, fragment) = split(self.text(id, "$ref").unwrap_or_default());
            if !fragment.bytes().all(is_plain)
                && let Some(referrer) = schema.pointer_mut(&self.pointer(id)[1..])
            {
                let encode = |byte| match is_plain(byte) {
                    true => char::from(byte).to_string(),
                    false => format!("%{byte:02X}"),
                };
                let fragment: String = fragment.bytes().map(encode).collect();
                referrer["$ref"] = format!("{document}#{fragment}").into();
            }
        }
    }

    fn target(
        &self,
        reference: &'t str,
        base: &str,
        names: &Names<'t>,
    ) -> Result<Id, &'static str> {
        let (document, fragment) = split(reference);
        let uri = if document.is_empty() { Some(base.to_owned()) } else { join(base, document) };
        let uri = uri.ok_or("is no URI of up to 1 KiB")?;
        let root = names.get(&(uri.clone(), ""));
        let root =
            root.ok_or("is in another document, which is never fetched; copy it into `$defs`")?;
        let found = match fragment.strip_prefix('/') {
            Some(pointer) => decoded(pointer).and_then(|pointer| self.follow(*root, &pointer)),
            None => names.get(&(uri, fragment)).copied(),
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

fn join(base: &str, relative: &str) -> Option<String> {
    let joined = uri::resolve_against(&uri::from_str(base).ok()?.borrow(), relative).ok()?;
    (joined.as_str().len() <= LONGEST_URI).then(|| joined.as_str().to_owned())
}

/// A text with each `%XX` as its byte.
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
