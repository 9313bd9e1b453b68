//! Puts the words of a page in reading order, whether they come from a PDF or from OCR.
//!
//! Words are grouped by [`direction`] and joined into [`lines`] of cells. Columns of [`prose`] are
//! taken one after another. What is left is searched for [`tables`], whose [`columns`] and [`rows`]
//! are then worked out. Distances are in ems, the size of the text, and `y` grows downwards.

mod columns;
mod direction;
mod headings;
mod lines;
mod prose;
mod rows;
mod rules;
mod tables;
mod word;

pub use direction::straighten;
use hayro::kurbo;
pub use rules::Rules;
pub use word::{Word, is_right_to_left};

use crate::text::Text;

/// What is on a page.
#[derive(Clone, Default)]
pub struct Marks {
    /// In the order in which they were drawn or recognised.
    pub words: Vec<Word>,
    /// Straight lines, such as the borders of cells.
    pub rules: Vec<kurbo::Line>,
}

/// Lays out the pages of one file. It remembers the columns of recent tables, since a table often
/// goes on over a page without its headings.
#[derive(Default)]
pub struct Layout {
    tables: tables::Tables,
}

impl Layout {
    pub fn page(&mut self, marks: Marks) -> Text {
        let mut text = Text::default();
        for group in direction::groups(marks.words) {
            let rules = Rules::new(&marks.rules, group.angle);
            let lines = lines::build(group.words, group.headings, &rules);
            for region in prose::regions(lines, &rules) {
                text.append("\n\n", &self.tables.write(region, &rules));
            }
        }
        text
    }
}
