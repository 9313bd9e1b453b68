//! Reads a list of fields such as `vendor, date:date, lines[].amount:number`.

use anyhow::{Context, Result, bail, ensure};
use indexmap::{IndexMap, IndexSet};

use crate::fields::{DATE, Field, Kind};

const MOST_LEVELS: usize = 16;

pub fn fields(list: &str) -> Result<Field> {
    let mut root = Field::Unknown;
    for entry in list.split([',', ';', '\n']).map(str::trim).filter(|entry| !entry.is_empty()) {
        add(&mut root, entry).with_context(|| format!("the field `{entry}`"))?;
    }
    ensure!(root != Field::Unknown, "name at least one field, as in `vendor, total:number`");
    if let Field::Object(fields) = &root
        && let [name] = Vec::from_iter(fields.keys())[..]
        && name.contains(' ')
    {
        crate::text::note(&format!(
            "note: `{name}` is one field. For several, put commas between them"
        ));
    }
    Ok(root)
}

fn add(root: &mut Field, entry: &str) -> Result<()> {
    const CLASH: &str = "an earlier field has the same name";
    let (path, kind) = entry.split_once(':').unwrap_or((entry, "text"));
    ensure!(path.matches(['.', '[']).count() < MOST_LEVELS, "it is over {MOST_LEVELS} levels deep");
    let mut place = root;
    for step in crate::path::keys(path).into_iter().map(str::trim) {
        let name = step.trim_end_matches("[]");
        ensure!(
            !name.is_empty() && !name.contains(['[', ']', '|']),
            "write it as `name`, `name:type`, `group.name` or `list[].name`"
        );
        if *place == Field::Unknown {
            *place = Field::Object(IndexMap::new());
        }
        let Field::Object(fields) = place else { bail!(CLASH) };
        place = fields.entry(name.to_owned()).or_default();
        for _ in step.matches("[]") {
            if *place == Field::Unknown {
                *place = Field::List(Box::default());
            }
            let Field::List(item) = place else { bail!(CLASH) };
            place = item;
        }
    }
    ensure!(*place == Field::Unknown, CLASH);
    let kind = kind_named(kind.trim())?;
    // A choice or a yes is the model's judgement. All else is copied from the document.
    let is_grounded = !matches!(kind, Kind::Boolean | Kind::Choice(_));
    *place = Field::Scalar { kind, is_grounded };
    Ok(())
}

fn kind_named(name: &str) -> Result<Kind> {
    if name.contains('|') {
        let choices: IndexSet<_> = name.split('|').map(|choice| choice.trim().to_owned()).collect();
        ensure!(!choices.contains(""), "one of its choices is empty");
        return Ok(Kind::Choice(choices.into_iter().collect()));
    }
    Ok(match &*name.to_lowercase() {
        "text" | "string" => Kind::Text,
        "number" => Kind::Number,
        "integer" | "int" => Kind::Integer,
        "boolean" | "bool" => Kind::Boolean,
        "date" => DATE,
        "email" => Kind::Format("email"),
        _ => bail!(
            "`{name}` is not a type: write text, number, integer, boolean, date or email, \
            or choices such as `paid|due`, with a comma before the next field"
        ),
    })
}
