//! How files are read.

use std::fmt;
use std::path::PathBuf;

use encoding_rs::Encoding;

use crate::error::Error;

/// How a page is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Method {
    /// From the text that the file holds.
    Text,
    /// Wholly or partly by OCR, which can misread.
    Ocr,
    /// Wholly or partly as a picture that has no text, so only a model that can see reads it.
    Picture,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Text => "text",
            Self::Ocr => "OCR",
            Self::Picture => "picture",
        })
    }
}

/// How files are read. By default, each page is read in the way that suits it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) method: Option<Method>,
    pub(crate) ocr_language: String,
    pub(crate) tesseract: PathBuf,
    pub(crate) encoding: Option<&'static Encoding>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: None,
            ocr_language: "eng".into(),
            tesseract: "tesseract".into(),
            encoding: None,
        }
    }
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads every page in one way. [`Method::Text`] leaves out pictures, and attachments that
    /// cannot be read. The other two ignore the text that a PDF holds.
    pub fn method(mut self, method: Method) -> Self {
        self.method = Some(method);
        self
    }

    /// The language of scans, as Tesseract names it: `deu`, or `eng+fra` for two. The default is
    /// `eng`.
    pub fn ocr_language(mut self, language: impl Into<String>) -> Self {
        self.ocr_language = language.into();
        self
    }

    /// Where the program `tesseract` is, if it is not on the `PATH`.
    pub fn tesseract(mut self, program: impl Into<PathBuf>) -> Self {
        self.tesseract = program.into();
        self
    }

    /// The encoding of text and HTML files that have no byte order mark, such as `windows-1252` or
    /// `shift_jis`. The names are those that browsers know.
    pub fn encoding(mut self, name: &str) -> Result<Self, Error> {
        let encoding = Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
            Error::unsupported(format!(
                "{name:?} is not a known encoding, such as windows-1252, utf-16le or shift_jis"
            ))
        })?;
        self.encoding = Some(encoding);
        Ok(self)
    }
}
