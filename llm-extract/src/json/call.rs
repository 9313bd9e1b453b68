//! Reads a tool call in a model's own markup, which a server failed to turn into JSON.
//!
//! ```text
//! <function=Name><parameter=key>value</parameter></function>
//! <invoke name="Name"><parameter name="key">value</parameter></invoke>
//! <tool_call>Name<arg_key>key</arg_key><arg_value>value</arg_value></tool_call>
//! ```

use std::ops::Range;

use super::{Cause, Fault, Tag, Tree, tokenize};

pub(crate) struct Call<'t> {
    /// Its opening tag and its name.
    pub opener: &'t str,
    /// Its arguments, as an object.
    pub json: String,
    /// The bytes of the reply from its first argument to its last.
    pub span: Range<usize>,
}

/// Groups the argument elements into calls. Elements with only whitespace between them belong to
/// the same call.
pub(crate) fn calls<'t>(
    text: &'t str,
    arguments: &[Range<usize>],
    max_depth: usize,
) -> Result<Vec<Call<'t>>, Fault> {
    let mut from = 0;
    let call = |elements: &[Range<usize>]| {
        let span = elements[0].start..elements[elements.len() - 1].end;
        let head = &text[std::mem::replace(&mut from, span.end)..span.start];
        let tail = Tag::at(text[span.end..].trim_start());
        if text[span.end..].trim_start().is_empty() {
            return Cause::Open.at(text.len());
        }
        let is_closed = tail.is_some_and(|tag| tag.is_closing && tag.is_call());
        match opener(head).filter(|_| is_closed) {
            Some(opener) => Ok(Call { opener, json: object(text, elements, max_depth)?, span }),
            None => Cause::Call.at(span.start),
        }
    };
    arguments.chunk_by(|a, b| text[a.end..b.start].trim_start().is_empty()).map(call).collect()
}

/// The tag that opens a call, and any name after it, if `head` ends in these.
fn opener(head: &str) -> Option<&str> {
    let head = head.trim_end().trim_end_matches("<tool_sep>");
    let opener = head[head.rfind('<')?..].trim_end();
    let tag = Tag::at(opener).filter(|tag| tag.is_call() && !tag.is_closing)?;
    opener[tag.len..].trim_start().chars().all(is_in_name).then_some(opener)
}

/// Whether a character can be in the name of a tool.
pub(crate) fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.')
}

fn object(text: &str, elements: &[Range<usize>], max_depth: usize) -> Result<String, Fault> {
    let (mut elements, mut entries) = (elements.iter(), Vec::new());
    while let Some(element) = elements.next() {
        let fault = Fault { cause: Cause::Call, at: element.start };
        let content = |element: &Range<usize>| content(&text[element.clone()]).ok_or(fault);
        let (tag, first) = content(element)?;
        let (key, value) = match tag.subject() {
            Some(key) => (key, first),
            None => match content(elements.next().ok_or(fault)?)? {
                (next, value) if tag.name.ends_with("key") && next.name.ends_with("value") => {
                    (first, value)
                }
                _ => return Err(fault),
            },
        };
        let value = match tag.is_of_string() {
            true => Tree::from(value).to_string(),
            false => json(value, max_depth).map_err(|cause| Fault { cause, ..fault })?,
        };
        entries.push(format!("{}:{value}", Tree::from(key)));
    }
    Ok(format!("{{{}}}", entries.join(",")))
}

/// An element's opening tag and its text. `None` if it lacks a closing tag of its own, and so has
/// swallowed the next element.
fn content(element: &str) -> Option<(Tag<'_>, &str)> {
    let (tag, end) = (Tag::at(element)?, element.rfind('<')?);
    let inside = element.get(tag.len..end)?;
    let is_whole = Tag::at(&element[end..])?.name == tag.name
        && Tag::all(inside).all(|(_, inner)| !inner.is_argument());
    // A template that puts the value on lines of its own adds one line break at each end.
    let pairs = [("\r\n", "\r\n"), ("\n", "\n"), ("<![CDATA[", "]]>")].into_iter();
    let inside = pairs.fold(inside, |inside, (open, close)| {
        inside.strip_prefix(open).and_then(|rest| rest.strip_suffix(close)).unwrap_or(inside)
    });
    is_whole.then_some((tag, inside))
}

/// Converts an argument's text to JSON. The markup writes a string without quotes, and any other
/// value as JSON. Whether `12` is a string or a number depends on the field, so it becomes a number
/// here, and the reader turns it back into text if needed.
fn json(value: &str, max_depth: usize) -> Result<String, Cause> {
    if value == value.trim() && !value.starts_with('"') {
        match tokenize(value, max_depth.saturating_sub(1)) {
            (tape, Ok(())) if tape.repairs.is_empty() => return Ok(value.to_owned()),
            (_, Err(Fault { cause: Cause::TooDeep, .. })) => return Err(Cause::TooDeep),
            _ => {}
        }
    }
    Ok(Tree::from(value).to_string())
}
