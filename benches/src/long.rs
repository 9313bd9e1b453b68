//! How the cost of cutting a text, of streaming a value and of finding its spans grows with its size.

use std::hint::black_box;

use cpu_time::ProcessTime;
use llm_extract::providers::{Scripted, from_fn};
use llm_extract::{Event, Extractor, Finish, LlmOutput, Parser, Reply};
use llm_extract_benches::*;

/// `#` stands for a number that counts up.
const LAYOUTS: [(&str, &str); 6] = [
    ("Prose", "The tenant of flat # shall keep the garden. Dr. Lee may ask why.\n\n"),
    ("CSV", "#,\"12 High St\nLondon\",12.50\n"),
    ("Records of three lines", "Name: P#\nCity: Oslo\nTotal: 12.50\n"),
    ("JSON on one line", "{\"id\":#,\"city\":\"Oslo\",\"total\":12.5},"),
    ("HTML rows", "<tr>\n<td>#</td>\n<td>Oslo</td>\n</tr>\n"),
    ("No punctuation", "so order # was for some tea "),
];

fn text(item: &str, bytes: usize) -> String {
    let mut text = if item.starts_with('{') { "[" } else { "" }.to_owned();
    for number in 1.. {
        if text.len() >= bytes {
            break;
        }
        text += &item.replace('#', &number.to_string());
    }
    text
}

/// The time of `large` over that of `small`, which is `factor` times smaller. That is run as many
/// times in a round, so that a busy machine disturbs both alike.
fn growth(factor: u32, small: &dyn Fn(), large: &dyn Fn()) -> f64 {
    let times = race(&[&|| (0..factor).for_each(|_| small()), large]);
    f64::from(factor) * times[1] / times[0]
}

/// The whole of `extract_list`, with a model that finds nothing and takes no time.
fn chunking() {
    let extractor = Extractor::new(from_fn(|_| async { Ok(Reply::new("[]", Finish::Stop)) }));
    let read = |text: &str| {
        let list = extractor.extract_list::<u32>(text).blocking().expect("a list");
        assert!(list.ledger.calls() >= text.len() / 12_000);
    };
    // One pass takes seconds, which a busy machine would stretch, so this counts processor time.
    let seconds = |text: &str| {
        let start = ProcessTime::now();
        read(text);
        start.elapsed().as_secs_f64()
    };
    println!("| Layout | Time per byte at 50 MB, over that at 5 MB | MB a second |\n|---|---|---|");
    for (name, item) in LAYOUTS {
        let fastest = |text: String| seconds(&text).min(seconds(&text));
        let [small, large] = [5_000_000, 50_000_000].map(|bytes| fastest(text(item, bytes)));
        println!("| {name} | {:.2} | {:.0} |", large / small / 10.0, 50.0 / large);
    }
}

fn streaming() {
    let stream = |reply: &str, rows: usize| {
        let extractor = Extractor::new(Scripted::new([reply]));
        let (mut events, mut shown) = (extractor.extract::<Invoice>("text").stream(), 0);
        while let Some(event) = events.blocking_next().expect("no runtime") {
            match black_box(event) {
                Event::Partial(invoice) => shown = invoice.lines.map_or(0, |lines| lines.len()),
                Event::Done(result) => assert_eq!(result.expect("a value").value.lines.len(), rows),
                _ => {}
            }
        }
        assert_eq!(shown, rows);
    };
    let [small, large] = [100, 3_000].map(|rows| {
        let mut value = invoice(rows * 100);
        value.lines.truncate(rows);
        clean(&value)
    });
    let ratio = growth(30, &|| stream(&small, 100), &|| stream(&large, 3_000));
    println!("A stream of 3,000 rows costs {ratio:.1} times one of 100");
}

#[derive(LlmOutput)]
struct Table {
    #[llm(grounded)]
    rows: Vec<Row>,
}

#[derive(LlmOutput)]
#[expect(dead_code)]
struct Row {
    code: String,
    quantity: u32,
    price: f64,
}

/// A parse with its source, and then `span` for every row. Values repeat after `distinct` rows.
fn spans() {
    let table = |rows: usize, distinct: usize| {
        let cells = (0..rows).map(|row| row % distinct).map(|n| (n, n % 12 + 1, n * 37 % 4000));
        let (source, items): (String, Vec<_>) = cells
            .map(|(code, quantity, price)| {
                let item =
                    format!(r#"{{"code": "A{code}", "quantity": {quantity}, "price": {price}.5}}"#);
                (format!("A{code:<8} {quantity:>8} {price:>9}.50\n"), item)
            })
            .unzip();
        (source, format!(r#"{{"rows": [{}]}}"#, items.join(", ")))
    };
    let find = |(source, reply): &(String, String)| {
        let parsed = Parser::new().source(&**source).parse::<Table>(reply, Finish::Stop);
        let parsed = parsed.expect("a value");
        let width = source.len() / parsed.value.rows.len();
        for row in 0..parsed.value.rows.len() {
            let span = parsed.grounding.span(&format!("rows[{row}].quantity")).expect("a span");
            assert_eq!(span.start / width, row);
        }
    };
    println!("| Rows | Spans for 30,000, over those for 3,000 |\n|---|---|");
    for (name, distinct) in [("All differ", usize::MAX), ("Three, repeated", 3)] {
        let [small, large] = [3_000, 30_000].map(|rows| table(rows, distinct));
        println!("| {name} | {:.1} |", growth(10, &|| find(&small), &|| find(&large)));
    }

    let numbers = (0..40_000).map(|n| format!("{n} {} {}.50 {}\n", n % 97, n * 37 % 4000, n * 7));
    let one = |source: &str| {
        let reply = r#"{"rows": [{"code": "A7", "quantity": 7, "price": 7.5}]}"#;
        Parser::new().source(source).parse::<Table>(reply, Finish::Stop).expect("a value");
    };
    let sources = [numbers.collect(), text(LAYOUTS[0].1, 1_000_000)].map(|it| it + "A7 7 7.50");
    let times = race(&[&|| one(&sources[0]), &|| one(&sources[1])]);
    let [numbers, prose] = [0, 1].map(|index| times[index] * 1e9 / sources[index].len() as f64);
    println!("One row in a table of numbers: {numbers:.0} ms a MB. In prose: {prose:.0}");
}

fn main() {
    let wanted = std::env::args().nth(1).filter(|name| !name.starts_with('-'));
    for (name, part) in [("streaming", streaming as fn()), ("spans", spans), ("chunking", chunking)]
    {
        if wanted.as_ref().is_none_or(|wanted| wanted == name) {
            part();
        }
    }
}
