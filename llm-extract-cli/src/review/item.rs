//! One document with its result, as the page's script takes it.

use std::collections::BTreeMap;

use anyhow::anyhow;
use serde::Serialize;
use serde_json::{Value, json};

use super::notes::{self, Note, Offsets};
use super::pictures::{Pages, Pictures};
use crate::input::{Content, Document};
use crate::labels::Label;
use crate::lines::Line;
use crate::text;

const CHANGED: &str = "The document's text has changed since the run. The values may no longer be \
    right, and their places are not shown. Run it again, or check every field.";
const LABEL_OUTDATED: &str = "These values are from an earlier label, whose text differs from the \
    document's. That label is saved as it was, unless you confirm this one.";

/// A result, and the document and the earlier label that have its id.
pub struct Pair<'a> {
    pub line: Line,
    pub document: Option<Document>,
    pub label: Option<&'a Label>,
}

impl Pair<'_> {
    /// Sorts failures first, then doubts, and each kind by its lowest confidence. What is already
    /// labelled comes last.
    pub fn sureness(&self) -> f64 {
        let Line { error, doubts, confidence, .. } = &self.line;
        let rank = match (self.label, error) {
            (Some(_), _) => 6.0,
            (_, Some(_)) => 0.0,
            _ if doubts.is_empty() => 4.0,
            _ => 2.0,
        };
        rank + confidence.values().copied().fold(1.0, f64::min)
    }
}

/// `page/types.d.ts` describes each field.
#[derive(Serialize)]
pub struct Item {
    pub id: String,
    pub digest: String,
    /// Neither the run nor the page could read it. It cannot be confirmed, so it is in no sample.
    #[serde(skip)]
    pub is_unreadable: bool,
    text: Option<String>,
    state: State,
    notices: Vec<String>,
    draft: Draft,
    #[serde(flatten)]
    pages: Pages,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
enum State {
    Failed,
    Changed,
    Doubted,
    Clear,
    Labelled,
}

#[derive(Serialize)]
struct Draft {
    value: Value,
    notes: BTreeMap<String, Note>,
}

impl Item {
    /// `required` names the fields that a whole value must have.
    pub fn new(
        pair: Pair,
        schema_digest: &str,
        required: &[String],
        pictures: &mut Pictures,
    ) -> Self {
        let Pair { line, document, label } = pair;
        let mut notices = Vec::from_iter(line.error.as_ref().map(|error| error.message.clone()));
        let mut warn = |words: String| {
            text::note(&format!("warning: {}: {words}", line.id));
            notices.push(words);
        };

        let is_input = document.is_some();
        let content = document.map_or_else(
            || Err(anyhow!("no input has this id: give `review` the inputs that `run` was given")),
            |document| document.open().1,
        );
        let text = match &content {
            Ok(content) => Some(content.text().to_owned()),
            Err(error) => {
                warn(format!("The document is not shown: {error:#}."));
                None
            }
        };
        let has_changed = text.as_deref().is_some_and(|text| has_changed(&line, text));
        let offsets = Offsets::new(text.as_deref().unwrap_or_default());
        let pages = match &content {
            Ok(Content::File(file)) => pictures.add(file, &line, &offsets),
            _ => Pages::default(),
        };

        let given = line.value.as_ref().or_else(|| line.error.as_ref()?.draft.as_ref());
        let mut value = label.map(|label| &label.value).or(given).cloned().unwrap_or_default();
        // Nobody has checked a field that was added to the schema after the label was made.
        let mut unchecked = Vec::new();
        if let (Some(_), Value::Object(fields)) = (label, &mut value) {
            unchecked.extend(required.iter().filter(|name| !fields.contains_key(*name)).cloned());
            let found = |name: &String| given.and_then(|it| it.get(name)).cloned();
            fields.extend(unchecked.iter().map(|it| (it.clone(), found(it).unwrap_or_default())));
        }
        // The run's notes describe the run's value, and not a label that differs from it.
        let is_as_given = given.is_none_or(|given| *given == value);
        let notes = if is_as_given {
            notes::of(&line, Some(&offsets).filter(|_| !has_changed))
        } else {
            BTreeMap::new()
        };

        let state = match label {
            Some(label)
                if text.is_some()
                    && label.text.as_ref().is_none_or(|it| Some(it) == text.as_ref()) =>
            {
                if unchecked.is_empty() {
                    State::Labelled
                } else {
                    State::Doubted
                }
            }
            Some(_) if text.is_some() => {
                warn(LABEL_OUTDATED.to_owned());
                State::Changed
            }
            None if has_changed => {
                warn(CHANGED.to_owned());
                State::Changed
            }
            _ if line.error.is_some() || text.is_none() => State::Failed,
            _ if line.doubts.is_empty() => State::Clear,
            _ => State::Doubted,
        };
        if !unchecked.is_empty() {
            notices.push(format!(
                "The earlier label has no {}, so the run's value is shown there. Check it, and \
                confirm the document again.",
                unchecked.join(" or ")
            ));
        }
        let is_confirmed = matches!(state, State::Labelled);
        let digest =
            text::digest(&json!([schema_digest, line.id, text, value, is_confirmed]).to_string());
        let is_unreadable = is_input && text.is_none() && line.error.is_some();
        let draft = Draft { value, notes };
        Self { id: line.id, digest, is_unreadable, text, state, notices, draft, pages }
    }
}

/// A result that another program wrote may have no digest. Its spans must then at least fit.
fn has_changed(line: &Line, text: &str) -> bool {
    line.text_sha256.as_ref().is_some_and(|digest| *digest != text::digest(text))
        || line.spans.values().any(|&[start, end]| text.get(start..end).is_none())
}
