//! `review`: one page in which a person checks results, corrects them, and saves them as labels.
//!
//! This module gathers the page's data. The page itself is in the folder `page`.

mod html;
mod item;
mod notes;
mod pictures;

use std::collections::{HashMap, HashSet};
use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use item::{Item, Pair};
use llm_extract::OutputType;
use pictures::{MOST_MEGABYTES, Pictures};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use crate::aliases::Aliases;
use crate::fields::Field;
use crate::input::{Document, Inputs};
use crate::labels::{self, Label};
use crate::lines::{self, Line};
use crate::{Status, schema, text};

/// The most documents in one page.
const MOST_DOCUMENTS: usize = 5_000;

/// How many of them are chosen at random, if a run has more. A random sample is dealt from these.
const RANDOM_DOCUMENTS: usize = 1_000;

/// Write a page in which to check results, correct them, and save them as labels
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  llm-extract review --schema invoice.json results.jsonl invoices/ > review.html
  llm-extract review --schema invoice.json --labels labels.jsonl results.jsonl invoices/ > review.html")]
pub struct Args {
    /// The lines that `run` printed
    results: PathBuf,
    /// The run's schema, by which the page offers choices and checks corrections
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// Earlier labels. Their documents start as confirmed, and all are in the file that is saved
    #[arg(long, value_name = "LABELS")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
}

/// All that the page's script is given. `page/types.d.ts` describes each field.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Data {
    digest: String,
    schema: Box<RawValue>,
    is_list: bool,
    items: Vec<Item>,
    random_order: Vec<usize>,
    is_whole_run: bool,
    earlier: Vec<EarlierLabel>,
    notices: Vec<String>,
}

#[derive(Serialize)]
struct EarlierLabel {
    id: String,
    line: String,
    picked: bool,
}

pub fn run(args: &Args) -> Result<Status> {
    ensure!(!std::io::stdout().is_terminal(), "send the page to a file: add `> review.html`");
    let output = args.schema.as_deref().map(schema::load).transpose()?;
    let results = lines::read(&args.results)?;
    let seen = Field::holding(results.iter().flat_map(|line| &line.value));
    let labels = args.labels.as_deref().map(|path| labels::read(path, output.as_ref(), &seen));
    let mut labels = labels.transpose()?.unwrap_or_default();
    Aliases::new(results.iter().map(|line| line.id.clone()))
        .respell(labels.iter_mut().map(|label| &mut label.id));
    let own = [Some(args.results.clone()), args.schema.clone(), args.labels.clone()];
    let documents = args.inputs.list(own.into_iter().flatten())?;
    let (mut pairs, not_run) = pairs(results, documents, &labels);
    ensure!(!pairs.is_empty(), "no document has a result");
    ensure!(
        pairs.iter().any(|pair| pair.document.is_some()),
        "no input has the id of a result, such as {:?}: give `review` the inputs and the columns \
        that `run` was given, from the same folder",
        pairs[0].line.id
    );
    let (schema, is_list) = page_schema(output.as_ref(), &pairs)?;

    pairs.sort_by(|a, b| a.sureness().total_cmp(&b.sureness()));
    let (count, mut notices) = (pairs.len(), Vec::from_iter(about_not_run(&not_run)));
    let random = random_ids(&pairs);
    // A run on nothing but labelled documents says nothing of how they were chosen.
    let is_all_labelled = pairs.iter().all(|pair| pair.label.is_some());
    if count > MOST_DOCUMENTS {
        let kept: HashSet<_> = random.iter().collect();
        let mut room = 0..MOST_DOCUMENTS - kept.len();
        pairs.retain(|pair| kept.contains(&pair.line.id) || room.next().is_some());
        notices.push(format!(
            "This page has {MOST_DOCUMENTS} of the run's {count} documents: the least sure, and \
            {RANDOM_DOCUMENTS} at random. For the next ones, save, and run `review` with `--labels`."
        ));
    }

    let schema_digest = text::digest(schema.get());
    let required = output.as_ref().map(schema::required).unwrap_or_default();
    let mut pictures = Pictures::default();
    let items: Vec<_> = pairs
        .into_iter()
        .map(|pair| Item::new(pair, &schema_digest, &required, &mut pictures))
        .collect();
    if pictures.is_full() {
        notices.push(format!(
            "Pictures stop at {MOST_MEGABYTES} MB, so the surest documents show only their text. \
            For their pictures, save, and run `review` with `--labels`."
        ));
    }
    notices.iter().for_each(|notice| text::note(&format!("note: {notice}")));

    let indexes: HashMap<_, _> = (items.iter().zip(0..))
        .filter_map(|(item, at)| (!item.is_unreadable).then_some((&item.id, at)))
        .collect();
    let data = Data {
        digest: text::digest(&items.iter().map(|item| &*item.digest).collect::<String>()),
        random_order: random.iter().filter_map(|id| indexes.get(id).copied()).collect(),
        is_whole_run: items.len() == count && not_run.is_empty() && !is_all_labelled,
        earlier: labels.iter().map(earlier).collect::<Result<_>>()?,
        schema,
        is_list,
        items,
        notices,
    };
    html::print(&args.results.display().to_string(), &data, &pictures)?;
    Ok(Status::Done)
}

/// Joins each result to its document, if there is one. It also returns the ids of the documents that
/// were not run, such as those past `--limit`.
fn pairs(
    results: Vec<Line>,
    documents: Vec<Document>,
    labels: &[Label],
) -> (Vec<Pair<'_>>, Vec<String>) {
    let labels: HashMap<_, _> = labels.iter().map(|label| (&label.id, label)).collect();
    let aliases = Aliases::new(documents.iter().map(|document| document.id.clone()));
    let mut documents: IndexMap<_, _> =
        documents.into_iter().map(|it| (it.id.clone(), it)).collect();
    let pairs = results.into_iter().filter(Line::was_run).map(|line| Pair {
        document: aliases.of(&line.id).and_then(|id| documents.swap_remove(id)),
        label: labels.get(&line.id).copied(),
        line,
    });
    (pairs.collect(), documents.into_keys().collect())
}

fn about_not_run(ids: &[String]) -> Option<String> {
    Some(match ids {
        [] => return None,
        [id] => format!("The input {id} has no result, and is not shown."),
        [id, ..] => {
            format!(
                "{} inputs, such as {id}, have no result, and are not shown. A random sample from \
                this page does not stand for them.",
                ids.len()
            )
        }
    })
}

/// The schema, and whether it describes one item of each value, as it does after `run --list`.
/// Without a schema from the user, one is worked out from the values.
fn page_schema(output: Option<&OutputType>, pairs: &[Pair]) -> Result<(Box<RawValue>, bool)> {
    let results = pairs.iter().filter_map(|pair| pair.line.value.as_ref());
    let seen = Field::holding(results.chain(pairs.iter().filter_map(|it| Some(&it.label?.value))));
    let drafts = pairs.iter().filter_map(|pair| pair.line.error.as_ref()?.draft.as_ref());
    let seen = if seen == Field::Unknown { Field::holding(drafts) } else { seen };
    let Some(output) = output else { return Ok((to_raw_value(&seen.schema())?, false)) };
    let schema = output.value_schema().to_string();
    let is_list = matches!(seen, Field::List(_)) && !schema::is_list(output);
    Ok((RawValue::from_string(schema)?, is_list))
}

/// The documents, in an order that depends only on their ids. A sample therefore stays
/// the same from one page to the next. No sample makes a picked input a random one.
fn random_ids(pairs: &[Pair]) -> Vec<String> {
    let unpicked = pairs.iter().filter(|it| !it.document.as_ref().is_some_and(Document::is_picked));
    let mut ids: Vec<_> = unpicked.map(|it| it.line.id.clone()).collect();
    ids.sort_by_cached_key(|id| text::digest(id));
    if pairs.len() > MOST_DOCUMENTS {
        ids.truncate(RANDOM_DOCUMENTS);
    }
    ids
}

fn earlier(label: &Label) -> Result<EarlierLabel> {
    let line = serde_json::to_string(label)?;
    let picked = label.sample.as_ref().is_some_and(|it| !it.trim().eq_ignore_ascii_case("random"));
    Ok(EarlierLabel { id: label.id.clone(), line, picked })
}
