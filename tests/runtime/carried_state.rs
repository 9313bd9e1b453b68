//! Lists from texts in which something holds until further notice: an account, a speaker, a date or
//! the order of the columns. The model is right about all that it is shown, and knows nothing else.

use fastrand::Rng;
use llm_extract::{Extracted, Extractor, Failure, LlmOutput, Request};
use serde::Serialize;
use serde_json::{Value, json};

use crate::fixtures::*;

#[path = "../support/statement.rs"]
mod statement;

#[derive(Debug, LlmOutput, Serialize)]
struct Entry {
    #[llm(grounded)]
    account: Option<String>,
    #[llm(grounded)]
    speaker: Option<String>,
    #[llm(grounded)]
    date: Option<String>,
    #[llm(grounded)]
    name: Option<String>,
    #[llm(grounded)]
    amount: Option<f64>,
    debit: Option<f64>,
    credit: Option<f64>,
    reference: Option<String>,
}

#[derive(Debug, LlmOutput)]
struct Statement {
    entries: Vec<Entry>,
}

/// The items that begin in the document, less those that the model is told not to repeat.
fn answer(request: &Request) -> Value {
    let [before, own, after] =
        ["context-before", "document", "context-after"].map(|it| block(request, it));
    let start = before.len() + 1;
    let items = statement::items(&format!("{before}\n{own}\n{after}")).into_iter();
    let items = items.filter(|(at, _)| (start..start + own.len()).contains(at)).map(|it| it.1);
    let used: Vec<Value> =
        block(request, "already-used").lines().map(|it| it.parse().unwrap()).collect();
    items.filter(|item| !used.contains(item)).collect()
}

fn list(text: &str, chars: usize, concurrency: usize) -> Result<Extracted<Vec<Entry>>, Failure> {
    let extractor = Extractor::new(model(|request| Ok(stop(answer(request).to_string()))));
    extractor.extract_list(text).chunk_chars(chars).concurrency(concurrency).blocking()
}

/// How `entries` differ from the items of `text`, if they do.
fn difference(text: &str, entries: &[Entry]) -> Option<String> {
    let without_nulls = |entry| {
        let mut entry = json!(entry);
        entry.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        entry
    };
    let found: Vec<_> = entries.iter().map(without_nulls).collect();
    let right: Vec<_> = statement::items(text).into_iter().map(|it| it.1).collect();
    assert!(right.len() > 10);
    let at = (0..found.len().max(right.len())).find(|&at| found.get(at) != right.get(at))?;
    Some(format!(
        "{} of {}; at {at}, {:?} for {:?}",
        found.len(),
        right.len(),
        found.get(at),
        right.get(at)
    ))
}

/// One at a time the chunks must give the right list, and at once a wrong one must be doubted.
fn fault(text: &str, chars: usize, concurrency: usize) -> Option<String> {
    match list(text, chars, concurrency) {
        Ok(list) => difference(text, &list.value),
        Err(failure) if concurrency > 1 && failure.code() == "doubted" => None,
        Err(failure) => Some(format!("{failure:#}").chars().take(400).collect()),
    }
    .map(|fault| format!("in chunks of {chars}, {concurrency} at once: {fault}"))
}

const SAMPLES: [(&str, &str); 7] = [
    ("a date that is printed once", include_str!("layouts/date_once_csv.txt")),
    ("a row across a page break", include_str!("layouts/row_across_page_break.txt")),
    ("a table over pages", include_str!("layouts/table_over_pages.txt")),
    ("a timesheet", include_str!("layouts/timesheet.txt")),
    ("long turns", include_str!("layouts/transcript_long_turns.txt")),
    ("two accounts", include_str!("layouts/two_accounts_titled.txt")),
    ("two tables that touch", include_str!("layouts/two_tables_touching.txt")),
];

#[test]
fn every_sample_is_read_right() {
    let fault = |(name, text)| Some(format!("{name}, {}", fault(text, 12_000, 1)?));
    let faults: Vec<_> = SAMPLES.into_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

/// A text of about 60 items, whose state changes now and then.
fn generated(layout: usize, random: &mut Rng) -> String {
    const SHOPS: [&str; 4] = ["ALDI", "BOOTS", "SHELL FUEL", "PRET A MANGER"];
    const PEOPLE: [&str; 3] = ["Alice Moreau", "Bob Okafor", "Chen Wei"];
    const PROSE: &str = "We keep these terms under review and may change them. ";
    let (mut text, mut turn, run) = (String::new(), 0, random.usize(3..25));
    for n in 0..random.usize(40..80) {
        let is_change = n == 0 || random.usize(..run) == 0;
        turn += usize::from(is_change);
        let (shop, person) = (random.choice(SHOPS).unwrap(), PEOPLE[turn % 3]);
        let (date, amount) = (
            format!("2024-{:02}-{}", 1 + turn / 15, 13 + turn % 15),
            format!("{}.{}5", 100 + n, n % 10),
        );
        let when = |holds: bool, text: &str| if holds { text.to_owned() } else { String::new() };
        let header = "Date  Description  Amount\n";
        let footer = format!("\n{}\nPage {turn}\n\n", PROSE.repeat(random.usize(..50)));
        text += &match layout {
            0 => {
                let title = format!("\nAccount number: {}\n\n{header}", 11_110_000 + turn % 3);
                format!("{}{date}  {shop}  {amount}\n", when(is_change, &title))
            }
            1 => {
                let filler = PROSE.repeat(random.usize(..4));
                format!(
                    "{}{filler}I will close ticket T{}. ",
                    when(is_change, &format!("\n\n{person}: ")),
                    5_000 + n
                )
            }
            2 => {
                let header = ["Item,Debit,Credit\n", "Item,Credit,Debit\n"][turn % 2];
                format!("{}P-{},{amount},{}.10\n", when(is_change, header), 7_000 + n, 900 + n)
            }
            3 => format!(
                "{}{},{shop},{amount}\n",
                when(n == 0, "Date,Description,Amount\n"),
                when(is_change, &date)
            ),
            4 => {
                let (name, hours) = (
                    if is_change { person } else { "\"" },
                    ["8.00", "7.50"][random.usize(..9) / 8],
                );
                format!("{}{name}  {hours}\n", when(n == 0, "Name  Hours\n"))
            }
            5 => format!(
                "{}P-{}  {amount}  {}.10\n{}",
                when(n == 0, "Ledger\n\nItem  Credit  Debit\n"),
                7_000 + n,
                900 + n,
                when(is_change, &footer)
            ),
            _ => format!(
                "{}{date}  {shop}  {amount}\n{}Ref R{}\n",
                when(n == 0, header),
                when(is_change && n > 3, &footer),
                40_000 + n
            ),
        };
    }
    text
}

#[test]
fn every_item_comes_whole_once_and_in_order_or_the_list_is_doubted() {
    let rounds = rounds(4);
    let mut faults = Vec::new();
    for (layout, round) in (0..7).flat_map(|layout| (0..rounds).map(move |it| (layout, it))) {
        let mut random = Rng::with_seed(round);
        let text = generated(layout, &mut random);
        let chars = if round % 2 == 0 { random.usize(1..200) } else { random.usize(200..1_500) };
        let found = [1, 4].into_iter().filter_map(|at_once| fault(&text, chars, at_once));
        faults.extend(found.map(|fault| format!("layout {layout}, round {round}, {fault}")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// What a model gives for a reference that is not in its document, given the item before.
type Guess = fn(&Value) -> Value;

const GUESSES: [(&str, Guess); 3] = [
    ("leaves it empty", |_| Value::Null),
    ("copies it", |before| before["reference"].clone()),
    ("makes it up", |_| json!("R999")),
];

/// A model that does not read the text after its document, and never sees the reference `unseen`.
fn short_sighted(guess: Guess, unseen: &'static str) -> Extractor {
    Extractor::new(model(move |request| {
        let before = block(request, "context-before");
        let (mut given, mut last) = (Vec::new(), Value::Null);
        for (at, mut item) in statement::items(&format!("{before}\n{}", document(request))) {
            if item["reference"].is_null() || item["reference"] == unseen {
                item["reference"] = guess(&last);
            }
            given.extend((at > before.len()).then(|| item.clone()));
            last = item;
        }
        Ok(stop(json!(given).to_string()))
    }))
}

#[test]
fn a_line_past_the_cut_is_read_though_the_model_ignores_the_text_after_its_chunk() {
    let rounds = rounds(4);
    let generated = (0..rounds).map(|round| generated(6, &mut Rng::with_seed(round)));
    let mut faults = Vec::new();
    for (n, text) in [SAMPLES[1].1.to_owned()].into_iter().chain(generated).enumerate() {
        for (habit, guess) in GUESSES {
            let list = short_sighted(guess, "").extract_list::<Entry>(&text).chunk_chars(600);
            let fault = match list.blocking() {
                Ok(list) => difference(&text, &list.value),
                Err(failure) => Some(failure.to_string()),
            };
            faults.extend(fault.map(|fault| format!("text {n}, {habit}: {fault}")));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn an_item_that_lacks_its_line_after_a_second_reading_is_doubted() {
    let (text, unseen) = (SAMPLES[1].1, "R637868");
    let rows = statement::items(text);
    let row = rows.iter().position(|(_, row)| row["reference"] == unseen).unwrap();
    for (habit, guess) in GUESSES {
        // The first chunk ends between that row and its reference.
        let list = short_sighted(guess, unseen).extract_list::<Entry>(text).chunk_chars(2_200);
        let failure = list.blocking().map(drop).expect_err(habit);
        let doubts: Vec<_> = failure.doubts().iter().map(|it| (it.path(), it.code())).collect();
        assert_eq!(doubts, [(&*format!("[{row}]"), "not_covered")], "{habit}");
    }
}

#[test]
fn a_list_inside_one_value_carries_its_state_too() {
    let extractor =
        Extractor::new(model(|request| Ok(stop(json!({"entries": answer(request)}).to_string()))));
    for layout in 0..7 {
        let text = generated(layout, &mut Rng::with_seed(99));
        let statement = extractor.extract_long::<Statement>(&text).chunk_chars(400).blocking();
        assert_eq!(difference(&text, &statement.unwrap().value.entries), None, "layout {layout}");
    }
}

#[test]
fn chunks_that_run_at_once_doubt_only_a_value_from_far_above() {
    let rows: String = (100..200).map(|n| format!("2024-01-15  ALDI  {n}.50\n")).collect();
    let table = format!("Date  Description  Amount\n{rows}");
    assert_eq!(list(&table, 1_000, 4).unwrap().doubts, []);

    let text = format!("Account number: 11112222\n\n{table}");
    let doubted = list(&text, 1_000, 4).unwrap_err().into_doubted::<Vec<Entry>>().unwrap();
    assert_eq!(difference(&text, &doubted.value), None);
    assert!(
        doubted.doubts.iter().all(|it| it.code() == "distant" && it.path().ends_with(".account"))
    );
    assert_eq!(doubted.doubts.last().unwrap().path(), "[99].account");
    assert_ne!(doubted.doubts[0].path(), "[0].account");
}

#[test]
fn a_chunk_is_always_told_the_last_item_even_if_its_text_may_repeat_it() {
    let model =
        llm_extract::providers::Scripted::new([r#"[{"name": "ALDI", "amount": 3.5}]"#, "[]"]);
    let list = Extractor::new(model.clone()).extract_list::<Entry>("ALDI 3.50\nALDI 4.50");
    list.chunk_chars(1).blocking().unwrap();
    let second = &model.requests()[1];
    assert_eq!(block(second, "last-item"), r#"{"name":"ALDI","amount":3.5}"#);
    assert_eq!([block(second, "context-before"), block(second, "already-used")], ["ALDI 3.50", ""]);
}

#[test]
fn rows_that_repeat_have_their_own_spans_and_a_model_that_stops_among_them_is_noticed() {
    let text = format!("Name,Hours\n{}", "Alice Moreau,8.00\n,8.00\n".repeat(30));
    let spans = list(&text, 12_000, 1).unwrap().grounding;
    for (index, (at, _)) in text.match_indices("8.00").enumerate() {
        assert_eq!(spans.span(&format!("[{index}].amount")), Some(at..at + 4));
    }
    let stops = Extractor::new(model(|request| {
        let items = answer(request).as_array().unwrap().iter().take(25).cloned().collect::<Value>();
        Ok(stop(items.to_string()))
    }));
    match stops.extract_list::<Entry>(&text).blocking() {
        Ok(list) => assert_eq!(difference(&text, &list.value), None),
        Err(failure) => assert_eq!(failure.doubts()[0].code(), "not_covered"),
    }
}

#[test]
fn a_model_that_keeps_the_first_account_below_the_next_heading_is_doubted() {
    let text = include_str!("layouts/two_accounts_titled.txt");
    fn stuck(request: &Request) -> Value {
        let mut items = answer(request);
        items.as_array_mut().unwrap().iter_mut().for_each(|it| it["account"] = json!("11112222"));
        items
    }
    let extractor = Extractor::new(model(|request| Ok(stop(stuck(request).to_string()))));
    for chars in [900, 2_100, 12_000] {
        let failure =
            extractor.extract_list::<Entry>(text).chunk_chars(chars).blocking().unwrap_err();
        let [doubt] = failure.doubts() else { panic!("{chars}: {failure:#}") };
        assert_eq!((doubt.path(), doubt.code()), ("[44].account", "distant"));
    }
    let extractor =
        Extractor::new(model(|request| Ok(stop(json!({"entries": stuck(request)}).to_string()))));
    let failure =
        extractor.extract_long::<Statement>(text).chunk_chars(text.len()).blocking().unwrap_err();
    assert_eq!((failure.doubts()[0].path(), failure.ledger().calls()), ("entries[44].account", 1));
}
