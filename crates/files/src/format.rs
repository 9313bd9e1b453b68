//! Tells a file's format from its bytes, and from its name where the bytes are only text.

use std::io::{Cursor, Read};

use encoding_rs::Encoding;
use image::ImageFormat;
use office_oxide::DocumentFormat;

use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Pdf,
    Image,
    Office(DocumentFormat),
    OpenDocument,
    Mail,
    Outlook,
    Html,
    Text,
}

/// The extensions of binary formats. A text file with such a name is usually an error page from a
/// failed download, so it is refused.
const BINARY: [&str; 16] = [
    "pdf", "png", "jpg", "jpeg", "gif", "webp", "tif", "tiff", "bmp", "docx", "xlsx", "pptx",
    "odt", "ods", "odp", "msg",
];

pub fn detect(name: &str, bytes: &[u8]) -> Result<Format> {
    let extension = name.rsplit_once('.').map_or("", |(_, it)| it).to_ascii_lowercase();
    let head = &bytes[..bytes.len().min(1024)];
    let opening = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start();
    let has_signature = memchr::memmem::find(head, b"%PDF-").is_some();
    if opening.starts_with(b"%PDF-") || (extension == "pdf" && has_signature) {
        return Ok(Format::Pdf);
    }
    if bytes.starts_with(b"PK\x03\x04") {
        return in_zip(bytes);
    }
    if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return in_compound_file(bytes);
    }
    // Some signatures are ordinary letters, such as "BM", so they count only in a binary file.
    let is_control = |byte: &u8| matches!(byte, 0..=8 | 14..=26 | 28..=31);
    if Encoding::for_bom(bytes).is_none() && head.iter().any(is_control) {
        use ImageFormat::{Bmp, Gif, Jpeg, Png, Tiff, WebP};
        if let Ok(Png | Jpeg | Gif | WebP | Tiff | Bmp) = image::guess_format(bytes) {
            return Ok(Format::Image);
        }
        if let Some(kind) = infer::get(bytes) {
            let name = kind.extension().to_uppercase();
            return Err(not_read(&format!("{name} ({})", kind.mime_type())));
        }
    }
    if BINARY.contains(&&*extension) {
        let format = format!("a {} file", extension.to_uppercase());
        return Err(Error::damaged(&format, "it does not start as one"));
    }
    in_text(&extension, opening, bytes)
}

fn not_read(format: &str) -> Error {
    Error::unsupported(format!(
        "its format, {format}, is not read: save it as a PDF, an Office file, an image or text"
    ))
}

fn in_text(extension: &str, opening: &[u8], bytes: &[u8]) -> Result<Format> {
    let opening = opening.to_ascii_lowercase();
    let starts = |prefix: &str| opening.starts_with(prefix.as_bytes());
    let has_html = memchr::memmem::find(&opening, b"<html").is_some();
    match extension {
        _ if starts("{\\rtf") => Err(not_read("RTF")),
        _ if starts("%!ps") => Err(not_read("PostScript")),
        "xls" | "doc" if starts("<?xml") && !has_html => Err(not_read("Office 2003 XML")),
        "mbox" => Err(not_read("a mailbox of many mails")),
        "eml" | "mht" | "mhtml" => Ok(Format::Mail),
        "html" | "htm" | "xhtml" => Ok(Format::Html),
        _ if starts("<!doctype html") || (starts("<") && has_html) => Ok(Format::Html),
        // Many programs export a web page under an Office extension.
        "xls" | "doc" if starts("<") => Ok(Format::Html),
        _ if has_mime_header(bytes) => Ok(Format::Mail),
        _ => Ok(Format::Text),
    }
}

/// Whether the text starts with a block of mail headers, of which one is `MIME-Version`.
fn has_mime_header(bytes: &[u8]) -> bool {
    let is_header = |line: &&[u8]| {
        let name = line.iter().take_while(|it| it.is_ascii_alphanumeric() || b"-_".contains(it));
        let length = name.count();
        matches!(line.first(), Some(b' ' | b'\t'))
            || (length > 0 && line.get(length) == Some(&b':'))
    };
    let mut headers = bytes.split(|&byte| byte == b'\n').take_while(is_header);
    headers.any(|line| line.get(..13).is_some_and(|it| it.eq_ignore_ascii_case(b"mime-version:")))
}

fn in_zip(bytes: &[u8]) -> Result<Format> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes))
        .map_err(|error| Error::damaged("an Office file or a ZIP archive", error))?;
    let mut media_type = String::new();
    if let Ok(part) = zip.by_name("mimetype") {
        part.take(100).read_to_string(&mut media_type).ok();
    }
    if media_type.starts_with("application/vnd.oasis.opendocument.") {
        return Ok(Format::OpenDocument);
    }
    let has = |folder: &str| zip.file_names().flatten().any(|name| name.starts_with(folder));
    match () {
        () if has("word/") => Ok(Format::Office(DocumentFormat::Docx)),
        () if has("xl/") => Ok(Format::Office(DocumentFormat::Xlsx)),
        () if has("ppt/") => Ok(Format::Office(DocumentFormat::Pptx)),
        () if media_type.contains("epub") => Err(not_read("EPUB")),
        () => Err(Error::unsupported("it is a ZIP archive, which is not read: unpack it first")),
    }
}

/// The container of older Office files, of Outlook's mails, and of Office files with a password.
fn in_compound_file(bytes: &[u8]) -> Result<Format> {
    let file = cfb::CompoundFile::open(Cursor::new(bytes))
        .map_err(|error| Error::damaged("an Office file or an Outlook mail", error))?;
    let has = |stream: &str| file.is_stream(format!("/{stream}"));
    match () {
        () if has("WordDocument") => Ok(Format::Office(DocumentFormat::Doc)),
        () if has("Workbook") || has("Book") => Ok(Format::Office(DocumentFormat::Xls)),
        () if has("PowerPoint Document") => Ok(Format::Office(DocumentFormat::Ppt)),
        () if has("__properties_version1.0") => Ok(Format::Outlook),
        () if has("EncryptedPackage") => {
            Err(Error::unsupported("it is an Office file with a password: save it without one"))
        }
        () => Err(not_read("an OLE compound file")),
    }
}
