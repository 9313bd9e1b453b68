//! `schema`: a JSON Schema as a provider is sent it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use llm_extract::{Dialect, OutputType};

use crate::{Status, text};

/// Print a schema as a provider is sent it, or say why it would be refused
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  llm-extract schema invoice.json --dialect openai")]
pub struct Args {
    /// A JSON Schema
    file: PathBuf,
    /// The provider's subset of JSON Schema
    #[arg(long, value_name = "NAME", default_value = "json-schema", ignore_case = true)]
    dialect: Name,
}

#[derive(Clone, Copy, ValueEnum)]
enum Name {
    #[value(aliases = ["json_schema", "jsonschema"])]
    JsonSchema,
    Openai,
    Anthropic,
    Gemini,
    Llamacpp,
}

pub fn run(args: &Args) -> Result<Status> {
    let dialect = match args.dialect {
        Name::JsonSchema => Dialect::JsonSchema,
        Name::Openai => Dialect::OpenAi,
        Name::Anthropic => Dialect::Anthropic,
        Name::Gemini => Dialect::Gemini,
        Name::Llamacpp => Dialect::LlamaCpp,
    };
    let schema = load(&args.file)?.schema(dialect);
    text::print(&serde_json::to_string_pretty(&schema.context(args.file.display().to_string())?)?)?;
    Ok(Status::Done)
}

/// Reads a schema, and says which of its keys are ignored.
pub fn load(path: &Path) -> Result<OutputType> {
    let name = path.display().to_string();
    let output = OutputType::from_json(&text::read(path)?).context(name.clone())?;
    output.remarks().iter().for_each(|remark| text::note(&format!("note: {name}: {remark}")));
    Ok(output)
}

/// Whether the schema's own value is a list.
pub fn is_list(output: &OutputType) -> bool {
    serde_json::to_value(output.value_schema()).is_ok_and(|schema| schema["type"] == "array")
}

/// The fields that the schema's own value must have.
pub fn required(output: &OutputType) -> Vec<String> {
    let schema = serde_json::to_value(output.value_schema()).unwrap_or_default();
    serde_json::from_value(schema["required"].clone()).unwrap_or_default()
}
