//! `score`: results against labels, field by field.

mod compare;
mod pairing;
mod table;
mod tally;
mod tree;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use compare::{Comparison, Place};
use serde::Serialize;
use tally::{Figures, Tally};
use tree::{Labelled, Tree};

use crate::lines::{self, Line};
use crate::{Status, text};

/// Compare results with labels, field by field
#[derive(clap::Args)]
#[command(after_help = "\
Coverage is the share of fields with no doubt, and precision is the share of those that are right.

Example:
  llm-extract score results.jsonl labels.jsonl")]
pub struct Args {
    /// The lines that `run` printed
    results: PathBuf,
    /// Lines of {"id", "value"}
    labels: PathBuf,
    /// Print JSON in place of a table
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Score {
    documents: usize,
    failed: usize,
    calls: usize,
    overall: Figures,
    fields: BTreeMap<String, Figures>,
    labels_without_results: Vec<String>,
    results_without_labels: Vec<String>,
    fields_without_labels: Vec<String>,
}

pub fn run(args: &Args) -> Result<Status> {
    let (results, labels) = (lines::read(&args.results)?, lines::read(&args.labels)?);
    ensure!(!labels.is_empty(), "{} has no labels", args.labels.display());
    let score = score(&results, &labels)?;
    text::print(&if args.json {
        serde_json::to_string_pretty(&score)?
    } else {
        score.to_string()
    })?;
    Ok(Status::Done)
}

fn score(results: &[Line], labels: &[Line]) -> Result<Score> {
    let mut unscored: HashMap<_, _> = results.iter().map(|line| (&line.id, line)).collect();
    let mut labelled = Labelled::default();
    labels.iter().flat_map(|line| &line.value).for_each(|label| labelled.learn(label, ""));

    let (mut fields, mut labels_without_results) = (BTreeMap::new(), Vec::new());
    let (mut failed, mut calls) = (0, 0_usize);
    for Line { id, value: label, .. } in labels {
        let Some(label) = label else { bail!("the label of {id:?} is an error, and not a value") };
        let result = unscored.remove(id);
        match result {
            Some(result) => {
                failed += usize::from(result.error.is_some());
                calls = calls.saturating_add(result.calls);
            }
            None => labels_without_results.push(id.clone()),
        }
        let value = result.and_then(|line| line.value.as_ref());
        let doubts = result.iter().flat_map(|line| &line.doubts).map(|it| &*it.path).collect();
        Comparison { fields: &mut fields, doubts, failed: value.is_none() }
            .judge(
                Some(&labelled.tree(label, "")),
                &value.map_or(Tree::Null, |value| labelled.tree(value, "")),
                &Place::default(),
            )
            .with_context(|| format!("document {id:?}"))?;
    }
    let ids = results.iter().map(|line| &line.id);
    Ok(Score {
        documents: labels.len(),
        failed,
        calls,
        overall: fields.values().fold(Tally::default(), Tally::plus).figures(),
        fields: fields.into_iter().map(|(field, tally)| (field, tally.figures())).collect(),
        labels_without_results,
        results_without_labels: ids.filter(|id| unscored.contains_key(id)).cloned().collect(),
        fields_without_labels: labelled.others.into_iter().collect(),
    })
}
