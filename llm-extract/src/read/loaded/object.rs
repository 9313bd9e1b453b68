//! Objects with named properties, and unions of them that have a tag.

use serde_json::{Map, Value};

use super::Decoder;
use crate::json::Kind as Token;
use crate::read::coerce::envelope::is_about_answer;
use crate::read::coerce::spelling::Match;
use crate::read::coerce::structure::is_wrapper;
use crate::read::derived::object::{assign_keys, is_other_object};
use crate::read::derived::shared::take_key;
use crate::read::derived::variant::{Content, Outcome, match_label, report_unknown_label};
use crate::read::expected::suggest_rename;
use crate::read::unknown::{Absent, drop_keys};
use crate::read::{Node, Note, Reader, Step, Wanted};
use crate::schema::{Object, Property, Tag, Type};

/// The usual case: each key is a property's exact name, and they come in the schema's order.
fn match_in_order(
    reader: &Reader<'_>,
    node: Node,
    properties: &[Property],
    slots: &mut [Node],
) -> bool {
    let (doc, mut rest) = (reader.doc, properties.iter().zip(slots));
    doc.keys(node.index()).all(|key| {
        let name = doc.string(key);
        let found = rest.find(|(property, _)| property.name == name);
        found.map(|(_, slot)| *slot = Node::new(key + 1)).is_some()
    })
}

impl<'d> Decoder<'d> {
    pub(super) fn object(
        self,
        reader: &mut Reader<'_>,
        ty: &'d Type,
        object: &'d Object,
        node: Node,
    ) -> Option<Value> {
        let mut slots = vec![Node::ABSENT; object.properties.len()];
        let Some((mut is_valid, others)) = self.match_keys(reader, ty, object, node, &mut slots)
        else {
            return self.coerce(reader, ty, node);
        };
        let mut map = Map::new();
        for (property, slot) in object.properties.iter().zip(slots) {
            let value = if is_left_out(reader, property, slot) {
                let null = property.absent_is_null.then_some(Value::Null);
                property.ty.from_schema.default.clone().or(null).filter(|_| !self.is_diagnostic)
            } else {
                let value = self.property(reader, ty, property, node, slot);
                is_valid &= value.is_some();
                value
            };
            if let Some(value) = value {
                map.insert(property.name.clone(), value);
            }
        }
        if let Some(rest) = &object.rest {
            let entries: Vec<_> = others.into_iter().map(|key| (key, key + 1)).collect();
            self.entries(reader, &entries, None, rest, &mut map)?;
        }
        is_valid.then_some(Value::Object(map))
    }

    /// Matches the keys to the properties. Returns false if that gave an issue, along with the keys
    /// that belong to the object's `rest`. Returns `None` if the value is not this object at all.
    fn match_keys(
        self,
        reader: &mut Reader<'_>,
        ty: &'d Type,
        object: &'d Object,
        node: Node,
        slots: &mut [Node],
    ) -> Option<(bool, Vec<usize>)> {
        let properties = &object.properties;
        if reader.kind(node) != Token::Object {
            return None;
        }
        if match_in_order(reader, node, properties, slots) {
            return Some((true, Vec::new()));
        }
        if is_about_answer(reader.doc, node, self.typed(ty)) {
            return None;
        }
        slots.fill(Node::ABSENT);
        let names =
            properties.iter().enumerate().map(|(index, it)| (index, it.name.as_str(), &[][..]));
        let (is_valid, unknown) =
            assign_keys(reader, node, names, |index| &properties[index].name, slots, false);
        if object.rest.is_some() {
            return Some((is_valid, unknown));
        }
        if is_valid && is_other_object(&unknown, slots) {
            return None;
        }
        let absent = properties.iter().zip(&*slots);
        let absent = absent.filter(|(property, slot)| slot.is_absent() && !property.required);
        let absent = absent.map(|(property, _)| Absent {
            name: &property.name,
            outline: self.typed(&property.ty).own_outline(),
        });
        let is_allowed = drop_keys(reader, &unknown, absent, &self.typed(ty), object.deny_unknown);
        Some((is_valid && is_allowed, Vec::new()))
    }

    fn property(
        self,
        reader: &mut Reader<'_>,
        ty: &'d Type,
        property: &'d Property,
        owner: Node,
        slot: Node,
    ) -> Option<Value> {
        reader.owner = owner;
        reader.under(Step::Name(&property.name), |reader| {
            let before = reader.issues.count();
            let value = self.read(reader, &property.ty, slot);
            if slot.is_absent() && reader.issues.since(before).next().is_some() {
                let typed = self.typed(ty);
                let outline = typed.outline();
                suggest_rename(reader, before, &property.name, &|key| outline.has_key(key));
            }
            value
        })
    }

    /// Reads the choice that the tag names. A missing tag is an issue, even if the schema gives it
    /// a default.
    pub(super) fn tagged(
        self,
        reader: &mut Reader<'_>,
        ty: &'d Type,
        tag: &Tag,
        node: Node,
        read: Content<'_>,
    ) -> Outcome {
        if reader.kind(node) != Token::Object {
            return Outcome::Other;
        }
        let mark = reader.mark();
        let Some(name) = take_key(reader, node, &tag.key) else { return Outcome::Failed };
        let known = tag.values.iter().map(|(value, _)| value.as_str());
        let names = known.clone().enumerate().map(|(index, value)| (index, value, &[][..]));
        let found = reader
            .kind(name)
            .is_text()
            .then(|| match_label(reader, name, names, |index| &tag.values[index].0));
        // The choice reads the tag again, as one of its properties.
        reader.rewind(mark);
        match found {
            Some(Match::Exact(index) | Match::Alike(index)) => {
                read(reader, tag.values[index].1, node).into()
            }
            _ if name.is_absent() && is_wrapper(reader, node, &self.typed(ty).outline()) => {
                Outcome::Other
            }
            _ => {
                reader.owner = node;
                reader.under(Step::Name(&tag.key), |reader| {
                    report_unknown_label(reader, name, known)
                });
                Outcome::Failed
            }
        }
    }
}

/// Whether an optional property was left out. Where a dialect requires every key, null counts as
/// that.
fn is_left_out(reader: &mut Reader<'_>, property: &Property, slot: Node) -> bool {
    if property.required || slot.is_absent() {
        return !property.required;
    }
    let null_means_absent = reader.kind(slot) == Token::Null
        && reader.options.form.dialect().profile().requires_all
        && !property.ty.admits_null();
    if null_means_absent {
        reader.notes.add(slot.index(), Note::Ignored);
    }
    null_means_absent
}
