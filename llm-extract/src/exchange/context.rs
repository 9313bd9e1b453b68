//! What a model is told when its document is only a part of a long text.

use std::sync::Arc;

/// The prefixes of the tag names that our prompts use.
const TAGS: [&str; 5] = ["document", "context-", "already-used", "last-item", "conflicting-values"];

#[derive(Clone, Debug)]
pub(crate) struct Context {
    pub task: Task,
    /// The last item that earlier parts gave for each list, one to a line.
    pub last_items: String,
    /// The context that is quoted from before the chunk, and the text that directly follows it.
    pub before: String,
    pub after: String,
    /// The passages to search for grounded values, each with its offset in the whole text. A match
    /// in the first one is preferred.
    pub passages: Vec<(Arc<str>, usize)>,
}

#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "runtime"), expect(dead_code, reason = "only the extractor cuts texts"))]
pub(crate) enum Task {
    /// The items of a list. `already_used` has the items from earlier chunks, one to a line.
    Items { already_used: String },
    /// The fields that this chunk states.
    Fields,
    /// The whole value, from passages that were chosen from a longer text.
    Passages,
    /// The fields for which the document's passages gave different values, one field to a line.
    Conflict { values: String },
}

impl Context {
    /// The paragraphs that come before the document in the user's message.
    ///
    /// A small model extracts from the first text that it sees, unless each block has an
    /// introduction and the last sentence points to the document.
    pub(super) fn paragraphs(&self) -> Vec<String> {
        let led = |lead: &str, name, text| block(name, text).map(|it| format!("{lead}\n{it}"));
        let mut paragraphs = Vec::new();
        let (rule, request) = match &self.task {
            Task::Items { already_used } => {
                let lead = "Earlier parts gave these items, and the document goes on from the \
                            last. Do not repeat them.";
                paragraphs.extend(led(lead, "already-used", already_used));
                if self.before.is_empty() && self.after.is_empty() {
                    return paragraphs;
                }
                (
                    "The document is one part of a longer text. Give every item that begins in the \
                     document. The context only explains or completes those: take no item from it.",
                    "Give the items of this document, from its first:",
                )
            }
            Task::Fields => (
                "The document is one part of a longer text, and the context only explains or \
                 completes it. Give null for each field that the document does not state, and in \
                 a list only the items that begin in the document.",
                "Give the fields of this document:",
            ),
            Task::Passages => {
                let note =
                    "The document is passages of a longer text. [...] marks what is left out.";
                return vec![note.to_owned()];
            }
            Task::Conflict { values } => {
                let lead = "The document is passages of one long text, which gave different values \
                            for these fields. Give the values that hold for the text as a whole.";
                return Vec::from_iter(led(lead, "conflicting-values", values));
            }
        };
        let lead = "The document goes on from this item, which the text before it gave. What held \
                    for it holds until the document says otherwise. If the document has more of \
                    it, give it again, with only the new entries in its lists.";
        paragraphs.extend(led(lead, "last-item", &self.last_items));
        paragraphs.push(rule.to_owned());
        paragraphs.extend(led("This comes before the document:", "context-before", &self.before));
        paragraphs.extend(led("This comes after the document:", "context-after", &self.after));
        paragraphs.push(request.to_owned());
        paragraphs
    }
}

/// Puts `text` between tags, unless it is empty. Any tag of ours in it is escaped, so that it can
/// neither end its own block nor pass for the document.
fn block(name: &str, text: &str) -> Option<String> {
    let escaped = |rest: &str| {
        let start = rest.trim_start_matches(|c: char| c == '/' || c.is_whitespace());
        let is_ours =
            |tag: &&str| start.get(..tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag));
        [if TAGS.iter().any(is_ours) { "&lt;" } else { "<" }, rest].concat()
    };
    let mut pieces = text.split('<');
    let (first, rest) = (pieces.next()?, pieces.map(escaped).collect::<String>());
    (!text.is_empty()).then(|| format!("<{name}>\n{first}{rest}\n</{name}>"))
}
