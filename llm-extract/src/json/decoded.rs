//! The values of valid strings that have escapes, decoded in the same pass that finds their end.

use super::escape::{Escape, escape};
use super::string::plain_end;

#[derive(Clone, Debug, Default)]
pub(crate) struct Decoded {
    values: String,
    /// Where each string starts in the reply, and where its value ends in `values`. In order.
    entries: Vec<(u32, u32)>,
}

impl Decoded {
    /// Decodes the string that starts at `start`, and returns where its closing quote is. It
    /// returns `None` if the string is damaged or has not fully arrived, and the slow path then
    /// reads it.
    #[inline(never)]
    pub(super) fn scan(&mut self, text: &str, start: usize) -> Option<usize> {
        // After a failed parse the same text is scanned again, so its entries are dropped first.
        while self.entries.pop_if(|entry| entry.0 as usize >= start).is_some() {}
        self.values.truncate(self.entries.last().map_or(0, |entry| entry.1 as usize));
        if self.values.capacity() - self.values.len() < 4096 {
            // Plain doubling could reserve twice the reply.
            let len = self.values.len();
            self.values.reserve_exact(len.max(8192).min(text.len() - start).max(len / 8));
        }
        let (bytes, mut from) = (text.as_bytes(), start);
        loop {
            let at = plain_end(bytes, from);
            self.values.push_str(text.get(from..at)?);
            match (bytes.get(at)?, bytes.get(at + 1)?) {
                (b'"', b',' | b'}' | b']' | b'\n' | b'\r') => {
                    self.entries.push((start as u32, self.values.len() as u32));
                    return Some(at);
                }
                (b'\\', next) if *next != b'\'' => {
                    let Escape::Valid(c, len) = escape(&bytes[at..]) else { return None };
                    self.values.push(c);
                    from = at + len;
                }
                _ => return None,
            }
        }
    }

    /// The value of the string that starts at `start`, if it was decoded here.
    pub(super) fn get(&self, start: usize) -> Option<&str> {
        let index = self.entries.binary_search_by_key(&start, |entry| entry.0 as usize).ok()?;
        let from = index.checked_sub(1).map_or(0, |previous| self.entries[previous].1);
        self.values.get(from as usize..self.entries[index].1 as usize)
    }
}
