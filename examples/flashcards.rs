//! Turns a folder of transcripts into flashcards. Stop it at any time: a rerun goes on from there.
//!
//!     cargo run --example flashcards -- --model ollama/llama3.2 examples/transcripts > cards.tsv

mod cli;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};
use llm_extract::{BatchResult, Extractor, LlmOutput, providers};
use serde::Serialize;

const USAGE: &str = "flashcards --model PROVIDER/MODEL FOLDER [JOURNAL]";

/// A flashcard about one fact.
#[derive(Serialize, LlmOutput)]
struct Card {
    #[validate(length(min = 1))]
    question: String,
    /// A few words.
    #[validate(length(min = 1))]
    answer: String,
}

#[derive(Default)]
struct Summary {
    cards: usize,
    resumed: usize,
    failed: usize,
    calls: usize,
    repairs: usize,
    splits: usize,
    tokens: u64,
}

impl Summary {
    fn add(&mut self, done: &BatchResult<Vec<Card>>) {
        let ledger = done.ledger();
        self.calls += ledger.calls();
        self.splits += ledger.splits().len();
        self.tokens += ledger.usage().input_tokens + ledger.usage().output_tokens;
        self.resumed += usize::from(done.resumed);
        self.failed += usize::from(done.result.is_err());
        if let Ok(cards) = &done.result {
            self.cards += cards.value.len();
            self.repairs += cards.repairs.len();
        }
    }
}

fn transcripts(folder: &str) -> cli::Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder).map_err(|e| format!("cannot read {folder:?}: {e}"))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<cli::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("txt")));
    paths.sort();
    match paths.is_empty() {
        true => Err(format!("{folder:?} has no .txt files").into()),
        false => Ok(paths),
    }
}

async fn run() -> cli::Result {
    let (model, rest) = cli::arguments(USAGE, 2)?;
    let paths = transcripts(rest.first().ok_or(format!("FOLDER is missing\nusage: {USAGE}"))?)?;
    let journal = rest.get(1).map_or("flashcards.jsonl", String::as_str);

    let card =
        |question: &str, answer: &str| Card { question: question.into(), answer: answer.into() };
    let extractor = Extractor::new(providers::from_env(&model)?)
        .system("Write one flashcard for each fact that the transcript teaches.")
        .example(
            "Good morning. Mars has two moons. Its red colour comes from iron oxide.",
            &vec![
                card("How many moons does Mars have?", "Two"),
                card("What makes Mars red?", "Iron oxide"),
            ],
        );

    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} transcripts, {elapsed}")?;
    let bar = ProgressBar::new(paths.len() as u64).with_style(style);
    bar.enable_steady_tick(std::time::Duration::from_secs(1));
    let (mut summary, mut unread) = (Summary::default(), 0);
    // Each file is read only when its turn comes.
    let documents = paths.iter().filter_map(|path| match cli::read(path) {
        Ok(text) => Some((path.file_name()?.display(), text)),
        Err(error) => {
            bar.suspend(|| eprintln!("{error}"));
            bar.inc(1);
            unread += 1;
            None
        }
    });
    let mut results = extractor
        .batch_lists::<Card>(documents, |list| list.already_used_key(|card| card.question.clone()))
        .resume(journal)?;

    while let Some(done) = results.next().await {
        let done = done?;
        summary.add(&done);
        bar.suspend(|| print(&done))?;
        bar.inc(1);
    }
    drop(results);
    bar.finish_and_clear();

    let Summary { cards, resumed, failed, calls, repairs, splits, tokens } = summary;
    eprintln!("transcripts: {} ({resumed} from {journal}), cards: {cards}", paths.len());
    eprintln!("calls: {calls}, repairs: {repairs}, splits: {splits}, tokens: {tokens}");
    match failed + unread {
        0 => Ok(()),
        count => Err(format!("{count} of the transcripts failed; a rerun tries only those").into()),
    }
}

/// One card to a line: the question, the answer and the file, with tabs between them.
fn print(done: &BatchResult<Vec<Card>>) -> std::io::Result<()> {
    match &done.result {
        Ok(cards) => cards.value.iter().try_for_each(|card| {
            let columns = [&card.question, &card.answer, &done.id].map(|it| cli::printable(it));
            writeln!(std::io::stdout(), "{}", columns.join("\t"))
        }),
        Err(failure) => writeln!(std::io::stderr(), "{:?}: {failure}", done.id),
    }
}

#[tokio::main]
async fn main() -> ExitCode {
    cli::exit(run().await)
}
