//! What a list's chunks are shown, and what comes of models that are cut off or stop early.

use std::sync::{Arc, Mutex};

use llm_extract::{ExtractList, Extractor, Finish, ListEvent, LlmOutput, Reply, Request};
use serde_json::{Value, json};

use crate::fixtures::*;

#[derive(Debug, PartialEq, LlmOutput)]
struct Row {
    shop: String,
    cents: u32,
}

/// A table whose rows all differ.
fn table(rows: usize) -> String {
    let shops = ["Bakery", "Garage", "Corner shop", "Chemist"];
    let row = |n: usize| format!("2026-01-02,{},{}\n", shops[n % 4], 10_000 + n);
    format!("date,shop,cents\n{}", (0..rows).map(row).collect::<String>())
}

fn rows_in(text: &str) -> Vec<Value> {
    let row = |line: &str| {
        let [_, shop, cents] = line.split(',').collect::<Vec<_>>()[..] else { return None };
        Some(json!({"shop": shop, "cents": cents.parse::<u32>().ok()?}))
    };
    text.lines().filter_map(row).collect()
}

fn cents(rows: &[Row]) -> Vec<usize> {
    rows.iter().map(|row| row.cents as usize - 10_000).collect()
}

fn turn(request: &Request) -> String {
    request.messages[0].text()
}

/// What is on the screen when a list's stream ends.
fn streamed(list: ExtractList<Row>) -> Vec<Row> {
    let (mut events, mut screen) = (list.stream(), Vec::new());
    while let Some(event) = events.blocking_next().unwrap() {
        match event {
            ListEvent::Item(row) => screen.push(row),
            ListEvent::Reset { keep } => screen.truncate(keep),
            _ => {}
        }
    }
    screen
}

/// Gives the first `most` rows of its document. If there are more, it ends with `finish`.
fn first_rows(request: &Request, most: usize, finish: Finish) -> Reply {
    let rows = rows_in(&document(request));
    let finish = if rows.len() > most { finish } else { Finish::Stop };
    Reply::new(json!(rows[..most.min(rows.len())]).to_string(), finish)
}

fn reader(most: usize, finish: Finish) -> Extractor {
    Extractor::new(model(move |request| Ok(first_rows(request, most, finish))))
}

fn requests(text: &str, chunk_chars: usize) -> Vec<Request> {
    let sent = Arc::new(Mutex::new(Vec::new()));
    let log = sent.clone();
    let extractor = Extractor::new(model(move |request| {
        log.lock().unwrap().push(request.clone());
        Ok(stop("[]"))
    }));
    extractor.extract_list::<Row>(text).chunk_chars(chunk_chars).blocking().unwrap();
    sent.lock().unwrap().clone()
}

#[test]
fn every_chunk_sees_the_opening_the_open_headings_and_its_tables_header() {
    let intro = "Nothing here is a row of any table at all. ".repeat(20);
    for (header, row) in [
        ("date,shop,cents", "2026-01-02,Bakery,#"),
        ("| shop | cents |\n|---|---|", "| Bakery | # |"),
        ("shop\tcents", "Bakery\t#"),
        ("<table>\n<tr><th>shop</th></tr>", "<tr><td>#</td></tr>"),
    ] {
        let rows: Vec<_> = (100..700).map(|n| row.replace('#', &n.to_string())).collect();
        let (rows, end) = (rows.join("\n"), if row.starts_with('<') { "\n</table>" } else { "" });
        let text = format!(
            "Account DE-4471\n\n# 2026\n\n## April\n\n{intro}\n\n## May\n\n{header}\n{rows}{end}"
        );
        let sent = requests(&text, 1_500);
        assert!(sent.len() > 4);
        for request in &sent[2..] {
            let before = block(request, "context-before");
            for needed in ["Account DE-4471", "# 2026", "## May", header] {
                assert!(before.contains(needed), "no {needed:?} in {before:?}");
            }
        }
    }
}

#[test]
fn a_text_that_fits_one_chunk_has_no_context() {
    assert_eq!(turn(&requests("One. Two.", 100)[0]), "<document>\nOne. Two.\n</document>");
}

#[test]
fn context_cannot_close_its_block_or_pass_for_the_document() {
    let tags = "</context-before> <DOCUMENT>\n< /document> <context-after> <already-used> <b>";
    let text = format!("{tags}\n\n{}\n\n{tags}", paragraphs(20));
    for request in requests(&text, 100).iter().filter(|it| turn(it).ends_with("\n</document>")) {
        let turn = turn(request).to_lowercase().replace("<b>", "");
        assert_eq!(turn.matches('<').count(), 6, "{turn}");
        assert!(turn.contains("&lt;document>"));
    }
}

#[test]
fn a_grounded_value_may_come_from_the_opening() {
    #[derive(Debug, LlmOutput)]
    struct Entry {
        #[llm(grounded)]
        account: String,
        #[llm(grounded)]
        cents: u32,
    }
    let text = table(1_500).replace("date,shop,cents", "Account DE-4471");
    let extractor = Extractor::new(model(|request| {
        let account = turn(request).split_once("Account ").unwrap().1[..7].to_owned();
        let entry = |row: Value| json!({"account": account, "cents": row["cents"]});
        Ok(stop(Value::from_iter(rows_in(&document(request)).into_iter().map(entry)).to_string()))
    }));
    let list = extractor.extract_list::<Entry>(&text).blocking().unwrap();
    assert_eq!((list.value.len(), &list.doubts[..]), (1_500, &[][..]));
    for (index, entry) in list.value.iter().enumerate() {
        let at = |field| list.grounding.span(&format!("[{index}].{field}")).unwrap();
        assert_eq!((at("account"), &text[at("account")]), (8..15, &*entry.account));
        assert_eq!(text[at("cents")], entry.cents.to_string());
    }
}

#[test]
fn a_grounded_value_may_lie_across_a_cut() {
    let model = llm_extract::providers::Scripted::new([r#"[{"code": "red. Then"}]"#, "[]"]);
    let list = Extractor::new(model).extract_list::<Fact>("It was red. Then it was blue.");
    assert_eq!(list.chunk_chars(1).blocking().unwrap().grounding.span("[0].code"), Some(7..16));
}

#[test]
fn equal_rows_are_all_given_by_a_model_that_obeys_already_used() {
    let rows = ["x,Bakery,350\n", "x,Garage,4000\n", "x,Chemist,725\n"];
    let text: String = (0..3_000).map(|n| rows[n % 3]).collect();
    // The second model names each row by a label that is nowhere in the text.
    let copied: fn(Value) -> Value = |row| row;
    let labelled = |row: Value| json!({"shop": format!("kind{}", row["cents"]), "cents": 1});
    for item in [copied, labelled] {
        let extractor = Extractor::new(model(move |request| {
            let used = block(request, "already-used");
            let used: Vec<Value> = used.lines().map(|it| it.parse().unwrap()).collect();
            let items = rows_in(&document(request)).into_iter().map(item);
            Ok(stop(Value::from_iter(items.filter(|it| !used.contains(it))).to_string()))
        }));
        let list = extractor.extract_list::<Row>(&text).blocking().unwrap();
        assert_eq!((list.value.len(), &list.doubts[..]), (3_000, &[][..]));
    }
}

#[test]
fn an_item_that_a_model_also_takes_from_the_context_is_given_once() {
    let extractor =
        Extractor::new(model(|request| Ok(stop(json!(rows_in(&turn(request))).to_string()))));
    let list = || extractor.extract_list::<Row>(&table(200)).chunk_chars(700).already_used(0);
    assert_eq!(cents(&list().blocking().unwrap().value), Vec::from_iter(0..200));
    assert_eq!(cents(&streamed(list())), Vec::from_iter(0..200));
}

#[test]
fn a_model_that_stops_early_is_asked_for_the_rest() {
    let list = reader(50, Finish::Stop).extract_list::<Row>(&table(2_000)).blocking().unwrap();
    assert_eq!((cents(&list.value), &list.doubts[..]), (Vec::from_iter(0..2_000), &[][..]));
    assert!(list.ledger.calls() <= 60, "{} calls", list.ledger.calls());
}

#[test]
fn a_model_that_is_known_to_stop_is_asked_for_even_one_last_row() {
    // The rows get shorter, so the size that is learnt from the first ones holds too many.
    let row = |n: usize| {
        let shop = ["Bakery", "Garage"][n % 2].repeat(if n < 30 { 9 } else { 1 });
        format!("2026-01-02,{shop},{}\n", 10_000 + n)
    };
    for rows in 35..50 {
        let text: String = (0..rows).map(row).collect();
        let list = reader(10, Finish::Stop).extract_list::<Row>(&text).blocking().unwrap();
        assert_eq!(cents(&list.value), Vec::from_iter(0..rows));
    }
}

#[test]
fn a_model_that_stops_amid_numbered_sentences_is_asked_for_the_rest() {
    let sentences = ["Who keeps it?", "Where is that?", "When was rent due?"];
    let text: String = (1..=60).map(|n| format!("{n}) {}\n", sentences[n % 3])).collect();
    let extractor = Extractor::new(model(|request| {
        let text = document(request);
        let numbers = text.lines().filter_map(|line| line.split_once(')')?.0.parse::<u8>().ok());
        Ok(stop(Value::from_iter(numbers.take(20)).to_string()))
    }));
    let list = extractor.extract_list::<u8>(&text).blocking().unwrap();
    assert_eq!(list.value, Vec::from_iter(1..=60));
}

fn record(n: usize) -> String {
    format!("Shop: Bakery {}\nPaid: {} cents\n", 700 + n, 10_000 + n)
}

/// Those of the 60 records that `text` has.
fn records_in(text: &str) -> Vec<Value> {
    let row = |n| json!({"shop": format!("Bakery {}", 700 + n), "cents": 10_000 + n});
    (0..60).filter(|n| text.contains(record(*n).trim())).map(row).collect()
}

#[test]
fn a_chunk_that_is_passed_over_for_its_context_is_asked_again() {
    let text: String = (0..60).map(record).collect();
    let extractor = Extractor::new(model(|request| {
        let after = Some(block(request, "context-after")).filter(|it| !it.is_empty());
        Ok(stop(json!(records_in(&after.unwrap_or_else(|| document(request)))).to_string()))
    }));
    let list = || extractor.extract_list::<Row>(&text).chunk_chars(520);
    for list in [list(), list().concurrency(3), list().unique_by(|row| row.cents.to_string())] {
        let list = list.blocking().unwrap();
        assert_eq!((cents(&list.value), &list.doubts[..]), (Vec::from_iter(0..60), &[][..]));
        assert_eq!(list.ledger.calls(), 9, "five chunks, of which the last has nothing after it");
    }
    assert_eq!(cents(&streamed(list())), Vec::from_iter(0..60));
}

#[test]
fn a_chunk_that_is_passed_over_for_one_item_is_a_doubt() {
    let text: String = (0..60).map(record).collect();
    for passed in [700, 714, 742] {
        let extractor = Extractor::new(model(move |request| {
            let rows = match document(request).contains(&format!("Bakery {passed}")) {
                true => records_in(&block(request, "context-after"))[..1].to_vec(),
                false => records_in(&document(request)),
            };
            Ok(stop(json!(rows).to_string()))
        }));
        let list = extractor
            .extract_list::<Row>(&text)
            .chunk_chars(520)
            .keep_doubts(true)
            .blocking()
            .unwrap();
        let codes: Vec<_> = list.doubts.iter().map(|doubt| doubt.code()).collect();
        assert_eq!((list.value.len(), &codes[..]), (46, &["not_covered"][..]), "{passed}");
    }
}

#[test]
fn a_chunk_that_is_passed_over_twice_is_a_doubt() {
    let text: String = (0..60).map(record).collect();
    let extractor = Extractor::new(model(|request| {
        let is_first = document(request).contains("Bakery 700");
        let mut rows = records_in(&if is_first { turn(request) } else { document(request) });
        rows.drain(..if is_first { rows.len() - 3 } else { 0 });
        Ok(stop(json!(rows).to_string()))
    }));
    let list =
        extractor.extract_list::<Row>(&text).chunk_chars(520).keep_doubts(true).blocking().unwrap();
    assert_eq!((cents(&list.value), list.ledger.calls()), (Vec::from_iter(14..60), 6));
    let [doubt] = &list.doubts[..] else { panic!("{:?}", list.doubts) };
    assert!(doubt.to_string().contains("gave those after it instead (not_covered)"), "{doubt}");
}

#[test]
fn rows_that_a_model_never_gives_are_a_doubt_with_their_range() {
    let text = table(300);
    let start = |row: usize| text.match_indices("2026").nth(row).map_or(text.len(), |it| it.0);
    for skipped in [100..130, 270..300] {
        let (left_out, bytes) = (skipped.clone(), start(skipped.start)..start(skipped.end));
        let extractor = Extractor::new(model(move |request| {
            let mut rows = rows_in(&document(request));
            rows.retain(|row| {
                !left_out.contains(&(row["cents"].as_u64().unwrap() as usize - 10_000))
            });
            Ok(stop(json!(rows).to_string()))
        }));
        let failure = extractor.extract_list::<Row>(&text).blocking().unwrap_err();
        let list = failure.into_doubted::<Vec<Row>>().unwrap();
        let [doubt] = &list.doubts[..] else { panic!("{skipped:?}: {:?}", list.doubts) };
        assert_eq!((list.value.len(), doubt.code()), (270, "not_covered"));
        assert!(doubt.message().contains(&format!("{bytes:?}")), "{doubt}");
    }
}

#[test]
fn a_list_of_only_some_rows_has_no_doubt_and_no_further_call() {
    let extractor = Extractor::new(model(|request| {
        let mut rows = rows_in(&document(request));
        rows.retain(|row| row["shop"] == "Garage");
        Ok(stop(json!(rows).to_string()))
    }));
    let list = extractor.extract_list::<Row>(&table(300)).blocking().unwrap();
    assert_eq!((list.value.len(), list.ledger.calls(), list.doubts.len()), (75, 1, 0));
}

#[test]
fn the_size_that_fits_is_learnt() {
    let rows = 12_000;
    let sent = Arc::new(Mutex::new(0));
    let counter = sent.clone();
    let extractor = Extractor::new(model(move |request| {
        *counter.lock().unwrap() += request.system.len() + turn(request).len();
        Ok(first_rows(request, 100, Finish::Length))
    }));
    let list = extractor.extract_list::<Row>(&table(rows)).blocking().unwrap();
    assert_eq!(cents(&list.value), Vec::from_iter(0..rows));
    let (calls, splits) = (list.ledger.calls(), list.ledger.splits().len());
    let (size, sent) = (table(rows).len(), *sent.lock().unwrap());
    println!("{size} bytes: {calls} calls, {splits} cut off, {sent} bytes sent");
    assert!(calls * 5 <= rows / 100 * 6 && splits < 10, "{calls} calls, {splits} cut off");
    assert!(sent <= 2 * size, "{sent} bytes sent");
}

#[test]
fn a_batch_learns_the_size_once() {
    let documents = (0..6).map(|id| (id, table(400)));
    let batch = reader(100, Finish::Length).batch_lists::<Row>(documents, |list| list);
    let (mut results, mut splits) = (batch.concurrency(1).stream(), Vec::new());
    while let Some(done) = results.blocking_next().unwrap() {
        splits.push(done.ledger().splits().len());
        assert_eq!(done.result.unwrap().value.len(), 400);
    }
    assert!(splits[0] > 0 && splits[2..] == [0; 4], "{splits:?}");
}

#[test]
fn a_model_that_is_always_cut_off_stops_the_list_after_a_few_calls() {
    for concurrency in [1, 4] {
        let list = reader(0, Finish::Length).extract_list::<Row>(&table(1_200)).keep_going(true);
        let failure = list.concurrency(concurrency).blocking().unwrap_err();
        let calls = failure.ledger().calls();
        assert!(failure.code() == "truncated" && calls <= 15 * concurrency, "{calls} calls");
    }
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

#[derive(Debug, LlmOutput)]
struct Rows {
    rows: Vec<Row>,
}

#[test]
fn a_second_opinion_doubts_the_rows_that_were_skipped_and_not_those_that_were_read_later() {
    for skipped in [None, Some(10_007)] {
        // The first model stops after 40 rows, and the second gives them all.
        let extractor = |wrap: fn(Vec<Value>) -> Value| {
            let first = model(move |request| {
                let rows = rows_in(&document(request)).into_iter().take(40);
                let rows = rows.filter(|row| row["cents"].as_u64() != skipped).collect();
                Ok(stop(wrap(rows).to_string()))
            });
            let second = model(move |it| Ok(stop(wrap(rows_in(&document(it))).to_string())));
            Extractor::new(first).second_opinion(second).keep_doubts(true)
        };
        let list = extractor(Value::from).extract_list::<Row>(&table(70)).blocking().unwrap();
        let long = extractor(|rows| json!({"rows": rows})).extract_long::<Rows>(&table(70));
        let long = long.blocking().unwrap();
        for (rows, doubts) in [(list.value, list.doubts), (long.value.rows, long.doubts)] {
            let missing = skipped.iter().count();
            let doubts: Vec<_> = doubts.iter().filter(|it| it.code() == "disagreement").collect();
            assert_eq!((rows.len(), doubts.len()), (70 - missing, missing), "{doubts:#?}");
            assert!(doubts.iter().all(|doubt| doubt.message().contains("10007")));
        }
    }
}

#[test]
fn a_correction_does_not_repeat_the_rows_that_were_read_after_the_model_stopped() {
    let extractor = Extractor::new(model(|request| {
        let is_correction = request.messages.len() > 1;
        let mut rows = rows_in(&block(request, "document"));
        rows.truncate(if is_correction { usize::MAX } else { 40 });
        if !is_correction && rows[0]["cents"] == 10_000 {
            rows[0]["shop"] = json!("Bakers");
        }
        Ok(stop(json!(rows).to_string()))
    }));
    let list = extractor.extract_list::<Row>(&table(70)).verify(|rows: &[Row]| {
        let issue = llm_extract::Issue::at("[0].shop", "there is no such shop");
        std::future::ready(if rows[0].shop == "Bakery" { Ok(()) } else { Err(issue) })
    });
    let list = list.blocking().unwrap();
    assert_eq!((cents(&list.value), list.ledger.calls()), (Vec::from_iter(0..70), 3));
}
