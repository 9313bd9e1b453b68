//! Reads dates and times, and checks their form before the type's own crate parses them.
//!
//! The crates are too lenient in some ways: chrono reads `05-03-24` as the year 5, and jiff drops
//! an offset that its type has no room for. They also refuse some unambiguous forms, such as a time
//! without seconds.

use serde_json::Value;

use crate::json::Tree;
use crate::read::coerce::structure::coerce_structure;
use crate::read::{Node, Note, Outline, Reader, Role, Wanted};
use crate::report::{Issue, RepairKind};
use crate::shape::Shape;
use crate::text::excerpt;

/// What a type holds, as its schema's `format` says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DateForm {
    Date,
    Local,
    Instant,
}

impl DateForm {
    pub fn of(format: &str) -> Option<Self> {
        match format {
            "date" => Some(Self::Date),
            "partial-date-time" => Some(Self::Local),
            "date-time" => Some(Self::Instant),
            _ => None,
        }
    }

    fn expected(self) -> &'static str {
        match self {
            Self::Date => "a date as YYYY-MM-DD",
            Self::Local => "a date and time as YYYY-MM-DDTHH:MM:SS, with no offset",
            Self::Instant => {
                "a date and time as YYYY-MM-DDTHH:MM:SS, with Z or an offset such as +01:00"
            }
        }
    }

    /// Rewrites `text` with a `T` and with seconds. Returns `None` if it lacks a part of this form,
    /// or has an extra one.
    fn standard(self, text: &str) -> Option<String> {
        let (date, rest) = split_while(text, |c| c.is_ascii_digit() || matches!(c, '-' | '+'));
        let year = date.trim_start_matches(['-', '+']).split('-').next()?;
        if year.len() < 4 || rest.is_empty() != (self == Self::Date) {
            return None;
        }
        let Some(rest) = rest.strip_prefix(['T', 't', ' ']) else {
            return rest.is_empty().then(|| date.to_owned());
        };
        let (time, offset) =
            split_while(rest, |c| c.is_ascii_digit() || matches!(c, ':' | '.' | ','));
        let seconds = if time.matches(':').count() == 1 { ":00" } else { "" };
        (offset.is_empty() == (self == Self::Local))
            .then(|| format!("{date}T{time}{seconds}{offset}"))
    }
}

impl Wanted for DateForm {
    fn outline(&self) -> Outline<'_> {
        Outline::of(&Shape::Text)
    }

    fn words(&self) -> String {
        self.expected().to_owned()
    }
}

fn split_while(text: &str, is_in: fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !is_in(c)).unwrap_or(text.len()))
}

/// The standard form of a date such as `2024.11.23` or `2024/3/5`. A year that comes first is
/// followed by the month in every country.
pub(in crate::read) fn dotted_date(reader: &mut Reader<'_>, node: Node) -> Option<String> {
    let at = node.index();
    let is_coerced = reader.options.coerce && reader.kind(node).is_text();
    let text = is_coerced.then(|| reader.doc.string(at))?;
    let separator = text.get(4..)?.chars().next().filter(|c| matches!(c, '.' | '/'))?;
    let number = |part: &str| part.parse::<u16>().ok().filter(|_| !part.starts_with('+'));
    let parts: Vec<_> = text.split(separator).map(number).collect::<Option<_>>()?;
    let [year, month, day] = parts[..] else { return None };
    let standard = format!("{year:04}-{month:02}-{day:02}");
    reader.coerced(RepairKind::DateForm, at, Tree::Text(standard.clone()));
    Some(standard)
}

/// Reads the value at `node` with `read`, which is the type's own `Deserialize`.
pub(super) fn read_date<T>(
    reader: &mut Reader<'_>,
    node: Node,
    form: DateForm,
    read: fn(&Value) -> serde_json::Result<T>,
) -> Option<T> {
    if !reader.kind(node).is_text() {
        let mut value = None;
        coerce_structure(reader, node, &form, &mut |reader, node| {
            value = read_date(reader, node, form, read)
        });
        return value;
    }
    let at = node.index();
    let dotted = (form == DateForm::Date).then(|| dotted_date(reader, node)).flatten();
    let text = dotted.map_or_else(|| reader.doc.string(at), Into::into);
    reader.notes.add_role(at, Role::Foreign);
    let Some(standard) = form.standard(text.trim()) else {
        return reader.refuse("invalid", node, || form.expected().to_owned());
    };
    let mut value = read(&Value::from(&*text));
    if value.is_err() && reader.options.coerce && standard != text {
        value = read(&Value::from(&*standard));
        reader.log(RepairKind::DateForm, at);
        reader.notes.add(at, Note::Given(Tree::Text(standard)));
    }
    let report = |error: serde_json::Error| {
        let message = Some(excerpt(&error.to_string(), 300));
        reader.report(|reader| Issue { message, ..reader.issue("invalid", node, form.expected()) });
    };
    value.map_err(report).ok()
}
