//! Mail in the internet's format, as in `.eml` files.

use mail_parser::{Address, Message, MessageParser, MessagePart, MimeHeaders, PartType};

use crate::error::{Error, Result};
use crate::reader::Reader;
use crate::{limits, plain};

/// The most mails within mails that a file may declare. The parser's result is freed recursively.
const MOST_ENCLOSED: usize = 5000;

pub fn read(reader: &mut Reader<'_>, bytes: &[u8]) -> Result<()> {
    let enclosed = memchr::memmem::find_iter(&bytes.to_ascii_lowercase(), b"message/").count();
    limits::check(enclosed, MOST_ENCLOSED, "mails inside it")?;
    // A mail that an editor saved again may have a byte order mark.
    let decoded = encoding_rs::Encoding::for_bom(bytes)
        .map(|_| plain::decode(bytes, reader.options))
        .transpose()?;
    let bytes = decoded.as_ref().map_or(bytes, String::as_bytes);
    let message = MessageParser::default().parse(bytes).filter(|it| !it.headers().is_empty());
    let message = message.ok_or_else(|| Error::damaged("a mail", "it has no headers"))?;
    // The parser reads what it can of a mail that was cut short, and does not say so.
    if let Some(boundary) = message.content_type().and_then(|it| it.attribute("boundary"))
        && memchr::memmem::rfind(bytes, format!("--{boundary}--").as_bytes()).is_none()
    {
        return Err(Error::damaged("a mail", "it ends before its last part does"));
    }
    write(reader, &message)
}

fn write(reader: &mut Reader<'_>, message: &Message<'_>) -> Result<()> {
    let headers = [
        ("From", addresses(message.from())),
        ("Reply-To", addresses(message.reply_to())),
        ("To", addresses(message.to())),
        ("Cc", addresses(message.cc())),
        ("Bcc", addresses(message.bcc())),
        ("Date", message.header_raw("Date").unwrap_or("").to_owned()),
        ("Subject", message.subject().unwrap_or("").to_owned()),
    ];
    super::write_headers(reader, &headers)?;

    // If the body comes as both HTML and plain text, people see the HTML, and the plain text often
    // lacks its tables.
    let length = reader.length();
    write_body(reader, message, message.html_bodies())?;
    if reader.length() == length {
        write_body(reader, message, message.text_bodies())?;
    }

    let is_in_body =
        |part: &&MessagePart<'_>| super::is_decoration(part.contents(), part.content_id());
    let (pictures, attachments): (Vec<_>, Vec<_>) =
        message.attachments().filter(|it| !is_signature(it)).partition(is_in_body);
    for picture in pictures {
        crate::scan::read_embedded(reader, picture.contents().to_vec())?;
    }
    for part in attachments {
        let name = part.attachment_name().unwrap_or("(no name)");
        let states_charset = part.content_type().is_some_and(|it| it.has_attribute("charset"));
        reader.write_attachment(name, |reader| match &part.body {
            PartType::Message(enclosed) => write(reader, enclosed),
            PartType::Html(markup) if states_charset => super::write_html(reader, markup),
            PartType::Text(text) if states_charset && !name.ends_with(".eml") => {
                super::write_text(reader, text)
            }
            PartType::Html(_) => reader.read(".html", transferred(message, part)),
            PartType::Text(_) => reader.read(name, transferred(message, part)),
            _ if part.is_encoding_problem => {
                Err(Error::damaged("a whole file", "its encoding is broken"))
            }
            _ => reader.read(name, part.contents().to_vec()),
        })?;
    }
    Ok(())
}

fn write_body<'a>(
    reader: &mut Reader<'_>,
    message: &Message<'_>,
    parts: impl Iterator<Item = &'a MessagePart<'a>>,
) -> Result<()> {
    for part in parts {
        match &part.body {
            PartType::Html(markup) => {
                super::write_html(reader, &decoded_text(reader, message, part, markup)?)?
            }
            PartType::Text(text) => super::write_text(
                reader,
                &unwrapped(part, decoded_text(reader, message, part, text)?),
            )?,
            _ => {}
        }
    }
    Ok(())
}

/// Joins the lines that the sender's program wrapped, which it may do within a word (RFC 3676).
fn unwrapped(part: &MessagePart<'_>, text: String) -> String {
    let has = |name, value: &str| {
        let stated = part.content_type().and_then(|it| it.attribute(name));
        stated.is_some_and(|it| it.eq_ignore_ascii_case(value))
    };
    if !has("format", "flowed") {
        return text;
    }
    let mut whole = String::new();
    // The depth of quotation of the last line, if that line was wrapped.
    let mut wrapped_at = None;
    for line in text.lines() {
        let rest = line.trim_start_matches('>');
        let (depth, rest) = (line.len() - rest.len(), rest.strip_prefix(' ').unwrap_or(rest));
        if wrapped_at != Some(depth) {
            whole.push_str(if whole.is_empty() { "" } else { "\n" });
            whole.push_str(&"> ".repeat(depth));
        } else if has("delsp", "yes") {
            whole.pop();
        }
        whole.push_str(rest);
        wrapped_at = (rest.ends_with(' ') && rest != "-- ").then_some(depth);
    }
    whole
}

/// A part's text. The parser replaces what is not UTF-8 in a part that states no charset, so such
/// a part is decoded again, as a text file is.
fn decoded_text(
    reader: &Reader<'_>,
    message: &Message<'_>,
    part: &MessagePart<'_>,
    text: &str,
) -> Result<String> {
    let states_charset = part.content_type().is_some_and(|it| it.has_attribute("charset"));
    match text.contains(char::REPLACEMENT_CHARACTER) && !states_charset {
        true => plain::decode(&transferred(message, part), reader.options),
        false => Ok(text.to_owned()),
    }
}

/// The bytes of a text part, before any charset is applied.
fn transferred(message: &Message<'_>, part: &MessagePart<'_>) -> Vec<u8> {
    use mail_parser::decoders::{base64::base64_decode, quoted_printable::quoted_printable_decode};
    let raw = message.raw_message.get(part.offset_body as usize..part.offset_end as usize);
    let bytes = raw.and_then(|raw| match part.encoding {
        mail_parser::Encoding::Base64 => base64_decode(raw),
        mail_parser::Encoding::QuotedPrintable => quoted_printable_decode(raw),
        mail_parser::Encoding::None => Some(raw.to_vec()),
    });
    bytes.unwrap_or_else(|| part.contents().to_vec())
}

fn is_signature(part: &MessagePart<'_>) -> bool {
    part.content_type().and_then(|it| it.subtype()).is_some_and(|it| it.ends_with("-signature"))
}

fn addresses(header: Option<&Address<'_>>) -> String {
    let each =
        header.into_iter().flat_map(Address::iter).map(|it| match (it.name(), it.address()) {
            (Some(name), Some(address)) => format!("{name} <{address}>"),
            (name, address) => name.or(address).unwrap_or("").to_owned(),
        });
    each.collect::<Vec<_>>().join(", ")
}
