//! Answers a request: checks that it fits, reads the prompt, and decodes under the grammar.

use std::sync::Arc;

use futures_util::FutureExt;
use llguidance::ParserFactory;
use llguidance::toktrie::{TokEnv, TokenizerEnv};

use super::config::Config;
use super::decoder::{Decoder, Listener, SpeedUps};
use super::description::Description;
use super::files::Files;
use super::network::Network;
use super::sampler::Sampler;
use super::template::Template;
use super::vocabulary::Vocabulary;
use super::{candle, draft, first_line, gguf, grammar, unsent, unusable};
use crate::protocol::{ModelError, ModelErrorKind, Part, Reply, Request, Usage};

pub(super) struct Engine {
    config: Config,
    template: Template,
    vocabulary: Arc<Vocabulary>,
    grammars: ParserFactory,
    /// Loaded last, so that a request which cannot work fails before the large download.
    network: Option<Box<dyn Network>>,
    has_warned: bool,
}

impl Engine {
    pub fn open(files: &Files<'_>) -> Result<Self, ModelError> {
        let Description { config, template, vocabulary } = match files.gguf()? {
            Some(path) => gguf::describe(&path).map_err(|error| unusable(path.display(), error))?,
            None => Description::of_checkpoint(files)?,
        };
        let vocabulary = Arc::new(vocabulary);
        let mut grammars = ParserFactory::new_simple(&(vocabulary.clone() as TokEnv))
            .map_err(|error| unusable("tokenizer", error))?;
        grammars.quiet();
        Ok(Self { config, template, vocabulary, grammars, network: None, has_warned: false })
    }

    pub fn answer(
        &mut self,
        request: &Request,
        speed_ups: SpeedUps,
        files: &Files<'_>,
        listener: &dyn Listener,
    ) -> Result<Reply, ModelError> {
        if request.reasoning_effort.is_some() && !std::mem::replace(&mut self.has_warned, true) {
            tracing::warn!("the embedded model does not take a reasoning effort");
        }
        let prompt = self.prompt(request)?;
        let grammar = grammar::compile(&self.grammars, request)?;
        let network = match &mut self.network {
            Some(network) => network,
            none => none.insert(load(files, &self.config)?),
        };
        let quoted = request.messages.last().map(|turn| draft::as_quoted(&turn.text()));
        let mut decoder = Decoder {
            vocabulary: &self.vocabulary,
            ends: [&self.config.ends[..], &[self.vocabulary.eos_token()]].concat(),
            grammar,
            sampler: Sampler::new(request.temperature, request.seed),
            cap: (self.config.context - prompt.len()).min(request.max_output_tokens as usize),
            speed_ups,
            listener,
            usage: Usage::new(prompt.len() as u64, 0),
            tokens: prompt,
            quoted: quoted.and_then(|it| self.vocabulary.encode(&it).ok()).unwrap_or_default(),
            text: String::new(),
            unsent: Vec::new(),
        };
        match decoder.run(network.as_mut()) {
            Ok(finish) => Ok(Reply::new(decoder.text, finish).with_usage(decoder.usage)),
            Err(error) => {
                let message = format!("the embedded model failed: {}", first_line(error));
                let error = ModelError::new(ModelErrorKind::Api, message);
                Err(ModelError { generated: Some(decoder.usage), ..error })
            }
        }
    }

    fn prompt(&self, request: &Request) -> Result<Vec<u32>, ModelError> {
        let mut bytes = request.system.len();
        for part in request.messages.iter().flat_map(|message| &message.parts) {
            let Part::Text(text) = part else {
                let message = "the embedded model reads only text: use a hosted provider";
                return Err(unsent(ModelErrorKind::UnsupportedInput, message));
            };
            bytes += text.len();
        }
        let context = self.config.context;
        let too_long = |size: String| {
            let message = format!(
                "the prompt has {size}, and the model's context is {context} tokens: shorten or \
                 split the document, or use a model with a longer context"
            );
            Err(unsent(ModelErrorKind::InputTooLong, message))
        };
        // Encoding takes far more memory than the text, so what cannot fit is not encoded.
        if bytes > context.saturating_mul(self.vocabulary.tok_trie().max_token_len()) {
            return too_long(format!("{bytes} bytes"));
        }
        match self.template.encode(request, &self.vocabulary)? {
            tokens if tokens.len() >= context => too_long(format!("{} tokens", tokens.len())),
            tokens => Ok(tokens),
        }
    }
}

fn load(files: &Files<'_>, config: &Config) -> Result<Box<dyn Network>, ModelError> {
    let cancelled = || (files.cancelled)().now_or_never().is_some();
    let network = match files.gguf()? {
        Some(path) => candle::load_gguf(&path, config),
        None => candle::load_checkpoint(&files.weights()?, config, files.show_progress, &cancelled),
    };
    network.map_err(|error| unusable("weights", error))
}
