//! `parse`: reads a reply that a model has already given.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use llm_extract::{Finish, Parsed, Parser};
use serde_json::Value;

use crate::lines::Line;
use crate::{Status, schema, text};

/// Read a reply that a model has already given
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  echo \"Sure! {'total': '12.50'}\" | llm-extract parse --schema invoice.json")]
pub struct Args {
    /// A JSON Schema
    #[arg(long, value_name = "FILE")]
    schema: PathBuf,
    /// Take only valid JSON that fits as it stands, and mend nothing
    #[arg(long)]
    strict: bool,
    /// Exit with 0 even if the value may be wrong or incomplete. Its doubts are printed either way
    #[arg(long)]
    keep_doubts: bool,
    /// Why the model stopped
    #[arg(long, default_value = "stop")]
    finish: Reason,
    /// The document, in which grounded values are looked for
    #[arg(long, value_name = "FILE")]
    source: Option<PathBuf>,
    /// How the document writes dates and decimals, such as en-GB
    #[arg(long, value_name = "TAG")]
    locale: Option<String>,
    /// A file that holds the reply, or - for standard input
    #[arg(default_value = "-")]
    reply: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Reason {
    Stop,
    Length,
    Unknown,
}

pub fn run(args: &Args) -> Result<Status> {
    let files = [Some(&args.schema), args.source.as_ref(), Some(&args.reply)];
    let piped = files.into_iter().flatten().filter(|file| file.as_path() == "-").count();
    ensure!(piped <= 1, "only one of the schema, the source and the reply can be standard input");

    let output = schema::load(&args.schema)?;
    let mut parser = Parser::new().keep_doubts(args.keep_doubts);
    if let Some(source) = &args.source {
        parser = parser.source(text::read(source)?);
    }
    if let Some(tag) = &args.locale {
        parser = parser.locale(tag);
    }
    let id = args.reply.display().to_string();
    // Not `text::read`: a line ending inside a string is part of the value.
    let Ok(reply) = String::from_utf8(text::bytes(&args.reply).with_context(|| id.clone())?) else {
        let line = Line::failed(id, "invalid_request", "the reply is not UTF-8 text".to_owned());
        text::print(&serde_json::to_string(&line)?)?;
        return Ok(Status::Failed);
    };
    let reply = reply.trim_start_matches('\u{feff}');
    let result = match (args.finish, args.strict) {
        (Reason::Length, _) => parser.parse_as(&output, reply, Finish::Length),
        (_, true) => parser.parse_strict_as(&output, reply),
        (Reason::Stop, _) => parser.parse_as(&output, reply, Finish::Stop),
        (Reason::Unknown, _) => parser.parse_as(&output, reply, Finish::Unknown),
    };
    let (line, status) = match result {
        Ok(Parsed { value, grounding, doubts, repairs, .. }) => {
            (Line::found(id, value, &grounding, &doubts, &repairs), Status::Done)
        }
        Err(failure) => (Line::from_failure::<Value>(id, failure), Status::Failed),
    };
    text::print(&serde_json::to_string(&line)?)?;
    Ok(status)
}
