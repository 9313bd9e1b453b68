//! Which models are asked.

use anyhow::{Context, Result};
use llm_extract::{Extractor, providers};

const EMBEDDED: &str = "local/ibm-granite/granite-3.3-2b-instruct";

#[derive(clap::Args)]
#[command(next_help_heading = "Models")]
pub struct Models {
    /// The model. A build with the `local` feature has a small one that needs no key
    #[arg(long, value_name = "PROVIDER/MODEL")]
    model: Option<String>,
    /// Ask this model too, and doubt each field on which it differs
    #[arg(long, value_name = "PROVIDER/MODEL")]
    second_opinion: Option<String>,
}

impl Models {
    pub fn name(&self) -> Result<&str> {
        self.model.as_deref().or(cfg!(feature = "local").then_some(EMBEDDED)).context(
            "name a model, as in `--model ollama/llama3.2`, \
            or install with `--features local` for one that needs no key",
        )
    }

    pub fn extractor(&self) -> Result<Extractor> {
        let mut extractor = Extractor::new(providers::from_env(self.name()?)?);
        if let Some(model) = &self.second_opinion {
            extractor = extractor.second_opinion(providers::from_env(model)?);
        }
        Ok(extractor)
    }
}
