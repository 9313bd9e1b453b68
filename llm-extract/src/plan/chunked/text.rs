//! The text that a chunked plan reads: the whole input, or the passages that were chosen from it.

use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::chunk::{Chunk, Units};
use crate::report::{Doubt, DoubtKind, Path};

/// Stands between two passages for the text that is left out.
pub(super) const ELLIPSIS: &str = "\n[...]\n";

pub(super) struct Text {
    units: Arc<Units>,
    input: Arc<Units>,
    /// For each chosen passage, its offset in `units` and its bytes in the input. It is empty if all
    /// of the input is read.
    passages: Vec<(usize, Range<usize>)>,
}

impl Deref for Text {
    type Target = Units;

    fn deref(&self) -> &Units {
        &self.units
    }
}

impl Text {
    pub fn all_of(input: Arc<Units>) -> Self {
        Self { units: input.clone(), input, passages: Vec::new() }
    }

    /// Only these bytes of the input, which are in order.
    pub fn passages_of(input: Arc<Units>, chosen: Vec<Range<usize>>) -> Self {
        if chosen.is_empty() || chosen == [input.bytes(&(0..input.len()))] {
            return Self::all_of(input);
        }
        let (mut joined, mut passages) = (String::new(), Vec::new());
        for bytes in chosen {
            joined.push_str(if passages.is_empty() { "" } else { ELLIPSIS });
            passages.push((joined.len(), bytes.clone()));
            joined.push_str(input.passage(&bytes));
        }
        Self { units: Arc::new(Units::from_text(&joined)), input, passages }
    }

    pub fn is_all(&self) -> bool {
        self.passages.is_empty()
    }

    pub fn input(&self) -> &str {
        self.input.whole()
    }

    /// Where some bytes of this text are in the input.
    pub fn in_input(&self, bytes: &Range<usize>) -> Range<usize> {
        let map = |byte: usize| {
            let started = self.passages.partition_point(|(offset, _)| *offset <= byte);
            let passage = self.passages[..started].last();
            passage.map_or(byte, |(offset, it)| it.end.min(it.start + byte - offset))
        };
        map(bytes.start)..map(bytes.end)
    }

    /// Says where `chunk` is, in the caller's terms. It quotes none of the text.
    pub fn name(&self, chunk: &Chunk) -> String {
        let bytes = self.in_input(&self.bytes(chunk));
        match (self.is_given, chunk.len()) {
            (true, 1) => format!("unit {}", chunk.start),
            (true, _) => format!("units {chunk:?}"),
            (false, 1) => format!("the sentence or row at bytes {bytes:?}"),
            (false, _) => format!("bytes {bytes:?}"),
        }
    }

    /// Some passages as one text.
    pub fn joined(&self, passages: &[Range<usize>]) -> String {
        passages.iter().map(|it| self.passage(it).trim_end()).collect::<Vec<_>>().join(ELLIPSIS)
    }

    /// The doubt that says what was left out, if anything was.
    pub fn not_read(&self) -> Option<Doubt> {
        let (_, last) = self.passages.last()?;
        let starts = self.passages.iter().map(|(_, it)| it.start).chain([self.input().len()]);
        let ends = [0].into_iter().chain(self.passages.iter().map(|(_, it)| it.end));
        let gaps = ends.zip(starts).map(|(end, start)| end..start);
        let gaps: Vec<_> = gaps.filter(|gap| !self.input.passage(gap).trim().is_empty()).collect();
        let unread: usize = gaps.iter().map(Range::len).sum();
        let percent = 100 * unread / self.input().len().max(last.end).max(1);
        let ranges: Vec<_> = gaps.iter().map(|gap| format!("{gap:?}")).collect();
        let message = format!(
            "only the passages that best match the fields were read, and {percent}% of the text \
             was not: bytes {}",
            ranges.join(", ")
        );
        Some(Doubt::of(DoubtKind::NotRead, Path::default(), message))
    }
}
