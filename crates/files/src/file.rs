//! A file that has been read: its text, its pages, and where each word stands.

use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use crate::error::Error;
use crate::limits;
use crate::options::{Method, Options};
use crate::picture::{Image, Picture};
use crate::reader::Reader;
use crate::text::Text;

/// A file that has been read.
#[derive(Clone, Default)]
pub struct File {
    /// The boxes of its words are in fractions of their pages.
    pub(crate) text: Text,
    pub(crate) pages: Vec<Page>,
}

/// A page of a PDF or a scan, a slide, a sheet, or all of a document that has no fixed pages.
#[derive(Clone)]
pub struct Page {
    pub(crate) span: Range<usize>,
    pub(crate) method: Method,
    /// A picture of the whole page, if the format has fixed pages.
    pub(crate) view: Option<Picture>,
    /// The pictures that may hold information which the text lacks.
    pub(crate) pictures: Vec<Picture>,
}

/// Where a word stands. Lengths are fractions of the page's width and height, from its top left.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WordBox {
    /// The page, from 1.
    pub page: usize,
    /// The word's bytes in the file's text.
    pub span: Range<usize>,
    /// Its distance from the left edge.
    pub left: f64,
    /// Its distance from the top edge.
    pub top: f64,
    /// Its width.
    pub width: f64,
    /// Its height.
    pub height: f64,
}

impl File {
    /// Reads a file. This blocks, for about a second or two for each page that needs OCR.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::from_bytes(&path.to_string_lossy(), limits::read_file(path)?, options)
    }

    /// Reads all that `reader` gives, such as standard input. See [`File::from_bytes`].
    pub fn from_reader(name: &str, reader: impl Read, options: &Options) -> Result<Self, Error> {
        Self::from_bytes(name, limits::read_all(reader)?, options)
    }

    /// Reads a file that is in memory. The extension of `name` tells mail and HTML from plain
    /// text where the bytes do not. It may be empty.
    pub fn from_bytes(
        name: &str,
        bytes: impl Into<Vec<u8>>,
        options: &Options,
    ) -> Result<Self, Error> {
        let bytes = bytes.into();
        limits::check_bytes(bytes.len(), limits::FILE_BYTES, "the file")?;
        limits::guarded(|| {
            let mut reader = Reader::new(options);
            reader.read(name, bytes)?;
            Ok(reader.finish())
        })
    }

    /// The text. A form feed ends each page of a file that has pages.
    pub fn text(&self) -> &str {
        &self.text.string
    }

    /// The pages, in order.
    pub fn pages(&self) -> &[Page] {
        &self.pages
    }

    /// The box of each word that `span` of the text touches. Only PDFs and scans have boxes.
    pub fn boxes(&self, span: Range<usize>) -> Vec<WordBox> {
        let first = self.text.words.partition_point(|(word, _)| word.end <= span.start);
        let words = self.text.words[first..].iter().take_while(|(word, _)| word.start < span.end);
        let boxes = words.map(|(word, bounds)| WordBox {
            page: self.pages.partition_point(|page| page.span.start <= word.start),
            span: word.clone(),
            left: bounds.x0,
            top: bounds.y0,
            width: bounds.width(),
            height: bounds.height(),
        });
        boxes.collect()
    }
}

impl Page {
    /// The page's bytes in the file's text, without the form feed.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// How the page was read.
    pub fn method(&self) -> Method {
        self.method
    }

    /// Draws a page of a PDF or a scan, with at most `longest_side` pixels on a side. Pages of
    /// other formats have no fixed look, and give `None`.
    pub fn image(&self, longest_side: u32) -> Result<Option<Image>, Error> {
        self.view.as_ref().map(|view| view.image(longest_side)).transpose()
    }

    /// The pictures that may hold more than the page's text says: the whole page of a PDF or a
    /// scan, or the pictures inside another kind of document. Each is drawn when it is taken, with
    /// at most `longest_side` pixels on a side.
    pub fn pictures(
        &self,
        longest_side: u32,
    ) -> impl ExactSizeIterator<Item = Result<Image, Error>> {
        self.pictures.iter().map(move |picture| picture.image(longest_side))
    }
}

// The text is the user's data, so it is left out.
impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("File").field("pages", &self.pages).finish_non_exhaustive()
    }
}

impl fmt::Debug for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut page = f.debug_struct("Page");
        page.field("span", &self.span).field("method", &self.method).finish_non_exhaustive()
    }
}
