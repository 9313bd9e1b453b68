//! The pictures of the documents' pages, and where each word stands on them.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use llm_extract::files::{File, WordBox};
use maud::{Markup, html};
use serde::Serialize;

use super::notes::Offsets;
use crate::lines::Line;

/// Enough to read an A4 page's small print.
const LONGEST_SIDE: u32 = 1400;

/// Of a longer file, only these pages and those with evidence are drawn.
const FIRST_PAGES: usize = 5;

/// A browser holds the whole page in memory, so its pictures stop at this size.
pub const MOST_MEGABYTES: usize = 200;

/// Elements that hold pictures, which a browser decodes only when they are shown.
#[derive(Default)]
pub struct Pictures {
    pub elements: Vec<Markup>,
    bytes: usize,
}

/// One document's part. `page/types.d.ts` describes each field.
#[derive(Default, Serialize)]
pub struct Pages {
    pictures: Vec<(usize, String)>,
    words: Vec<(usize, usize, usize, f64, f64, f64, f64)>,
}

impl Pictures {
    pub fn is_full(&self) -> bool {
        self.bytes >= MOST_MEGABYTES * 1_000_000
    }

    /// Draws a file's pages. One that cannot be drawn is left out, since its text is still shown.
    pub fn add(&mut self, file: &File, line: &Line, offsets: &Offsets) -> Pages {
        let with_evidence: BTreeSet<_> = line.pages.values().collect();
        let mut drawn = Pages::default();
        for (number, page) in (1..).zip(file.pages()) {
            let is_wanted = number <= FIRST_PAGES || with_evidence.contains(&number);
            if !is_wanted || self.is_full() {
                continue;
            }
            let Ok(Some(image)) = page.image(LONGEST_SIDE) else { continue };
            let id = format!("picture-{}", self.elements.len());
            let source =
                format!("data:{};base64,{}", image.media_type, BASE64_STANDARD.encode(image.bytes));
            self.bytes += source.len();
            self.elements.push(html! { template id=(id) data-source=(source) {} });
            drawn.pictures.push((number, id));

            let rounded = |share: f64| (share * 1e4).round() / 1e4;
            for WordBox { span, left, top, width, height, .. } in file.boxes(page.span()) {
                let [left, top, width, height] = [left, top, width, height].map(rounded);
                let span = offsets.in_utf16([span.start, span.end]);
                drawn.words.extend(
                    span.map(|[start, end]| (start, end, number, left, top, width, height)),
                );
            }
        }
        drawn
    }
}
