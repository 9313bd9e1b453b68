//! Mail: its headers, its body, and then each attachment on a page of its own.

mod mime;
mod outlook;

pub use mime::read as read_mime;
pub use outlook::read as read_outlook;

use crate::error::Result;
use crate::reader::Reader;
use crate::text::one_line;
use crate::{flow, picture, plain};

fn write_headers(reader: &mut Reader<'_>, headers: &[(&str, String)]) -> Result<()> {
    let headers = headers.iter().filter(|(_, value)| !value.trim().is_empty());
    let lines: Vec<String> =
        headers.map(|(name, value)| format!("{name}: {}", one_line(value))).collect();
    reader.write("\n\n", &lines.join("\n").into())
}

fn write_text(reader: &mut Reader<'_>, text: &str) -> Result<()> {
    reader.write_plain(plain::with_plain_line_endings(text).trim_end_matches(['\n', ' ', '\0']))
}

fn write_html(reader: &mut Reader<'_>, html: &str) -> Result<()> {
    flow::write(reader, flow::html::read(html)?)
}

/// Whether an attachment is a logo or the like, which belongs to the body's page. The body can
/// refer to it, and it is too small to be a scan or a photo of a document.
fn is_decoration(bytes: &[u8], content_id: Option<&str>) -> bool {
    content_id.is_some_and(|id| !id.is_empty())
        && picture::dimensions(bytes).is_some_and(|(width, height)| width.min(height) < 600)
}
