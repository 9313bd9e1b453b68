//! Works out the fields of checked documents, and which of them are copied from the text.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use llm_extract::{OutputType, Parser};
use serde_json::Value;

use crate::fields::{Field, Kind};
use crate::labels::Label;

/// So many of a field's values are looked for in their documents.
const VALUES_SOUGHT: usize = 100;

/// Text that is not copied is a choice if, on average, each label occurs this often.
const USES_OF_A_CHOICE: usize = 3;

/// A value, and the text of its document if the label has one.
type Sample<'a> = (&'a Value, Option<&'a str>);

pub fn fields(labels: &[Label]) -> Result<Field> {
    let mut root = Field::holding(labels.iter().map(|label| &label.value));
    ensure!(root != Field::Unknown, "it has no values");
    let samples = labels.iter().map(|label| (&label.value, label.text.as_deref()));
    refine(&mut root, samples.collect())?;
    Ok(root)
}

/// Turns text into choices where the values allow it, and grounds what is copied.
fn refine(field: &mut Field, mut samples: Vec<Sample>) -> Result<()> {
    samples.retain(|(value, _)| !value.is_null());
    match field {
        Field::Mixed | Field::Scalar { kind: Kind::Boolean, .. } => {}
        Field::Unknown => *field = Field::Scalar { kind: Kind::Text, is_grounded: true },
        Field::List(item) => {
            let items = samples.iter().flat_map(|&(list, text)| {
                list.as_array().into_iter().flatten().map(move |item| (item, text))
            });
            refine(item, items.collect())?;
        }
        Field::Object(fields) => {
            for (name, field) in fields {
                refine(
                    field,
                    samples.iter().map(|&(object, text)| (&object[name], text)).collect(),
                )?;
            }
        }
        Field::Scalar { kind, is_grounded } => {
            let copied = are_copied(kind, &samples)?;
            let labels: BTreeSet<_> = samples.iter().filter_map(|(it, _)| it.as_str()).collect();
            let are_few = labels.len() > 1 && labels.len() * USES_OF_A_CHOICE <= samples.len();
            *is_grounded = copied.unwrap_or(true);
            if *kind == Kind::Text && copied == Some(false) && are_few {
                *kind = Kind::Choice(labels.into_iter().map(str::to_owned).collect());
            }
        }
    }
    Ok(())
}

/// Whether most values are found in their documents. It is `None` if the labels have no text.
fn are_copied(kind: &Kind, samples: &[Sample]) -> Result<Option<bool>> {
    let output = grounded_type(kind)?;
    let with_text = samples.iter().filter_map(|&(value, text)| Some((value, text?)));
    let found: Vec<bool> = (with_text.step_by(samples.len().div_ceil(VALUES_SOUGHT).max(1)))
        .map(|(value, text)| {
            let parsed = Parser::new().source(text).parse_strict_as(&output, &as_reply(value));
            parsed.is_ok_and(|parsed| parsed.grounding.span("field").is_some())
        })
        .collect();
    let count = found.iter().filter(|found| **found).count();
    Ok((!found.is_empty()).then_some(count * 3 >= found.len() * 2))
}

/// An object whose one key, `field`, holds this kind of value.
fn grounded_type(kind: &Kind) -> Result<OutputType> {
    let field = Field::Scalar { kind: kind.clone(), is_grounded: true };
    let object = Field::Object([("field".to_owned(), field)].into());
    Ok(OutputType::from_json(&serde_json::to_string(&object.schema())?)?)
}

fn as_reply(value: &Value) -> String {
    serde_json::json!({"field": value}).to_string()
}
