//! `export`: saved results as a spreadsheet.

use std::collections::HashMap;
use std::fs::OpenOptions;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use llm_extract::OutputType;

use crate::aliases::Aliases;
use crate::fields::Field;
use crate::lines::Line;
use crate::sheet::{Layout, Sheet};
use crate::{Status, labels, lines, path, schema, text};

/// Write saved results as CSV or as an Excel workbook, with no model
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  llm-extract export results.jsonl > results.csv
  llm-extract export results.jsonl --schema invoice.json --rows lines --output results.xlsx")]
pub struct Args {
    /// The lines that `run` printed
    results: PathBuf,
    /// The file to write, in place of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The kind of file [default: by the extension of --output, or else csv]
    #[arg(long)]
    format: Option<Format>,
    /// The list whose items become rows [default: the only list of objects, if there is one]
    #[arg(long, value_name = "FIELD")]
    rows: Option<String>,
    /// The run's schema, which gives the order of the columns
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// Checked documents, whose values are written in place of the run's
    #[arg(long, value_name = "LABELS")]
    labels: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Csv,
    Xlsx,
}

pub fn run(args: &Args) -> Result<Status> {
    if let Some(file) = args.output.as_ref().and_then(|file| file.canonicalize().ok()) {
        let mut read = [&args.results].into_iter().chain(&args.schema).chain(&args.labels);
        let is_read = read.any(|path| path.canonicalize().is_ok_and(|path| path == file));
        ensure!(!is_read, "`--output` names a file that this command reads: name another");
    }
    let mut results = lines::read(&args.results)?;
    ensure!(!results.is_empty(), "{} has no results", args.results.display());
    let output = args.schema.as_deref().map(schema::load).transpose()?;
    if let Some(labels) = &args.labels {
        correct(&mut results, labels, output.as_ref())?;
    }
    let fields = Field::holding(results.iter().filter_map(|line| line.value.as_ref()));
    let layout = Layout::Flat { rows: list_of_rows(args.rows.as_deref(), &fields)? };
    let mut sheet = Sheet::new(output.as_ref(), layout)?;
    results.into_iter().for_each(|line| sheet.add(line));

    let format = match (args.format, args.output.as_deref().map(text::extension).as_deref()) {
        (Some(format), _) => format,
        (None, Some("xlsx")) => Format::Xlsx,
        (None, Some("csv") | None) => Format::Csv,
        (None, Some(_)) => bail!("end `--output` in .csv or .xlsx, or give `--format`"),
    };
    match (format, &args.output) {
        (Format::Csv, None) => sheet.print_csv()?,
        (Format::Csv, Some(file)) => write_private(file, sheet.into_csv().as_bytes())?,
        (Format::Xlsx, Some(file)) => write_private(file, &sheet.into_xlsx()?)?,
        (Format::Xlsx, None) => {
            ensure!(!std::io::stdout().is_terminal(), "name a file: `--output results.xlsx`");
            std::io::stdout().write_all(&sheet.into_xlsx()?)?;
        }
    }
    Ok(Status::Done)
}

/// Puts each label in the place of its document's value, doubts and error.
fn correct(results: &mut [Line], path: &Path, output: Option<&OutputType>) -> Result<()> {
    let fields = Field::holding(results.iter().flat_map(|line| &line.value));
    let mut labels = labels::read(path, output, &fields)?;
    Aliases::new(results.iter().map(|line| line.id.clone()))
        .respell(labels.iter_mut().map(|label| &mut label.id));
    let mut labels: HashMap<_, _> = labels.into_iter().map(|it| (it.id.clone(), it)).collect();
    let mut count = 0;
    for line in results.iter_mut() {
        let Some(label) = labels.remove(&line.id) else { continue };
        if label.is_of_another_text(line) {
            text::note(&format!(
                "warning: {}: its label is of another text, and is not used",
                line.id
            ));
            continue;
        }
        (line.value, line.error, line.doubts) = (Some(label.value), None, Vec::new());
        count += 1;
    }
    text::note(&format!("note: {count} of {} values are from {}", results.len(), path.display()));
    Ok(())
}

fn list_of_rows(named: Option<&str>, fields: &Field) -> Result<Option<String>> {
    let lists = lists(fields, "");
    let names: Vec<_> = lists.iter().map(|(path, _)| &**path).collect();
    if let Some(name) = named.map(|name| name.trim_end_matches("[]")) {
        ensure!(names.contains(&name), "no result has a list `{name}`. Their lists are {names:?}");
        return Ok(Some(name.to_owned()));
    }
    let mut tables = lists.iter().filter(|(_, item)| matches!(item, Field::Object(_)));
    let first = tables.next();
    if tables.next().is_some() {
        text::note(&format!(
            "note: the lists {names:?} are written as JSON; choose one with `--rows`"
        ));
        return Ok(None);
    }
    Ok(first.map(|(path, _)| path.clone()))
}

/// The path and the item of each list that is not inside another.
fn lists<'a>(field: &'a Field, path: &str) -> Vec<(String, &'a Field)> {
    match field {
        Field::List(item) => vec![(path.to_owned(), item)],
        Field::Object(fields) => {
            fields.iter().flat_map(|(key, field)| lists(field, &path::key(path, key))).collect()
        }
        _ => Vec::new(),
    }
}

/// A new file is readable by its owner alone.
fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.write(true).create(true).truncate(true).open(path);
    file.and_then(|mut file| file.write_all(bytes)).with_context(|| path.display().to_string())
}
