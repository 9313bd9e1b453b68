//! Time, as a ratio to `serde_json`'s typed parse of the clean reply in the same run.
//!
//! The contenders take turns in each of many rounds, and the fastest round of each counts.

use std::hint::black_box;
use std::time::Instant;

use llm_extract::{Dialect, Finish};
use llm_extract_benches::*;
use validator::Validate;

type Parse = fn(&str) -> Option<Invoice>;

const SERDE: Parse = |text| serde_json::from_str(text).ok();
const OURS: Parse = |text| llm_extract::parse(text, Finish::Stop).ok().map(|parsed| parsed.value);

const CONTENDERS: [(&str, Parse); 5] = [
    ("llm-extract", OURS),
    ("serde_json + validator", |text| SERDE(text).filter(|invoice| invoice.validate().is_ok())),
    ("json5", |text| json5::from_str(text).ok()),
    ("llm_json", |text| SERDE(&llm_json::repair_json(text, &Default::default()).ok()?)),
    ("jsonrepair", |text| SERDE(&jsonrepair::repair_json(text, &Default::default()).ok()?)),
];

/// A contender that fails, or gives another value, is not timed.
fn row(label: &str, expected: &Invoice, clean: &str, reply: &str) {
    let is_right: Vec<_> =
        CONTENDERS.iter().map(|(_, parse)| parse(reply).as_ref() == Some(expected)).collect();
    assert!(is_right[0] && SERDE(clean).as_ref() == Some(expected));
    let job = |parse: Parse, text| move || drop(black_box(parse(black_box(text))));
    let right = CONTENDERS.iter().zip(&is_right).filter(|(_, right)| **right);
    let jobs: Vec<_> = [job(SERDE, clean)]
        .into_iter()
        .chain(right.map(|((_, parse), _)| job(*parse, reply)))
        .collect();
    let times = race(&jobs.iter().map(|job| job as &dyn Fn()).collect::<Vec<_>>());
    let mut ratios = times[1..].iter().map(|time| format!("{:.2}", time / times[0]));
    let cells: Vec<_> = is_right
        .iter()
        .map(|&right| if right { ratios.next().unwrap() } else { "fails".into() })
        .collect();
    println!("| {label} | {} |", cells.join(" | "));
}

fn parsing() {
    println!(
        "| Reply | {} |\n|---|---|---|---|---|---|",
        CONTENDERS.map(|(name, _)| name).join(" | ")
    );
    for (size, bytes) in [("1 KB", 1_000), ("100 KB", 100_000), ("1 MB", 1_000_000)] {
        let value = invoice(bytes);
        let text = clean(&value);
        row(&format!("{size}, clean"), &value, &text, &text);
        row(&format!("{size}, prose and a fence"), &value, &text, &fenced(&text));
        row(&format!("{size}, trailing commas"), &value, &text, &damaged(&text));
        row(&format!("{size}, those and unquoted keys"), &value, &text, &with_bare_keys(&text));
        row(&format!("{size}, Python's notation"), &value, &text, &python(&text));
    }
    let value = wordy(100_000);
    let text = clean(&value);
    row("100 KB, long strings with escapes", &value, &text, &text);
}

fn scaling() {
    let (small, large) = (clean(&invoice(1_000_000)), clean(&invoice(10_000_000)));
    for (name, parse) in [("llm-extract", OURS), ("serde_json", SERDE)] {
        let times =
            race(&[&|| assert!(parse(&small).is_some()), &|| assert!(parse(&large).is_some())]);
        let ratio = times[1] / large.len() as f64 / (times[0] / small.len() as f64);
        println!("{name}: time per byte at 10 MB over that at 1 MB: {ratio:.2}");
    }
}

/// The `targets` benchmark has the streams of short strings.
fn streaming() {
    let value = wordy(100_000);
    let text = clean(&value);
    assert_eq!(streamed(&text), value);
    let times = race(&[&|| drop(black_box(OURS(&text))), &|| drop(black_box(streamed(&text)))]);
    println!("100 KB of long strings as a stream: {:.1} whole parses", times[1] / times[0]);
}

fn floods() {
    println!("| Flood | Code | 1 MB, ms | 10 MB, ms |\n|---|---|---|---|");
    for (start, piece) in FLOODS.map(|piece| ("", piece)).into_iter().chain([OPEN_FLOOD]) {
        let [small, large] =
            [1_000_000, 10_000_000].map(|bytes| start.to_owned() + &flood(piece, bytes));
        let fail = |text| {
            llm_extract::parse::<Invoice>(text, Finish::Stop).expect_err("no invoice").code()
        };
        let times = race(&[&|| _ = black_box(fail(&small)), &|| _ = black_box(fail(&large))]);
        println!(
            "| `{start}{}` | {} | {:.1} | {:.1} |",
            piece.replace('\n', "⏎").replace("```", "~~~"),
            fail(&large),
            times[0] * 1e3,
            times[1] * 1e3
        );
    }
}

fn schemas() {
    let get =
        || drop(black_box(llm_extract::schema::<Invoice>(Dialect::OpenAi).expect("a schema")));
    let start = Instant::now();
    get();
    let first = start.elapsed().as_secs_f64();
    println!(
        "schema: the first call takes {:.0} times as long as a later one",
        first / race(&[&get])[0]
    );
}

fn main() {
    let wanted = std::env::args().nth(1).filter(|name| !name.starts_with('-'));
    let parts: [(&str, fn()); 5] = [
        ("parsing", parsing),
        ("scaling", scaling),
        ("streaming", streaming),
        ("floods", floods),
        ("schemas", schemas),
    ];
    for (_, part) in
        parts.iter().filter(|(name, _)| wanted.as_ref().is_none_or(|wanted| wanted == name))
    {
        part();
        println!();
    }
}
