//! What the model is told, beside the schema.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use llm_extract::Extractor;

use crate::text;

#[derive(clap::Args)]
#[command(next_help_heading = "The prompt")]
pub struct Prompt {
    /// Words for the model, beside the schema's descriptions
    #[arg(long, value_name = "TEXT")]
    instructions: Option<String>,
    /// A file that holds those words
    #[arg(long, value_name = "FILE", conflicts_with = "instructions")]
    pub instructions_file: Option<PathBuf>,
    /// How the documents write dates and decimals, such as en-GB
    #[arg(long, value_name = "TAG")]
    locale: Option<String>,
    /// The most tokens in one reply
    #[arg(long, value_name = "N")]
    max_output_tokens: Option<u32>,
}

impl Prompt {
    pub fn apply(&self, mut extractor: Extractor) -> Result<Extractor> {
        if let Some(words) = &self.instructions {
            ensure!(
                !is_file_name(words),
                "`--instructions` takes the words themselves, and {words:?} looks like a file: \
                use `--instructions-file`"
            );
            extractor = extractor.instructions(words);
        }
        if let Some(file) = &self.instructions_file {
            extractor = extractor.instructions(text::read(file)?.trim());
        }
        if let Some(tag) = &self.locale {
            extractor = extractor.locale(tag);
        }
        if let Some(tokens) = self.max_output_tokens {
            extractor = extractor.max_output_tokens(tokens);
        }
        Ok(extractor)
    }
}

/// True for a file that exists, and for one word with an extension, which may be a mistyped file.
fn is_file_name(words: &str) -> bool {
    let path = Path::new(words);
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    let has_extension = !extension.is_empty() && extension.chars().all(|c| c.is_ascii_alphabetic());
    path.is_file() || (has_extension && !words.contains(char::is_whitespace))
}
