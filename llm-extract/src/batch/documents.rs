//! What a batch reads.

use std::fmt;

use futures_util::stream::{self, BoxStream, Stream, StreamExt};
use sha2::{Digest, Sha256};

use crate::document::Document;
use crate::protocol::Part;

/// The SHA-256 of the text, and then of whatever else the document has.
pub(super) fn digest(document: &Document) -> String {
    let mut hasher = Sha256::new_with_prefix(&document.0.text);
    let attachments = document.0.attachments.iter().chain(&document.0.pictures.images);
    let attachments = attachments.map(|part| match part {
        Part::Text(text) => ("text", text.as_bytes()),
        Part::Image { media_type, data } => (media_type.as_str(), &**data),
        Part::Pdf(data) => ("pdf", &**data),
    });
    let instructions = document.0.instructions.iter().map(|text| ("instructions", text.as_bytes()));
    for (kind, bytes) in attachments.chain(instructions) {
        // This byte never occurs in UTF-8, so a text cannot hash like a shorter one with an
        // attachment.
        hasher.update([0xff]);
        hasher.update(format!("{kind} {} ", bytes.len()));
        hasher.update(bytes);
    }
    format!("{:x}", hasher.finalize())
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
