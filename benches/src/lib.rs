//! The types, replies and timer that the benchmarks share.

use std::hint::black_box;
use std::time::{Duration, Instant};

use llm_extract::{Finish, LlmOutput, StreamParser};
use serde::{Deserialize, Serialize};
use validator::Validate;

#[derive(Debug, PartialEq, Deserialize, Serialize, LlmOutput, Validate)]
#[llm(partial)]
pub struct Invoice {
    #[validate(length(min = 1))]
    pub number: String,
    pub vendor: String,
    pub currency: Currency,
    #[validate(nested)]
    pub lines: Vec<Line>,
    pub tax: Option<f64>,
    pub paid: bool,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, LlmOutput)]
#[serde(rename_all = "UPPERCASE")]
pub enum Currency {
    Usd,
    Eur,
    Gbp,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, LlmOutput, Validate)]
#[llm(partial)]
pub struct Line {
    #[validate(length(min = 1))]
    pub description: String,
    #[validate(range(min = 1))]
    pub quantity: u32,
    pub unit_price: f64,
}

fn with_lines(bytes: usize, description: impl Fn(usize) -> String) -> Invoice {
    let (mut lines, mut size) = (Vec::new(), 100);
    while size < bytes {
        let index = lines.len();
        let unit_price = (index * 37 % 4000) as f64 / 4.0 + 0.25;
        let line =
            Line { description: description(index), quantity: index as u32 % 12 + 1, unit_price };
        size += serde_json::to_string(&line).expect("a line serializes").len() + 6;
        lines.push(line);
    }
    let (number, vendor) = ("INV-2053".to_owned(), "Example Supplies Ltd".to_owned());
    Invoice { number, vendor, currency: Currency::Eur, lines, tax: Some(12.5), paid: false }
}

/// An invoice of short lines, about `bytes` long as JSON.
pub fn invoice(bytes: usize) -> Invoice {
    let goods =
        ["Copy paper, A4", "Toner cartridge (black)", "Desk lamp", "On-site support, per hour"];
    with_lines(bytes, |index| format!("{} #{index}", goods[index % goods.len()]))
}

/// An invoice that is mostly long strings with escapes.
pub fn wordy(bytes: usize) -> Invoice {
    let paragraph = "The \"standard\" terms apply to all of the goods that are listed below.\n\tPayment is due within thirty days, to the account named on the first page.\n";
    with_lines(bytes, |_| paragraph.repeat(12))
}

/// JSON as models write it: one line, with a space after each colon and comma.
pub fn clean(invoice: &Invoice) -> String {
    serde_json::to_string(invoice)
        .expect("an invoice serializes")
        .replace("\":", "\": ")
        .replace(",\"", ", \"")
        .replace("},{", "}, {")
}

pub fn fenced(clean: &str) -> String {
    format!("Here is the invoice:\n```json\n{clean}\n```\nTell me if anything looks off.")
}

/// A trailing comma in every list item.
pub fn damaged(clean: &str) -> String {
    clean.replace("}, {", ",}, {").replace("}]", ",}]")
}

/// A trailing comma and a key with no quotes in every list item.
pub fn with_bare_keys(clean: &str) -> String {
    damaged(clean).replace("\"quantity\"", "quantity")
}

/// As Python prints it: every key and string in single quotes, and `False`.
pub fn python(clean: &str) -> String {
    clean.replace('"', "'").replace(": false", ": False")
}

/// Reads a reply in pieces of 16 bytes, and looks at the partial value after each.
pub fn streamed(text: &str) -> Invoice {
    let mut stream = StreamParser::<Invoice>::new();
    for start in (0..text.len()).step_by(16) {
        stream.push(&text[start..text.len().min(start + 16)]);
        black_box(stream.partial());
    }
    let lines = stream.partial().and_then(|partial| partial.lines.as_ref()).map(Vec::len);
    let value = stream.finish(Finish::Stop).expect("a value").value;
    assert_eq!(lines, Some(value.lines.len()));
    value
}

/// A value that is left open, and the piece that is then repeated.
pub const OPEN_FLOOD: (&str, &str) = ("{\"lines\": [", "<think>");

/// What hostile or degenerate replies are made of.
pub const FLOODS: [&str; 13] = [
    "[",
    "{\"a\":",
    "{ ",
    "\"",
    "[1] ",
    "/*",
    "<think>",
    "```json\n{}\n```\n",
    "{\"number\": \"a\"} ",
    "{a:?} ",
    "<",
    "<parameter=a>1</parameter>",
    "<a ",
];

pub fn flood(piece: &str, bytes: usize) -> String {
    piece.repeat(bytes / piece.len())
}

/// The seconds that each job takes.
pub fn race(jobs: &[&dyn Fn()]) -> Vec<f64> {
    let time = |job: &dyn Fn(), times: u32| {
        let start = Instant::now();
        (0..times).for_each(|_| job());
        start.elapsed().as_secs_f64() / f64::from(times)
    };
    let repeats: Vec<_> = jobs.iter().map(|job| (0.001 / time(job, 2)).ceil() as u32).collect();
    let (mut best, start, mut rounds) = (vec![f64::MAX; jobs.len()], Instant::now(), 0);
    while rounds < 3 || start.elapsed() < Duration::from_secs(2) {
        for (index, job) in jobs.iter().enumerate() {
            best[index] = best[index].min(time(job, repeats[index]));
        }
        rounds += 1;
    }
    best
}
