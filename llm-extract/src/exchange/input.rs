//! What the model is to read.

use std::sync::Arc;

use super::context::Context;
use crate::document::{Document, Pictures, Unreadable};
use crate::failure::Failure;
use crate::grounding::Source;
use crate::protocol::{Message, ModelInfo, Part, Role};
use crate::report::FailureKind;
use crate::text::is_blank;

#[derive(Clone, Debug, Default)]
pub(crate) struct Input {
    pub text: Arc<str>,
    pub attachments: Vec<Part>,
    /// The images of a file's pages. They wait here until we know whether the model should be shown
    /// them.
    pub pictures: Pictures,
    pub unreadable: Option<Unreadable>,
    pub history: Vec<Message>,
    /// Set if `text` is only a part of the input.
    pub context: Option<Context>,
}

impl Input {
    pub fn of(document: &Document) -> Self {
        Self {
            attachments: document.0.attachments.clone(),
            pictures: document.0.pictures.clone(),
            unreadable: document.0.unreadable.clone(),
            ..Self::new(document.text())
        }
    }

    /// Attaches the pictures that `model` is to see. It fails if the model cannot read the file.
    pub fn prepare_for(&mut self, model: &ModelInfo) -> Result<(), Failure> {
        if let Some(cause) = &self.unreadable {
            return Err(cause.into());
        }
        let images = self.pictures.take_for(model, &self.text);
        let images = images.map_err(|reason| Failure::new(FailureKind::InvalidRequest, reason))?;
        self.attachments.splice(0..0, images);
        Ok(())
    }

    /// Whether part of the input exists only as a picture or an attachment, so that it cannot be
    /// cut into chunks.
    #[cfg(feature = "runtime")]
    pub fn needs_sight(&self) -> bool {
        !self.attachments.is_empty() || self.pictures.unread_page.is_some()
    }

    pub fn new(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn has_text(&self) -> bool {
        !is_blank(&self.text)
    }

    /// The text that grounding searches: the input, its context and the user's earlier turns.
    /// Attachments cannot be searched.
    pub fn source(&self) -> Option<Source> {
        let turns = self.history.iter().rev().filter(|turn| turn.role == Role::User);
        let mut parts = turns.clone().flat_map(|turn| &turn.parts).chain(&self.attachments);
        let has_attachment =
            parts.any(|part| !matches!(part, Part::Text(_))) || !self.pictures.images.is_empty();
        let earlier = turns.map(|turn| (turn.text().into(), None));
        let whole = [(self.text.clone(), 0)];
        let passages = self.context.as_ref().map_or(&whole[..], |context| &context.passages);
        let passages = passages.iter().map(|(text, at)| (text.clone(), Some(*at)));
        Some(Source::of(passages.chain(earlier)).partly_searchable(has_attachment))
    }

    pub fn is_empty(&self) -> bool {
        !self.has_text()
            && self.attachments.is_empty()
            && self.history.is_empty()
            && self.pictures.images.is_empty()
            && self.unreadable.is_none()
    }
}

/// Writes the setters into an `impl` block that has `fn input(&mut self) -> &mut Input`.
macro_rules! input_setters {
    () => {
        /// Adds an image, such as `image/png`. If it is the only input, pass `""` as the text.
        pub fn image(
            mut self,
            media_type: impl Into<String>,
            data: impl Into<std::sync::Arc<[u8]>>,
        ) -> Self {
            let image =
                $crate::protocol::Part::Image { media_type: media_type.into(), data: data.into() };
            self.input().attachments.push(image);
            self
        }

        /// Adds a PDF file. If it is the only input, pass `""` as the text.
        pub fn pdf(mut self, data: impl Into<std::sync::Arc<[u8]>>) -> Self {
            self.input().attachments.push($crate::protocol::Part::Pdf(data.into()));
            self
        }

        /// Adds earlier turns of a conversation. They go after the examples, before the text.
        pub fn history(
            mut self,
            turns: impl IntoIterator<Item = $crate::protocol::Message>,
        ) -> Self {
            self.input().history.extend(turns);
            self
        }
    };
}
pub(crate) use input_setters;
