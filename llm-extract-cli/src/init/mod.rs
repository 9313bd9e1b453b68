//! `init`: writes a first schema, from a list of fields or from labels.

mod from_labels;
mod from_names;

use std::path::Path;

use anyhow::{Context, Result};
use llm_extract::OutputType;

use crate::fields::Field;
use crate::{Status, labels, text};

/// Write a schema from a few field names, or from a labels file
#[derive(clap::Args)]
#[command(after_help = "\
A field is NAME or NAME:TYPE. The types are text (the default), number, integer, boolean, date and
email, or choices such as paid|due. `address.city` is a field in a group, `tags[]` is a list, and
`lines[].amount` is a field in each row of a list.

Examples:
  llm-extract init 'vendor, date:date, total:number, lines[].amount:number' > invoice.json
  llm-extract init labels.jsonl > invoice.json")]
pub struct Args {
    /// Fields, with commas between them; or a labels file
    #[arg(required = true, value_name = "FIELDS|LABELS")]
    fields: Vec<String>,
}

pub fn run(args: &Args) -> Result<Status> {
    let root = match &args.fields[..] {
        [file] if is_labels_file(Path::new(file)) => {
            from_labels::fields(&labels::read(Path::new(file), None, &Field::Unknown)?)
                .with_context(|| file.clone())?
        }
        names => from_names::fields(&names.join(","))?,
    };
    let schema = serde_json::to_string_pretty(&root.schema())?;
    OutputType::from_json(&schema).context("these fields do not make a schema")?;
    text::print(&schema)?;
    Ok(Status::Done)
}

/// A file's name that is mistyped must not become a group with a field called `jsonl`.
fn is_labels_file(path: &Path) -> bool {
    let extensions = ["jsonl", "ndjson", "json", "csv", "tsv", "xlsx"];
    path == "-" || path.is_file() || extensions.contains(&&*text::extension(path))
}
