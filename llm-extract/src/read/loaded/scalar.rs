//! Reads the numbers and `enum` values of a loaded schema.

use serde_json::Value;

use super::Decoder;
use crate::json::{Exact, Kind as Token, Tree};
use crate::read::coerce::spelling::Match;
use crate::read::derived::variant::{match_label, report_unknown_label};
use crate::read::types::foreign::require_exact_numbers;
use crate::read::types::scalars::number;
use crate::read::types::value;
use crate::read::{Codec, Node, Reader, Role, Step};
use crate::schema::{Label, Type};

pub(super) fn integer(reader: &mut Reader<'_>, node: Node) -> Option<Value> {
    // To JSON Schema `2.0` is an integer, so it needs no coercion.
    if !reader.options.coerce && reader.kind(node) == Token::Number {
        let text = reader.doc.raw(node.index());
        if text.contains(['.', 'e', 'E']) && Exact::new(text).exponent >= 0 {
            require_exact_numbers(reader, node.index())?;
            return Value::read(reader, node);
        }
    }
    let whole = i128::read(reader, node)?;
    let fitting = u64::try_from(whole).map(Value::from).or(i64::try_from(whole).map(Value::from));
    fitting.ok().or_else(|| {
        reader.refuse("range", node, || format!("a whole number from {} to {}", i64::MIN, u64::MAX))
    })
}

impl<'d> Decoder<'d> {
    /// Reads a `number`. One that is written as an integer stays an integer.
    pub(super) fn number(self, reader: &mut Reader<'_>, ty: &'d Type, node: Node) -> Option<Value> {
        let Some(text) = number(reader, node) else { return self.coerce(reader, ty, node) };
        match value::number(&text).filter(|number| number.as_f64().is_some()) {
            Some(number) if reader.options.is_stored || value::is_exact(&text, &number) => {
                Some(Value::Number(number))
            }
            Some(_) => value::refuse_rounding(reader, node),
            None => reader.refuse("range", node, || "a smaller number".to_owned()),
        }
    }

    pub(super) fn label(
        self,
        reader: &mut Reader<'_>,
        ty: &'d Type,
        labels: &'d [Label],
        node: Node,
    ) -> Option<Value> {
        let text = |label: &'d Label| {
            if let Tree::Text(text) = &label.value { Some(text.as_str()) } else { None }
        };
        let is_text = reader.kind(node).is_text();
        let names =
            labels.iter().enumerate().filter_map(|(index, it)| Some((index, text(it)?, &[][..])));
        let name = |index: usize| text(&labels[index]).unwrap_or_default();
        if is_text {
            // A constant comes from the schema and not from the document, so it is grounded only if
            // it is marked itself.
            let is_fact = labels.len() > 1 || ty.marks.is_copied;
            reader.notes.add_role(node.index(), if is_fact { Role::Label } else { Role::Tag });
            if let Match::Exact(index) | Match::Alike(index) =
                match_label(reader, node, names, name)
            {
                return Some(name(index).into());
            }
        } else if reader.kind(node) == Token::Object
            && let Some(key) = reader.doc.only_child(node.index())
            && let Match::Exact(index) | Match::Alike(index) =
                match_label(reader, Node::new(key), names, name)
        {
            // `{"billing": "other"}` may name two labels, so it must not be unwrapped to `"other"`.
            let words = || "nothing: write the label alone, as a string".to_owned();
            return reader
                .under(Step::Name(name(index)), |r| r.refuse("type", Node::new(key + 1), words));
        }
        let has_others = labels.iter().any(|label| text(label).is_none());
        if has_others && let Some(value) = other_label(reader, labels, node) {
            return Some(value);
        }
        if has_others || !is_text || reader.doc.raw(node.index()).starts_with(['{', '[']) {
            return self.coerce(reader, ty, node);
        }
        report_unknown_label(reader, node, labels.iter().filter_map(text));
        None
    }
}

/// Matches a scalar against the labels that are numbers or booleans.
fn other_label(reader: &mut Reader<'_>, labels: &[Label], node: Node) -> Option<Value> {
    if reader.kind(node).is_container() {
        return None;
    }
    let mark = reader.mark();
    let number = number(reader, node).map(|text| Exact::new(&text));
    let truth = number.is_none().then(|| bool::read(reader, node)).flatten();
    let found = labels.iter().find(|label| match &label.value {
        Tree::Number(own) => number == Some(Exact::new(own)),
        own => truth.map(Tree::Bool).as_ref() == Some(own),
    });
    if found.is_none() {
        reader.rewind(mark);
    }
    serde_json::to_value(&found?.value).ok()
}
