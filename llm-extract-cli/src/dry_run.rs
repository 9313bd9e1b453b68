//! `--dry-run`: a table of what each document would take, with no request.

use anyhow::{Context, Result};
use llm_extract::{Batch, Estimate, LlmOutput};

use crate::flags::Extraction;
use crate::{Status, text};

/// A document's id, with how it would be read or why it cannot be.
pub type Opened = (String, Result<String>);

/// `opened` has every document in order, also those that could not be read and are not in the batch.
/// It is read once the batch has taken its documents.
pub fn print<T: LlmOutput>(
    flags: &Extraction,
    batch: Batch<'_, T>,
    opened: impl Iterator<Item = Opened>,
) -> Result<Status> {
    let feed = batch.estimate(flags.batch.journal.as_deref());
    let (mut feed, mut estimates) = (feed.context("the journal cannot be read")?, Vec::new());
    while let Some((_, estimate)) = feed.blocking_next()? {
        estimates.push(estimate);
    }

    // The estimates are in the documents' order, and there is one for each that could be read.
    let mut estimates = estimates.into_iter();
    let (mut total, mut count, mut failed) = (Estimate::default(), 0, 0);
    print_row(["calls", "tokens in", "tokens out", "cost"].map(str::to_owned), "document")?;
    for (id, read_as) in opened {
        count += 1;
        match read_as
            .and_then(|read_as| Ok((read_as, estimates.next().context("it has no estimate")??)))
        {
            Ok((read_as, estimate)) => {
                let remark = if estimate.calls == 0 { ", needs no call" } else { "" };
                print_row(figures(&estimate), &format!("{id} ({read_as}{remark})"))?;
                total += estimate;
            }
            Err(error) => {
                failed += 1;
                print_row(Default::default(), &format!("{id} would fail: {error:#}"))?;
            }
        }
    }
    print_row(figures(&total), &format!("in all, for {} of {count} documents", count - failed))?;
    text::note(
        "Nothing was sent. The figures leave out re-asks and hidden reasoning, and the tokens out are a guess.",
    );
    if total.cost.is_none() {
        text::note("For the cost, give `--prices`.");
    }
    Ok(if failed > 0 { Status::Failed } else { Status::Done })
}

fn figures(Estimate { calls, usage, cost, .. }: &Estimate) -> [String; 4] {
    let cost = cost.map_or_else(|| "-".to_owned(), |cost| format!("{cost:.4}"));
    [calls.to_string(), usage.input_tokens.to_string(), usage.output_tokens.to_string(), cost]
}

fn print_row([calls, input, output, cost]: [String; 4], words: &str) -> Result<()> {
    text::print(&format!(
        "{calls:>6} {input:>11} {output:>11} {cost:>10}  {}",
        words.replace('\n', "\\n")
    ))
}
