//! Cuts a stream's bytes into events, each of which is one JSON text.

use super::Fault;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Framing {
    /// The `data` of each server-sent event.
    ServerSentEvents,
    /// One event on each line.
    Lines,
    /// AWS's binary event stream. An event is given as `{"<its type>": <its payload>}`.
    Aws,
}

pub(super) struct Frames {
    framing: Framing,
    buffer: Vec<u8>,
    /// Where the unread part of the buffer starts.
    start: usize,
    /// How many bytes after `start` are known to hold no line break.
    searched: usize,
    /// Whether the last line ended in CR, so that an LF may still belong to it.
    after_cr: bool,
    /// The data so far of a server-sent event.
    data: Vec<u8>,
    /// The lines that belong to no event. Gemini can end a stream with an error in such lines.
    pub stray: Vec<u8>,
}

impl Frames {
    pub fn new(framing: Framing) -> Self {
        let (buffer, data, stray) = Default::default();
        Self { framing, buffer, start: 0, searched: 0, after_cr: false, data, stray }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.buffer.drain(..std::mem::take(&mut self.start));
        self.buffer.extend_from_slice(bytes);
    }

    /// Ends a last event that the server left open.
    pub fn close(&mut self) {
        if self.framing != Framing::Aws {
            self.push(b"\n\n\n");
        }
    }

    pub fn next(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        Ok(match self.framing {
            Framing::ServerSentEvents => self.server_sent_event(),
            Framing::Lines => self.line(),
            Framing::Aws => return self.aws_event(),
        })
    }

    fn line(&mut self) -> Option<Vec<u8>> {
        if self.after_cr {
            self.start += usize::from(*self.buffer.get(self.start)? == b'\n');
            self.after_cr = false;
        }
        let unread = &self.buffer[self.start..];
        let searched = std::mem::replace(&mut self.searched, unread.len());
        let length = searched + memchr::memchr2(b'\n', b'\r', &unread[searched..])?;
        (self.start, self.searched) = (self.start + length + 1, 0);
        self.after_cr = unread[length] == b'\r';
        let line = &unread[..length];
        Some(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).to_vec())
    }

    fn server_sent_event(&mut self) -> Option<Vec<u8>> {
        loop {
            let line = self.line()?;
            if line.is_empty() {
                return Some(std::mem::take(&mut self.data));
            }
            match line.split(|byte| *byte == b':').next().unwrap_or_default() {
                b"data" => self.data.extend(line.iter().skip("data:".len()).chain(b"\n")),
                b"" | b"event" | b"id" | b"retry" => {}
                _ => self.stray.extend(line),
            }
        }
    }

    /// A frame is its length, its headers' length and a checksum, each a big-endian `u32`; then
    /// the headers, the payload, and a checksum of it all.
    fn aws_event(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        let unread = &self.buffer[self.start..];
        let Some(prelude) = unread.get(..12) else { return Ok(None) };
        let prelude = checked(prelude).ok_or_else(Fault::wrong_format)?;
        let Some(frame) = unread.get(..number(&prelude[..4])) else { return Ok(None) };
        self.start += frame.len();
        let event = || {
            let content = checked(frame)?.get(12..)?;
            let (headers, payload) = content.split_at_checked(number(&prelude[4..]))?;
            let name = serde_json::Value::from(aws_event_type(headers)?).to_string();
            let payload = if payload.is_empty() { b"{}" } else { payload };
            Some([b"{", name.as_bytes(), b":", payload, b"}"].concat())
        };
        event().map(Some).ok_or_else(|| Fault::transient("an event of the stream is damaged"))
    }
}

/// A header is a name, a type and a value. A string's length comes before it.
fn aws_event_type(mut headers: &[u8]) -> Option<&str> {
    loop {
        let (length, rest) = headers.split_first()?;
        let (name, rest) = rest.split_at_checked(usize::from(*length))?;
        let (length, rest) = match rest.split_first()? {
            (6 | 7, rest) => (number(rest.get(..2)?), &rest[2..]),
            (kind, rest) => (*[0, 0, 1, 2, 4, 8, 0, 0, 8, 16].get(usize::from(*kind))?, rest),
        };
        let (value, rest) = rest.split_at_checked(length)?;
        if let b":event-type" | b":exception-type" | b":error-code" = name {
            return str::from_utf8(value).ok();
        }
        headers = rest;
    }
}

fn number(big_endian: &[u8]) -> usize {
    big_endian.iter().fold(0, |number, byte| number << 8 | usize::from(*byte))
}

/// Checks the CRC-32 at the end of `bytes`, and returns the content before it if it matches.
fn checked(bytes: &[u8]) -> Option<&[u8]> {
    let (content, sum) = bytes.split_last_chunk()?;
    let shift = |crc: u32, _| (crc >> 1) ^ (0xedb8_8320 * (crc & 1));
    let crc = content.iter().fold(!0, |crc, byte| (0..8).fold(crc ^ u32::from(*byte), shift));
    (!crc == u32::from_be_bytes(*sum)).then_some(content)
}
