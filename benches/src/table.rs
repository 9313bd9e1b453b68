//! How the time and the memory of `extract_list` grow with a table whose every row gives an item.

use cpu_time::ProcessTime;
use llm_extract::providers::from_fn;
use llm_extract::{Extractor, Finish, LlmOutput, Reply, Request};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const SHOPS: [&str; 4] = ["Bakery on the square", "Northern garage", "Corner shop", "Chemist"];
const FIRST_ID: usize = 10_000_000;

#[derive(LlmOutput)]
struct Row {
    id: usize,
    shop: String,
    amount: f64,
}

fn shop_and_amount(id: usize) -> (&'static str, f64) {
    (SHOPS[id % SHOPS.len()], (id * 37 % 4_000) as f64 + 0.25)
}

/// The rows of the request's document. One row in 1,000 is left out unless only a few are shown, so
/// that the search for skipped rows has work to do.
fn answer(request: &Request) -> Reply {
    let prompt = request.messages.last().expect("a message").text();
    let (_, document) = prompt.rsplit_once("<document>\n").expect("a document");
    let (document, _) = document.split_once("</document>").expect("its end");
    let ids = document.lines().filter_map(|line| line.split(',').next()?.parse().ok());
    let mut ids: Vec<usize> = ids.collect();
    if ids.len() > 5 {
        ids.retain(|id| id % 1_000 != 500);
    }
    let item = |&id: &usize| {
        let (shop, amount) = shop_and_amount(id);
        format!(r#"{{"id": {id}, "shop": "{shop}", "amount": {amount}}}"#)
    };
    Reply::new(format!("[{}]", ids.iter().map(item).collect::<Vec<_>>().join(",")), Finish::Stop)
}

fn main() {
    let extractor = Extractor::new(from_fn(|request| async move { Ok(answer(&request)) }));
    println!("| MB | Rows | Calls | Processor seconds a MB | Peak heap over the text's size |");
    println!("|---|---|---|---|---|");
    for rows in [10_000, 100_000, 1_000_000] {
        let ids = FIRST_ID..FIRST_ID + rows;
        let mut text = String::from("Id,Date,Shop,Amount,State\n");
        for id in ids.clone() {
            let (shop, amount) = shop_and_amount(id);
            text += &format!("{id},2026-01-02,{shop},{amount},booked\n");
        }
        HEAP.reset_peak_usage();
        let start = ProcessTime::now();
        let list = extractor.extract_list::<Row>(&text).blocking().expect("a list");
        let (seconds, megabytes) = (start.elapsed().as_secs_f64(), text.len() as f64 / 1e6);
        let memory = HEAP.peak_usage() / text.len();
        let found = list.value.iter().map(|row| (row.id, (&*row.shop, row.amount)));
        assert!(found.eq(ids.map(|id| (id, shop_and_amount(id)))));
        let (calls, seconds) = (list.ledger.calls(), seconds / megabytes);
        println!("| {megabytes:.1} | {rows} | {calls} | {seconds:.2} | {memory} |");
    }
}
