//! Reads a `serde_json::Value` of a type that was loaded from a JSON Schema.
//!
//! This does at run time what the derive's generated code does for a Rust type, and uses the same
//! coercions.

mod object;
mod scalar;
mod validate;
mod wanted;

use serde_json::{Map, Value};

pub(crate) use validate::read_valid;
pub(crate) use wanted::Typed;

use super::coerce::structure::{coerce_structure, lone_item};
use super::derived::untagged::{UnionId, read_one_of};
use super::derived::variant::Outcome;
use super::expected::wrong_type;
use super::quoted::quoted_value;
use super::types::collections::read_items;
use super::types::dates::dotted_date;
use super::types::foreign::require_exact_numbers;
use super::types::tuple::match_items;
use super::validate::grounded::next_grounded;
use super::{Codec, Node, Reader, Role, Step, Wanted};
use crate::json::Kind as Token;
use crate::read::coerce::envelope::is_about_answer;
use crate::read::types::maps::{entries, read_entries};
use crate::schema::{Kind, Type, TypeGraph, Validator};

/// Reads a reply by following a type graph.
#[derive(Clone, Copy)]
struct Decoder<'d> {
    graph: &'d TypeGraph,
    validator: &'d Validator,
    /// Whether this is the second read of a value that failed. It checks each rule at its own value
    /// and fills in no defaults, in order to locate the fault.
    is_diagnostic: bool,
}

impl<'d> Decoder<'d> {
    fn typed(self, ty: &'d Type) -> Typed<'d> {
        Typed { graph: self.graph, ty }
    }

    /// As [`Codec::read`].
    fn read(self, reader: &mut Reader<'_>, ty: &'d Type, node: Node) -> Option<Value> {
        if node.is_absent() {
            wrong_type(reader, node, &|| self.typed(ty).words());
            return None;
        }
        let (ty, is_optional) = match &ty.kind {
            Kind::Nullable(inner) => (&**inner, true),
            _ => (ty, false),
        };
        let node = if ty.marks.is_quoted { quoted_value(reader, node, ty.marks)? } else { node };
        if ty.marks.is_copied && reader.notes.are_for_grounding {
            let grounded = next_grounded(reader, ty.marks);
            reader.notes.add(node.index(), super::Note::Grounded(grounded));
        }
        if is_optional && reader.kind(node) == Token::Null {
            return Some(Value::Null);
        }
        let value = self.read_kind(reader, ty, node)?;
        // A union's choices may differ only in their rules, so those are checked during a trial.
        if self.is_diagnostic || !reader.trials.is_empty() {
            for (code, words) in self.validator.broken(ty, &value) {
                reader.report(|reader| reader.issue(code, node, words));
            }
        }
        Some(value)
    }

    fn read_kind(self, reader: &mut Reader<'_>, ty: &'d Type, node: Node) -> Option<Value> {
        match &ty.kind {
            Kind::Any => {
                require_exact_numbers(reader, node.index()).and_then(|()| Value::read(reader, node))
            }
            Kind::Null => <()>::read(reader, node).map(|()| Value::Null),
            Kind::Bool => bool::read(reader, node).map(Value::Bool),
            Kind::Integer => scalar::integer(reader, node),
            Kind::Number => self.number(reader, ty, node),
            Kind::Text => {
                if reader.notes.are_for_grounding && ty.format().is_some() {
                    reader.notes.add_role(node.index(), Role::Foreign);
                }
                let is_date = ty.format() == Some("date");
                let dotted = is_date.then(|| dotted_date(reader, node)).flatten();
                dotted.or_else(|| String::read(reader, node)).map(Value::String)
            }
            Kind::Labels(labels) => self.label(reader, ty, labels, node),
            Kind::Nullable(_) => self.read(reader, ty, node),
            Kind::Reference(index) => self.read(reader, self.graph.definition(*index), node),
            Kind::List(item) => self.list(reader, ty, item, node),
            Kind::Tuple(items) => self.tuple(reader, ty, items, node),
            Kind::Map(key, value) => match entries(reader, node) {
                Some(entries) => {
                    let mut map = Map::new();
                    self.entries(reader, &entries, Some(key), value, &mut map)?;
                    Some(Value::Object(map))
                }
                None => self.coerce(reader, ty, node),
            },
            Kind::Object(object) => self.object(reader, ty, object, node),
            Kind::Union(choices) => self.union(reader, ty, choices, node),
        }
    }

    /// Tries the coercions on a value that does not fit `ty`, and reports it if none applies.
    #[cold]
    fn coerce(self, reader: &mut Reader<'_>, ty: &'d Type, node: Node) -> Option<Value> {
        let mut value = None;
        coerce_structure(reader, node, &self.typed(ty), &mut |reader, node| {
            value = self.read_kind(reader, ty, node)
        });
        value
    }

    fn list(
        self,
        reader: &mut Reader<'_>,
        ty: &'d Type,
        item: &'d Type,
        node: Node,
    ) -> Option<Value> {
        let read = |reader: &mut Reader<'_>, node| self.read(reader, item, node);
        if reader.kind(node) == Token::List {
            return read_items(reader, node, read).map(Value::Array);
        }
        match lone_item(reader, node, self.typed(item)) {
            Some(only) => {
                Some(Value::Array(vec![reader.under(Step::Index(0), |r| read(r, only))?]))
            }
            None => self.coerce(reader, ty, node),
        }
    }

    fn tuple(
        self,
        reader: &mut Reader<'_>,
        ty: &'d Type,
        items: &'d [Type],
        node: Node,
    ) -> Option<Value> {
        let mut slots = vec![Node::ABSENT; items.len()];
        let Some(is_valid) = match_items(reader, node, &mut slots) else {
            return self.coerce(reader, ty, node);
        };
        if slots.iter().any(|slot| slot.is_absent()) {
            wrong_type(reader, node, &|| self.typed(ty).words());
            return None;
        }
        let read =
            |(index, (ty, slot))| reader.under(Step::Index(index), |r| self.read(r, ty, slot));
        let items: Vec<_> = items.iter().zip(slots).enumerate().map(read).collect();
        items.into_iter().collect::<Option<_>>().filter(|_| is_valid).map(Value::Array)
    }

    fn entries(
        self,
        reader: &mut Reader<'_>,
        entries: &[(usize, usize)],
        key: Option<&'d Type>,
        value: &'d Type,
        map: &mut Map<String, Value>,
    ) -> Option<()> {
        let read_key = |reader: &mut Reader<'_>, node| match key {
            Some(key) => self.read(reader, key, node)?.as_str().map(str::to_owned),
            None => String::read(reader, node),
        };
        let read_value = |reader: &mut Reader<'_>, node| self.read(reader, value, node);
        read_entries(reader, entries, read_key, read_value, |key, value| {
            map.insert(key, value).is_none()
        })
    }

    fn union(
        self,
        reader: &mut Reader<'_>,
        ty: &'d Type,
        choices: &'d [Type],
        node: Node,
    ) -> Option<Value> {
        let mut value = None;
        let read = &mut |reader: &mut Reader<'_>, index: usize, node| {
            value = self.read(reader, &choices[index], node);
            value.is_some()
        };
        let outcome = match &ty.from_schema.tag {
            _ if is_about_answer(reader.doc, node, self.typed(ty)) => Outcome::Other,
            Some(tag) => self.tagged(reader, ty, tag, node, read),
            None => read_one_of(
                reader,
                node,
                UnionId::Loaded(std::ptr::from_ref(ty).addr()),
                choices.len(),
                read,
            ),
        };
        match outcome {
            Outcome::Read => value,
            Outcome::Failed => None,
            Outcome::Other => self.coerce(reader, ty, node),
        }
    }
}
