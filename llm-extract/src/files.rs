//! Reads PDFs, scans, Office files, mail and web pages. It needs the feature `files`.
//!
//! [`Document::open`] is all that most programs need. A [`File`] also says how each page was read,
//! and where each word stands.
//!
//! ```no_run
//! use llm_extract::Document;
//! use llm_extract::files::Options;
//!
//! let document = Document::open_with("scan.pdf", &Options::new().ocr_language("deu"))?;
//! for page in document.file().map_or(&[][..], |file| file.pages()) {
//!     println!("{}: {}", page.method(), &document.text()[page.span()]);
//! }
//! # Ok::<(), llm_extract::Failure>(())
//! ```

use std::path::Path;
use std::sync::Arc;

pub use llm_extract_files::{
    Cells, Error, ErrorKind, File, Folder, Image, Method, Options, Page, Sheet, WordBox, decode,
    sheets, walk,
};

use crate::document::{Document, MOST_PICTURES, Pictures, Unreadable};
use crate::failure::Failure;
use crate::protocol::Part;

/// The longest side of a picture for a model. Providers shrink or refuse larger ones.
const PICTURE_SIDE: u32 = 2000;

impl Document {
    /// Reads a file: a PDF, an image, an Office or OpenDocument file, a mail, a web page or a text.
    /// The document's id is the path.
    ///
    /// This blocks while a scan is read by OCR. A file past a limit fails as `too_large`, and any
    /// other that cannot be read as `invalid_request`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Failure> {
        Self::open_with(path, &Options::new())
    }

    /// As [`open`](Self::open), with options such as the language of scans.
    pub fn open_with(path: impl AsRef<Path>, options: &Options) -> Result<Self, Failure> {
        let path = path.as_ref();
        let name = |cause: &str| format!("{}: {cause}", path.display());
        read(path, options).map_err(|cause| Failure::from(&cause).reworded(name))
    }

    /// Makes a document from a file that was read already, such as an upload.
    pub fn from_file(id: impl ToString, file: File) -> Result<Self, Failure> {
        document(id, file).map_err(|cause| Failure::from(&cause))
    }

    /// The file that the document was read from, with its pages and the boxes of its words.
    pub fn file(&self) -> Option<&File> {
        self.0.file.as_deref()
    }
}

fn read(path: &Path, options: &Options) -> Result<Document, Unreadable> {
    document(path.display(), File::open(path, options)?)
}

fn document(id: impl ToString, file: File) -> Result<Document, Unreadable> {
    let mut document = Document::new(id, file.text());
    document.0.pictures = pictures(&file)?;
    document.0.file = Some(Arc::new(file));
    Ok(document)
}

/// Draws the pictures for the model. If there are too many for one request, only those that OCR did
/// not read are kept.
fn pictures(file: &File) -> Result<Pictures, Unreadable> {
    // If the file has no text at all, as a photo may not, its pictures are all that there is.
    let has_text = !file.text().trim().is_empty();
    let is_unread = |page: &Page| {
        page.method() == Method::Picture || (!has_text && page.pictures(PICTURE_SIDE).len() > 0)
    };
    let count = |pages: &[&Page]| pages.iter().map(|it| it.pictures(PICTURE_SIDE).len()).sum();
    let mut pages: Vec<&Page> = file.pages().iter().collect();
    if MOST_PICTURES < count(&pages) {
        pages.retain(|page| is_unread(page));
    }
    if MOST_PICTURES < count(&pages) {
        let message = format!(
            "it has over {MOST_PICTURES} pictures that OCR did not read, which is more than a \
            request takes: install Tesseract with the document's language, as in \
            `apt install tesseract-ocr`"
        );
        return Err(Unreadable { is_too_large: true, message });
    }
    let images = pages.iter().flat_map(|page| page.pictures(PICTURE_SIDE)).map(|image| {
        image.map(|it| Part::Image { media_type: it.media_type.into(), data: it.bytes.into() })
    });
    Ok(Pictures {
        images: images.collect::<Result<_, _>>()?,
        unread_page: file.pages().iter().position(is_unread).map(|index| index + 1),
        text_length: file.text().trim().len(),
    })
}

impl From<Error> for Unreadable {
    fn from(error: Error) -> Self {
        Self { is_too_large: error.kind() == ErrorKind::TooLarge, message: error.to_string() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::from(&Unreadable::from(error))
    }
}

#[cfg(feature = "runtime")]
impl crate::batch::Documents<'static> {
    /// The files at `paths`, for a batch. Each is read shortly before its turn, on another thread,
    /// and its id is its path. One that cannot be read has that failure as its result.
    pub fn open<P>(paths: P, options: &Options) -> Self
    where
        P: IntoIterator<Item: AsRef<Path>, IntoIter: Send + 'static>,
    {
        let (paths, options) = (paths.into_iter(), options.clone());
        let (sender, mut receiver) = tokio::sync::mpsc::channel(1);
        std::thread::spawn(move || {
            let mut documents = paths.map(|path| {
                read(path.as_ref(), &options).unwrap_or_else(|cause| {
                    let mut document = Document::new(path.as_ref().display(), "");
                    document.0.unreadable = Some(cause);
                    document
                })
            });
            // Sending fails once the batch has ended, which stops this thread.
            documents.all(|document| sender.blocking_send(document).is_ok())
        });
        Self::from_stream(futures_util::stream::poll_fn(move |it| receiver.poll_recv(it)))
    }
}
