//! What a result says about each of its fields: where it is, how sure it is, and why not.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::lines::Line;

#[derive(Default, Serialize)]
pub struct Note {
    #[serde(skip_serializing_if = "Option::is_none")]
    span: Option<[usize; 2]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reasons: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    confidence: Option<f64>,
}

/// The notes, by keys such as `.lines[2].amount`. The whole value's key is empty. Without
/// `offsets` they have no spans.
pub fn of(line: &Line, offsets: Option<&Offsets>) -> BTreeMap<String, Note> {
    let key = |path: &str| match path.is_empty() || path.starts_with('[') {
        true => path.to_owned(),
        false => format!(".{path}"),
    };
    let mut notes = BTreeMap::<_, Note>::new();
    for (path, &span) in &line.spans {
        notes.entry(key(path)).or_default().span = offsets.and_then(|it| it.in_utf16(span));
    }
    for (path, &confidence) in &line.confidence {
        notes.entry(key(path)).or_default().confidence = Some(confidence);
    }
    for doubt in line.doubts.iter().chain(line.error.iter().flat_map(|error| &error.issues)) {
        let reason = if doubt.message.is_empty() { &doubt.code } else { &doubt.message };
        notes.entry(key(&doubt.path)).or_default().reasons.push(reason.clone());
    }
    notes
}

/// For each byte of a text, its offset in UTF-16, in which a browser counts.
pub struct Offsets(Vec<usize>);

impl Offsets {
    pub fn new(text: &str) -> Self {
        let (mut offsets, mut units) = (Vec::with_capacity(text.len() + 1), 0);
        for c in text.chars() {
            offsets.extend(std::iter::repeat_n(units, c.len_utf8()));
            units += c.len_utf16();
        }
        offsets.push(units);
        Self(offsets)
    }

    pub fn in_utf16(&self, [start, end]: [usize; 2]) -> Option<[usize; 2]> {
        Some([*self.0.get(start)?, *self.0.get(end)?])
    }
}
