//! `score`: results against labels, field by field.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use llm_extract::scoring::{Answer, Comparison, Score};
use serde::Serialize;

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
    let results = lines::read(&args.results)?;
    let labels = labels::read_like(&args.labels, results.iter().flat_map(|line| &line.value))?;
    ensure!(!labels.is_empty(), "{} has no labels", args.labels.display());
    let score_of = |results: Vec<Line>| -> Result<Score> {
        let answers: Vec<_> = results.into_iter().map(answer).collect();
        Ok(Score::new(labels.iter().map(|label| (&*label.id, &label.value)), &answers)?)
    };
    let score = score_of(results)?;
    let other = args.against.as_deref().map(|other| score_of(lines::read(other)?)).transpose()?;
    let report = Report { against: other.map(|other| score.against(&other)), score };
    text::print(&match &report.against {
        _ if args.json => serde_json::to_string_pretty(&report)?,
        Some(comparison) => format!("{}\n\n{comparison}", report.score),
        None => report.score.to_string(),
    })?;
    Ok(Status::Done)
}

fn answer(line: Line) -> Answer {
    let mut answer = Answer::new(line.id, line.value);
    answer.doubts = line.doubts.into_iter().map(|doubt| doubt.path).collect();
    answer.confidence = line.confidence.into_iter().collect();
    answer.calls = line.calls;
    answer
}
