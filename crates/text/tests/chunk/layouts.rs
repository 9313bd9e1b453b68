//! No layout loses an item at a cut, whatever the size of the chunks.

use fastrand::Rng;

use crate::{chunks, found};

/// A document is `top`, then its items with `between` them, then `bottom`.
struct Layout {
    name: &'static str,
    top: &'static str,
    /// `#` is the item's number, `~` a few words, `^` a name, `$` an amount and `¶` a paragraph.
    /// `Ⅹ` is that number in Roman numerals. What is in `«»` comes up to twice.
    item: &'static str,
    between: &'static str,
    bottom: &'static str,
}

const fn layout(name: &'static str, [top, item, between, bottom]: [&'static str; 4]) -> Layout {
    Layout { name, top, item, between, bottom }
}

const LAYOUTS: &[Layout] = &[
    layout("headings", ["", "♯♯ Decision #\n\nThe board agreed.", "\n\n", "\n"]),
    layout("sections", ["♯ Minutes\n\n¶\n\n", "♯♯ Item #\n¶«\n\n♯♯♯ ^\n\n¶»", "\n", ""]),
    layout("underlined", ["Notes\n=====\n\n", "^ #\n-------\n\n¶«\n\n¶»", "\n\n", ""]),
    layout(
        "clauses",
        ["LEASE\n\n¶\n\n", "#. ^\n\n¶\n\n«¶\n\n»The fee is $.", "\n\n", "\n\nSigned"],
    ),
    layout("articles", ["¶\n\n", "Article #\n\n¶«\n\n1. ¶\n\n2. ¶»", "\n\n", ""]),
    layout("numbered paragraphs", ["", "#. ¶«\n\n(a) ¶\n\n(b) ¶»", "\n\n", ""]),
    layout("close clauses", ["LEASE\n", "Clause #: ^\n¶«\n¶»", "\n", ""]),
    layout("titles", ["", "^ and ^\n\n¶ It is no. #.«\n\n¶»", "\n\n", ""]),
    layout(
        "statement",
        ["Account DE-4471\n", "2026-01-02  Card payment\n            REF #   $", "\n", ""],
    ),
    layout("ragged statement", ["", "02/01/2026 ^ #«\n    ~ $»", "\n", "\nClosing balance $"]),
    layout("flush statement", ["Statement\n", "2026-01-02 ^ #\n^ ~ $", "\n", ""]),
    layout(
        "quoted cells",
        ["id,address,total\n", "#,\"12 High St«\n^, ~»\nLondon\",$", "\n", "\n"],
    ),
    layout("quoted paragraphs", ["", "\"^ said \"\"no\"\".\n\n¶\";#", "\n", ""]),
    layout("fields", ["", "Name: P#\nCity: Oslo\nTotal: $", "\n", "\n"]),
    layout("fields and a total", ["Total: $\n", "Name: ^ #\nCity: ^\nTotal: $", "\n", ""]),
    layout("optional fields", ["Guests\n", "Name: ^ #«\nNote: ¶»\nTotal: $", "\n", "\nTotal: $"]),
    layout("fields apart", ["Guests\n\n", "Name: ^\nRoom #\nTotal: $", "\n\n", ""]),
    layout("fields far apart", ["", "Q: Why ~ #?\n\nA: ¶", "\n\n", ""]),
    layout("ruled fields", ["", "From: ^\nSubject: ~ #\n\n¶«\n\n¶»", "\n\n---\n\n", ""]),
    layout("cards", ["", "^ ^\nPhone: #\nOwes: $", "\n", ""]),
    layout("Markdown table", ["♯ Stock\n\n| a | b |\n|---|---|\n", "| # | ¶ |", "\n", "\n\n¶"]),
    layout("bullets", ["To do:\n", "- ^ #«\n  - ~»", "\n", ""]),
    layout(
        "JSON",
        [
            "[\n",
            "  {\n    \"id\": #,\n    \"tags\": [«\n      \"~\",»\n      \"¶\"\n    ]\n  }",
            ",\n",
            "\n]",
        ],
    ),
    layout(
        "JSON on a line",
        [
            "{\"n\":1,\"rows\":[",
            "{\"id\":#,\"note\":\"¶ }, {\",\"at\":{\"x\":1,\"y\":$}}",
            ",",
            "]}",
        ],
    ),
    layout("JSON lines", ["", "{\"id\": #, \"note\": \"¶\"}", "\n", "\n"]),
    layout(
        "YAML",
        ["people:\n", "- id: #\n  name: ^«\n  note: >\n    ¶\n    ¶»\n  total: $", "\n", ""],
    ),
    layout(
        "YAML map",
        ["people:\n", "  p#:\n    name: ^\n    tags:\n    - ~«\n    - ~»", "\n", ""],
    ),
    layout(
        "HTML",
        [
            "<table>\n<tr><th>No</th><th>Sum</th></tr>\n",
            "<tr>\n<td>#</td>\n<td>¶</td>\n</tr>",
            "\n",
            "\n</table>",
        ],
    ),
    layout("HTML on a line", ["<ul>", "<li><b>#</b> <i>^</i><br>¶</li>", "", "</ul>"]),
    layout(
        "log with traces",
        [
            "",
            "2026-03-01T10:00:00Z ERROR job # failed«\n    at ^.run(main.rs:12)»\nCaused by: ~",
            "\n",
            "",
        ],
    ),
    layout("INI", ["; hosts\n", "[host#]\nname = ^\nport = $«\ntag = ~»", "\n", ""]),
    layout(
        "XML",
        [
            "<?xml version=\"1.0\"?>\n<orders>\n",
            "  <order id=\"#\">\n    <who>^</who>«\n    <line sum=\"$\"/>»\n  </order>",
            "\n",
            "\n</orders>",
        ],
    ),
    layout(
        "capital sections",
        [
            "AGREEMENT\n\n¶\n\n",
            "SECTION #. GOODS AND SERVICES\n\n¶\n\n¶\n\nThe penalty is $ euros.",
            "\n\n",
            "",
        ],
    ),
    layout("dotted clauses", ["", "Clause #. ^\n\n#.1 ¶\n\n#.2 ¶\n\nFee: $", "\n\n", ""]),
    layout(
        "Chinese clauses",
        ["", "第#条 租金\n\n承租人应当按时支付租金。\n\n金额为$元。", "\n\n", ""],
    ),
    layout("bare addresses", ["", "^ ^\n# High Street\nLondon", "\n", ""]),
    layout("receipt", ["SHOP\n", "^ ~ #\n2 x $", "\n", "\nTOTAL $"]),
    layout(
        "git log",
        ["", "commit a#f\nAuthor: ^\nDate: 2026-01-02\n\n    ¶«\n\n    ¶»", "\n\n", ""],
    ),
    layout(
        "HTML sections",
        ["<body>\n", "<h2>Item #</h2>\n<p>¶</p>«\n<p>¶</p>»", "\n", "\n</body>"],
    ),
    layout("Roman articles", ["", "ARTICLE Ⅹ\n\n^\n\n¶\n\nThe fee is $.", "\n\n", ""]),
    layout("titles of two lines", ["", "^ and ^\nOn ~\n\n¶\n\nIt is no. #.", "\n\n", ""]),
    layout("reviews", ["", "^ ^\n★★★\nOrder #. ¶", "\n", ""]),
    layout("Python, cut short", ["[", "{'id': #, 'who': '^'}", ", ", ""]),
    layout("wide stops", ["", "品目#は１．５円です．", "", ""]),
    layout("wide semicolons", ["", "第#项已经完成；", "", ""]),
    layout("Thai", ["", "สินค้าหมายเลข#มีราคาสิบบาท", " ", ""]),
    layout("transcript", ["so ", "order # was for ~", " ", ""]),
];

fn fill(template: &str, number: usize, random: &mut Rng) -> String {
    const WORDS: [&str; 12] = [
        "tenant", "shall", "keep", "garden", "notice", "within", "thirty", "days", "of", "the",
        "payment", "goods",
    ];
    const NAMES: [&str; 12] = [
        "Ann",
        "Bergen",
        "Carlos",
        "Delivery",
        "Eve",
        "Fatima",
        "Goods",
        "Hiro",
        "Insurance",
        "Jon",
        "Kim",
        "Liability",
    ];
    if let Some((before, rest)) = template.split_once('«') {
        let (part, after) = rest.split_once('»').unwrap();
        return fill(&[before, &part.repeat(random.usize(..3)), after].concat(), number, random);
    }
    let piece = |mark| match mark {
        '#' => number.to_string(),
        'Ⅹ' => {
            let ones = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"][number % 10];
            ["C".repeat(number / 100), "X".repeat(number / 10 % 10), ones.to_owned()].concat()
        }
        '♯' => "#".to_owned(),
        '^' => random.choice(NAMES).unwrap().to_owned(),
        '$' => format!("{}.50", random.u32(1..2_000)),
        '~' => random.choose_multiple(WORDS, 3).join(" "),
        '¶' => fill(&vec!["^ ~ ~ promptly."; random.usize(1..4)].join(" "), number, random),
        other => other.to_string(),
    };
    template.chars().map(piece).collect()
}

#[test]
fn every_item_is_read_whole_once_and_in_order() {
    let mut random = Rng::with_seed(13);
    let mut faults = Vec::new();
    for Layout { name, top, item, between, bottom } in LAYOUTS {
        for round in 0..4 {
            let count = random.usize(25..45);
            let items: Vec<_> = (101..101 + count).map(|n| fill(item, n, &mut random)).collect();
            let (top, bottom) = (fill(top, 0, &mut random), fill(bottom, 0, &mut random));
            let mut text = [top, items.join(between), bottom].concat();
            if random.bool() {
                text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            }
            let chars = [1, random.usize(1..300), random.usize(300..3_000), 12_000][round];
            let read = found(&items, &text, chars, random.usize(1..9), |it| it.replace('\r', ""));
            if read != Vec::from_iter(0..count) {
                let lost: Vec<_> = (0..count).filter(|n| !read.contains(n)).collect();
                faults.push(format!("{name}, {count} items in chunks of {chars}: lost {lost:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn scraps_of_every_layout_are_sent_whole_once_and_in_order() {
    let mut random = Rng::with_seed(14);
    let ink = |text: &str| text.split_whitespace().collect::<String>();
    for _ in 0..150 {
        let mut text = String::from("Start ");
        for _ in 0..random.usize(..25) {
            let item = fill(random.choice(LAYOUTS).unwrap().item, random.usize(1..5), &mut random);
            let [from, to] =
                [(); 2].map(|()| item.floor_char_boundary(random.usize(..=item.len())));
            text += if from < to { &item[from..to] } else { &item };
            text += random.choice(["", " ", "\n", "\r\n\r\n", "\r"]).unwrap();
        }
        assert_eq!(ink(&chunks(&text, random.usize(1..400), |_| true).concat()), ink(&text));
    }
}
