//! What a result depends on, apart from its document.

use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Candidate, Role};
use crate::exchange::{Input, Settings};

/// Everything that the user chose and that can change a value. It leaves out our own wording, so
/// that an upgrade is never taken for the user's change. It also leaves out limits and sampling
/// settings, which people adjust to get the remaining documents through.
#[derive(Clone)]
pub(crate) struct Basis {
    /// A digest of the type, with its doc comments and labels.
    pub output: String,
    /// How the document is read, such as `whole` or `as a list`.
    pub reading: String,
    pub model: String,
    /// A digest of that model's own settings, such as extra fields in a request, if it has any.
    pub model_settings: Option<String>,
    pub fallbacks: Vec<String>,
    pub second_opinions: Vec<String>,
    /// A digest of the system prompt, the instructions, the examples and the earlier turns.
    pub prompt: String,
    /// A digest of the checked documents that examples are taken from, if there are any.
    pub checked_documents: Option<String>,
}

impl Basis {
    /// `shared` has what the call adds to the document: attachments and earlier turns.
    pub fn new(
        output: String,
        reading: String,
        models: &[&Candidate],
        settings: &Settings,
        shared: &Input,
    ) -> Self {
        let named = |role| models.iter().filter(move |it| it.role == role).map(|it| it.name());
        let examples: Vec<_> =
            settings.examples.iter().map(|it| (&it.document, it.answer())).collect();
        // Unset options add nothing to the digest, so it still matches those in journals of version
        // 2.
        let mut prompt =
            vec![json!(settings.system), json!(settings.instructions), json!(examples)];
        prompt.extend(settings.locale.as_ref().map(|locale| json!(locale)));
        if !shared.is_empty() {
            prompt.push(json!((&shared.attachments, &shared.history)));
        }
        Self {
            output,
            reading,
            model: named(Role::First).collect(),
            model_settings: models.first().and_then(|it| it.info.settings_digest.clone()),
            fallbacks: named(Role::Fallback).collect(),
            second_opinions: named(Role::SecondOpinion).collect(),
            prompt: sha256(&json!(prompt).to_string()),
            checked_documents: None,
        }
    }
}

pub(crate) fn sha256(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}
