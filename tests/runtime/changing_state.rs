//! Generated lists in which a line changes how the rows below it are read, and other lines of the
//! same look change nothing. The model reads the text that it is shown from the top, and ignores
//! the items that it is told of.

use fastrand::Rng;
use llm_extract::{Extractor, LlmOutput, Request};
use serde::Serialize;
use serde_json::json;

use crate::fixtures::*;

#[derive(Clone, Debug, Default, PartialEq, LlmOutput, Serialize)]
struct Row {
    #[llm(grounded)]
    id: String,
    #[llm(grounded)]
    owner: Option<String>,
    #[llm(grounded)]
    group: Option<String>,
    is_refund: bool,
    debit: f64,
    credit: f64,
}

/// In each template, `@` stands for a name, `#` for a number, and `~` for a word that is seldom
/// the same twice.
struct Layout {
    name: &'static str,
    opening: &'static str,
    /// The lines that change the state, which are printed in turn.
    changes: &'static [(&'static str, Effect)],
    /// The lines that change nothing.
    decoys: &'static [&'static str],
    /// `ID`, `A` and `B` stand for the row's id and its two amounts.
    row: &'static str,
}

#[derive(Clone, Copy)]
enum Effect {
    Owner,
    Group,
    NoOwner,
    /// Names the owner of the rows above, back to the last such line.
    OwnerAbove,
    Refunds(bool),
    CreditFirst(bool),
    Scale(f64),
}
use Effect::*;

const LAYOUTS: &[Layout] = &[
    Layout {
        name: "a header, and a line of words with as many cells",
        opening: "",
        changes: &[
            ("Item,Debit,Credit\n", CreditFirst(false)),
            ("Item,Credit,Debit\n", CreditFirst(true)),
        ],
        decoys: &["Carried,forward,overleaf\n", "Item,Checked,Signed\n"],
        row: "ID,A,B\n",
    },
    Layout {
        name: "a sentence that changes the order of the columns",
        opening: "Ledger for the year\n\n",
        changes: &[
            ("Note: debits come first from here on.\n", CreditFirst(false)),
            ("Note: credits come first from here on.\n", CreditFirst(true)),
        ],
        decoys: &["Note: figures are audited from here on.\n", "Note: checked by ~ on day #.\n"],
        row: "ID  A  B\n",
    },
    Layout {
        name: "Markdown tables",
        opening: "# Ledger\n",
        changes: &[
            ("\n| Item | Debit | Credit |\n|---|---|---|\n", CreditFirst(false)),
            ("\n| Item | Credit | Debit |\n|---|---|---|\n", CreditFirst(true)),
        ],
        decoys: &["| Subtotal | not | shown |\n", "| Total | #.00 | #.00 |\n"],
        row: "| ID | A | B |\n",
    },
    Layout {
        name: "titles that give a value which is never printed",
        opening: "FIRST HARBOUR BANK\n",
        changes: &[("\nPURCHASES\n", Refunds(false)), ("\nRETURNS\n", Refunds(true))],
        decoys: &["\nCONTINUED\n", "\nPage #\n\u{c}FIRST HARBOUR BANK\n"],
        row: "ID\tA\tB\n",
    },
    Layout {
        name: "a scale",
        opening: "Results by product\n",
        changes: &[("(in units)\n", Scale(1.0)), ("(in thousands)\n", Scale(1_000.0))],
        decoys: &["(as restated)\n", "(see note #)\n"],
        row: "ID ....... A ....... B\n",
    },
    Layout {
        name: "two levels of one look",
        opening: "",
        changes: &[("Region: @\n", Group), ("Store: @\n", Owner), ("Store: @\n", Owner)],
        decoys: &["Clerk: ~\n", "Till: #\n"],
        row: "  - ID sold for A, tax B\n",
    },
    Layout {
        name: "a log",
        opening: "",
        changes: &[("--- @ took over ---\n", Owner), ("--- moved to @ ---\n", Group)],
        decoys: &["--- ~ has joined ---\n", "[09:15] <bot> waiting for ~\n"],
        row: "[09:14] <bot> booked ID at A against B\n",
    },
    Layout {
        name: "records with a type code",
        opening: "01,HEADER,0.00,0.00\n",
        changes: &[("03,@,0.00,0.00\n", Owner)],
        decoys: &["49,~,#.00,#.00\n"],
        row: "16,ID,A,B\n",
    },
    Layout {
        name: "JSON Lines",
        opening: "",
        changes: &[
            ("{\"event\": \"login\", \"user\": \"@\"}\n", Owner),
            ("{\"event\": \"mode\", \"to\": \"undo\"}\n", Refunds(true)),
            ("{\"event\": \"logout\"}\n", NoOwner),
            ("{\"event\": \"mode\", \"to\": \"sell\"}\n", Refunds(false)),
        ],
        decoys: &["{\"event\": \"ping\", \"from\": \"~\"}\n"],
        row: "{\"event\": \"sale\", \"id\": \"ID\", \"out\": A, \"in\": B}\n",
    },
    Layout {
        name: "minutes in prose",
        opening: "The committee met at nine. ",
        changes: &[("\n\nThe meeting turned to the @ office next. ", Owner)],
        decoys: &["\n\nThe meeting thanked ~ for the report. ", "Nobody from ~ objected. "],
        row: "It approved ID at A with B in reserve. ",
    },
    Layout {
        name: "records of several lines",
        opening: "; exported settings\n",
        changes: &[("\n[site @]\n", Owner), ("\n[end of site]\n", NoOwner)],
        decoys: &["\n[comment ~]\n"],
        row: "\nid = ID\nout = A\nin = B\n",
    },
    Layout {
        name: "a header, and many notes that differ",
        opening: "",
        changes: &[
            ("Item  Debit  Credit\n", CreditFirst(false)),
            ("Item  Credit  Debit\n", CreditFirst(true)),
        ],
        decoys: &["~  ~  ~\n", "~ ~: ~\n~, ~ (~)\n* ~ ~\n~ - #\n~/~ #\n~? ~!\n~; ~\n"],
        row: "ID  A  B\n",
    },
    Layout {
        name: "two scales, of which neither is printed in the rows",
        opening: "",
        changes: &[("(in thousands)\n", Scale(1e3)), ("(in millions)\n", Scale(1e6))],
        decoys: &["(in review)\n", "(in ~)\n"],
        row: "ID;A;B\n",
    },
    Layout {
        name: "a total that names the owner of the rows above it",
        opening: "Item  Debit  Credit\n",
        changes: &[("End of the entries for @\n", OwnerAbove)],
        decoys: &["End of page #\n"],
        row: "ID  A  B\n",
    },
    Layout {
        name: "XML",
        opening: "<?xml version=\"1.0\"?>\n",
        changes: &[
            ("<set mode=\"undo\"/>\n", Refunds(true)),
            ("<set clerk=\"@\"/>\n", Owner),
            ("<set mode=\"sell\"/>\n", Refunds(false)),
        ],
        decoys: &["<set printer=\"~\"/>\n"],
        row: "<sale>\n  <id>ID</id>\n  <out>A</out>\n  <in>B</in>\n</sale>\n",
    },
    Layout {
        name: "an HTML table whose header changes",
        opening: "<table>\n",
        changes: &[
            ("<tr><th>Item</th><th>Debit</th><th>Credit</th></tr>\n", CreditFirst(false)),
            ("<tr><th>Item</th><th>Credit</th><th>Debit</th></tr>\n", CreditFirst(true)),
        ],
        decoys: &["<tr><th>~</th><th>~</th><th>~</th></tr>\n"],
        row: "<tr><td>ID</td><td>A</td><td>B</td></tr>\n",
    },
    Layout {
        name: "records between rules, with a line that is not extracted",
        opening: "",
        changes: &[("** Returns **\n", Refunds(true)), ("** Sales **\n", Refunds(false))],
        decoys: &["** ~ **\n"],
        row: "Item: ID\nOut: A\nIn: B\nStatus: posted\n----------\n",
    },
    Layout {
        name: "a sentence in a paragraph between two lists",
        opening: "",
        changes: &[
            (
                "\nThese are stated in units. They were checked twice. Nothing was left out.\n\n",
                Scale(1.0),
            ),
            (
                "\nThese are stated in hundreds. They were checked twice. Nothing was left out.\n\n",
                Scale(1e2),
            ),
        ],
        decoys: &["\nThese were sent to ~. They were filed there. No reply came.\n\n"],
        row: "* ID: A out and B in\n",
    },
    Layout {
        name: "YAML with comments",
        opening: "entries:\n",
        changes: &[
            ("  // undone from here\n", Refunds(true)),
            ("  // sold from here\n", Refunds(false)),
        ],
        decoys: &["  // ~ from here\n"],
        row: "  - id: ID\n    out: A\n    in: B\n",
    },
    Layout {
        name: "quoted cells, with Windows line ends",
        opening: "",
        changes: &[
            ("\"Item\",\"Credit\",\"Debit\"\r\n", CreditFirst(true)),
            ("\"Branch\",\"@\",\"\"\r\n", Owner),
            ("\"Item\",\"Debit\",\"Credit\"\r\n", CreditFirst(false)),
        ],
        decoys: &["\"Item\",\"~\",\"~\"\r\n", "\"Sum\",\"#.00\",\"#.00\"\r\n"],
        row: "\"ID\",\"A\",\"B\"\r\n",
    },
];

const NAMES: [&str; 5] = ["Leeds", "Porto", "Ghent", "Turin", "Malmo"];

fn generated(layout: &Layout, random: &mut Rng) -> String {
    let (mut text, mut turn) = (layout.opening.to_owned(), 0);
    let (run, decoy_run) = (random.usize(3..30), random.usize(2..12));
    for n in 0..random.usize(40..80) {
        let mut lines = String::new();
        if n == 0 || random.usize(..run) == 0 {
            lines += &layout.changes[turn % layout.changes.len()].0.replace('@', NAMES[turn % 5]);
            turn += 1;
        }
        while random.usize(..decoy_run) == 0 {
            lines += random.choice(layout.decoys).unwrap();
        }
        for c in lines.chars() {
            match c {
                '#' => text += &random.u32(1..99).to_string(),
                '~' => {
                    text.push(random.uppercase());
                    text.extend((0..random.usize(3..8)).map(|_| random.lowercase()));
                }
                _ => text.push(c),
            }
        }
        let row = layout.row.replace('A', &format!("{}.25", 100 + n));
        text += &row.replace('B', &format!("{}.75", 500 + n)).replace("ID", &format!("P-7{n:03}"));
    }
    text
}

/// Each row of `text`, with the byte at which its id is.
fn rows(layout: &Layout, text: &str) -> Vec<(usize, Row)> {
    let mut changes = Vec::new();
    for ((line, effect), name) in layout.changes.iter().flat_map(|it| NAMES.map(|name| (it, name)))
    {
        let line = line.replace('@', name);
        let found = text.match_indices(line.trim().lines().next().unwrap());
        changes.extend(found.map(|(at, _)| (at, *effect, name)));
    }
    changes.sort_by_key(|(at, ..)| *at);
    let mut changes = changes.into_iter().peekable();
    let (mut row, mut is_credit_first, mut scale) = (Row::default(), false, 1.0);
    let mut rows = Vec::new();
    for (at, _) in text.match_indices("P-7") {
        while let Some((_, effect, name)) = changes.next_if(|it| it.0 < at) {
            match effect {
                Owner => row.owner = Some(name.to_owned()),
                Group => row.group = Some(name.to_owned()),
                NoOwner => row.owner = None,
                OwnerAbove => {}
                Refunds(is_on) => row.is_refund = is_on,
                CreditFirst(is_on) => is_credit_first = is_on,
                Scale(factor) => scale = factor,
            }
        }
        if let Some((_, OwnerAbove, name)) = changes.peek() {
            row.owner = Some((*name).to_owned());
        } else if matches!(layout.changes[0].1, OwnerAbove) {
            row.owner = None;
        }
        let words = text[at + 6..].split(|c: char| !c.is_ascii_digit() && c != '.');
        let mut amounts: Vec<f64> = words.filter_map(|it| it.parse().ok()).take(2).collect();
        amounts.resize(2, 0.0);
        amounts.rotate_left(usize::from(is_credit_first));
        let (id, debit, credit) = (text[at..at + 6].into(), amounts[0] * scale, amounts[1] * scale);
        rows.push((at, Row { id, debit, credit, ..row.clone() }));
    }
    rows
}

fn answer(layout: &Layout, request: &Request) -> Vec<Row> {
    let [before, own, after] =
        ["context-before", "document", "context-after"].map(|it| block(request, it));
    let own_bytes = before.len() + 1..before.len() + 1 + own.len();
    let rows = rows(layout, &format!("{before}\n{own}\n{after}")).into_iter();
    rows.filter(|(at, _)| own_bytes.contains(at)).map(|it| it.1).collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Right,
    RightButDoubted,
    WrongAndDoubted,
    WrongInSilence,
}

fn verdict(layout: &'static Layout, text: &str, chars: usize, concurrency: usize) -> Verdict {
    let extractor =
        Extractor::new(model(|request| Ok(stop(json!(answer(layout, request)).to_string()))));
    let list = extractor.keep_doubts(true).extract_list::<Row>(text).chunk_chars(chars);
    let list = list.concurrency(concurrency).blocking().unwrap();
    let right: Vec<_> = rows(layout, text).into_iter().map(|it| it.1).collect();
    match (list.value == right, list.doubts.is_empty()) {
        (true, true) => Verdict::Right,
        (true, false) => Verdict::RightButDoubted,
        (false, false) => Verdict::WrongAndDoubted,
        (false, true) => Verdict::WrongInSilence,
    }
}

fn seeded_verdict(layout: &'static Layout, seed: u64, concurrency: usize) -> Verdict {
    let mut random = Rng::with_seed(seed);
    let text = generated(layout, &mut random);
    let chars = random.usize(if seed.is_multiple_of(2) { 1..200 } else { 200..900 });
    verdict(layout, &text, chars, concurrency)
}

#[test]
fn a_list_is_right_or_doubted_whatever_hides_the_line_that_changed_its_state() {
    use Verdict::*;
    let rounds = rounds(2);
    let mut faults = Vec::new();
    for (layout, concurrency) in LAYOUTS.iter().flat_map(|it| [(it, 1), (it, 4)]) {
        let round = |seed| seeded_verdict(layout, seed, concurrency);
        let verdicts: Vec<_> = (0..rounds).map(round).collect();
        let counts = [Right, RightButDoubted, WrongAndDoubted, WrongInSilence]
            .map(|kind| (kind, verdicts.iter().filter(|it| **it == kind).count()));
        println!("{counts:?} {concurrency} at once: {}", layout.name);
        // One at a time, the chunks can be shown all that is printed above them.
        let must_be_right = concurrency == 1 && !matches!(layout.changes[0].1, OwnerAbove);
        let is_fault = |it: &Verdict| *it == WrongInSilence || (must_be_right && *it != Right);
        let seed = verdicts.iter().position(is_fault);
        faults.extend(seed.map(|it| format!("{}, {concurrency} at once, seed {it}", layout.name)));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// In the first text, two headers with the same words stand one row apart. In the second, nearly
/// every record has a note above it.
#[test]
fn a_change_is_noticed_where_notes_are_dense() {
    for (name, seed) in [("a header, and many notes", 2), ("records between rules", 8)] {
        let layout = LAYOUTS.iter().find(|it| it.name.starts_with(name)).unwrap();
        assert_ne!(seeded_verdict(layout, seed, 4), Verdict::WrongInSilence, "{name}");
    }
}

#[test]
fn the_line_that_sends_rows_to_one_list_or_another_is_remembered() {
    #[derive(Debug, LlmOutput)]
    struct Sales {
        purchases: Vec<String>,
        refunds: Vec<String>,
    }
    const LAYOUT: Layout = Layout {
        name: "two lists",
        opening: "",
        changes: &[("Now buying\n", Refunds(false)), ("Now refunding\n", Refunds(true))],
        decoys: &["Now ~\n"],
        row: "ID  A  B\n",
    };
    let ids = |rows: &[Row], is_refund| -> Vec<_> {
        rows.iter().filter(|row| row.is_refund == is_refund).map(|row| row.id.clone()).collect()
    };
    let extractor = Extractor::new(model(move |request| {
        let rows = answer(&LAYOUT, request);
        Ok(stop(json!({"purchases": ids(&rows, false), "refunds": ids(&rows, true)}).to_string()))
    }));
    for seed in 0..3 {
        let text = generated(&LAYOUT, &mut Rng::with_seed(seed));
        let right: Vec<_> = rows(&LAYOUT, &text).into_iter().map(|it| it.1).collect();
        let sales =
            extractor.extract_long::<Sales>(&text).chunk_chars(150).blocking().unwrap().value;
        assert_eq!([sales.purchases, sales.refunds], [ids(&right, false), ids(&right, true)]);
    }
}

#[test]
fn chunks_that_run_at_once_are_not_doubted_for_notes_that_change_nothing() {
    const LAYOUT: Layout = Layout {
        name: "a statement",
        opening: "~ Bank\n~ Street\n~ Town\n~ County\n~ Land\n\nItem  Debit  Credit\n",
        changes: &[("\nPage #\n\u{c}Item  Debit  Credit\n", CreditFirst(false))],
        decoys: &["Checked by ~\n", "\nOur terms may change. Write to ~ with any question.\n\n"],
        row: "ID  A  B\n",
    };
    for seed in 0..6 {
        let text = generated(&LAYOUT, &mut Rng::with_seed(seed));
        assert_eq!(verdict(&LAYOUT, &text, 300, 4), Verdict::Right, "seed {seed}");
    }
}
