//! Chooses a model by its name, `provider/model`.

use std::fmt;

use super::{Model, config};
use crate::protocol::ModelError;

/// The model called `provider/model`, with its key and base URL from the environment.
///
/// The providers are those of `Provider`, such as `openai`, `anthropic`, `gemini`, `bedrock` and
/// `ollama`, with the `http` feature; and `local`, with the `local` feature. Everything after the
/// first `/` is the model's name. Nothing is sent or downloaded until the first request.
///
/// # Errors
///
/// [`ModelErrorKind::Config`](crate::ModelErrorKind::Config), naming the provider, variable or feature that is missing.
pub fn from_env(name: &str) -> Result<impl Model + fmt::Debug + use<>, ModelError> {
    match name.trim().split_once('/') {
        Some(("local", source)) if !source.is_empty() => embedded(source),
        Some((provider, model)) if !model.is_empty() => remote(provider, model),
        _ => Err(config(format!(
            "`{name}` does not name a model: write `provider/model`, such as `ollama/llama3.2`"
        ))),
    }
}

#[cfg(feature = "local")]
fn embedded(source: &str) -> Result<Box<dyn Model>, ModelError> {
    Ok(Box::new(super::LocalModel::new(source)?))
}

#[cfg(not(feature = "local"))]
fn embedded(source: &str) -> Result<Box<dyn Model>, ModelError> {
    Err(config(format!(
        "`local/{source}` needs the `local` feature of llm-extract: build with \
         `--release --features local`, or name another provider"
    )))
}

#[cfg(feature = "http")]
fn remote(provider: &str, model: &str) -> Result<Box<dyn Model>, ModelError> {
    Ok(Box::new(super::HttpModel::builder(provider.parse()?, model).build()?))
}

#[cfg(not(feature = "http"))]
fn remote(provider: &str, _: &str) -> Result<Box<dyn Model>, ModelError> {
    Err(config(format!("the provider `{provider}` needs the `http` feature of llm-extract")))
}
