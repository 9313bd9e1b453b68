//! Bytes to text.

use encoding_rs::{Encoding, UTF_8};

use crate::error::Error;
use crate::options::Options;

/// A text file's text, with each line ending as `\n`. The encoding is that of the byte order mark,
/// or else that of the options, or else UTF-8.
pub fn decode(bytes: &[u8], options: &Options) -> Result<String, Error> {
    decode_as(bytes, options.encoding.unwrap_or(UTF_8))
}

pub(crate) fn decode_as(bytes: &[u8], encoding: &'static Encoding) -> Result<String, Error> {
    let (text, encoding, is_malformed) = encoding.decode(bytes);
    // UTF-16 without a byte order mark is often valid UTF-8, with a zero after each letter.
    if is_malformed || text.contains('\0') {
        return Err(Error::unsupported(format!(
            "it is not {} text: name its encoding, as in `--encoding windows-1252` \
             (`Options::encoding` in Rust)",
            encoding.name()
        )));
    }
    Ok(with_plain_line_endings(&text))
}

pub(crate) fn with_plain_line_endings(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
