//! Turns one result into rows.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;

use super::Cell;
use crate::lines::{Doubt, Line};
use crate::path;

/// How a value is spread over cells. In both, a value that is itself a list has a row for each item.
pub enum Layout {
    /// A column for each key. What is nested in it is JSON.
    Nested,
    /// A column for each field at any depth, and a row for each item of the list at the path `rows`.
    Flat { rows: Option<String> },
}

impl Layout {
    /// The path of the list whose items are rows.
    pub(super) fn list(&self) -> &str {
        match self {
            Self::Flat { rows: Some(path) } => path,
            _ => "",
        }
    }
}

pub(super) struct Row {
    pub id: String,
    pub carried: Arc<IndexMap<String, Value>>,
    pub fields: IndexMap<String, Cell>,
    pub doubts: String,
    pub error: String,
}

/// An empty list still has one row. A doubt on the whole document is written out on its first row,
/// and the others point to that, so that the size stays linear.
pub(super) fn of(line: Line, layout: &Layout) -> Vec<Row> {
    let Line { id, value, error, doubts, columns, .. } = line;
    let (list, mut value) = (layout.list(), value.unwrap_or_default());
    let mut items = take_items(&mut value, list);

    let mut by_row = HashMap::<_, Vec<_>>::new();
    for doubt in &doubts {
        let item = doubt.path.strip_prefix(list).and_then(path::split_item);
        let (row, column) = match item.filter(|&(index, _)| index < items.len()) {
            Some((index, rest)) => (Some(index), item_column(list, rest)),
            None => (None, doubt.path.clone()),
        };
        by_row.entry(row).or_default().push((column, doubt));
    }
    let shared_doubts = by_row.remove(&None).unwrap_or_default();
    let codes: BTreeSet<_> = shared_doubts.iter().map(|(_, doubt)| &*doubt.code).collect();
    let pointer = format!("see this id's first row ({})", Vec::from_iter(codes).join(", "));
    let is_list_doubted = shared_doubts.iter().any(|(path, _)| path::holds(path, list));
    let shared = cells(value, "", list, layout, &shared_doubts);

    let error =
        error.map_or_else(String::new, |fault| match fault.message.starts_with(&fault.code) {
            true => fault.message,
            false => format!("{}: {}", fault.code, fault.message),
        });
    let (carried, has_items) = (Arc::new(columns), !items.is_empty());
    items.resize(items.len().max(1), Value::Null);
    let row = |(index, item)| {
        let own_doubts = by_row.get(&Some(index)).map_or(&[][..], Vec::as_slice);
        // Another list is written once, for the same reason as a doubt is.
        let shared = shared.iter().filter(|(_, cell)| index == 0 || !cell.value.is_array());
        let mut fields: IndexMap<_, _> =
            shared.map(|(name, cell)| (name.clone(), cell.clone())).collect();
        if has_items {
            for (name, mut cell) in cells(item, &item_column(list, ""), list, layout, own_doubts) {
                cell.is_doubted |= is_list_doubted;
                fields.insert(name, cell);
            }
        }
        let mut said: Vec<_> = own_doubts.iter().map(sentence).collect();
        match index {
            0 => said.extend(shared_doubts.iter().map(sentence)),
            _ => said.extend((!shared_doubts.is_empty()).then(|| pointer.clone())),
        }
        Row {
            id: id.clone(),
            carried: carried.clone(),
            fields,
            doubts: said.join("; "),
            error: error.clone(),
        }
    };
    items.into_iter().enumerate().map(row).collect()
}

/// Takes the list at `path` out of the value, and leaves null in its place.
fn take_items(value: &mut Value, path: &str) -> Vec<Value> {
    let mut keys = path::keys(path).into_iter().filter(|key| !key.is_empty());
    match keys
        .try_fold(value, |value, key| value.get_mut(key))
        .filter(|it| it.is_array())
        .map(Value::take)
    {
        Some(Value::Array(items)) => items,
        _ => Vec::new(),
    }
}

/// The column of the field at `path` in an item of `list`.
fn item_column(list: &str, path: &str) -> String {
    match (list, path) {
        ("", path) => path.to_owned(),
        (list, "") => format!("{list}[]"),
        (list, path) => format!("{list}[].{path}"),
    }
}

/// The cells of a value whose columns begin with `prefix`, without the one for the list of rows.
fn cells(
    value: Value,
    prefix: &str,
    list: &str,
    layout: &Layout,
    doubts: &[(String, &Doubt)],
) -> Vec<(String, Cell)> {
    match value {
        Value::Object(object) if prefix.is_empty() || matches!(layout, Layout::Flat { .. }) => {
            let part = |(key, part): (String, _)| {
                cells(part, &path::key(prefix, &key), list, layout, doubts)
            };
            object.into_iter().flat_map(part).collect()
        }
        Value::Null if prefix.is_empty() || prefix == list => Vec::new(),
        value => {
            let touches =
                |(path, _): &(String, _)| path::holds(path, prefix) || path::holds(prefix, path);
            let name = if prefix.is_empty() { "value" } else { prefix };
            vec![(name.to_owned(), Cell { value, is_doubted: doubts.iter().any(touches) })]
        }
    }
}

fn sentence((column, doubt): &(String, &Doubt)) -> String {
    let colon = if column.is_empty() { "" } else { ": " };
    format!("{column}{colon}{} ({})", doubt.message, doubt.code)
}
