//! Turns a file into text, with a page and a box for each word.
//!
//! It reads PDFs, scans and photos, Office and OpenDocument files, mail, HTML and plain text.
//! Pictures are read by the program `tesseract`. Use this crate through `llm-extract`, whose
//! feature `files` offers it as `llm_extract::files`.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod error;
mod file;
mod flow;
mod folder;
mod format;
mod layout;
mod limits;
mod mail;
mod options;
mod pdf;
mod picture;
mod plain;
mod reader;
mod scan;
mod table;
mod text;

pub use error::{Error, ErrorKind};
pub use file::{File, Page, WordBox};
pub use flow::numbers::Cells;
pub use flow::sheets::{Sheet, sheets};
pub use folder::{Folder, walk};
pub use options::{Method, Options};
pub use picture::Image;
pub use plain::decode;
