//! The command line, files and terminal, for the examples that share them.
#![allow(dead_code, reason = "each example uses a part")]

use std::path::Path;
use std::process::ExitCode;

use lexopt::prelude::*;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The value of `--model`, and at most `most` other arguments.
pub fn arguments(usage: &str, most: usize) -> Result<(String, Vec<String>)> {
    let (mut model, mut rest) = (None, Vec::new());
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("model") => model = Some(parser.value()?.string()?),
            Short('h') | Long("help") => {
                println!("usage: {usage}");
                std::process::exit(0);
            }
            Value(value) if rest.len() < most => rest.push(value.string()?),
            other => return Err(format!("{}\nusage: {usage}", other.unexpected()).into()),
        }
    }
    Ok((model.ok_or_else(|| format!("--model is missing\nusage: {usage}"))?, rest))
}

/// A UTF-8 file's text, the same with or without a byte order mark and CRLF.
pub fn read(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    let text = std::fs::read_to_string(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::InvalidData => format!("{path:?} is not UTF-8 text: save it as UTF-8"),
        _ => format!("cannot read {path:?}: {error}"),
    })?;
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    match text.trim() {
        "" => Err(format!("{path:?} is empty").into()),
        _ if text.contains('\0') => {
            Err(format!("{path:?} is not UTF-8 text: save it as UTF-8").into())
        }
        _ => Ok(text),
    }
}

/// A model's text on one line, with nothing in it that could drive the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Indented JSON that cannot drive the terminal. serde_json escapes only the first 32 controls.
pub fn json(value: &impl serde::Serialize) -> Result<String> {
    let escaped = |c: char| match c.is_control() && c != '\n' {
        true => format!("\\u{:04x}", u32::from(c)),
        false => c.to_string(),
    };
    Ok(serde_json::to_string_pretty(value)?.chars().map(escaped).collect())
}

/// Prints an error for people, which returning it from `main` would not.
pub fn exit(result: Result) -> ExitCode {
    result.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
