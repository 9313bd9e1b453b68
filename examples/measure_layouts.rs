//! Counts the items that a real model gets right, wrong and missing in layouts whose rows take a
//! value from another line. It prints a table in Markdown.
//!
//! `measure_layouts PROVIDER/MODEL REPLIES_FOLDER [ROWS]`. The folder lets a run go on where it
//! stopped. `ROWS` is how many rows of each text are read, 150 by default.

#[path = "../tests/support/statement.rs"]
mod statement;

use std::error::Error;

use llm_extract::providers::{self, Recorded};
use llm_extract::{Extractor, LlmOutput};
use serde::Serialize;
use serde_json::json;

/// A chunk has about this many rows, so that each text is cut several times.
const CHUNK_ROWS: usize = 20;

#[derive(LlmOutput, Serialize)]
struct AccountRow {
    /// The digits after "Account number:" in the heading that the row is listed under.
    #[validate(regex(pattern = "^[0-9]{8}$"))]
    account: Option<String>,
    /// The row's description.
    name: String,
    amount: f64,
}

#[derive(LlmOutput, Serialize)]
struct LedgerRow {
    /// The row's item.
    name: String,
    debit: Option<f64>,
    credit: Option<f64>,
}

#[derive(LlmOutput, Serialize)]
struct DatedRow {
    /// As YYYY-MM-DD. A blank date is that of the row above.
    date: Option<String>,
    /// The row's description.
    name: String,
    amount: f64,
}

#[derive(LlmOutput, Serialize)]
struct ReferencedRow {
    /// The row's description.
    name: String,
    amount: f64,
    /// The code after "Ref" below the row.
    reference: Option<String>,
}

async fn measure<T: LlmOutput + Serialize>(
    extractor: &Extractor,
    name: &str,
    text: &str,
    rows: usize,
) {
    let mut missing = statement::items(text);
    let text = &text[..missing.get(rows).map_or(text.len(), |(start, _)| *start)];
    missing.truncate(rows);
    let rows = missing.len();
    let chars = text.len() * CHUNK_ROWS / rows.max(1);
    let list = extractor.extract_list::<T>(text).chunk_chars(chars).keep_going(true);
    let (items, doubts, ledger) = match list.await {
        Ok(list) => (list.value, list.doubts, list.ledger),
        Err(failure) => {
            eprintln!("{name}: {failure}");
            let (doubts, ledger) = (failure.doubts().to_vec(), failure.ledger().clone());
            (failure.into_incomplete().map_or_else(Vec::new, |it| it.items), doubts, ledger)
        }
    };
    doubts.iter().for_each(|doubt| eprintln!("{name}: {doubt}"));
    // A wrong item stands for no row, so its row counts as missing too.
    for item in items.iter().map(|item| json!(item)) {
        let fields = item.as_object().into_iter().flatten();
        let row =
            missing.iter().position(|(_, row)| fields.clone().all(|(key, it)| row[key] == *it));
        row.inspect(|&row| drop(missing.remove(row)));
    }
    let (right, calls, tokens) =
        (rows - missing.len(), ledger.calls(), ledger.usage().input_tokens);
    let (wrong, missing, doubts) = (items.len() - right, missing.len(), doubts.len());
    println!("| {name} | {right} | {wrong} | {missing} | {doubts} | {calls} | {tokens} |");
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, model, replies, rest @ ..] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: measure_layouts PROVIDER/MODEL REPLIES_FOLDER [ROWS]".into());
    };
    let rows = rest.first().map_or(Ok(150), |rows| rows.parse())?;
    let model = Recorded::new(providers::from_env(model)?, replies);
    let extractor = Extractor::new(model).keep_doubts(true);

    println!(
        "| Layout | Right | Wrong | Missing | Doubts | Calls | Input tokens |\n|{}",
        "---|".repeat(7)
    );
    let text = include_str!("../tests/runtime/layouts/two_accounts_titled.txt");
    measure::<AccountRow>(&extractor, "Two accounts", text, rows).await;
    let text = include_str!("../tests/runtime/layouts/two_tables_touching.txt");
    measure::<LedgerRow>(&extractor, "Two orders of columns", text, rows).await;
    let text = include_str!("../tests/runtime/layouts/date_once_csv.txt");
    measure::<DatedRow>(&extractor, "A date printed once", text, rows).await;
    let text = include_str!("../tests/runtime/layouts/row_across_page_break.txt");
    measure::<ReferencedRow>(&extractor, "Rows of several lines", text, rows).await;
    Ok(())
}
