//! The `llm-extract` command. Standard output has only results.

#![forbid(unsafe_code)]

mod aliases;
mod calibrate;
mod check;
mod dry_run;
mod export;
mod fields;
mod flags;
mod init;
mod input;
mod labels;
mod lines;
mod output;
mod parse;
mod path;
mod review;
mod run;
mod schema;
mod score;
mod sheet;
mod show_text;
mod table;
mod text;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};

/// Declares the subcommands. Each is a module with an `Args`, whose doc comment is its help, and a
/// function `run(&Args) -> Result<Status>`.
macro_rules! subcommands {
    ($($name:ident($module:ident),)*) => {
        #[derive(clap::Subcommand)]
        enum Command {
            $($name(Box<$module::Args>),)*
        }

        impl Command {
            fn run(&self) -> anyhow::Result<Status> {
                match self {
                    $(Self::$name(args) => $module::run(args),)*
                }
            }
        }
    };
}

subcommands! {
    Init(init),
    Run(run),
    Review(review),
    Export(export),
    Score(score),
    Calibrate(calibrate),
    Text(show_text),
    Parse(parse),
    Schema(schema),
    Check(check),
}

/// Extracts checked JSON from documents with a language model.
#[derive(Parser)]
#[command(
    name = "llm-extract",
    version,
    after_help = "\
Examples:
  llm-extract init 'vendor, date:date, total:number' > invoice.json
  llm-extract run --schema invoice.json --model anthropic/claude-sonnet-5-6 invoices/ > results.jsonl
  llm-extract review results.jsonl invoices/ > review.html
  llm-extract score results.jsonl labels.jsonl

The exit status is 0 if every document gave a value, 1 if any failed, and 2 for a wrong call or a
schema that cannot be taken."
)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

/// The exit status of a command that was rightly called.
#[derive(Clone, Copy)]
enum Status {
    Done = 0,
    Failed = 1,
}

fn main() -> ExitCode {
    let is_closed = |error: &std::io::Error| error.kind() == std::io::ErrorKind::BrokenPipe;
    match run(&CommandLine::command().get_matches()) {
        Ok(status) => ExitCode::from(status as u8),
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.downcast_ref().is_some_and(is_closed) => ExitCode::FAILURE,
        Err(error) => {
            text::note(&format!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}

fn run(matches: &ArgMatches) -> anyhow::Result<Status> {
    if let Some((_, arguments)) = matches.subcommand() {
        let paths = arguments.ids().flat_map(|id| arguments.try_get_many::<PathBuf>(id.as_str()));
        paths.flatten().flatten().try_for_each(|path| output::must_not_be(path))?;
    }
    CommandLine::from_arg_matches(matches)?.command.run()
}
