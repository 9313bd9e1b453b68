//! Measures what checked documents add, on four public sets. It prints tables in Markdown.

#[path = "../cli/mod.rs"]
mod cli;
mod data;
#[allow(dead_code, reason = "the values are scored as JSON")]
mod kinds;
mod plot;
mod simulated;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use data::{Document, Split};
use lexopt::prelude::*;
use llm_extract::providers::{self, Recorded};
use llm_extract::scoring::{Answer, Score};
use llm_extract::{Extractor, LlmOutput, Model, OutputType, Request, Usage};

const USAGE: &str =
    "usage: evaluate DOCUMENTS [--model PROVIDER/MODEL --replies FOLDER [--replay]] \
[--only KIND] [--scale FACTOR] [--plot FILE]

DOCUMENTS is the folder of the sets that docs/evaluation.md lists. The folder of replies lets a run
go on where it stopped, and --replay uses it with no model. --scale multiplies the number of
documents that are tested on. With no --model, a stand-in makes seeded mistakes.";

/// The numbers of checked documents in the plot.
const SIZES: [usize; 3] = [10, 50, 200];

struct Kind {
    name: &'static str,
    files: &'static [&'static str],
    /// How many documents a real model is tested on.
    tested: usize,
    /// The budget for examples. It is small, since a model on a CPU reads slowly.
    example_tokens: usize,
}

const KINDS: [Kind; 4] = [
    Kind {
        name: "receipts",
        files: &["receipts", "receipts-more"],
        tested: 32,
        example_tokens: 450,
    },
    Kind { name: "tills", files: &["tills"], tested: 24, example_tokens: 300 },
    Kind {
        name: "bookings",
        files: &["bookings", "bookings-more"],
        tested: 24,
        example_tokens: 450,
    },
    Kind { name: "topics", files: &["topics"], tested: 120, example_tokens: 200 },
];

#[derive(Default)]
struct Arguments {
    documents: Option<PathBuf>,
    model: Option<String>,
    replies: Option<PathBuf>,
    replay: bool,
    only: Option<String>,
    scale: Option<f64>,
    plot: Option<PathBuf>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    cli::exit(run().await)
}

async fn run() -> cli::Result {
    let (mut arguments, mut parser) = (Arguments::default(), lexopt::Parser::from_env());
    while let Some(argument) = parser.next()? {
        match argument {
            Long("model") => arguments.model = Some(parser.value()?.string()?),
            Long("replies") => arguments.replies = Some(parser.value()?.into()),
            Long("replay") => arguments.replay = true,
            Long("only") => arguments.only = Some(parser.value()?.string()?),
            Long("scale") => arguments.scale = Some(parser.value()?.parse()?),
            Long("plot") => arguments.plot = Some(parser.value()?.into()),
            Value(folder) if arguments.documents.is_none() => {
                arguments.documents = Some(folder.into())
            }
            _ => return Err(USAGE.into()),
        }
    }
    let real: Option<Arc<dyn Model>> = match (&arguments.model, &arguments.replies) {
        (Some(name), Some(folder)) if arguments.replay => {
            Some(Arc::new(Recorded::replay(name, folder)?))
        }
        (Some(name), Some(folder)) => {
            Some(Arc::new(Recorded::new(providers::from_env(name)?, folder)))
        }
        (None, None) => None,
        _ => return Err(USAGE.into()),
    };
    let mut curves = Vec::new();
    for kind in KINDS.iter().filter(|kind| arguments.only.as_ref().is_none_or(|it| it == kind.name))
    {
        let scale = arguments.scale.unwrap_or(if real.is_some() { 1.0 } else { f64::INFINITY });
        let folder = arguments.documents.as_ref().ok_or(USAGE)?;
        let split = Split::read(folder, kind.files, (kind.tested as f64 * scale) as usize)?;
        let model = real.clone().unwrap_or_else(|| Arc::new(simulated::model(&split)));
        let study = Study { kind, split: &split, model, is_real: real.is_some() };
        let curve = match kind.name {
            "receipts" => study.run(&OutputType::<kinds::Receipt>::derived()).await,
            "tills" => study.run(&OutputType::<kinds::Till>::derived()).await,
            "bookings" => study.run(&OutputType::<kinds::Booking>::derived()).await,
            _ => {
                let topics = split.others.iter().filter_map(|it| it.value["topic"].as_str());
                let topics = topics.collect::<BTreeSet<_>>();
                study
                    .run(&OutputType::<kinds::Request>::derived().allowed_values("topic", topics)?)
                    .await
            }
        };
        curves.push((kind.name, curve?));
    }
    let source = arguments.model.as_deref().unwrap_or("simulated mistakes, not a model's");
    let title = format!("AUROC of the confidence ({source})");
    arguments.plot.map(|file| std::fs::write(file, plot::svg(&title, &curves))).transpose()?;
    Ok(())
}

/// The runs on one kind of document.
struct Study<'a> {
    kind: &'a Kind,
    split: &'a Split,
    model: Arc<dyn Model>,
    is_real: bool,
}

/// The answers of one run, and the tokens that it took.
struct Run {
    answers: Vec<Answer>,
    usage: Usage,
}

fn percent(share: Option<f64>) -> String {
    share.map_or("-".to_owned(), |share| format!("{:.1}%", 100.0 * share))
}

impl Study<'_> {
    /// A model is asked twice for each document: without examples, and with them. Every other row
    /// comes from those replies. It returns the points of the plot.
    async fn run<T: LlmOutput>(&self, ty: &OutputType<T>) -> cli::Result<Vec<(usize, f64)>> {
        let Self { kind, split, .. } = self;
        let extractor = |model| Extractor::new(model).max_output_tokens(500).keep_doubts(true);
        let taught = extractor(self.model.clone()).learn_from(split.all()?);
        let without_examples = taught.clone().example_tokens(0);
        let with_examples = taught.example_tokens(kind.example_tokens);
        let plain = self.extract(&without_examples, ty).await?;
        let shown = self.extract(&with_examples, ty).await?;

        let checked = split.tested.len() + split.others.len() - 1;
        println!(
            "\n### {}: {} tested, each with {checked} checked\n",
            kind.name,
            split.tested.len()
        );
        println!("| Run | Fields | Right | AUROC | Right of the surest 70% | Tokens in, out |");
        println!("|---|---|---|---|---|---|");
        let before = self.row("No learning", &plain.without_confidence(), |_| true)?;
        self.row("Confidence", &plain, |_| true)?;
        self.row("Examples", &shown.without_confidence(), |_| true)?;
        let after = self.row("Examples and confidence", &shown, |_| true)?;
        if self.is_real {
            let silent = extractor(without_token_probabilities(self.model.clone()));
            let silent = silent.learn_from(split.all()?).example_tokens(kind.example_tokens);
            self.row(
                "The same, with no token probabilities",
                &self.extract(&silent, ty).await?,
                |_| true,
            )?;
        }
        if kind.name == "receipts" {
            for (name, run) in [("No learning", &plain.without_confidence()), ("Both", &shown)] {
                self.row(&format!("{name}: known businesses"), run, |it| {
                    split.has_business_of(it)
                })?;
                self.row(&format!("{name}: new businesses"), run, |it| !split.has_business_of(it))?;
            }
            self.row("Both: labels that are in their texts", &shown, Document::has_its_label)?;
        }
        let mut curve = Vec::new();
        for size in SIZES.map(|size| size.min(split.others.len())) {
            let run =
                self.extract(&without_examples.clone().learn_from(split.first(size)?), ty).await?;
            let score = self.row(&format!("Confidence from {size} checked"), &run, |_| true)?;
            curve.extend(score.overall.auroc.map(|auroc| (size, auroc)));
        }

        print_reliability(&shown.answers, &after);
        println!("\nWith examples, against none: {}", after.against(&before));
        for (name, extractor) in [("without", &without_examples), ("with", &with_examples)] {
            let best = extractor.calibrate_as(ty, 0.99).await?.best_precision();
            let calibration = extractor.calibrate_as(ty, best.unwrap_or(0.5)).await?;
            println!(
                "\nThe best that can be shown {name} examples:\n\n```text\n{calibration}\n```"
            );
        }
        Ok(curve)
    }

    async fn extract<T: LlmOutput>(
        &self,
        extractor: &Extractor,
        ty: &OutputType<T>,
    ) -> cli::Result<Run> {
        let documents = self.split.tested.iter().map(|it| (it.id.clone(), it.text.clone()));
        let batch = extractor.batch_as(ty, documents).concurrency(1);
        let (tally, mut answers) = (batch.tally(), Vec::new());
        let mut results = batch.stream();
        while let Some(done) = results.next().await {
            if let Some(failure) = done.result.as_ref().err().filter(|it| it.code() == "provider") {
                return Err(format!("{}: {failure}", done.id).into());
            }
            answers.push(done.answer());
            if self.is_real {
                eprint!("{} {}/{}   \r", self.kind.name, answers.len(), self.split.tested.len());
            }
        }
        let summary = tally.summary();
        summary.stopped.map_or(Ok(Run { answers, usage: summary.usage }), |why| Err(why.into()))
    }

    /// Prints the figures of a run, on the documents that `is_counted` keeps.
    fn row(
        &self,
        name: &str,
        run: &Run,
        is_counted: impl Fn(&Document) -> bool,
    ) -> cli::Result<Score> {
        let labels = self.split.tested.iter().filter(|it| is_counted(it));
        let score = Score::new(labels.map(|it| (&*it.id, &it.value)), &run.answers)?;
        let (all, count) = (&score.overall, run.answers.len().max(1) as u64);
        println!(
            "| {name} | {} | {} | {} | {} | {}, {} |",
            all.right + all.wrong + all.missing,
            percent(all.accuracy),
            all.auroc.map_or("-".to_owned(), |auroc| format!("{auroc:.3}")),
            percent(all.precision_at_70),
            run.usage.input_tokens / count,
            run.usage.output_tokens / count,
        );
        Ok(score)
    }
}

/// How often the fields in each band of confidence are right. Empty fields and lists count too.
fn print_reliability(answers: &[Answer], score: &Score) {
    // A missing item counts against its list.
    let wrong = score.mistakes.iter().map(|it| (&*it.id, it.path.split("[]").next().unwrap_or("")));
    let wrong: BTreeSet<_> = wrong.collect();
    println!("\n| Confidence | Fields | Mean | Right |\n|---|---|---|---|");
    for [low, high] in [[0.0, 0.5], [0.5, 0.9], [0.9, 0.99], [0.99, 1.0]] {
        let (mut count, mut sum, mut right) = (0.0, 0.0, 0.0);
        for answer in answers {
            for (path, confidence) in
                answer.confidence.iter().filter(|it| (low..high).contains(it.1))
            {
                (count, sum) = (count + 1.0, sum + confidence);
                right += f64::from(!wrong.contains(&(&*answer.id, path.as_str())));
            }
        }
        let [mean, right] = [sum, right].map(|it| percent((count > 0.0).then(|| it / count)));
        println!("| {low} to {high} | {count} | {mean} | {right} |");
    }
}

impl Run {
    /// The same answers, of which only the doubts say what to trust.
    fn without_confidence(&self) -> Self {
        let mut answers = self.answers.clone();
        answers.iter_mut().for_each(|answer| answer.confidence.clear());
        Self { answers, usage: self.usage }
    }
}

fn without_token_probabilities(model: Arc<dyn Model>) -> Arc<dyn Model> {
    let info = model.info();
    let answer = move |request: Request| {
        let model = model.clone();
        async move {
            let mut reply = model.generate(&request).await?;
            reply.tokens.clear();
            Ok(reply)
        }
    };
    Arc::new(providers::from_fn(answer).with_info(info))
}
