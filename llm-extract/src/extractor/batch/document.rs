//! What a batch reads.

use std::fmt;
use std::sync::Arc;

use futures_util::stream::{self, BoxStream, Stream, StreamExt};
use sha2::{Digest, Sha256};

use crate::exchange::Input;
use crate::protocol::Part;

/// One document of a [`Batch`](super::Batch). A pair of id and text converts into one.
///
/// A document with an attachment is asked for in one piece, even as a list or a long text.
#[derive(Clone)]
#[must_use]
pub struct Document {
    pub(super) id: String,
    pub(super) text: String,
    pub(super) attachments: Vec<Part>,
    pub(super) instructions: Vec<String>,
}

impl Document {
    /// If an attachment is the only input, pass `""` as the text.
    pub fn new(id: impl ToString, text: impl Into<String>) -> Self {
        Self {
            id: id.to_string(),
            text: text.into(),
            attachments: Vec::new(),
            instructions: Vec::new(),
        }
    }

    /// Adds an image, such as `image/png`.
    pub fn image(mut self, media_type: impl Into<String>, data: impl Into<Arc<[u8]>>) -> Self {
        self.attachments.push(Part::Image { media_type: media_type.into(), data: data.into() });
        self
    }

    /// Adds a PDF file.
    pub fn pdf(mut self, data: impl Into<Arc<[u8]>>) -> Self {
        self.attachments.push(Part::Pdf(data.into()));
        self
    }

    /// Adds instructions for this document alone, after the extractor's.
    pub fn instructions(mut self, text: impl Into<String>) -> Self {
        self.instructions.push(text.into());
        self
    }

    /// The id that its result will have.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub(super) fn input(&self) -> Input {
        Input { attachments: self.attachments.clone(), ..Input::new(&self.text) }
    }

    /// The SHA-256 of the text, and then of whatever else it has.
    pub(super) fn digest(&self) -> String {
        let mut hasher = Sha256::new_with_prefix(&self.text);
        let attachments = self.attachments.iter().map(|part| match part {
            Part::Text(text) => ("text", text.as_bytes()),
            Part::Image { media_type, data } => (media_type.as_str(), &**data),
            Part::Pdf(data) => ("pdf", &**data),
        });
        let instructions = self.instructions.iter().map(|text| ("instructions", text.as_bytes()));
        for (kind, bytes) in attachments.chain(instructions) {
            // No text has this byte, so none can pass for a shorter one with an attachment.
            hasher.update([0xff]);
            hasher.update(format!("{kind} {} ", bytes.len()));
            hasher.update(bytes);
        }
        format!("{:x}", hasher.finalize())
    }
}

impl<I: ToString, S: Into<String>> From<(I, S)> for Document {
    fn from((id, text): (I, S)) -> Self {
        Self::new(id, text)
    }
}

// The rest is the user's data.
impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document").field("id", &self.id).finish_non_exhaustive()
    }
}

/// The documents of a batch. Any iterator or collection of [`Document`]s, or of pairs of id and
/// text, converts into this. A document is taken only when there is room to run it.
pub struct Documents<'a>(pub(super) BoxStream<'a, Document>);

impl<'a> Documents<'a> {
    /// Takes documents as they arrive, as from a queue or a database cursor.
    pub fn from_stream(documents: impl Stream<Item: Into<Document>> + Send + 'a) -> Self {
        Self(documents.map(Into::into).boxed())
    }
}

impl<'a, I: IntoIterator<Item: Into<Document>, IntoIter: Send + 'a>> From<I> for Documents<'a> {
    fn from(documents: I) -> Self {
        let mut documents = documents.into_iter();
        Self(stream::iter(std::iter::from_fn(move || documents.next().map(Into::into))).boxed())
    }
}

impl fmt::Debug for Documents<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Documents").finish_non_exhaustive()
    }
}
