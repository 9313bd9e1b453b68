//! Reads labels from a table, in the form that `export` writes.
//!
//! A column is a field, such as `total` or `address.city`. Columns such as `lines[].amount` are the
//! fields of a list, and each row with the same id adds an item to it.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, anyhow, bail, ensure};
use indexmap::IndexMap;
use llm_extract::{Finish, OutputType, Parser, RepairKind};
use serde_json::Value;

use super::{Label, like_results};
use crate::fields::Field;
use crate::table::{self, Row, Table};
use crate::{path, schema, sheet};

const MOST_LEVELS: usize = 32;

/// A column that holds a field.
struct Column<'a> {
    index: usize,
    /// The path of the list that the field is in, if it is in one.
    list: Option<&'a str>,
    /// The field's path, in the value or in the list's item.
    path: &'a str,
    /// Whether each of its cells is JSON, such as a number.
    is_json: bool,
    /// Whether a cell such as `4.5` shows that the point in `1.125` is a decimal one.
    has_decimal_points: bool,
}

/// What holds for all of a table's columns.
struct Reading {
    guesses_types: bool,
    /// Whether each value is a list, so that each row is an item.
    is_list: bool,
    /// Whether `value` names the whole value, since every column starts so. If not, it is a field.
    is_under_value: bool,
}

pub fn labels(table: &Table, output: Option<&OutputType>, results: &Field) -> Result<Vec<Label>> {
    let [id, text, sample, doubts, error] = sheet::RESERVED.map(|name| table.column(name));
    let own @ [id, text, sample, _, error] = [id?, text?, sample?, doubts?, error?];
    let fields = (0..table.header.len()).filter(|index| !own.contains(&Some(*index)));
    let mut names = fields.clone().map(|index| &table.header[index]).filter(|it| !it.is_empty());
    let reading = Reading {
        guesses_types: output.is_none() && *results == Field::Unknown,
        is_list: matches!(results, Field::List(_)) || output.is_some_and(schema::is_list),
        is_under_value: names.all(|name| path::holds("value", name)),
    };
    let columns = fields.filter_map(|index| column(table, index, &reading).transpose());
    let columns: Vec<_> = columns.collect::<Result<_>>()?;
    ensure!(!columns.is_empty(), "it has no column for a field");

    let mut labels = IndexMap::<_, Label>::new();
    for row in &table.rows {
        table.check(row, false)?;
        let line = row.line;
        let own_cell = |column: Option<usize>| cell(row, column?);
        let id = own_cell(id).with_context(|| format!("line {line} has no id"))?.trim();
        ensure!(
            own_cell(error).is_none(),
            "line {line} has an `error`: correct the row and clear that cell, or delete it"
        );
        let is_new = !labels.contains_key(id);
        let label = labels.entry(id).or_insert_with(|| Label {
            id: id.to_owned(),
            text: own_cell(text).map(str::to_owned),
            sample: own_cell(sample).map(|sample| sample.trim().to_lowercase()),
            ..Label::default()
        });
        add_row(&mut label.value, row, &columns, is_new).with_context(|| format!("line {line}"))?;
    }
    let typed = labels.into_values().map(|mut label| {
        match output {
            Some(output) => with_types(label.value.take(), output).map(|it| label.value = it),
            None if reading.guesses_types => Ok(()),
            None => like_results::fit(&mut label.value, results),
        }
        .with_context(|| format!("the label {:?}", label.id))?;
        Ok(label)
    });
    typed.collect()
}

fn column<'a>(table: &'a Table, index: usize, reading: &Reading) -> Result<Option<Column<'a>>> {
    let name = &*table.header[index];
    let cells: Vec<_> = table.rows.iter().filter_map(|row| cell(row, index)).collect();
    if name.is_empty() {
        ensure!(cells.is_empty(), "column {} has values, but no name", index + 1);
        return Ok(None);
    }
    table.column(name)?;
    ensure!(name.matches('.').count() < MOST_LEVELS, "`{name}` is over {MOST_LEVELS} levels deep");
    refuse_unclear_numbers(&cells).with_context(|| format!("the column `{name}`"))?;
    let path = match name.strip_prefix("value.") {
        Some(rest) if reading.is_under_value || sheet::is_reserved(rest) => rest,
        None if reading.is_under_value && name == "value" => "",
        _ => name,
    };
    let is_whole_list = path.is_empty() && cells.iter().all(|cell| cell.starts_with('['));
    let (list, path) = match path.split_once("[]") {
        Some((list, rest)) => (Some(list), rest),
        None => ((reading.is_list && !is_whole_list).then_some(""), path),
    };
    let is_whole = list.is_none() && path.is_empty();
    // A long account number, or a code such as `12E3`, only looks like a number.
    let looks_like_json = |cell: &&str| {
        as_json(cell).is_some_and(|it| !it.is_f64() || (cell.contains('.') && !cell.contains('E')))
    };
    let is_json = (reading.guesses_types || is_whole) && cells.iter().all(looks_like_json);
    let has_decimal_points = cells.iter().any(|cell| has_ending(cell, '.', 1..=2));
    Ok(Some(Column { index, list, path, is_json, has_decimal_points }))
}

fn refuse_unclear_numbers(cells: &[&str]) -> Result<()> {
    // Beside `12,50`, the point in `1.250` may mark thousands, though it would be read as a decimal one.
    let comma = cells.iter().find(|cell| has_ending(cell, ',', 1..=2));
    if let Some((comma, point)) = comma.zip(cells.iter().find(|it| has_ending(it, '.', 3..=3))) {
        bail!("beside {comma}, {point} has two readings: write it with no thousands separator");
    }
    // This is how Excel saves a number of twelve digits or more.
    let is_rounded = |cell: &str| {
        cell.split_once("E+").is_some_and(|(digits, power)| {
            has_ending(&digits.replace(',', "."), '.', 1..=5) && power.parse::<u8>().is_ok()
        })
    };
    if let Some(cell) = cells.iter().find(|cell| is_rounded(cell)) {
        bail!(
            "a spreadsheet has rounded {cell}: write all its digits, in a column formatted as text"
        );
    }
    Ok(())
}

/// Whether a cell is a number whose last mark is `mark`, with so many digits after it.
fn has_ending(cell: &str, mark: char, digits: RangeInclusive<usize>) -> bool {
    let is_number = cell.trim().chars().all(|c| c.is_ascii_digit() || "-.,".contains(c));
    let end = cell.trim().rsplit_once(mark).map_or("", |(_, end)| end);
    is_number && digits.contains(&end.len()) && !end.contains(['.', ','])
}

/// A cell that is not blank, without the apostrophe that `export` puts before a formula.
fn cell(row: &Row, column: usize) -> Option<&str> {
    let cell = row.cells.get(column).filter(|cell| !table::is_blank(cell))?;
    Some(cell.strip_prefix('\'').filter(|rest| sheet::is_formula(rest)).unwrap_or(cell))
}

/// A cell as a number, a boolean, a list or an object. Spreadsheets write `TRUE` for `true`.
pub fn as_json(cell: &str) -> Option<Value> {
    let json = serde_json::from_str(cell).ok().filter(|json: &Value| !json.is_string());
    json.or_else(|| cell.trim().to_lowercase().parse::<bool>().ok().map(Value::from))
}

fn add_row(value: &mut Value, row: &Row, columns: &[Column], is_new: bool) -> Result<()> {
    let mut items = IndexMap::<_, (Value, bool)>::new();
    for column in columns {
        let json = |cell: &str| {
            let is_decimal = |json: &Value| {
                column.has_decimal_points
                    && has_ending(cell, '.', 3..=3)
                    && serde_json::to_string(json).is_ok_and(|written| written == cell)
            };
            as_json(cell)
                .filter(|it| column.is_json || is_decimal(it))
                .unwrap_or_else(|| cell.trim().into())
        };
        let cell = cell(row, column.index).map(json).unwrap_or_default();
        if let Some(list) = column.list {
            let (item, is_filled) = items.entry(list).or_default();
            *is_filled |= !cell.is_null();
            *place(item, column.path)? = cell;
        } else if is_new {
            *place(value, column.path)? = cell;
        } else if !cell.is_null() && *place(value, column.path)? != cell {
            let path = column.path;
            bail!(
                "an earlier row has the same id and another `{path}`. For a list's rows, name the column `[].{path}`"
            );
        }
    }
    ensure!(is_new || !items.is_empty(), "an earlier row has the same id");
    for (path, (item, is_filled)) in items {
        let list = place(value, path)?;
        if list.is_null() {
            *list = Value::Array(Vec::new());
        }
        let list =
            list.as_array_mut().with_context(|| format!("`{path}` is both a field and a list"))?;
        list.extend(is_filled.then_some(item));
    }
    Ok(())
}

/// The part of a value at a path such as `address.city`, which is made if it is not there.
fn place<'a>(value: &'a mut Value, path: &str) -> Result<&'a mut Value> {
    path::keys(path).into_iter().filter(|key| !key.is_empty()).try_fold(value, |value, key| {
        ensure!(
            value.is_null() || value.is_object(),
            "`{path}` is inside a field that has a value"
        );
        Ok(&mut value[key])
    })
}

/// Reads the cells' text as the schema's types, in the way that a model's reply is read.
fn with_types(value: Value, output: &OutputType) -> Result<Value> {
    let parse = |value: &Value| {
        let reply = value.to_string();
        let parsed = Parser::new().keep_doubts(true).parse_as(output, &reply, Finish::Stop);
        let parsed = parsed.map_err(|failure| anyhow!("{failure:#}"))?;
        if let Some(repair) = parsed.repairs.iter().find(|it| it.kind == RepairKind::UnknownKey) {
            let key = reply.get(repair.span.clone()).unwrap_or_default();
            bail!("the schema has no field for the column {key}: rename or delete it");
        }
        Ok(parsed.value)
    };
    match &value {
        // With `--list`, the schema describes one item.
        Value::Array(items) if !schema::is_list(output) => items.iter().map(parse).collect(),
        _ => parse(&value),
    }
}
