//! A ZIP file of XML parts, which is what Office and OpenDocument files are.

use std::io::{Cursor, Read, Write};
use std::ops::Range;

use roxmltree::{Document, Node};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::error::{Error, Result};
use crate::limits::{self, INFLATED_BYTES, INFLATED_PART_BYTES, MARKUP_DEPTH};

/// A range of a part's bytes, and the text that replaces it.
pub type Edit = (Range<usize>, String);

#[derive(Clone)]
pub struct Package<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// The bytes that were read so far. A part counts each time it is read.
    pub inflated: usize,
}

impl<'a> Package<'a> {
    /// Checks the sizes that the file states against the limits, before any part is inflated.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut total = 0;
        for index in 0..zip.len() {
            let size = zip.by_index_raw(index).map_or(0, |part| part.size());
            count_part(usize::try_from(size).unwrap_or(usize::MAX), &mut total)?;
        }
        Ok(Self { zip, inflated: 0 })
    }

    pub fn names(&self) -> Vec<String> {
        self.zip.file_names().flatten().map(String::from).collect()
    }

    pub fn part(&mut self, name: &str) -> Result<Vec<u8>> {
        let part = self.zip.by_name(name).map_err(damaged)?;
        let mut bytes = Vec::new();
        part.take(INFLATED_PART_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(damaged)?;
        count_part(bytes.len(), &mut self.inflated)?;
        Ok(bytes)
    }

    /// A part's text, which is empty if there is no such part.
    pub fn xml(&mut self, name: &str) -> Result<String> {
        match self.zip.index_for_name(name) {
            Some(_) => String::from_utf8(self.part(name)?).map_err(damaged),
            None => Ok(String::new()),
        }
    }

    /// A copy of the file in which the named parts have new contents.
    pub fn with_parts(mut self, parts: &[(String, String)]) -> Result<Vec<u8>> {
        let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        for name in self.names() {
            if let Some((_, xml)) = parts.iter().find(|(changed, _)| *changed == name) {
                copy.start_file(name, stored).map_err(damaged)?;
                copy.write_all(xml.as_bytes())?;
            } else if let Some(index) = self.zip.index_for_name(&name) {
                let part = self.zip.by_index_raw(index).map_err(damaged)?;
                copy.raw_copy_file(part).map_err(damaged)?;
            }
        }
        Ok(copy.finish().map_err(damaged)?.into_inner())
    }
}

fn count_part(size: usize, total: &mut usize) -> Result<()> {
    limits::check_bytes(size, INFLATED_PART_BYTES, "one of its parts, once inflated,")?;
    *total += size;
    limits::check_bytes(*total, INFLATED_BYTES, "its content, once inflated,")
}

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::damaged("an Office or OpenDocument file", cause)
}

/// Parses a part. An empty one gives a root with nothing in it.
pub fn parse(xml: &str) -> Result<Document<'_>> {
    // The parser recurses, so the depth is counted from the tags first.
    let mut depth = 0usize;
    for tag in xml.split('<').skip(1) {
        match tag.split('>').next().unwrap_or("").as_bytes() {
            [b'/', ..] => depth = depth.saturating_sub(1),
            [b'?' | b'!', ..] | [.., b'/'] => {}
            _ => depth += 1,
        }
        limits::check(depth, MARKUP_DEPTH, "levels of elements within elements")?;
    }
    Document::parse(if xml.is_empty() { "<empty/>" } else { xml }).map_err(damaged)
}

/// Applies the edits. One that lies inside a range which was already replaced is dropped.
pub fn edited(xml: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut result, mut done) = (String::new(), 0);
    for (range, text) in edits {
        if let Some(kept) = xml.get(done..range.start) {
            result.extend([kept, &text]);
            done = range.end;
        }
    }
    result + &xml[done..]
}

pub fn insert(at: usize, text: impl Into<String>) -> Edit {
    (at..at, text.into())
}

/// An element's name, without its namespace.
pub fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

pub fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|it| it.name() == name).map(|it| it.value())
}

pub fn children<'a>(parent: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    parent.children().filter(move |it| name(*it) == tag)
}

/// The element at the end of a path of names, such as `["pPr", "numPr"]`.
pub fn child<'a>(parent: Node<'a, 'a>, path: &[&'a str]) -> Option<Node<'a, 'a>> {
    path.iter().try_fold(parent, |node, tag| children(node, tag).next())
}
