//! Finds each field of a value in its text, for the models to learn from or to judge.

use std::sync::Arc;

use llm_extract_learn::confidence::{Content, Entry};
use serde_json::Value;

use crate::grounding::{Evidence, Sought, SoughtKind, Source};
use crate::json::{Tree, is_number};
use crate::read::unscaled;
use crate::schema::Field;
use crate::scoring::Leaf;

/// What the text would have for a field, if it is a string or a number.
fn sought(field: &Field<'_>) -> Option<Sought> {
    let (Tree::Text(value) | Tree::Number(value)) = field.value else { return None };
    let (value, kind) = match (is_number(value), field.marks.decimals) {
        (true, 0) => (value.clone(), SoughtKind::Number),
        (true, decimals) => (unscaled(value, decimals), SoughtKind::Number),
        (false, _) => (value.clone(), SoughtKind::TextOrDate),
    };
    Some(Sought { path: field.path.clone(), value, kind })
}

/// An entry for each field. Every field is looked for, whether or not it is `grounded`.
pub(super) fn entries(text: Arc<str>, fields: &[Field<'_>]) -> Vec<Entry> {
    let source = Source::new(text);
    // A string such as `774001454` or `2.1` may be a code, which is found as text.
    let sought = fields.iter().map(|field| {
        let mut sought = sought(field)?;
        let is_string = sought.kind == SoughtKind::Number && matches!(field.value, Tree::Text(_));
        if is_string && !source.spans(&sought.value, SoughtKind::Text).is_empty() {
            sought.kind = SoughtKind::Text;
        }
        Some(sought)
    });
    let sought: Vec<_> = sought.collect();
    // The fields of list items are placed together, so that each item has a row of its own.
    let in_lists = sought.iter().zip(fields).filter(|(_, field)| field.item.is_some());
    let in_lists: Vec<_> = in_lists.filter_map(|(sought, _)| sought.clone()).collect();
    let mut placed = source.locate(&in_lists).into_iter();

    let entry = |(field, sought): (&Field<'_>, Option<Sought>)| {
        let places = match (sought, field.item) {
            (Some(sought), None) => source.spans(&sought.value, sought.kind),
            (Some(_), Some(_)) => match placed.next() {
                Some(Evidence::Present { span, .. }) => span.into_iter().collect(),
                _ => Vec::new(),
            },
            (None, _) => Vec::new(),
        };
        let scalar = match field.value {
            Tree::Text(text) if !text.trim().is_empty() => Some(Value::from(text.as_str())),
            Tree::Number(number) => Some(Value::from(number.as_str())),
            Tree::Bool(value) => Some(Value::from(*value)),
            _ => None,
        };
        let content = match (scalar, field.value) {
            (Some(scalar), _) => {
                let meaning = format!("{:?}", Leaf::new(&scalar, None).meaning);
                Content::Value { hash: llm_extract_learn::hash(&meaning), places }
            }
            (None, Tree::List(_)) => Content::List,
            (None, _) => Content::Empty,
        };
        Entry { field: field.name.clone(), item: field.item, content }
    };
    fields.iter().zip(sought).map(entry).collect()
}
