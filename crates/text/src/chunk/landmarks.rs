//! Remembers the latest line of each kind, since such a line may still apply to the rows below it.
//!
//! An account number, a speaker's name, a table's header and a date that is printed once all look
//! different from the lines that they apply to, and similar to the line that will replace them. So
//! no layout has to be recognised: a chunk is shown the latest line of each appearance.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::layout::cells;
use super::pattern::{opening, shape};
use super::sentence::ends_in_stop;

/// The most lines that are remembered.
const CAPACITY: usize = 16;
/// The remembered lines are saved every this many units, so that those for any position can be
/// rebuilt quickly.
const STRIDE: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    /// A line of cells with no digits, which does not follow another such line.
    Header,
    /// A line of cells with digits, which follows no row. It may be a header whose columns are years.
    FirstRow,
    Row,
    Sentence,
    /// Anything else, such as a title, a field, or a sentence that starts with a speaker's name.
    Line,
}

/// A summary of a unit's appearance, by which similar lines are recognised.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Kind {
    pub role: Role,
    pub shape: u32,
    first_word: u32,
}

impl Kind {
    pub fn has_cells(self) -> bool {
        matches!(self.role, Role::Header | Role::FirstRow | Role::Row)
    }

    /// How many lines of one role and shape are remembered, if their first words differ.
    fn quota(self) -> usize {
        if matches!(self.role, Role::Header | Role::Line) { 3 } else { 1 }
    }

    fn is_like(self, other: Self) -> bool {
        let is_on_top = matches!(self.role, Role::Header | Role::FirstRow);
        self.role == other.role && (is_on_top || self.shape == other.shape)
    }
}

#[derive(Default)]
pub(super) struct Landmarks {
    pub kinds: Vec<Kind>,
    /// The units that are remembered before every `STRIDE`th unit.
    saved: Vec<Vec<usize>>,
}

impl Landmarks {
    /// Takes each unit's text, and whether it follows a blank line.
    pub fn new<'t>(units: impl Iterator<Item = (&'t str, bool)>) -> Self {
        let mut kinds: Vec<Kind> = Vec::new();
        // `None` unless the unit before has cells, and then whether it has digits.
        let mut row_above = None;
        for (text, opens_paragraph) in units {
            let has_digits = opening(text, 400).contains(char::is_numeric);
            let kind = kind(text, has_digits, row_above.filter(|_| !opens_paragraph));
            row_above = kind.has_cells().then_some(has_digits);
            // A sentence just above a row may be a caption, so later prose does not replace it.
            let above = kinds.last_mut().filter(|it| it.role == Role::Sentence && kind.has_cells());
            above.into_iter().for_each(|caption| caption.role = Role::Line);
            kinds.push(kind);
        }
        let (mut landmarks, mut remembered) = (Self { kinds, saved: Vec::new() }, Vec::new());
        for unit in 0..landmarks.kinds.len() {
            if unit % STRIDE == 0 {
                landmarks.saved.push(remembered.clone());
            }
            landmarks.remember(&mut remembered, unit);
        }
        landmarks
    }

    /// The units that are remembered when `unit` is reached, in order.
    pub fn before(&self, unit: usize) -> Vec<usize> {
        let Some(mut remembered) = self.saved.get(unit / STRIDE).cloned() else {
            return Vec::new();
        };
        (unit - unit % STRIDE..unit).for_each(|unit| self.remember(&mut remembered, unit));
        remembered
    }

    /// Whether one of the `later` units takes the place of `unit`.
    pub fn is_replaced(&self, unit: usize, later: &[usize]) -> bool {
        let kind = self.kinds[unit];
        kind.role != Role::Sentence && later.iter().any(|&it| it > unit && self.kinds[it] == kind)
    }

    fn remember(&self, remembered: &mut Vec<usize>, unit: usize) {
        let (kind, kind_of) = (self.kinds[unit], |unit: &usize| self.kinds[*unit]);
        remembered.retain(|it| kind_of(it) != kind);
        remembered.push(unit);
        let count = |kind: Kind| remembered.iter().filter(|it| kind_of(it).is_like(kind)).count();
        let oldest = |is: &dyn Fn(Kind) -> bool| remembered.iter().position(|it| is(kind_of(it)));
        let forgotten = if count(kind) > kind.quota() {
            oldest(&|it| it.is_like(kind))
        } else if remembered.len() > CAPACITY {
            let is_spare = |it: Kind| it.role != Role::Header && count(it) > 1;
            oldest(&is_spare).or_else(|| oldest(&|it| it.role != Role::Header))
        } else {
            None
        };
        if let Some(index) = forgotten {
            remembered.remove(index);
        }
    }
}

/// `row_above` is `None` unless the line above has cells, and then says whether it has digits.
fn kind(text: &str, has_digits: bool, row_above: Option<bool>) -> Kind {
    let start = opening(text, 400);
    let is_long_sentence = start.len() < text.len() && ends_in_stop(text);
    let (role, shape) = match cells(start).filter(|_| !is_long_sentence) {
        Some((mark, _)) => {
            let role = match (has_digits, row_above) {
                (false, None | Some(true)) if start.contains(char::is_alphabetic) => Role::Header,
                (true, None) => Role::FirstRow,
                _ => Role::Row,
            };
            (role, shape_of_row(start, mark))
        }
        None => match opening(start, 60).split_once([':', '：']) {
            Some((label, _)) if ends_in_stop(text) => (Role::Line, digest((shape(label), ':'))),
            None if ends_in_stop(text) => (Role::Sentence, digest(has_digits)),
            _ => (Role::Line, digest(shape(start))),
        },
    };
    let first_word = start.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    Kind { role, shape, first_word: digest(first_word) }
}

/// Which cells hold a number, a word or neither, so that a row with a blank or a ditto mark differs
/// from the row that it refers to.
fn shape_of_row(row: &str, mark: &str) -> u32 {
    let mut hasher = DefaultHasher::new();
    for cell in row.split(mark).filter(|cell| mark != "  " || !cell.trim().is_empty()) {
        cell.chars().find(|c| c.is_alphanumeric()).map(char::is_numeric).hash(&mut hasher);
    }
    hasher.finish() as u32
}

fn digest(value: impl Hash) -> u32 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish() as u32
}
