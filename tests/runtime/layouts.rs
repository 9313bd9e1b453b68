//! No layout loses an item at a cut, whatever the size of the chunks.

use fastrand::Rng;
use llm_extract::providers::Scripted;
use llm_extract::{Extractor, Finish, Reply};

use crate::fixtures::*;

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

/// The model gives the index of each item that it is shown whole, and is cut off above `most`.
fn read(
    items: &[String],
    text: &str,
    chunk_chars: usize,
    most: usize,
) -> Result<Vec<usize>, String> {
    let items = items.to_vec();
    let extractor = Extractor::new(model(move |request| {
        let chunk = document(request).replace('\r', "");
        let seen: Vec<_> = (0..items.len()).filter(|&n| chunk.contains(items[n].trim())).collect();
        let finish = if seen.len() > most { Finish::Length } else { Finish::Stop };
        Ok(Reply::new(format!("{seen:?}"), finish))
    }));
    let list = extractor.extract_list::<usize>(text).chunk_chars(chunk_chars).blocking();
    list.map(|list| list.value).map_err(|failure| failure.to_string())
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
            let read = read(&items, &text, chars, random.usize(1..9));
            if read != Ok((0..count).collect()) {
                let lost =
                    read.map(|read| (0..count).filter(|n| !read.contains(n)).collect::<Vec<_>>());
                faults.push(format!("{name}, {count} items in chunks of {chars}: lost {lost:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn an_item_that_a_cut_parts_is_given_by_the_chunk_in_which_it_begins() {
    // All of these lines start alike, so nothing says which two belong together.
    let item = |n| format!("[10:02] Ann: order {n} please\n[10:03] Bob: that is {}\n", n + 500);
    let text: String = (100..160).map(item).collect();
    let extractor = Extractor::new(model(|request| {
        let (turn, chunk) = (request.messages[0].text(), document(request));
        let seen = format!("{chunk}\n{}", turn.split_once("<context-after>").unwrap_or_default().1);
        let order = |(at, _)| {
            let number = |lead| seen[at..].split_once(lead).unwrap().1[..3].to_owned();
            format!("[{}, {}]", number("order "), number("that is "))
        };
        let orders: Vec<_> = chunk.match_indices("Ann:").map(order).collect();
        Ok(stop(format!("[{}]", orders.join(", "))))
    }));
    for chars in [1, 90, 333, 1_000] {
        let list = extractor.extract_list::<(u32, u32)>(&text).chunk_chars(chars).blocking();
        assert_eq!(list.unwrap().value, Vec::from_iter((100..160).map(|n| (n, n + 500))));
    }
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
        let model = Scripted::new(["[7]"; 300]);
        let list = Extractor::new(model.clone()).extract_list::<u8>(&text);
        list.chunk_chars(random.usize(1..400)).blocking().unwrap();
        assert_eq!(ink(&model.requests().iter().map(document).collect::<String>()), ink(&text));
    }
}
