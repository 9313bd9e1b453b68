//! The pictures of a file's pages, and whether a model is shown them.

use serde::{Deserialize, Serialize};

use crate::protocol::{ModelInfo, Part};

/// The most pictures in one request. Bedrock takes no more.
#[cfg(feature = "files")]
pub(crate) const MOST_PICTURES: usize = 20;

/// What a user can do about a page that has no text.
pub(crate) const SIGHT_ADVICE: &str = "install Tesseract with the document's language, as in \
    `apt install tesseract-ocr`, or use a model that can see";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Pictures {
    /// At most as many as one request takes.
    pub images: Vec<Part>,
    /// The number, from 1, of the first page with a picture that OCR did not read.
    pub unread_page: Option<usize>,
    /// The length of the document's trimmed text. A shorter text is only a chunk of it.
    pub text_length: usize,
}

impl Pictures {
    /// Takes the images that go to a model beside `text`, or why that model cannot read the document.
    ///
    /// A chunk of a long text gets none, since the model would also extract the rest of each page.
    pub fn take_for(&mut self, model: &ModelInfo, text: &str) -> Result<Vec<Part>, String> {
        let images = std::mem::take(&mut self.images);
        match (self.unread_page, model.sees_images) {
            (Some(page), Some(false)) => Err(format!(
                "page {page} is a picture in which OCR read no text, and the model cannot see: \
                {SIGHT_ADVICE}"
            )),
            (Some(_), _) => Ok(images),
            (None, Some(true)) if text.trim().len() >= self.text_length => Ok(images),
            (None, _) => Ok(Vec::new()),
        }
    }
}
