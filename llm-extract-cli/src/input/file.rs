//! One file as one document.

use std::path::Path;

use anyhow::{Result, ensure};

use super::pdf;
use crate::text;

pub enum Content {
    Text(String),
    Image {
        media_type: &'static str,
        bytes: Vec<u8>,
    },
    /// A PDF that has pages with no text layer.
    Scan(Vec<u8>),
}

pub fn read(path: &Path) -> Result<Content> {
    let (bytes, extension) = (text::bytes(path)?, text::extension(path));
    if extension == "pdf" || bytes.starts_with(b"%PDF-") {
        return Ok(pdf::text(&bytes)?.map_or(Content::Scan(bytes), Content::Text));
    }
    // Providers refuse an image whose bytes are not of the type that it is said to have.
    let media_type = match bytes[..] {
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [0xff, 0xd8, 0xff, ..] => "image/jpeg",
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => "image/gif",
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
        _ => {
            let images = ["png", "jpg", "jpeg", "gif", "webp", "tif", "tiff", "heic", "bmp"];
            ensure!(!images.contains(&&*extension), "it is not a PNG, JPEG, GIF or WebP image");
            return text::decode(bytes).map(Content::Text);
        }
    };
    Ok(Content::Image { media_type, bytes })
}
