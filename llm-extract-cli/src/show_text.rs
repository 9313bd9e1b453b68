//! `text`: prints the text that a model would be sent for one file.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use llm_extract::files::{File, Method};

use crate::input::reading::{self, Reading};
use crate::{Status, text};

/// Print the text that a model would be sent for one file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  llm-extract text invoice.pdf
  llm-extract text --ocr-language deu scan.jpg

A form feed ends each page. Standard error names the pages that were not read as text.")]
pub struct Args {
    /// A PDF, an image, an Office file, a mail, a web page, a text, or - for standard input
    #[arg(value_name = "INPUT")]
    path: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args) -> Result<Status> {
    let file = match reading::file(&args.path, &args.reading.options()?) {
        Ok(file) => file,
        Err(error) => {
            let code = reading::code(&error.clone().into());
            text::note(&format!("error: {code}: {}: {error}", args.path.display()));
            return Ok(Status::Failed);
        }
    };
    let pages: Vec<String> = file.text().split('\u{c}').map(text::printable).collect();
    let end = if file.text().ends_with(['\n', '\u{c}']) { "" } else { "\n" };
    write!(std::io::stdout(), "{}{end}", pages.join("\u{c}"))?;
    std::io::stdout().flush()?;

    if let Some(pages) = pages_read_by(&file, Method::Ocr) {
        text::note(&format!("note: read by OCR, which can misread: {pages}"));
    }
    let Some(pages) = pages_read_by(&file, Method::Picture) else { return Ok(Status::Done) };
    text::note(&format!(
        "error: only a model that can see would read all of {pages}. For OCR, install Tesseract, \
        as in `apt install tesseract-ocr`, and name the language with `--ocr-language`"
    ));
    Ok(Status::Failed)
}

/// As in `page 2` or `pages 1-3, 7`.
fn pages_read_by(file: &File, method: Method) -> Option<String> {
    let pages = (1..).zip(file.pages()).filter(|(_, page)| page.method() == method);
    let numbers: Vec<usize> = pages.map(|(number, _)| number).collect();
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let noun = if numbers.len() == 1 { "page" } else { "pages" };
    (!numbers.is_empty()).then(|| format!("{noun} {}", runs.collect::<Vec<_>>().join(", ")))
}
