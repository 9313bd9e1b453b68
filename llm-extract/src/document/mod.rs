//! What a value is extracted from.

mod pictures;

use std::fmt;
use std::sync::Arc;

#[cfg(feature = "files")]
pub(crate) use pictures::MOST_PICTURES;
pub(crate) use pictures::{Pictures, SIGHT_ADVICE};
use serde::{Deserialize, Serialize};

use crate::protocol::Part;

/// A text with its attachments. Every way of extracting takes one.
///
/// A batch also takes a pair of id and text, and any other call takes a plain text.
#[derive(Clone)]
#[must_use]
pub struct Document(pub(crate) Contents);

/// A document's fields. A batch writes it to disk while the document waits for a job.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Contents {
    pub id: String,
    pub text: String,
    pub attachments: Vec<Part>,
    pub instructions: Vec<String>,
    pub pictures: Pictures,
    pub unreadable: Option<Unreadable>,
    #[cfg(feature = "files")]
    #[serde(skip)]
    pub file: Option<Arc<llm_extract_files::File>>,
}

/// Why a file of a batch could not be read. It becomes that document's failure.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Unreadable {
    pub is_too_large: bool,
    pub message: String,
}

impl Document {
    /// If an attachment is the only input, pass `""` as the text.
    pub fn new(id: impl ToString, text: impl Into<String>) -> Self {
        Self(Contents { id: id.to_string(), text: text.into(), ..Contents::default() })
    }

    /// Adds an image, such as `image/png`.
    pub fn image(mut self, media_type: impl Into<String>, data: impl Into<Arc<[u8]>>) -> Self {
        self.0.attachments.push(Part::Image { media_type: media_type.into(), data: data.into() });
        self
    }

    /// Adds a PDF file.
    pub fn pdf(mut self, data: impl Into<Arc<[u8]>>) -> Self {
        self.0.attachments.push(Part::Pdf(data.into()));
        self
    }

    /// Adds instructions for this document alone, after the extractor's.
    pub fn instructions(mut self, text: impl Into<String>) -> Self {
        self.0.instructions.push(text.into());
        self
    }

    /// The id that its result has in a batch.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// The text that a model is sent. Spans are bytes of it.
    pub fn text(&self) -> &str {
        &self.0.text
    }
}

impl<I: ToString, S: Into<String>> From<(I, S)> for Document {
    fn from((id, text): (I, S)) -> Self {
        Self::new(id, text)
    }
}

// The text and the attachments are the user's data, so they are left out.
impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document").field("id", &self.0.id).finish_non_exhaustive()
    }
}

/// What one call can extract from: a text or a [`Document`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a text nor a `Document`",
    note = "pass a `&str`, a `String` or a `Document`"
)]
pub trait IntoDocument {
    /// The document. A plain text gets an empty id.
    fn into_document(self) -> Document;
}

impl<S: AsRef<str> + ?Sized> IntoDocument for &S {
    fn into_document(self) -> Document {
        Document::new("", self.as_ref())
    }
}

impl IntoDocument for String {
    fn into_document(self) -> Document {
        Document::new("", self)
    }
}

impl IntoDocument for Document {
    fn into_document(self) -> Document {
        self
    }
}

impl IntoDocument for &Document {
    fn into_document(self) -> Document {
        self.clone()
    }
}
