//! A request's body that is read from a file as it is sent.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};

use crate::protocol::ModelError;
use crate::providers::file_error;

const BLOCK_BYTES: u64 = 1 << 16;

pub(super) struct Upload {
    source: Box<dyn Read + Send + Sync>,
    pub bytes_left: u64,
    joins_lines: bool,
}

impl Upload {
    /// The file between `head` and `tail`.
    pub fn new(head: String, path: &Path, tail: String) -> Result<Self, ModelError> {
        Self::open(head, path, tail, false).map_err(|error| file_error(path, &error))
    }

    /// The file's lines as a JSON list under `key`.
    pub fn of_list(key: &str, path: &Path) -> Result<Self, ModelError> {
        Self::open(format!(r#"{{"{key}":["#), path, "]}".to_owned(), true)
            .map_err(|error| file_error(path, &error))
    }

    fn open(head: String, path: &Path, tail: String, joins_lines: bool) -> io::Result<Self> {
        let file = File::open(path)?;
        // The last line break would become a trailing comma.
        let bytes = file.metadata()?.len().saturating_sub(joins_lines.into());
        let bytes_left = bytes + (head.len() + tail.len()) as u64;
        let source = Box::new(Cursor::new(head).chain(file.take(bytes)).chain(Cursor::new(tail)));
        Ok(Self { source, bytes_left, joins_lines })
    }

    fn next_block(&mut self) -> io::Result<Bytes> {
        let mut block = vec![0; self.bytes_left.min(BLOCK_BYTES) as usize];
        self.source.read_exact(&mut block)?;
        self.bytes_left -= block.len() as u64;
        if self.joins_lines {
            block.iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = b',');
        }
        Ok(block.into())
    }
}

impl Body for Upload {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        Poll::Ready((self.bytes_left > 0).then(|| self.next_block().map(Frame::data)))
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.bytes_left)
    }
}
