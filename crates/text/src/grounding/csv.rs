//! Tells the commas that separate a table's cells from those in numbers, as in `10,200,300`.

use super::chars::{is_digit, lines};

/// What a comma between two digits is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Comma {
    /// It is in no table.
    Free,
    /// Its line looks like a row, but an amount such as `1,234.50` may have been left unquoted.
    LikelyBorder,
    /// Its row has as many cells as the table's header.
    Border,
}

/// Where the commas between two digits are in the text's tables.
pub(super) struct Borders(Vec<(usize, Comma)>);

struct Line<'a> {
    start: usize,
    text: &'a str,
    commas: usize,
}

/// The commas that are outside quotes.
fn commas(line: &str) -> impl Iterator<Item = usize> {
    let mut is_quoted = false;
    memchr::memchr2_iter(b',', b'"', line.as_bytes()).filter(move |&at| {
        let is_quote = line.as_bytes()[at] == b'"';
        is_quoted ^= is_quote;
        !is_quote && !is_quoted
    })
}

fn is_between_digits(line: &str, comma: usize) -> bool {
    line[..comma].ends_with(is_digit) && line[comma + 1..].starts_with(is_digit)
}

/// Whether the line has a comma that neither prose nor a number would have.
fn has_plain_border(line: &str) -> bool {
    let is_thousands =
        |at: usize| line[at + 1..].bytes().take_while(u8::is_ascii_digit).count() == 3;
    let is_all_numbers = || line.bytes().all(|byte| b"0123456789.,-".contains(&byte));
    let is_plain = |at: usize| {
        !is_between_digits(line, at) && line[at + 1..].starts_with(|c| c != ' ' && c != '-')
    };
    commas(line).any(is_plain)
        || commas(line).nth(1).is_some() && is_all_numbers() && !commas(line).all(is_thousands)
}

impl Borders {
    pub fn new(text: &str) -> Self {
        let line = |(start, text)| Line { start, text, commas: commas(text).count() };
        let lines: Vec<_> = lines(text).map(line).collect();

        let (mut borders, mut first) = (Vec::new(), 0);
        let is_edge =
            |index: usize| lines.get(index).is_none_or(|line| line.text.trim().is_empty());
        for rows in lines.chunk_by(|a, b| a.commas == b.commas) {
            // Adjacent lines may each have one comma by chance, so they count as a table only if
            // they are a whole paragraph.
            let is_paragraph =
                is_edge(usize::wrapping_sub(first, 1)) && is_edge(first + rows.len());
            first += rows.len();
            let top = &rows[0];
            let has_other_borders = top.text.contains([';', '\t', '|']) || top.text.contains("  ");
            if rows.len() < 2
                || top.commas < if is_paragraph { 1 } else { 2 }
                || has_other_borders
                || !rows.iter().any(|row| has_plain_border(row.text))
            {
                continue;
            }
            let is_header = !commas(top.text).any(|at| is_between_digits(top.text, at));
            let comma = if is_header { Comma::Border } else { Comma::LikelyBorder };
            for row in rows {
                let unclear = commas(row.text).filter(|&at| is_between_digits(row.text, at));
                borders.extend(unclear.map(|at| (row.start + at, comma)));
            }
        }
        Self(borders)
    }

    pub fn comma_at(&self, at: usize) -> Comma {
        self.0.binary_search_by_key(&at, |&(at, _)| at).map_or(Comma::Free, |index| self.0[index].1)
    }
}
