//! The flags that say how a file is read, and what comes of reading one.

use std::path::Path;

use anyhow::Result;
use llm_extract::files::{self, File, Method, Options};
use llm_extract::{Document, Failure};

#[derive(clap::Args)]
#[command(next_help_heading = "Inputs")]
pub struct Reading {
    /// Read every page in one way [default: decided page by page]
    #[arg(long, value_name = "HOW")]
    read: Option<How>,
    /// The language of scans, as Tesseract names it, such as deu or eng+fra
    #[arg(long, value_name = "LANGUAGE", default_value = "eng")]
    ocr_language: String,
    /// The encoding of text files that are not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum How {
    /// Only the text that a file holds, without its pictures
    Text,
    /// OCR, even where a PDF holds text
    Ocr,
    /// Attach each page as a picture, for a model that can see
    #[value(alias = "attachment")]
    Picture,
}

impl Reading {
    pub fn options(&self) -> Result<Options> {
        let mut options = Options::new().ocr_language(&self.ocr_language);
        if let Some(how) = self.read {
            options = options.method(match how {
                How::Text => Method::Text,
                How::Ocr => Method::Ocr,
                How::Picture => Method::Picture,
            });
        }
        Ok(match &self.encoding {
            Some(name) => options.encoding(name)?,
            None => options,
        })
    }
}

/// Reads a file. `-` is standard input.
pub fn file(path: &Path, options: &Options) -> Result<File, files::Error> {
    match path == "-" {
        true => File::from_reader("", std::io::stdin(), options),
        false => File::open(path, options),
    }
}

pub enum Content {
    /// From a row of a table.
    Text(String),
    File(File),
}

impl Content {
    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::File(file) => file.text(),
        }
    }

    pub fn into_document(self, id: &str) -> Result<Document> {
        match self {
            Self::Text(text) => Ok(Document::new(id, text)),
            Self::File(file) => Ok(Document::from_file(id, file)?),
        }
    }
}

/// The failure code of a document that could not be read.
pub fn code(error: &anyhow::Error) -> &'static str {
    match error.downcast_ref::<files::Error>() {
        Some(error) => Failure::from(error.clone()).code(),
        None => error.downcast_ref::<Failure>().map_or("invalid_request", Failure::code),
    }
}
