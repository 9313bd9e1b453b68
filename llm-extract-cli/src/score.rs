//! `score`: results against labels, field by field.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use llm_extract::scoring::{Answer, Comparison, Score};
use serde::Serialize;

use crate::aliases::Aliases;
use crate::fields::Field;
use crate::labels::Label;
use crate::lines::{self, Line};
use crate::{Status, labels, text};

/// Compare results with labels, field by field
#[derive(clap::Args)]
#[command(after_help = "\
Coverage is the share of fields with no doubt, and precision is the share of those that are right.

Examples:
  llm-extract score results.jsonl labels.jsonl
  llm-extract score new.jsonl labels.jsonl --against old.jsonl")]
pub struct Args {
    /// The lines that `run` printed
    results: PathBuf,
    /// Lines of {"id", "value"}, or a table with an `id` column and a column for each field
    labels: PathBuf,
    /// Also test whether these results differ from those of another run by more than chance
    #[arg(long, value_name = "OTHER_RESULTS")]
    against: Option<PathBuf>,
    /// Print JSON in place of a table
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    score: Score,
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<Comparison>,
}

pub fn run(args: &Args) -> Result<Status> {
    let mut results = lines::read(&args.results)?;
    let mut others = args.against.as_deref().map(lines::read).transpose()?;
    let lines = results.iter().chain(others.iter().flatten());
    let labels = labels::read(&args.labels, None, &Field::holding(lines.flat_map(|it| &it.value)))?;
    ensure!(!labels.is_empty(), "{} has no labels", args.labels.display());
    let aliases = Aliases::new(labels.iter().map(|label| label.id.clone()));
    for lines in others.iter_mut().chain([&mut results]) {
        aliases.respell(lines.iter_mut().map(|line| &mut line.id));
        note_other_texts(&labels, lines);
    }

    let other = match others {
        Some(others) => Some(score(&in_both(&labels, [&results, &others])?, others)?),
        None => None,
    };
    let score = score(&Vec::from_iter(&labels), results)?;
    let report = Report { against: other.map(|other| score.against(&other)), score };
    text::print(&match &report.against {
        _ if args.json => serde_json::to_string_pretty(&report)?,
        Some(comparison) => format!("{}\n\n{comparison}", report.score),
        None => report.score.to_string(),
    })?;
    Ok(Status::Done)
}

fn note_other_texts(labels: &[Label], results: &[Line]) {
    let labels: HashMap<_, _> = labels.iter().map(|label| (&label.id, label)).collect();
    let differs = |line: &&Line| labels.get(&line.id).is_some_and(|it| it.is_of_another_text(line));
    let mut lines = results.iter().filter(differs);
    if let Some(first) = lines.next() {
        text::note(&format!(
            "warning: the run read another text than the label has, for {} of the documents, such \
            as {}. Check that an id means the same document in both files",
            lines.count() + 1,
            first.id
        ));
    }
}

/// The labels on which two runs are compared. A run is no worse for a document that it was not given.
fn in_both<'a>(labels: &'a [Label], runs: [&[Line]; 2]) -> Result<Vec<&'a Label>> {
    let ids = runs.map(|lines| -> HashSet<_> {
        lines.iter().filter(|line| line.was_run()).map(|line| &line.id).collect()
    });
    let shared: Vec<_> =
        labels.iter().filter(|label| ids.iter().all(|ids| ids.contains(&label.id))).collect();
    ensure!(!shared.is_empty(), "no labelled document is in both runs");
    if shared.len() < labels.len() {
        text::note(&format!(
            "note: the runs are compared on the {} of {} labelled documents that both have",
            shared.len(),
            labels.len()
        ));
    }
    Ok(shared)
}

fn score(labels: &[&Label], results: Vec<Line>) -> Result<Score> {
    let answers: Vec<_> = results.into_iter().map(answer).collect();
    Ok(Score::new(labels.iter().map(|label| (&*label.id, &label.value)), &answers)?)
}

fn answer(line: Line) -> Answer {
    let mut answer = Answer::new(line.id, line.value);
    answer.doubts = line.doubts.into_iter().map(|doubt| doubt.path).collect();
    answer.confidence = line.confidence.into_iter().collect();
    answer.calls = line.calls;
    answer
}
