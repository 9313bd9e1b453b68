//! Tells rows from prose that was wrapped to a width. The majority of the lines decides.

use super::sentence::{ends_in_stop, final_abbreviation, first_word};

#[derive(PartialEq)]
pub(super) enum Layout {
    Rows,
    Prose,
    /// Lines that run on, but with too few sentences to be sure that they are prose.
    Unclear,
}

/// `lines` are trimmed, and `sentences` counts those that start after the first.
pub(super) fn of(lines: &[&str], sentences: usize) -> Layout {
    let (Some(first), Some(last)) = (lines.first(), lines.last()) else { return Layout::Rows };
    if lines.iter().filter(|line| has_cells(line)).count() * 2 > lines.len() {
        return Layout::Rows;
    }
    if lines.len() == 1 {
        return Layout::Prose;
    }
    let count = |holds: &dyn Fn(&str, &str) -> bool| {
        lines.windows(2).filter(|pair| holds(pair[0], pair[1])).count()
    };
    let is_most = |pairs: usize| pairs * 2 + 1 >= lines.len();
    let width = width(lines);
    let is_filled = is_most(count(&|line, next| {
        let word = next.split(' ').next().unwrap_or_default();
        (line.chars().count() + 1 + word.chars().count()) * 10 > width * 9
    }));
    let is_page = is_filled && width >= 50;
    let (opens, closes) = (!first_word(first).starts_with(char::is_lowercase), ends_in_stop(last));
    // Lines that all end with one abbreviation, such as `Mr.`, may be similar sentences that each
    // wrap there. If they were rows, the last line would end with it too.
    let breaks_name = |line: &str, next: &str| {
        let word = final_abbreviation(line);
        is_page
            && word.is_some()
            && word == final_abbreviation(next)
            && word != final_abbreviation(last)
    };
    let is_one_sentence = opens && closes && sentences * 2 < lines.len();
    let alike =
        count(&|line, next| first_word(line) == first_word(next) && !breaks_name(line, next));
    let is_templated = !is_one_sentence && alike > 1 && is_most(alike);
    let signs = [opens, closes, is_filled].into_iter().filter(|&sign| sign).count();
    let sentences = sentences + usize::from(closes);
    let open = count(&|line, _| !ends_in_stop(line));
    let flowing = count(&|line, next| runs_on(line, next, closes || is_page));
    // Short sentences often end with their line. Then a few lines that run on are enough.
    let is_flowing = is_most(flowing + count(&breaks_name))
        || (is_page && flowing * 2 > open && flowing * 5 >= lines.len());
    let is_prose = sentences > 0 && (is_page || signs >= 2) && !is_templated && is_flowing;
    // A footer may follow the last sentence.
    let is_finished = lines.iter().rev().take(3).any(|line| ends_in_stop(line));
    let lines_per_sentence = if is_page { 30 } else { 6 };
    if !is_prose {
        Layout::Rows
    } else if (is_page && is_finished) || sentences * lines_per_sentence >= lines.len() {
        Layout::Prose
    } else {
        Layout::Unclear
    }
}

/// For each line of prose after the first, whether the writer started it on purpose: the line
/// before has room to spare, or this one opens with a mark. The other lines are only wrapped.
pub(super) fn fresh_lines(lines: &[&str]) -> impl Iterator<Item = bool> {
    let width = width(lines);
    lines.windows(2).map(move |pair| {
        let word = pair[1].split(' ').next().unwrap_or_default();
        let has_room = (pair[0].chars().count() + word.chars().count()) * 2 < width;
        word == "-" || word.starts_with('<') || (has_room && !runs_on(pair[0], pair[1], false))
    })
}

/// The width that the lines were broken to, if they were. A few may overrun it.
fn width(lines: &[&str]) -> usize {
    let mut widths: Vec<_> = lines.iter().map(|line| line.chars().count()).collect();
    *widths.select_nth_unstable(lines.len() * 9 / 10).1
}

/// Whether `next` continues the sentence of `line`. A capital can start a name as well as a row, so
/// a line that starts with one counts only if `amid_prose`.
pub(super) fn runs_on(line: &str, next: &str, amid_prose: bool) -> bool {
    let is_small = |c: char| c.is_alphabetic() && !c.is_uppercase();
    let names_speaker = next.split(' ').take(2).any(|word| word.ends_with(':'))
        || next.chars().take(8).any(|c| c == '：');
    let may_be_name = amid_prose && line.ends_with(|c: char| c == ',' || c.is_alphanumeric());
    let goes_on = first_word(next).starts_with(|c| is_small(c) || may_be_name);
    goes_on && !ends_in_stop(line) && !names_speaker
}

/// Which lines are in a table or a bulleted list: three or more together, even amid prose.
pub(super) fn tabulated(lines: &[&str]) -> Vec<bool> {
    let is_bullet = |line: &str| ["- ", "* ", "• "].iter().any(|mark| line.starts_with(mark));
    let is_row: Vec<_> = lines.iter().map(|line| has_cells(line) || is_bullet(line)).collect();
    let runs = is_row.chunk_by(|a, b| a == b);
    runs.flat_map(|run| run.iter().map(|&is_row| is_row && run.len() >= 3)).collect()
}

/// Whether a line has more separators than prose would have by chance. A tab after a sentence does
/// not count.
pub(super) fn has_cells(line: &str) -> bool {
    const WORDS_PER_CELL: usize = 20;
    let tabs = line.split('\t').rev().skip(1);
    let tabs = tabs.filter(|cell| !cell.is_empty() && !ends_in_stop(cell.trim_end()));
    let others = line.as_bytes().windows(3).filter(|around| match around {
        [_, b'|', _] => true,
        [before, b',' | b';', after] => {
            let is_number = before.is_ascii_digit() && after.is_ascii_digit();
            after.is_ascii_alphanumeric() && !is_number
        }
        [b',', b'"', after] => after.is_ascii_alphanumeric(),
        _ => false,
    });
    (tabs.count() + others.count()) * WORDS_PER_CELL > line.matches(' ').count()
}

/// The separator between the cells of `row`, and how often it occurs, if the line may be a row of a
/// table.
pub(super) fn cells(row: &str) -> Option<(&'static str, usize)> {
    let is_prose = ends_in_stop(row) && !has_cells(row);
    if is_prose || row.starts_with(['{', '[', '<']) || row.contains("\": ") {
        return None;
    }
    let count = |mark: &str| -> usize {
        let unquoted = row.split('"').step_by(2);
        unquoted.map(|part| part.matches(mark).count()).sum()
    };
    let mut counts = ["\t", "|", ";", ",", "  "].into_iter().map(|mark| (mark, count(mark)));
    // Columns are padded with any number of spaces, so these are not counted.
    counts.find(|it| it.1 > 0).map(|(mark, count)| (mark, if mark == "  " { 1 } else { count }))
}

/// The trimmed cells of `row`. Where spaces separate the cells, a blank one cannot be seen.
pub(super) fn split_cells(row: &str) -> Vec<&str> {
    let Some((mark, _)) = cells(row) else { return Vec::new() };
    let (mut found, mut start, mut end, mut quotes) = (Vec::new(), 0, 0, 0);
    for piece in row.split_inclusive(mark) {
        end += piece.len();
        quotes += piece.matches('"').count();
        if quotes % 2 == 0 && piece.ends_with(mark) {
            found.push(row[start..end - mark.len()].trim());
            start = end;
        }
    }
    found.push(row[start..].trim());
    found.retain(|cell| mark != "  " || !cell.is_empty());
    found
}
