//! `review`: one page with each document beside its value. It has no script, and loads nothing.

mod card;
mod marks;

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use card::Card;
use maud::{DOCTYPE, PreEscaped, html};

use crate::lines::{self, Line};
use crate::{Status, input};

/// Write a page that shows each document beside its value
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  llm-extract review results.jsonl invoices/ > review.html")]
pub struct Args {
    /// The lines that `run` printed
    results: PathBuf,
    #[command(flatten)]
    inputs: input::Inputs,
}

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

pub fn run(args: &Args) -> Result<Status> {
    let cards = cards(lines::read(&args.results)?, args.inputs.list()?);
    let failed = cards.iter().filter(|card| card.line.error.is_some()).count();
    let doubted = cards.iter().filter(|card| !card.line.doubts.is_empty()).count();
    let most_spans = cards.iter().map(|card| card.line.spans.len()).max().unwrap_or(0);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "Review of " (args.results.display()) }
                style { (PreEscaped(include_str!("page.css"))) (PreEscaped(marks::style(most_spans))) }
            }
            body {
                header {
                    h1 { "Review of " (args.results.display()) }
                    p {
                        "Documents: " (cards.len()) ". Failed: " (failed) ". With doubts: " (doubted) ". "
                        kbd { "Tab" } " lights up a field's place in the text. "
                        kbd { "Enter" } " goes to that place, and back."
                    }
                }
                main { @for (number, card) in cards.iter().enumerate() { (card.render(number, cards.len())) } }
            }
        }
    };
    writeln!(std::io::stdout(), "{}", page.into_string())?;
    Ok(Status::Done)
}

/// Failures come first, then doubts. A result with no document is shown, and so is the reverse.
fn cards(results: Vec<Line>, documents: Vec<input::Document>) -> Vec<Card> {
    let ids: Vec<_> = documents.iter().map(|document| document.id.clone()).collect();
    let mut contents: HashMap<_, _> = documents.into_iter().map(input::Document::open).collect();
    let mut cards = Vec::new();
    for line in results {
        let content = contents.remove(&line.id).unwrap_or_else(|| {
            crate::text::note(&format!("warning: no input has the id {:?}", line.id));
            Err(anyhow!("no input has this id: name the inputs as they were named to `run`"))
        });
        cards.push(Card { line, content });
    }
    for (id, content) in ids.iter().filter_map(|id| contents.remove_entry(id)) {
        let line = Line::failed(id, "no_result", "the results have no line for it".to_owned());
        cards.push(Card { line, content });
    }
    cards.sort_by_key(|card| (card.line.error.is_none(), card.line.doubts.is_empty()));
    cards
}
