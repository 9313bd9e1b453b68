//! Refuses a PDF whose streams inflate past the limit, before the parser holds one in memory.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use flate2::read::DeflateDecoder;
use hayro::hayro_syntax::object::{Object, Stream};
use hayro::hayro_syntax::{Filter, Pdf};
use memchr::memmem;

use crate::error::Result;
use crate::limits::{self, INFLATED_PART_BYTES};

/// Checks the streams that the parser inflates while it opens a file: those that hold its objects
/// and its index. They are found by their bytes, and inflated for as long as they look compressed.
pub fn check_before_parsing(pdf: &[u8]) -> Result<()> {
    for kind in [&b"/ObjStm"[..], b"/XRef"] {
        let mut rest = pdf;
        while let Some(data) = after(rest, kind).and_then(|it| after(it, b"stream")) {
            let length = memmem::find(data, b"endstream").unwrap_or(data.len());
            let mut layer = Cow::Borrowed(data[..length].trim_ascii_start());
            for _ in 0..8 {
                if has_zlib_header(&layer) {
                    layer = undo(Filter::FlateDecode, &layer, true)?.into();
                }
            }
            rest = &data[length..];
        }
    }
    Ok(())
}

fn after<'a>(bytes: &'a [u8], word: &[u8]) -> Option<&'a [u8]> {
    memmem::find(bytes, word).map(|at| &bytes[at + word.len()..])
}

pub fn check(pdf: &Pdf) -> Result<()> {
    pdf.objects().into_iter().try_for_each(|object| match object {
        Object::Stream(stream) => check_stream(&stream),
        _ => Ok(()),
    })
}

pub fn check_stream(stream: &Stream<'_>) -> Result<()> {
    let (mut data, filters) = (stream.raw_data(), stream.filters());
    let most =
        filters.iter().fold(data.len(), |bytes, it| bytes.saturating_mul(greatest_ratio(*it)));
    if most <= INFLATED_PART_BYTES {
        return Ok(());
    }
    for (at, filter) in filters.iter().enumerate() {
        data = undo(*filter, &data, at + 1 < filters.len())?.into();
    }
    Ok(())
}

/// The most that a filter can multiply its input. Image codecs are limited by pixels instead.
fn greatest_ratio(filter: Filter) -> usize {
    match filter {
        Filter::FlateDecode => 1032,
        Filter::LzwDecode => 4096,
        Filter::RunLengthDecode => 64,
        Filter::Ascii85Decode => 4,
        _ => 1,
    }
}

/// Counts the bytes that it is given, and refuses them past the limit.
struct Output {
    count: usize,
    kept: Option<Vec<u8>>,
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.count += bytes.len();
        if self.count > INFLATED_PART_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.kept.iter_mut().for_each(|kept| kept.extend_from_slice(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Undoes one filter. The result is empty unless `keep` is set.
fn undo(filter: Filter, data: &[u8], keep: bool) -> Result<Vec<u8>> {
    let mut output = Output { count: 0, kept: keep.then(Vec::new) };
    // Errors are left for the parser to report. Only the size matters here.
    let _ = match filter {
        Filter::FlateDecode => {
            let body = if has_zlib_header(data) { &data[2..] } else { data };
            io::copy(&mut DeflateDecoder::new(body), &mut output).map(drop)
        }
        Filter::LzwDecode => {
            let mut decoder =
                weezl::decode::Decoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
            decoder.into_stream(&mut output).decode_all(data).status
        }
        Filter::RunLengthDecode => run_length(data, &mut output),
        Filter::Ascii85Decode => ascii85(data, &mut output),
        Filter::AsciiHexDecode => {
            let digits: Vec<u8> = data
                .iter()
                .flat_map(|&it| char::from(it).to_digit(16))
                .map(|it| it as u8)
                .collect();
            output
                .write_all(&digits.chunks_exact(2).map(|it| it[0] << 4 | it[1]).collect::<Vec<_>>())
        }
        _ => output.write_all(data),
    };
    limits::check_bytes(output.count, INFLATED_PART_BYTES, "one of its streams, once inflated,")?;
    Ok(output.kept.unwrap_or_default())
}

fn has_zlib_header(data: &[u8]) -> bool {
    matches!(*data, [method, flags, ..] if method & 15 == 8 && u16::from_be_bytes([method, flags]) % 31 == 0)
}

fn run_length(mut data: &[u8], output: &mut Output) -> io::Result<()> {
    while let [length @ (..=127 | 129..), first, ..] = *data {
        data = &data[1..];
        if length < 128 {
            io::copy(&mut (&mut data).take(u64::from(length) + 1), output)?;
        } else {
            output.write_all(&[first; 128][..257 - usize::from(length)])?;
            data = &data[1..];
        }
    }
    Ok(())
}

fn ascii85(data: &[u8], output: &mut Output) -> io::Result<()> {
    let (mut value, mut digits) = (0u32, 0);
    for &byte in data.iter().take_while(|&&byte| byte != b'~') {
        match byte {
            b'z' => digits = 5,
            b'!'..=b'u' => {
                value = value.wrapping_mul(85).wrapping_add(u32::from(byte - b'!'));
                digits += 1;
            }
            _ => {}
        }
        if digits == 5 {
            output.write_all(&value.to_be_bytes())?;
            (value, digits) = (0, 0);
        }
    }
    Ok(())
}
