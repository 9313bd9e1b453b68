//! Reads statements, tables and transcripts line by line, as a careful person would. It knows only
//! the text that it is given.

use serde_json::{Map, Value, json};

/// Each item of `text`, with the byte at which it begins.
pub fn items(text: &str) -> Vec<(usize, Value)> {
    let mut items: Vec<(usize, Value)> = Vec::new();
    let (mut state, mut columns, mut next) = (Map::new(), Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let (start, line) = (next, line.trim_end());
        next += text[start..].find('\n').map_or(0, |end| end + 1);
        let cells = cells(line);
        if let Some(number) = line.strip_prefix("Account number: ") {
            state.insert("account".into(), json!(number));
        } else if let Some(reference) = line.strip_prefix("Ref ") {
            items.last_mut().into_iter().for_each(|(_, item)| item["reference"] = json!(reference));
        } else if cells.len() > 1 && ["Item", "Date", "Name"].contains(&cells[0]) {
            columns = cells.iter().map(|name| key(name)).collect();
        } else if cells.len() > 1 && cells[cells.len() - 1].parse::<f64>().is_ok() {
            // With no header, there is no telling what the cells are.
            let mut item = Map::new();
            for (key, cell) in columns.iter().zip(cells) {
                if !["", "\""].contains(&cell) {
                    state.insert(
                        key.clone(),
                        cell.parse::<f64>().map_or(json!(cell), |it| json!(it)),
                    );
                }
                item.extend(state.get(key).map(|value| (key.clone(), value.clone())));
            }
            item.extend(state.get("account").map(|it| ("account".to_owned(), it.clone())));
            items.push((start, item.into()));
        } else {
            if let Some((speaker, _)) = line.split_once(": ").filter(|it| it.0.len() < 20) {
                state.insert("speaker".into(), json!(speaker));
            }
            for (at, lead) in line.match_indices("close ticket ") {
                let ticket = line[at + lead.len()..].split('.').next();
                let speaker = state.get("speaker").map(|it| ("speaker".to_owned(), it.clone()));
                let item: Map<_, _> =
                    speaker.into_iter().chain([("name".into(), json!(ticket))]).collect();
                items.push((start + at, item.into()));
            }
        }
    }
    items
}

fn cells(line: &str) -> Vec<&str> {
    if !line.contains("  ") {
        return line.split(',').collect();
    }
    let filled = line.split("  ").map(str::trim).filter(|cell| !cell.is_empty());
    line.starts_with(' ').then_some("").into_iter().chain(filled).collect()
}

fn key(column: &str) -> String {
    match column {
        "Item" | "Description" => "name".to_owned(),
        "Hours" => "amount".to_owned(),
        other => other.to_lowercase(),
    }
}
